"""What a rule is given."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ctxprof.advice.change import Change, Cuts
from ctxprof.advice.fixes import Fixes
from ctxprof.advice.needs import Needs, is_prefix
from ctxprof.advice.replay import replay
from ctxprof.cost.requests import Requests
from ctxprof.model.cost import Bill, CacheMiss
from ctxprof.model.session import Block, Call, Thread, ToolDefinition
from ctxprof.model.timing import Timing
from ctxprof.model.waste import WasteItem


class Saving(NamedTuple):
    tokens: int
    usd: float | None
    share: float  # of the bill, or of all input where no price is known


class Case:
    """One session and what the other stages found in it. Turns and places are those of `Requests`."""

    def __init__(
        self,
        requests: Requests,
        waste: list[WasteItem],
        bill: Bill,
        cache_misses: list[CacheMiss],
        timing: Timing | None,
    ) -> None:
        self.requests = requests
        self.waste = waste
        self.bill = bill
        self.cache_misses = cache_misses
        self.timing = timing
        self.session, self.options = requests.session, requests.options
        self.fixes = Fixes(self.session)
        self.agent = self.fixes.agent
        self.needs = Needs(requests)
        self.input_tokens = int(requests.window.sum())
        self._firsts = list(requests.first_turn.values())

    @cached_property
    def place(self) -> dict[Block, int]:
        return {block: place for place, block in enumerate(self.requests.blocks)}

    @cached_property
    def results(self) -> list[tuple[Block, Call]]:
        """The tool results that were sent, with their calls."""
        blocks = self.requests.blocks
        return [(one, one.call) for one in blocks if one.segment == "tool_result" and one.call and one.carried]

    @cached_property
    def definitions(self) -> list[tuple[Block, ToolDefinition]]:
        return [(block, block.definition) for block in self.requests.blocks if block.definition]

    @cached_property
    def injected(self) -> list[Block]:
        """What the harness sent."""
        return [block for block in self.requests.blocks if block.segment == "system"]

    @cached_property
    def tools_called(self) -> set[str]:
        return {call.name for thread in self.session.threads for call in thread.calls}

    @cached_property
    def calls(self) -> list[list[Call]]:
        """By the turn that made them."""
        calls: list[list[Call]] = [[] for _ in self.requests.turns]
        for thread, first in self.requests.first_turn.items():
            for call in thread.calls:
                if (turn := call.turn) is not None and turn < len(thread.turns):
                    calls[first + turn].append(call)
        return calls

    @cached_property
    def prompted(self) -> set[int]:
        """The turns, other than a first one, that begin with something that the user typed."""
        return {
            first + prompt.start
            for thread, first in self.requests.first_turn.items()
            if thread.parent is None
            for prompt in thread.prompts[1:]
        }

    @cached_property
    def openings(self) -> set[int]:
        """The turns that do not simply go on from the one before, and the end of the last thread."""
        openings = {len(self.requests.turns)}
        for thread, first in self.requests.first_turn.items():
            openings |= {first, *(first + prompt.start for prompt in thread.prompts)}
            openings |= {first + mark.turn for mark in thread.compactions if mark.kind != "thinking"}
        return openings

    @cached_property
    def expiries(self) -> list[CacheMiss]:
        """The rebuilds that only a pause caused. After a switch of model, a warm cache would not have been read."""
        expired = (miss for miss in self.cache_misses if miss.cause == "expired")
        return [one for one in expired if one.thread.turns[one.turn].model == one.thread.turns[one.turn - 1].model]

    @cached_property
    def waited_for_user(self) -> defaultdict[int, float]:
        """Seconds, by turn."""
        waited = defaultdict[int, float](float)
        if not self.timing:
            return waited
        for step in self.timing.steps:
            if step.part == "user":
                waited[self.requests.first_turn[step.thread] + step.turn] += step.seconds
        return waited

    @cached_property
    def prefix(self) -> int:
        """The tokens that open the main thread's requests, and outlive a compaction."""
        return sum(block.tokens for block in self.session.threads[0].window(0) if is_prefix(block))

    def can_shrink(self, block: Block) -> bool:
        """A coding agent's echo of an edit is its own doing."""
        is_echo = block.segment == "tool_result" and block.call and block.call.action.kind in ("edit", "write")
        return not self.needs.is_needed_whole(block) and (self.fixes.in_own_code or not is_echo)

    def thread_of(self, turn: int) -> tuple[Thread, int]:
        """With its first turn."""
        index = bisect_right(self._firsts, turn) - 1
        return self.session.threads[index], self._firsts[index]

    def turn(self, miss: CacheMiss) -> int:
        return self.requests.first_turn[miss.thread] + miss.turn

    def kept_warm(self, misses: Iterable[CacheMiss]) -> dict[int, float]:
        """What their turns would have read without these misses, the biggest miss first."""
        read, window = self.requests.read, self.requests.window
        ranked = sorted(misses, key=lambda miss: -miss.tokens)
        return {(turn := self.turn(miss)): min(read[turn] + miss.tokens, window[turn]) for miss in ranked}

    def shrink(self, by: dict[Block, int]) -> Change:
        """The blocks are smaller by so many tokens from the moment that they arrive."""
        place = np.array([self.place[block] for block in by], np.int64)
        tokens = np.array(list(by.values()), np.float64)
        return Change(Cuts(place, self.requests.start[place], self.requests.end[place], tokens))

    def halve(self, blocks: Sequence[Block]) -> Change:
        return self.shrink({block: block.tokens // 2 for block in blocks})

    def remove(self, items: Iterable[WasteItem]) -> Change:
        rows = np.array([(self.place[item.block], *span) for item in items for span in item.spans], np.int64)
        place, start, end, tokens = rows.reshape(-1, 4).T
        shift = self.requests.shift[place]
        return Change(Cuts(place, start + shift, end + shift, tokens.astype(np.float64)), waste=True)

    def saving(self, change: Change) -> Saving:
        outcome = replay(self.requests, change)
        tokens = self.input_tokens - outcome.input_tokens
        total = self.bill.total
        if total and (not tokens or abs(total - outcome.cost) > 1e-9 * total):
            return Saving(tokens, total - outcome.cost, 1 - outcome.cost / total)
        return Saving(tokens, None, tokens / max(self.input_tokens, 1))  # it touches no turn that has a price
