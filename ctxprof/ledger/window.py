"""The blocks that one turn holds, kept up to date as the turns go by."""

from collections import defaultdict
from collections.abc import Collection

from ctxprof.ledger.output import share_out
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Segment, Thread


class Window:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._arriving: defaultdict[int, list[Block]] = defaultdict(list)
        self._leaving: defaultdict[int, list[Block]] = defaultdict(list)
        for block in thread.blocks:
            if block.start < block.end:
                self._arriving[block.start].append(block)
                self._leaving[block.end].append(block)
        self.turn = 0
        self.total = 0
        self.live: dict[Block, None] = {}  # dicts, as sets that keep the order of arrival
        self.by_segment: defaultdict[Segment, dict[Block, None]] = defaultdict(dict)
        self.unlogged: list[Block] = []
        self.thinking_tokens = self.unlogged_tokens = 0
        self._prefix: dict[Block, None] = {}

    def advance(self, turn: int, *, cleared: bool) -> list[Block]:
        """Move to a turn and return its new blocks. With `cleared`, dropped history takes its unlogged part along."""
        self.turn = turn
        if turn in self._leaving and (leaving := [block for block in self._leaving[turn] if block in self.live]):
            self.remove(leaving)
            if cleared:
                since = min((block.start for block in leaving if not block.pinned), default=turn)
                self.remove([one for one in self.by_segment["unlogged"] if not one.pinned and one.start >= since])
        new = self._arriving[turn]
        self._enter(new)
        return new

    def thinking(self) -> list[Block]:
        return list(self.by_segment["thinking"])

    def pinned(self) -> list[Block]:
        return list(self._prefix)

    def add_unlogged(self, tokens: int, kind: Kind, *, subject: str = "", pinned: bool = False) -> None:
        if tokens > 0:
            turns = self._thread.turns
            block = Block("unlogged", "", turns[self.turn].at, kind, subject, pinned=pinned, tokens=tokens)
            block.start, block.end = self.turn, len(turns)
            self.unlogged.append(block)
            self._enter([block])

    def remove_as_a_guess(self, blocks: Collection[Block]) -> None:
        for block in blocks:
            block.end_guessed = True
        self.remove(blocks)

    def remove(self, blocks: Collection[Block]) -> None:
        for block in blocks:
            block.end = self.turn
            del self.live[block], self.by_segment[block.segment][block]
            if block.pinned:
                del self._prefix[block]
        self._count(blocks, -1)

    def resize(self, blocks: list[Block], change: int) -> None:
        before = self.total
        self._count(blocks, -1)
        share_out(before - self.total + change, blocks)
        self._count(blocks, 1)

    def _enter(self, blocks: list[Block]) -> None:
        for block in blocks:
            self.live[block] = self.by_segment[block.segment][block] = None
            if block.pinned:
                self._prefix[block] = None
        self._count(blocks, 1)

    def _count(self, blocks: Collection[Block], sign: int) -> None:
        for block in blocks:
            self.total += sign * block.tokens
            if block.segment == "thinking":
                self.thinking_tokens += sign * block.tokens
            elif block.segment == "unlogged":
                self.unlogged_tokens += sign * block.tokens
