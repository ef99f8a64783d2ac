"""A hand-made trace with one line an event: `run_id`, `t`, and a `kind` of start, model, tool or stop."""

from ctxprof.errors import MalformedRecordError
from ctxprof.model.recording import Attempt, Recording, ToolRun
from ctxprof.model.session import Call, Diagnostic, Place, Session
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import blocks, fields, messages
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.traces.endings import stop_reason
from ctxprof.readers.formats.traces.replies import logged_turn

_KINDS = ("start", "model", "tool", "stop")


def matches(head: list[Json]) -> bool:
    return any("run_id" in record and record.get("kind") in _KINDS for record in head)


def read(source: Source) -> Session:
    session = Session(source.name, "event-trace")
    runs: list[_EventsRun] = []
    by_id: dict[str, _EventsRun] = {}

    def handle(record: Json, at: Place) -> None:
        if "run_id" not in record or "kind" not in record:
            raise MalformedRecordError
        id, kind = fields.as_text(record["run_id"]), record["kind"]
        if kind not in _KINDS:
            session.skipped[fields.word(kind) or "unknown"] += 1
            if "tokens_in" in record:
                source.report(Diagnostic("malformed", "a request whose kind is not `model`; skipped", at, lost=True))
            return
        if id not in by_id or kind == "start":
            runs.append(_EventsRun(id))
            by_id[id] = runs[-1]
        by_id[id].add(kind, record, at)

    source.feed(handle)
    session.threads = [run.builder.finish() for run in runs]
    for thread in session.threads:
        if not thread.turns:  # it crashed before it could log more
            thread.stop_reason = thread.stop_reason or "unfinished"
    return session


class _EventsRun:
    def __init__(self, id: str) -> None:
        self.builder = ThreadBuilder(id)
        self.builder.thread.recording = self._recording = Recording(whole=False)
        self._model: str | None = None
        self._time: float | None = None
        self._waiting: list[Call] = []

    def add(self, kind: str, record: Json, at: Place) -> None:
        builder, time = self.builder, fields.seconds(record.get("t"))
        thread = builder.thread
        thread.scenario = fields.name(record.get("scenario")) or thread.scenario
        if kind == "start":
            self._model = fields.name(record.get("model"))
            builder.pin("system", messages.system_blocks(record, at))
            builder.pin("tool_definitions", messages.tool_blocks(record, at))
            builder.add(blocks.user_text(fields.as_text(record.get("task")), at._replace(field="task")), time)
        elif kind == "model":
            turn, output = logged_turn(record, len(thread.turns) + 1, at, builder.calls)
            turn.model, turn.started, turn.ended = turn.model or self._model, self._time, time
            builder.request(turn, output)
            self._recording.attempts.append(Attempt(turn, record.get("reply")))
            self._waiting = [block.call for block in output if block.call]
        elif kind == "tool":
            self._add_result(record, at, time)
        else:
            thread.stop_reason = stop_reason(record.get("reason"))
            thread.passed = next((one for key in ("passed", "success") if type(one := record.get(key)) is bool), None)
        self._time = time

    def _add_result(self, record: Json, at: Place, time: float | None) -> None:
        name, error = fields.text(record.get("name")), fields.name(record.get("error"))
        call = next((call for call in self._waiting if name in ("", call.name)), None)
        if call:
            self._waiting.remove(call)
            call.seconds = fields.count(record.get("ms")) / 1000 if "ms" in record else None
            self._recording.tool_runs.append(ToolRun(call.name, call.arguments, record.get("result"), error))
        id, text = call.id if call else f"line-{at.line}", error or fields.as_text(record.get("result"))
        failed = bool(record["error"]) if "error" in record else None
        where = at._replace(field="error" if error else "result")
        self.builder.add(blocks.tool_result(id, text, where, self.builder.calls, is_error=failed, name=name), time)
