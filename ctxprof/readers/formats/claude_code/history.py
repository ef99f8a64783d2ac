"""Works out what each request sent from the parentUuid tree.

Neither file order nor the parent chain is the history: order includes abandoned branches, and the chain misses parallel
results. So records wait until the next response. Its chain says whether the conversation went back, and its usage is
the check on that; otherwise all that waited is sent.
"""

from dataclasses import dataclass
from typing import Literal

from ctxprof.model.session import Block, Place, Turn
from ctxprof.readers.builder import Mark, ThreadBuilder

Role = Literal["prompt", "injected", "result", "output"]

_CHARACTERS_PER_TOKEN = 3
_CLEAR_DIFFERENCE = 800  # tokens; with the new text's size, the least by which usage can tell two histories apart


@dataclass(slots=True, eq=False)
class _Checkpoint:
    """A response, and where the history stood once its calls were answered."""

    turn: Turn | None
    answered: Mark

    @property
    def size(self) -> int | None:
        usage = self.turn.usage if self.turn else None
        return usage.prompt + usage.output if usage else None


@dataclass(slots=True, eq=False)
class _LinkedRecord:
    uuid: str
    parent: "_LinkedRecord | None"
    kind: Role
    blocks: list[Block]
    time: float | None = None
    turn: int | None = None  # whose output it is
    step: _Checkpoint | None = None  # set, with `mark`, once it is in the history
    mark: Mark | None = None
    moved_to: "_LinkedRecord | None" = None  # where what descends from it goes on, once a compaction has kept it


class ClaudeHistory:
    def __init__(self, builder: ThreadBuilder) -> None:
        self.builder = builder
        self.entries: dict[object, _LinkedRecord] = {}
        self._step = _Checkpoint(None, builder.start)
        self._root = _LinkedRecord("", None, "injected", [], step=self._step, mark=builder.start)
        self._latest = self._root
        self._waiting: list[_LinkedRecord] = []

    def add(
        self, uuid: str, parent: object, kind: Role, blocks: list[Block], time: float | None, turn: int | None = None
    ) -> None:
        entry = _LinkedRecord(uuid, self._resolve(parent), kind, blocks, time, turn)
        self._waiting.append(entry)
        self.entries[uuid] = self._latest = entry

    def pass_over(self, uuid: object, parent: object) -> None:
        """A record with no content: what hangs from it hangs from its parent."""
        if uuid not in self.entries:
            self.entries[uuid] = self._resolve(parent)

    def respond(self, uuid: str, parent: object, turn: Turn, blocks: list[Block]) -> int:
        """The first line of a response. Returns the turn's index."""
        entry = _LinkedRecord(uuid, self._resolve(parent), "output", blocks)
        for one in self._waiting:
            if one.time and one.kind != "output" and one.time > (turn.started or 0):
                turn.started = one.time
        self._settle_for(entry, turn)
        index = self.builder.request(turn, blocks)
        if self._root.step and not self._root.step.turn:
            self._root.step.turn = turn  # the nearest thing to the size of an empty history
        self._begin_step(entry, turn)
        return index

    def summarise(self, last: str, prompt: list[Block], turn: Turn) -> None:
        """The request for a summary. It sends the history up to `last`, and so not the messages that are kept."""
        self.settle()
        entry = self._resolve(last)
        if entry.mark:
            self.builder.return_to(entry.mark)
        self.builder.add(prompt, turn.started)
        self.builder.request(turn, [])

    def compact(self, uuid: str, at: Place, automatic_at: int) -> None:
        self.settle()
        self.builder.compact(at, automatic_at)
        self._begin_step(_LinkedRecord(uuid, None, "injected", []), None)

    def keep(self, uuids: list[str]) -> None:
        """Send again the messages that a compaction preserved. Later records descend from them or from the summary."""
        self.settle()
        summary, anchor = self._latest, _LinkedRecord("", None, "injected", [])
        kept = [entry for uuid in dict.fromkeys(uuids) if (entry := self.entries.get(uuid)) and entry.uuid == uuid]
        self.builder.restore(block for entry in kept for block in entry.blocks)
        self._begin_step(anchor, None)
        for entry in (summary, *kept):
            entry.moved_to = anchor

    def chain(self, first: str | None, last: str | None) -> list[str]:
        """The uuids from `first` down to `last`, or none if `last` does not descend from it."""
        uuids, entry, top = [], self.entries.get(last), self.entries.get(first)
        while entry:
            uuids.append(entry.uuid)
            if entry is top:
                return uuids[::-1]
            entry = entry.parent
        return []

    def blocks_at(self, uuid: str) -> list[Block]:
        self.settle()
        return self.builder.history(self.entries[uuid].mark)

    def settle(self) -> None:
        for entry in self._waiting:
            self._enter(entry)
        self._waiting = []

    def _resolve(self, parent: object) -> _LinkedRecord:
        """A parent that is missing, or not written yet, is bridged by file order."""
        if parent and type(parent) is str:
            entry = self.entries.get(parent, self._latest)
        else:
            entry = self._root if parent is None else self._latest
        return entry.moved_to or entry

    def _begin_step(self, entry: _LinkedRecord, turn: Turn | None) -> None:
        entry.mark = self.builder.mark
        entry.step = self._step = _Checkpoint(turn, entry.mark)
        self.entries[entry.uuid] = self._latest = entry

    def _settle_for(self, response: _LinkedRecord, turn: Turn) -> None:
        chain: set[_LinkedRecord] = set()
        edited: set[_LinkedRecord | None] = set()
        fork = response.parent
        while fork and not fork.mark:
            chain.add(fork)
            if fork.kind == "prompt":
                edited.add(fork.parent)
            fork = fork.parent
        if fork and fork.step and fork.mark and fork.step is not self._step and self._went_back(fork.step, chain, turn):
            for entry in self._waiting:
                if entry not in chain:
                    self._enter(entry)
            self._waiting = [entry for entry in self._waiting if entry in chain]
            self.builder.return_to(max(fork.mark, fork.step.answered, key=lambda mark: mark.depth))
            self.builder.note("rewind", turn.at)
            self._step = _Checkpoint(fork.step.turn, self.builder.mark)
        # A prompt that was edited before any reply shares its parent with the one that was sent.
        if edited:
            for entry in self._waiting:
                if entry.kind == "prompt" and entry not in chain and entry.parent in edited:
                    self.builder.drop(entry.blocks)
        self.settle()

    def _went_back(self, target: _Checkpoint, chain: set[_LinkedRecord], turn: Turn) -> bool:
        then, now = target.size, self._step.size
        if turn.usage and then is not None and self._step.turn is None:
            return turn.usage.prompt >= then  # across a compaction
        new_tokens = sum(len(block.text) for entry in chain for block in entry.blocks) / _CHARACTERS_PER_TOKEN
        if not turn.usage or then is None or now is None or abs(now - then) < _CLEAR_DIFFERENCE + new_tokens:
            return any(entry.kind == "prompt" for entry in chain)
        before_new_text = turn.usage.prompt - new_tokens
        return abs(before_new_text - then) < abs(before_new_text - now)

    def _enter(self, entry: _LinkedRecord) -> None:
        if entry.turn is None:
            self.builder.add(entry.blocks, entry.time)
        else:
            self.builder.add_output(entry.turn, entry.blocks, entry.time)
        entry.step, entry.mark = self._step, self.builder.mark
        if entry.kind in ("result", "output"):
            self._step.answered = entry.mark
