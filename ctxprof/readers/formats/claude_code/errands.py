"""The log of the agent's own model calls, such as a compaction. Each has what was sent, a prompt and its usage."""

from collections.abc import Callable

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Place, Thread
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import anthropic, blocks, fields
from ctxprof.readers.files.source import Json

# Gives a new thread the history up to a record, and returns the thread that the record is in.
Inherit = Callable[[ThreadBuilder, str], Thread | None]


class Errands:
    def __init__(self, inherit: Inherit) -> None:
        self.threads: list[Thread] = []
        self._inherit = inherit
        self._asked: dict[str, tuple[Json, float | None, list[Block]]] = {}  # by the latest record of each call

    def take(self, record: Json, at: Place) -> None:
        call, time = fields.mapping(record.get("attachment")), fields.seconds(record.get("timestamp"))
        sent, started, prompt = self._asked.pop(fields.text(record.get("parentUuid")), ({}, None, []))
        if "came" in call:
            self._answered(call, sent, prompt, at, (started, time))
            return
        text = anthropic.flatten(fields.mapping(record.get("message")).get("content"))[0]
        prompt += blocks.as_message(blocks.plain_text("system", text, at, Kind.INJECTED))
        self._asked[fields.text(record.get("uuid"))] = fields.mapping(call.get("sent")) or sent, started or time, prompt

    def _answered(
        self, call: Json, sent: Json, prompt: list[Block], at: Place, times: tuple[float | None, float | None]
    ) -> None:
        came, purpose = fields.mapping(call["came"]), fields.text(call.get("source"))
        turn = anthropic.response_turn({**came, "id": came.get("requestId"), "model": sent.get("model")}, at)
        if not turn.billed:
            return
        turn.started, turn.ended = times
        turn.compacts = purpose == "compact"
        id = f"call-{len(self.threads) + 1}"
        builder = ThreadBuilder(id, "compaction") if turn.compacts else ThreadBuilder(id, "side call", name=purpose)
        runs = fields.mappings(fields.mapping(sent.get("from")).get("runs"))
        history = [run for run in runs if run.get("agentId") != "model-calls"]
        if history:
            builder.thread.parent = self._inherit(builder, fields.text(history[-1].get("last")))
        builder.add(prompt, turn.started)
        builder.request(turn, [])
        self.threads.append(builder.finish())
