"""Prices a session again with a change applied. The agent is taken to do the same work with less in its window."""

from math import inf
from typing import NamedTuple

import numpy as np

from ctxprof.advice.change import Change, Cuts, Extra
from ctxprof.cost.prices import rates_at
from ctxprof.cost.requests import Requests, input_cost, part_rates
from ctxprof.cost.spans import Floats, SpanTree, per_turn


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

    rates = requests.rates.copy()
    may_change_tier = ((windows.size <= rates[:, 0]) & (rates[:, 0] > 0)) | (windows.size > requests.window)
    tariffs = {
        turn: requests.charges[turn].tariff for turn in np.flatnonzero(may_change_tier & requests.priced).tolist()
    }
    for turn, tariff in (tariffs | change.tariffs).items():
        rates[turn] = rates_at(tariff, int(windows.size[turn]))[:6]
    inputs = input_cost(rates, long_share, windows.size, windows.read, windows.cached - windows.read)
    cost = (inputs * requests.passes) @ made + requests.fixed.sum() + extra_cost
    cost -= sum(tokens * rates[turn, 5] for turn, tokens in change.unwritten.items())
    cost -= sum(requests.turns[one].output_tokens * (requests.rates[one, 5] - rates[one, 5]) for one in change.tariffs)
    return Replayed(round(float(windows.size @ made) + extra_tokens), float(cost))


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
    turns, places = len(requests.turns), len(requests.blocks)
    # Only the places that are cut are in the tree, which is then shallow.
    is_cut = np.bincount(cuts.place, minlength=places + 1) > 0
    rank = is_cut.cumsum() - is_cut
    removed = SpanTree(rank[cuts.place], cuts.start, cuts.end, cuts.tokens, rank[-1].item(), turns)
    offsets = np.concatenate((windows.read, windows.cached))
    turn = np.tile(np.arange(turns), 2)
    place, into = requests.layout.locate(offsets, turn) if moved else requests.boundaries
    before = removed.before(rank[place], turn)
    # A block that a boundary runs through shrinks evenly on both sides.
    split = np.flatnonzero((into > 0) & is_cut[place])
    within = removed.before(rank[place[split]] + 1, turn[split]) - before[split]
    before[split] += within * into[split] / requests.tokens[place[split]]
    windows.read, windows.cached = (offsets - before).reshape(2, turns)
    windows.size -= per_turn(cuts.start, cuts.end, cuts.tokens, turns)

    # Text that is never added costs nothing to leave out. Editing a block that was sent loses the cache behind it.
    late, early = cuts.start > requests.start[cuts.place], cuts.end < requests.end[cuts.place]
    place = np.concatenate((cuts.place[late], cuts.place[early]))
    turn = np.concatenate((cuts.start[late], cuts.end[early]))
    if len(place):
        np.minimum.at(windows.read, turn, requests.layout.before(place, turn) - removed.before(rank[place], turn))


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
