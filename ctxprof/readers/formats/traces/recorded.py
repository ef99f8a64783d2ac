"""The trace that `Recorder` writes (docs/recording.md)."""

from itertools import takewhile

from ctxprof.errors import CtxprofError
from ctxprof.model import TRACE_VERSION
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Call, Place, Recording, Session, Thread, ToolRun, Turn
from ctxprof.readers.content import fields, messages
from ctxprof.readers.exchanges import Exchange, Log
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.traces.replies import as_response

_MAX_HISTORY = 1_000_000  # messages in one request


def matches(head: list[Json]) -> bool:
    return any("ctxprof_trace" in record for record in head)


def read(source: Source) -> Session:
    session = Session(source.name, "ctxprof-trace")
    runs: dict[str, _Run] = {}

    def handle(record: Json, at: Place) -> None:
        if fields.count(record["ctxprof_trace"]) > TRACE_VERSION:
            raise CtxprofError(f"{source.name}: trace format {record['ctxprof_trace']} needs a newer ctxprof")
        id = fields.as_text(record["run"])
        if id not in runs:
            runs[id] = _Run(id, source.name)
        if not runs[id].add(record, at):
            session.skipped[fields.as_text(record["kind"])] += 1

    source.feed(handle)
    for run in runs.values():
        run.finish(session)
    return session


class _Run:
    def __init__(self, id: str, file: str) -> None:
        self._id = id
        self._log = Log(file)
        self._recording = Recording()
        # By step: its messages and their number. Steps that only add to a history share one list.
        self._histories: dict[int, tuple[list[Json], int]] = {}
        self._settings: Json = {}
        self._asked: dict[int, tuple[float | None, Json, Place]] = {}  # requests that await their reply, by step
        self._last: tuple[int, Exchange] | None = None
        self._own_ids: dict[Turn, str | None] = {}
        self._taken_ids: set[str] = set()
        self._tools: list[tuple[Turn, ToolRun, Json, Place]] = []
        self._scenario: str | None = None
        self._stop: Json = {}

    def add(self, record: Json, at: Place) -> bool:
        """False for a kind of line that is not known."""
        kind = record["kind"]
        if kind == "start":
            self._scenario = fields.name(record.get("scenario"))
        elif kind == "request":
            self._request(record, at)
        elif kind == "reply":
            self._reply(record, at)
        elif kind == "tool":
            arguments, error = fields.mapping(record["arguments"]), fields.name(record.get("error"))
            run = ToolRun(fields.text(record["name"]), arguments, record.get("result"), error)
            self._recording.tool_runs.append(run)
            if self._last:
                self._tools.append((self._last[1].turn, run, record, at))
        elif kind == "stop":
            self._stop |= record
        return kind in ("start", "request", "reply", "error", "tool", "stop")

    def _request(self, record: Json, at: Place) -> None:
        parts = record["messages"]
        base, start, end = parts[0].get("kept", (0, 0, 0)) if parts else (0, 0, 0)
        extends = base in self._histories and (start, end) == (0, len(self._histories[base][0]))
        history = self._histories[base][0] if extends else []
        for part in parts[extends:]:
            if "kept" in part:
                step, first, last = part["kept"]
                earlier, length = self._histories[step]
                history += earlier[first : min(last, length)]
            else:
                history.append(fields.mapping(part["new"]))
            if len(history) > _MAX_HISTORY:
                raise ValueError
        self._histories[record["step"]] = (history, len(history))
        self._settings = self._settings | record["settings"]
        self._asked[record["step"]] = (fields.seconds(record.get("time")), self._settings, at)

    def _reply(self, record: Json, at: Place) -> None:
        step = record["step"]
        started, settings, asked_at = self._asked.pop(step)
        response = as_response(record["reply"], step)
        turn = messages.response_turn(response | ({"usage": record["usage"]} if "usage" in record else {}), at)
        turn.started, turn.ended = started, fields.seconds(record.get("time"))
        if not turn.id or turn.id in self._taken_ids:
            # A stand-in model may give no id or the same one each time, and the next request must refer to this one.
            self._own_ids[turn], turn.id = turn.id, f"step-{step}"
        self._taken_ids.add(turn.id)
        exchange = Exchange(settings | self._sent(step, settings), messages.response_messages(response), turn, asked_at)
        self._log.add(exchange)
        self._last = (step, exchange)
        self._recording.replies.append((turn, record["reply"]))
        self._recording.plain = not record.get("sdk")

    def _sent(self, step: int, settings: Json) -> Json:
        """A request that only adds to the last one is given as that addition, so that reading takes linear time."""
        history, length = self._histories[step]
        if self._last and not settings.get("previous_response_id") and not settings.get("conversation"):
            last_step, exchange = self._last
            earlier, earlier_length = self._histories[last_step]
            added = history[earlier_length:length] if earlier is history else []
            echo = list(takewhile(messages.is_output, added))
            if len(echo) < len(added) and _content(echo) == _content(exchange.output):
                return {"messages": added[len(echo) :], "previous_response_id": exchange.turn.id}
        return {"messages": history[:length]}

    def finish(self, session: Session) -> None:
        found = self._log.finish()
        for turn, id in self._own_ids.items():
            turn.id = id
        if not found.threads:
            return
        main = found.threads[0]
        main.id = self._id
        main.scenario, main.recording = self._scenario, self._recording
        main.stop_reason = fields.name(self._stop.get("reason")) or "unfinished"
        main.passed = passed if type(passed := self._stop.get("passed")) is bool else None
        for number, thread in enumerate(found.threads[1:], 2):
            thread.id, thread.parent = f"{self._id}-{number}", thread.parent or main
        self._attach_tool_runs(found.threads)
        session.threads += found.threads
        session.diagnostics += found.diagnostics

    def _attach_tool_runs(self, threads: list[Thread]) -> None:
        """A tool line adds to its call what messages do not hold: the time, the exception, a result never sent."""
        made: dict[Turn, list[tuple[Thread, Call]]] = {}
        for thread in threads:
            for call in thread.calls:
                if call.turn is not None:
                    made.setdefault(thread.turns[call.turn], []).append((thread, call))
        for turn, run, record, at in self._tools:
            named = [pair for pair in made.get(turn, ()) if pair[1].name == run.name]
            if not named:
                continue
            thread, call = next((pair for pair in named if pair[1].arguments == run.arguments), named[0])
            made[turn].remove((thread, call))
            call.seconds = fields.seconds(record.get("seconds"))
            call.is_error = bool(run.error) or call.is_error
            if not call.result:
                text, end = run.error or fields.as_text(run.result), len(thread.turns)
                call.result = Block("tool_result", text, at, Kind.TOOL, name=call.name, call=call, start=end, end=end)
                thread.blocks.append(call.result)
            call.result.time = fields.seconds(record.get("time"))


def _content(sent: list[Json]) -> list[object]:
    blocks = [block for message in sent for block in messages.message_blocks(message, Place(""), {})]
    return [(block.segment, block.text, block.call.id if block.call else None) for block in blocks]
