"""Builds a thread from what happened, in order. It works out each block's span of turns, so that readers need not."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from ctxprof.errors import CtxprofError
from ctxprof.model.kinds import ThreadKind
from ctxprof.model.session import STILL_THERE, Block, Call, Compaction, Place, Segment, Thread, Turn

MAX_RETURNING_BLOCKS = 250_000  # each return to a branch copies it, so endless switching would be quadratic


@dataclass(slots=True, eq=False)
class Mark:
    """A point in the history that the conversation can return to."""

    parent: "Mark | None"
    blocks: list[Block]
    depth: int


class ThreadBuilder:
    def __init__(self, id: str, kind: ThreadKind = "main", parent: Thread | None = None, name: str = "") -> None:
        self.thread = Thread(id, kind, parent, name)
        self.calls: dict[str, Call] = {}  # by id, for the content decoders
        self.start = Mark(None, [], 0)  # the empty history
        self.mark = self.start  # the history as it is now
        self._pinned: dict[Segment, list[Block]] = {}
        self._every_pinned: list[Block] = []
        self._copied = 0

    def add(self, blocks: list[Block], time: float | None = None) -> None:
        """Content that the next request sends."""
        if not blocks:
            return
        thread = self.thread
        start = len(thread.turns)
        for block in blocks:
            block.start = start
            if time is not None:
                block.time = time
            if block.call and block.call.block is block:
                thread.calls.append(block.call)
        thread.blocks += blocks
        self.mark = Mark(self.mark, blocks, self.mark.depth + 1)

    def request(self, turn: Turn, output: list[Block]) -> int:
        """A request that sends the history as it is now; its output joins the history. Returns the turn's index."""
        index = len(self.thread.turns)
        self.thread.turns.append(turn)
        self.add_output(index, output, turn.ended)
        return index

    def add_output(self, turn: int, blocks: list[Block], time: float | None = None) -> None:
        for block in blocks:
            block.turn = turn
        self.add(blocks, time)

    def pin(self, segment: Segment, blocks: list[Block], since: int | None = None) -> bool:
        """Set the system prompt or the tools, from the next request or from turn `since`. True if they changed."""
        start = len(self.thread.turns) if since is None else since
        before = self._pinned.get(segment, [])
        old: dict[str, list[Block]] = {}
        for block in before:
            old.setdefault(block.text, []).append(block)
        current = []
        for block in blocks:
            if same := old.get(block.text):
                current.append(same.pop(0))
            else:
                block.pinned, block.start = True, start
                self.thread.blocks.append(block)
                self._every_pinned.append(block)
                current.append(block)
        for gone in old.values():
            for block in gone:
                block.end = max(start, block.start)
        self._pinned[segment] = current
        return bool(before) and current != before

    def drop(self, blocks: Iterable[Block]) -> None:
        """Content that the next request no longer sends."""
        end = len(self.thread.turns)
        for block in blocks:
            if block.end > end:
                block.end = end

    def restore(self, blocks: Iterable[Block]) -> None:
        """Send again, at the end of the history, blocks that were dropped."""
        self.add(self._copies(blocks))

    def return_to(self, target: Mark) -> None:
        """Make the history what it was at `target`, which may be on a branch that was left."""
        leaving, joining = self.mark, target
        path = []
        while leaving is not joining:
            if leaving.depth >= joining.depth and leaving.parent:
                self._leave(leaving)
                leaving = leaving.parent
            elif joining.parent:
                path.append(joining)
                joining = joining.parent
        for mark in reversed(path):
            mark.blocks = self._copies(mark.blocks)
            self.add(mark.blocks)
        self.mark = target

    def _leave(self, mark: Mark) -> None:
        """The mark keeps only the blocks that leave with it, since only those can come back with it."""
        end, left = len(self.thread.turns), []
        for block in mark.blocks:
            if block.end == STILL_THERE:
                block.end = end
                left.append(block)
        mark.blocks = left

    def history(self, until: Mark | None = None) -> list[Block]:
        """The blocks that the next request would send after the prefix, or those that it would have at a mark."""
        marks, mark = [], until or self.mark
        while mark.parent:
            marks.append(mark)
            mark = mark.parent
        return [block for mark in reversed(marks) for block in mark.blocks if until or block.end == STILL_THERE]

    def continue_from(self, parent: "ThreadBuilder", history: list[Block]) -> None:
        """Begin with a history of another thread, and with the prefix that its latest block was sent under."""
        turn = min(history[-1].start, len(parent.thread.turns) - 1) if history else 0
        for segment in parent._pinned:
            prefix = [one for one in parent._every_pinned if one.segment == segment and one.start <= turn < one.end]
            self.pin(segment, self._copies(prefix))
        self.restore(history)

    def compact(self, at: Place, automatic_at: int = 0) -> None:
        """The whole history leaves the window; the prefix stays."""
        self.return_to(self.start)
        self.thread.compactions.append(Compaction(len(self.thread.turns), "full", at, automatic_at=automatic_at))

    def note(self, kind: Literal["full", "partial", "rewind", "thinking"], at: Place) -> None:
        """Record that the file itself says why the window shrinks here."""
        self.thread.compactions.append(Compaction(len(self.thread.turns), kind, at))

    def finish(self) -> Thread:
        thread = self.thread
        self.drop(thread.blocks)
        thread.blocks.sort(key=lambda block: (block.segment != "tool_definitions") if block.pinned else 2)
        return thread

    def _copies(self, blocks: Iterable[Block]) -> list[Block]:
        copies = [replace(block, end=STILL_THERE, turn=None, copied=True) for block in blocks]
        self._copied += len(copies)
        if self._copied > MAX_RETURNING_BLOCKS:
            raise CtxprofError(f"{copies[0].at.file}: past the limit of {MAX_RETURNING_BLOCKS:,} blocks that come back")
        return copies
