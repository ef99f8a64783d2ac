"""Prices a session again with a change applied. The agent is taken to do the same work with less in its window."""

from math import inf
from operator import mul
from typing import NamedTuple

import numpy as np

from ctxprof.advice.change import Change, Cuts, Extra
from ctxprof.cost.prices import Tariff, rates_at
from ctxprof.cost.requests import Boundaries, Requests, input_cost, part_rates, rate_table
from ctxprof.cost.spans import Floats, Points, per_turn


class Replayed(NamedTuple):
    input_tokens: int
    cost: float  # of the turns that have a price


class _Windows:
    """For each turn its size, and the offsets in it at which the cache reads and the cache writes end."""

    def __init__(self, requests: Requests, change: Change) -> None:
        self.size = requests.window.copy()
        self.read = requests.read.copy()
        self.read[list(change.reads)] = list(change.reads.values())
        self.cached = np.maximum(requests.read + requests.written, self.read)
        self.cached[change.cached] = self.size[change.cached]


def replay(requests: Requests, change: Change) -> Replayed:
    windows = _Windows(requests, change)
    if len(change.cuts.place):
        _cut(requests, windows, change.cuts, moved=bool(change.reads or change.cached))
    if change.kept:
        start, end, tokens = np.array(change.kept, np.int64).T
        kept = per_turn(start, end, tokens, len(requests.turns))
        windows.size, windows.read, windows.cached = windows.size + kept, windows.read + kept, windows.cached + kept
    long_share = requests.long_share.copy()
    long_share[list(change.long_share)] = list(change.long_share.values())
    extra_tokens, extra_cost = _extras(requests, windows, change.extras, long_share)
    made = _skip(windows, change.skipped)

    rates = _rates(requests, windows.size, change.tariffs)
    inputs = input_cost(rates, long_share, windows.size, windows.read, windows.cached - windows.read)
    cost = (inputs * requests.passes) @ made + requests.fixed.sum() + extra_cost
    if change.unwritten:
        cost -= sum(map(mul, change.unwritten.values(), rates[list(change.unwritten), 5].tolist()))
    if change.tariffs:
        cheaper = (requests.rates[:, 5] - rates[:, 5]).tolist()
        cost -= sum([requests.turns[turn].output_tokens * cheaper[turn] for turn in change.tariffs])
    return Replayed(round(float(windows.size @ made) + extra_tokens), float(cost))


def _rates(requests: Requests, size: Floats, tariffs: dict[int, Tariff]) -> Floats:
    """Each turn's, with a window of this size and on the model that the change names."""
    above = requests.rates[:, 0]
    may_change_tier = (((size <= above) & (above > 0)) | (size > requests.window)) & requests.priced
    tariffs = {turn: requests.charges[turn].tariff for turn in may_change_tier.nonzero()[0].tolist()} | tariffs
    if not tariffs:
        return requests.rates
    rates, turns = requests.rates.copy(), list(tariffs)
    rates[turns] = rate_table(list(map(rates_at, tariffs.values(), size[turns].astype(int).tolist())))
    return rates


def most_saved(requests: Requests, change: Change) -> float:
    """A quick ceiling on the dollars saved by a change that only cuts text and skips requests; else infinity."""
    if change.reads or change.long_share or change.tariffs or change.unwritten or requests.rates[:, 0].any():
        return inf
    cuts = change.cuts
    removed = per_turn(cuts.start, cuts.end, cuts.tokens, len(requests.turns))
    removed[change.skipped] = requests.window[change.skipped]
    read, write, fresh = part_rates(requests.rates, requests.long_share)
    unread = np.minimum(removed, requests.window - requests.read)
    return float((unread * np.maximum(write, fresh) + (removed - unread) * read) @ requests.passes)


def _cut(requests: Requests, windows: _Windows, cuts: Cuts, *, moved: bool) -> None:
    turns = len(requests.turns)
    boundaries = Boundaries(requests, windows.read, windows.cached) if moved else requests.boundaries
    before = boundaries.points.before(*cuts)
    # A block that a boundary runs through shrinks evenly on both sides.
    within = boundaries.points_after.before(*cuts) - before
    split = within.nonzero()[0]
    before[split] += within[split] * boundaries.into[split] / requests.tokens[boundaries.place[split]]
    windows.read, windows.cached = windows.read - before[:turns], windows.cached - before[turns:]
    windows.size -= per_turn(cuts.start, cuts.end, cuts.tokens, turns)
    _lose_cache_behind_edits(requests, windows, cuts)


def _lose_cache_behind_edits(requests: Requests, windows: _Windows, cuts: Cuts) -> None:
    """Text that is never added costs nothing to leave out. Editing a block that was sent loses the cache behind it."""
    turns, places = len(requests.turns), len(requests.blocks)
    late, early = cuts.start > requests.start[cuts.place], cuts.end < requests.end[cuts.place]
    first_edit = np.full(turns + 1, places)
    np.minimum.at(first_edit, cuts.start[late], cuts.place[late])
    np.minimum.at(first_edit, cuts.end[early], cuts.place[early])
    if len(turn := (first_edit < places).nonzero()[0]):
        edits = Points(first_edit[turn], turn, places, turns)
        unchanged = edits.before(*requests.spans) - edits.before(*cuts)
        windows.read[turn] = np.minimum(windows.read[turn], unchanged)


def _skip(windows: _Windows, skipped: list[int]) -> Floats:
    """1 for each request that is still made. What a skipped one would have written, the next one writes."""
    made = np.ones(len(windows.size))
    for turn in sorted(set(skipped)):
        made[turn] = 0
        windows.read[turn + 1] = min(windows.read[turn + 1], windows.read[turn])
    return made


def _extras(requests: Requests, windows: _Windows, extras: list[Extra], long_share: Floats) -> tuple[float, float]:
    """The size and the cost of requests that follow the turn before at once, while its cache is warm."""
    if not extras:
        return 0, 0
    read_rate, write_rate, fresh_rate = part_rates(requests.rates, long_share)
    tokens = cost = 0.0
    for turn, output, elsewhere in extras:
        before = turn - 1
        size = windows.size[before]
        # A cache that needs no writes shows only in what is read from it.
        cached = (
            size if requests.read[before : turn + 1].any() and not requests.written[before] else windows.cached[before]
        )
        read, new = elsewhere or (cached, size - cached)
        new_rate = write_rate if elsewhere and requests.written[before] else fresh_rate
        tokens += read + new
        cost += read * read_rate[before] + new * new_rate[before] + output * requests.rates[before, 5]
    return tokens, cost
