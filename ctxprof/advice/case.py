"""What a rule is given, and what it hands back."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ctxprof.advice.change import Change, Cuts
from ctxprof.advice.replay import replay
from ctxprof.agents import agent_named
from ctxprof.cost.requests import Requests
from ctxprof.model.cost import Bill, CacheMiss
from ctxprof.model.session import Block
from ctxprof.model.waste import WasteItem


class Saving(NamedTuple):
    tokens: int
    usd: float | None
    share: float  # of the bill, or of all input where no price is known


class Case:
    """One session and what the other stages found in it."""

    def __init__(self, requests: Requests, waste: list[WasteItem], bill: Bill, cache_misses: list[CacheMiss]) -> None:
        self.session = requests.session
        self.waste = waste
        self.bill = bill
        self.cache_misses = cache_misses
        self.options = requests.options
        self.agent = agent_named(self.session.agent).remedies
        self.requests = requests
        self.input_tokens = int(self.requests.window.sum())

    @cached_property
    def place(self) -> dict[Block, int]:
        return {block: place for place, block in enumerate(self.requests.blocks)}

    @cached_property
    def prompted(self) -> set[int]:
        """The turns, other than a first one, that begin with something that the user typed."""
        return {
            first + prompt.start
            for thread, first in self.requests.first_turn.items()
            if thread.parent is None
            for prompt in thread.prompts[1:]
        }

    def turn(self, miss: CacheMiss) -> int:
        return self.requests.first_turn[miss.thread] + miss.turn

    def kept_warm(self, misses: Iterable[CacheMiss]) -> dict[int, float]:
        """What their turns would have read without these misses, the biggest miss first."""
        read, window = self.requests.read, self.requests.window
        ranked = sorted(misses, key=lambda miss: -miss.tokens)
        return {(turn := self.turn(miss)): min(read[turn] + miss.tokens, window[turn]) for miss in ranked}

    def shrink(self, blocks: Sequence[Block], by: Sequence[int]) -> Change:
        """The blocks are smaller from the moment that they arrive."""
        place = np.array([self.place[block] for block in blocks], np.int64)
        return Change(Cuts(place, self.requests.start[place], self.requests.end[place], np.array(by, np.float64)))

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


class Proposal(NamedTuple):
    headline: str
    action: str
    assumption: str
    change: Change
    if_dearer: tuple[str, str] | None = None  # the title and the action, should a loss be worth a warning
    least_share: float = 0.02  # of the bill, below which it is not worth the trouble
    supposed: bool = False  # its cut is a "what if", where the others' are measured
    names: str = ""
    lead: Block | None = None  # the thing named, if that need not be the biggest cut
