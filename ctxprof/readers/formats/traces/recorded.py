"""The trace that `ctxprof record` and `Recorder` write (docs/recording.md)."""

from ctxprof.errors import CtxprofError, MalformedRecordError
from ctxprof.model import TRACE_VERSION
from ctxprof.model.kinds import Kind
from ctxprof.model.recording import Recording, ToolRun
from ctxprof.model.session import Block, Call, Diagnostic, Gap, GapKind, Place, Session, Thread, Turn
from ctxprof.privacy import MASK
from ctxprof.readers.content import fields
from ctxprof.readers.exchanges import Log
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.traces import endings
from ctxprof.readers.formats.traces.process import Process


def matches(head: list[Json]) -> bool:
    return any("ctxprof_trace" in record for record in head)


def read(source: Source) -> Session:
    session = Session(source.name, "ctxprof-trace")
    runs: dict[str, _RecordedRun] = {}

    def handle(record: Json, at: Place) -> None:
        if fields.count(record.get("ctxprof_trace")) > TRACE_VERSION:
            raise CtxprofError(f"{source.name}: trace format {record['ctxprof_trace']} needs a newer ctxprof")
        if "run" not in record or "kind" not in record:
            raise MalformedRecordError
        id = fields.as_text(record["run"])
        if id not in runs:
            runs[id] = _RecordedRun(id, source.name)
        if not runs[id].add(record, at):
            session.skipped[fields.word(record["kind"]) or "unknown"] += 1

    source.feed(handle)
    for run in runs.values():
        run.finish(session)
    if not any(thread.turns for thread in session.threads):  # there is no peak that a refusal could change
        session.gaps = [gap for gap in session.gaps if gap.kind != "refused"]
    return session


class _RecordedRun:
    def __init__(self, id: str, file: str) -> None:
        self._id = id
        self._log = Log(file)
        self._recording = Recording()
        self._processes: dict[str, Process] = {}
        self._tools: list[tuple[Turn, ToolRun, Json, Place]] = []
        self._own_ids: dict[Turn, str | None] = {}
        self._taken_ids: set[str] = set()
        self._gaps: list[Gap] = []
        self._notes: dict[str, Diagnostic] = {}
        self._scenario: str | None = None
        self._stop: Json = {}

    def add(self, record: Json, at: Place) -> bool:
        """False for a kind of line that is not known."""
        name = fields.text(record.get("process"))
        if name not in self._processes:
            self._processes[name] = Process(self._log)
        process = self._processes[name]
        match record["kind"]:
            case "start":
                self._scenario = fields.name(record.get("scenario"))
            case "request":
                self._recording.attempts.append(process.ask(record, at))
                if record.get("lost"):
                    self._gaps.append(Gap("content", at))
            case "echo":
                process.echo = process.echo | fields.mapping(record.get("fields"))
            case "reply":
                self._reply(process, record, at)
            case "error":
                process.fail(record, at)
            case "gap":
                process.end(record)
                lacks: GapKind = "calls" if record.get("lacks") == "calls" else "records"
                self._gaps.append(Gap(lacks, at))
            case "tool":
                self._tool(process, record, at)
            case "stop":
                self._stop |= record
            case _:
                return False
        return True

    def _reply(self, process: Process, record: Json, at: Place) -> None:
        if not process.awaits(record) and not any(gap.kind == "records" for gap in self._gaps):
            self._gaps.append(Gap("records", at))
        attempt = process.end(record)
        attempt.masked = _is_masked(record, "reply", "events")
        exchange = process.exchange(attempt, record, at)
        if not exchange:
            return
        self._give_unique_id(exchange.turn)
        self._log.add(exchange)
        self._recording.plain = not record.get("sdk")
        if record.get("lost"):
            self._gaps.append(Gap("content", at))
        if "replayed" in record:
            endings.recount(exchange.turn, fields.mapping(record["replayed"]))
            self._note("replayed", "replayed requests differ from the recorded ones; the difference is estimated", at)

    def _give_unique_id(self, turn: Turn) -> None:
        """A stand-in model may give no id or the same one each time, and the next request must refer to this one."""
        if not turn.id or turn.id in self._taken_ids:
            self._own_ids[turn], turn.id = turn.id, f"step-{len(self._taken_ids)}"
        self._taken_ids.add(turn.id)

    def _tool(self, process: Process, record: Json, at: Place) -> None:
        if not (name := fields.name(record.get("name"))):
            raise MalformedRecordError
        arguments, error = fields.mapping(record.get("arguments")), fields.name(record.get("error"))
        run = ToolRun(name, arguments, record.get("result"), error, _is_masked(record, "result", "error"))
        self._recording.tool_runs.append(run)
        if process.last_turn:
            self._tools.append((process.last_turn, run, record, at))
        if record.get("lost"):  # no figure depends on it: what the model was sent is in the next request
            self._note("unrecorded-value", "a tool's argument or result is no JSON; its description was recorded", at)

    def _note(self, kind: str, text: str, at: Place) -> None:
        self._notes.setdefault(kind, Diagnostic(kind, text, at))

    def finish(self, session: Session) -> None:
        for process in self._processes.values():
            process.finish()
        found = self._log.finish()
        for turn, id in self._own_ids.items():
            turn.id = id
        main = found.threads[0] if found.threads else Thread(self._id)
        main.id, main.scenario, main.recording = self._id, self._scenario, self._recording
        main.stop_reason = endings.stop_reason(self._stop.get("reason")) or "unfinished"
        main.passed = passed if type(passed := self._stop.get("passed")) is bool else None
        for number, thread in enumerate(found.threads[1:], 2):
            thread.id, thread.parent = f"{self._id}-{number}", thread.parent or main
        self._attach_tool_runs(found.threads)
        gaps = found.gaps + self._gaps
        if found.threads:
            session.threads += found.threads
            for gap in gaps:
                gap.thread = gap.thread or main
        elif self._recording.attempts or main.passed is not None or main.stop_reason.startswith("error"):
            session.threads.append(main)  # it counts as a run, though none of its requests was answered
        session.gaps += gaps
        session.diagnostics += [*found.diagnostics, *self._notes.values()]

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


def _is_masked(record: Json, *keys: str) -> bool:
    return not record.get("verbatim") and any(MASK in fields.as_text(record.get(key)) for key in keys)
