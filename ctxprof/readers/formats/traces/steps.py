"""A hand-made trace with one line a step: `step`, `reply`, `input_tokens`, `results`."""

from ctxprof.errors import MalformedRecordError
from ctxprof.model.recording import Attempt, Recording, ToolRun
from ctxprof.model.session import Place, Session
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import anthropic, blocks, fields
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.traces.replies import logged_turn


def matches(head: list[Json]) -> bool:
    return any("step" in record and "reply" in record and "kind" not in record for record in head)


def read(source: Source) -> Session:
    runs: list[_StepsRun] = []
    by_id: dict[str, _StepsRun] = {}

    def handle(record: Json, at: Place) -> None:
        if "step" not in record:
            raise MalformedRecordError
        id, step = fields.as_text(record.get("run_id")), fields.count(record["step"])
        if id not in by_id or step <= by_id[id].step:  # numbering starts again with each run
            runs.append(_StepsRun(id or f"run-{len(runs) + 1}"))
            by_id[id] = runs[-1]
        by_id[id].add(record, step, at)

    source.feed(handle)
    return Session(source.name, "step-trace", threads=[run.builder.finish() for run in runs])


class _StepsRun:
    def __init__(self, id: str) -> None:
        self.step = -1
        self.builder = ThreadBuilder(id)
        self.builder.thread.recording = self._recording = Recording(whole=False)

    def add(self, record: Json, step: int, at: Place) -> None:
        builder = self.builder
        turn, output = logged_turn(record, step, at, builder.calls)
        builder.request(turn, output)
        self.step = step
        self._recording.attempts.append(Attempt(turn, record.get("reply")))
        calls = [block.call for block in output if block.call]
        results = record.get("results")
        if type(results) is not list:
            return
        for index, result in enumerate(results):
            where = at._replace(field=f"results[{index}]")
            if fields.mapping(result).get("type") == "tool_result":
                builder.add(anthropic.message_blocks("user", [result], where, builder.calls))
                result = result.get("content")
            else:
                id = calls[index].id if index < len(calls) else f"step-{step}-{index}"
                builder.add(blocks.tool_result(id, fields.as_text(result), where, builder.calls))
            if index < len(calls):
                self._recording.tool_runs.append(ToolRun(calls[index].name, calls[index].arguments, result))
