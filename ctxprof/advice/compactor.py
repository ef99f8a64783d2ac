"""When a history would be compacted, and what that would leave of it."""

from collections.abc import Container
from functools import cached_property

import numpy as np

from ctxprof.advice.case import Case
from ctxprof.advice.change import Change, Cuts, Extra
from ctxprof.advice.needs import is_prefix
from ctxprof.cost.requests import part_rates
from ctxprof.cost.spans import Floats, Ints, per_turn, running
from ctxprof.payback import LEAST_HISTORY, LEFT, SUMMARY, compaction_cost

_MOST_BREAKS = 6
_LEAST_FOR_ANOTHER = 0.02  # of what all input costs


class Compactor:
    """The blocks that a compaction replaces. What arrives for a turn is still news to it, and stays."""

    def __init__(self, case: Case) -> None:
        self._case = case
        requests = self._requests = case.requests
        movable = [not is_prefix(block) for block in requests.blocks] & (requests.end > requests.start + 1)
        self._places = places = np.flatnonzero(movable)
        self._start, self._end, self._tokens = requests.start[places], requests.end[places], requests.tokens[places]
        self._size = per_turn(self._start + 1, self._end, self._tokens, len(requests.turns))
        self._left = LEFT + case.needs.read_again

    def over(self, limit: int, among: Container[int] | None = None) -> list[int]:
        """The turns before which an agent with this limit would compact, or a user who can only `among` some."""
        turns = np.flatnonzero(self._requests.window > limit)
        columns = (self._requests.window, self._size - self._left, self._resets)
        moments, dropped, last = [], 0.0, 0
        for turn, window, spare, reset in zip(turns.tolist(), *[one[turns].tolist() for one in columns], strict=True):
            if reset > last:
                dropped = 0
            gain = spare - dropped
            if window - dropped > limit and gain >= LEAST_HISTORY / 2 and (among is None or turn in among):
                moments.append(last := turn)
                dropped += gain
        return moments

    @cached_property
    def _resets(self) -> Ints:
        """For each turn, the last one at which its thread began or really was compacted."""
        marks = np.zeros(len(self._size), np.int64)
        for thread, first in self._requests.first_turn.items():
            turns = [0, *(mark.turn for mark in thread.compactions if mark.kind == "full")]
            turns = [first + turn for turn in turns if turn < len(thread.turns)]
            marks[turns] = turns
        return np.maximum.accumulate(marks)

    def best_of(self, turns: list[int]) -> list[int]:
        """Those at which compacting pays, given the better ones. The best is first."""
        if not turns:
            return []
        once, so_far = self._prices()
        chosen: list[int] = []
        for _ in range(_MOST_BREAKS):
            gain, turn = max((self._gain(one, chosen, once, so_far), one) for one in turns)
            if gain <= (_LEAST_FOR_ANOTHER * so_far[-1] * self._requests.window.mean() if chosen else 0):
                break
            chosen.append(turn)
        return chosen

    def _prices(self) -> tuple[Floats, Floats]:
        """Roughly, for each turn: what compacting costs, and what carrying a token has cost so far."""
        requests = self._requests
        if not self._case.bill.total:
            return requests.window, running(np.ones(len(self._size)))
        read, write, fresh = part_rates(requests.rates, requests.long_share)
        new = np.where(requests.written > 0, write, fresh)
        old = np.where(2 * requests.read >= requests.window, read, new)
        once = compaction_cost(requests.window * old, self._left, requests.rates[:, 5], np.maximum(new - old, 0))
        return once, running(old)

    def _gain(self, turn: int, chosen: list[int], once: Floats, so_far: Floats) -> float:
        reset = self._resets[turn]
        beside = [one for one in chosen if self._resets[one] == reset]
        dropped = max((self._size[one] - self._left[one] for one in beside if one <= turn), default=0)
        if self._size[turn] - dropped < LEAST_HISTORY:
            return 0
        end = min([one for one in beside if one > turn], default=self._resets.searchsorted(reset, "right"))
        return float((self._size[turn] - self._left[turn] - dropped) * (so_far[end] - so_far[turn]) - once[turn])

    def compacted(self, moments: list[int]) -> Change:
        """What a compaction leaves is borne by the blocks that came since the one before, until the next one."""
        at = np.array([*moments, len(self._size), len(self._size)], np.int64)
        index = at.searchsorted(self._start, "right")
        hit = at[index] < self._end
        places, index, end, tokens = self._places[hit], index[hit], self._end[hit], self._tokens[hit]
        replaced = np.bincount(index, tokens, len(moments))
        share = np.maximum(1 - self._left[moments] / np.maximum(replaced, 1), 0)
        again = at[index + 1] < end
        cuts = Cuts(
            np.concatenate((places, places[again])),
            np.concatenate((at[index], at[index + 1][again])),
            np.concatenate((np.minimum(at[index + 1], end), end[again])),
            np.concatenate((np.floor(tokens * share[index]), tokens[again])),
        )
        return Change(cuts, extras=[Extra(turn, SUMMARY) for turn in moments])
