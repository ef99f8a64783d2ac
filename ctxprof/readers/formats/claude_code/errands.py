"""The log of the agent's own model calls, such as a compaction. Each has what was sent, a prompt and its usage."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Place, Turn
from ctxprof.readers.content import anthropic, blocks, fields
from ctxprof.readers.files.source import Json


@dataclass(slots=True)
class Errand:
    turn: Turn
    purpose: str
    after: str  # the last record of the history that it sent, if it sent any
    prompt: list[Block] = field(default_factory=list)


class Errands:
    def __init__(self) -> None:
        self.others: list[Errand] = []
        self.compactions: list[Errand] = []
        self._open: dict[str, Errand] = {}  # by the latest record of each

    def take(self, record: Json, at: Place) -> None:
        call, time = fields.mapping(record.get("attachment")), fields.seconds(record.get("timestamp"))
        errand = self._open.pop(fields.text(record.get("parentUuid")), None)
        if "sent" in call or not errand:
            errand = _begun(call, time, at)
        if came := fields.mapping(call.get("came")):
            turn = errand.turn
            turn.id, turn.at, turn.ended = fields.name(came.get("requestId")), at, time
            anthropic.read_usage(turn, came)
            if turn.billed:
                (self.compactions if turn.compacts else self.others).append(errand)
            return
        text = anthropic.flatten(fields.mapping(record.get("message")).get("content"))[0]
        errand.prompt += blocks.as_message(blocks.plain_text("system", text, at, Kind.INJECTED))
        self._open[fields.text(record.get("uuid"))] = errand

    def claim_compaction(self, knows: Callable[[str], bool]) -> Errand | None:
        """The call that summarised the history of a conversation, as far as that has been read."""
        found = next((errand for errand in reversed(self.compactions) if knows(errand.after)), None)
        self.compactions = [errand for errand in self.compactions if errand is not found]
        return found


def _begun(call: Json, time: float | None, at: Place) -> Errand:
    sent, purpose = fields.mapping(call.get("sent")), fields.word(call.get("source"))
    runs = fields.mappings(fields.mapping(sent.get("from")).get("runs"))
    history = [fields.text(run.get("last")) for run in runs if run.get("agentId") != "model-calls"]
    turn = Turn(None, fields.name(sent.get("model")), at, started=time, compacts=purpose == "compact")
    return Errand(turn, purpose, history[-1] if history else "")
