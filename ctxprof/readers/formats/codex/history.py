"""Turns a rollout's items and usage readings into turns.

No record marks a request. It is a run of items by the model, and its usage comes, depending on the version, just before
them, just after them, or after the results of its calls, which that request did not send.
"""

from dataclasses import dataclass, field

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Place, Turn, Usage
from ctxprof.readers.builder import Mark, ThreadBuilder
from ctxprof.readers.content.blocks import keep_reasoning_size


@dataclass(slots=True)
class _Response:
    turn: Turn
    output: list[Block] = field(default_factory=list)
    later: list[list[Block]] = field(default_factory=list)  # what the client added while the usage was still to come


class CodexHistory:
    def __init__(self, builder: ThreadBuilder) -> None:
        self.builder = builder
        self.model: str | None = None
        self.provider: str | None = None
        self.effort: str | None = None
        self.limit: int | None = None
        self.ready: float | None = None  # when the next request could have left
        self.inherited = False  # responses are context, and not turns
        self._open: _Response | None = None
        self._awaiting_items: Turn | None = None  # its usage came first
        self._prompts: list[Mark] = []  # the history before each user turn
        self._before_updates = builder.mark  # and before the context updates that lead up to the next
        self._just_searched = False

    def output(self, blocks: list[Block], time: float | None, at: Place) -> None:
        if turn := self._awaiting_items:
            # Such versions write a response's items once its tools have run.
            self.builder.add_output(len(self.builder.thread.turns) - 1, blocks, turn.ended)
            self._before_updates = self.builder.mark
            return
        if self._open and self._open.later:
            self.close()
        self._open = self._open or _Response(self._new_turn(at))
        self._open.turn.ended = time
        self._open.output += _stamped(blocks, time)

    def input(self, blocks: list[Block], time: float | None) -> None:
        if self._awaiting_items and not (blocks[0].call and blocks[0].call.block):
            self._awaiting_items = None
        if self._open:
            self._open.later.append(_stamped(blocks, time))
        else:
            self._add(_stamped(blocks, time))
        self.ready = time

    def usage(self, id: str | None, usage: Usage, time: float | None, at: Place) -> Turn:
        early = not self._open
        response = self._open = self._open or _Response(self._new_turn(at))
        turn = response.turn
        turn.id, turn.usage, turn.limit = id, usage, self.limit
        usage.web_searches = sum(map(_is_web_search, response.output))
        if not response.later:
            turn.ended, self.ready = turn.ended or time, time
        self.close()
        self._awaiting_items = turn if early else None
        return turn

    def inherit(self, usage: Usage) -> None:
        """The usage of a response that is only context."""
        if self._open:
            keep_reasoning_size(self._open.output, usage)
        self.close()

    def close(self, *, failed: bool = False) -> None:
        """No more of the latest response will come. One that failed before its usage came is not a turn."""
        response, self._open, self._awaiting_items = self._open, None, None
        if not response:
            return
        if failed or self.inherited:
            self.builder.add(response.output)
        else:
            if self._just_searched:  # what a web search found is not logged, and only its own request held it
                self.builder.note("thinking", response.turn.at)
            self._just_searched = any(block.name == "web_search" for block in response.output)
            self.builder.request(response.turn, [])
            self.builder.add_output(len(self.builder.thread.turns) - 1, response.output)
        self._before_updates = self.builder.mark
        for blocks in response.later:
            self._add(blocks)

    def replace(self, items: list[list[Block]], at: Place) -> None:
        """A compaction. `items` is the whole new history."""
        self.close()
        builder = self.builder
        before = {(block.segment, block.text, block.images): block for block in builder.history() if not block.opaque}
        builder.compact(at)
        self._prompts, self._before_updates = [], builder.mark
        for blocks in filter(None, items):
            kept = [before.get((block.segment, block.text, block.images)) for block in blocks]
            self._add(blocks, [block for block in kept if block] if all(kept) else None)

    def roll_back(self, user_turns: int, at: Place) -> None:
        self.close()
        if user_turns and self._prompts:
            self._before_updates = self._prompts[-user_turns:][0]
            del self._prompts[-user_turns:]
            self.builder.return_to(self._before_updates)
            self.builder.note("rewind", at)

    def _add(self, blocks: list[Block], kept: list[Block] | None = None) -> None:
        builder = self.builder
        opens_turn = any(block.segment == "user" or block.kind is Kind.AGENT_MESSAGE for block in blocks)
        if opens_turn:
            self._prompts.append(self._before_updates if self._prompts else builder.mark)
        if kept:
            builder.restore(kept)
        else:
            builder.add(blocks)
        if opens_turn or any(block.segment != "system" or block.kind is Kind.SUMMARY for block in blocks):
            self._before_updates = builder.mark

    def _new_turn(self, at: Place) -> Turn:
        return Turn(
            None, self.model, at, started=self.ready, provider=self.provider, effort=self.effort, limit=self.limit
        )


def _stamped(blocks: list[Block], time: float | None) -> list[Block]:
    for block in blocks:
        block.time = time
    return blocks


def _is_web_search(block: Block) -> bool:
    return block.call is not None and block.name == "web_search" and block.call.arguments.get("type") == "search"
