"""Prices a session again with a change applied. The agent is taken to do the same work with less in its window."""

from typing import NamedTuple

import numpy as np

from ctxprof.advice.change import Change, Cuts, Summary
from ctxprof.cost.prices import rates_at
from ctxprof.cost.requests import Requests, input_cost
from ctxprof.cost.spans import SpanTree, per_turn


class Outcome(NamedTuple):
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


def replay(requests: Requests, change: Change) -> Outcome:
    windows = _Windows(requests, change)
    if len(change.cuts.place):
        _cut(requests, windows, change.cuts, moved=bool(change.reads or change.cached))
    if change.kept:
        start, end, tokens = np.array(change.kept, np.int64).T
        kept = per_turn(start, end, tokens, len(requests.turns))
        windows.size, windows.read, windows.cached = windows.size + kept, windows.read + kept, windows.cached + kept
    long_share = requests.long_share.copy()
    long_share[list(change.long_share)] = list(change.long_share.values())
    summarised, summary_cost = _summarise(requests, windows, change.summary) if change.summary else (0.0, 0.0)

    rates = requests.rates.copy()
    may_change_tier = ((windows.size <= rates[:, 0]) & (rates[:, 0] > 0)) | (windows.size > requests.window)
    for turn in np.flatnonzero(may_change_tier & requests.priced):
        rates[turn] = rates_at(requests.charges[turn].tariff, int(windows.size[turn]))[:6]
    inputs = input_cost(rates, long_share, windows.size, windows.read, windows.cached - windows.read)
    cost = (inputs * requests.passes + requests.fixed).sum() + summary_cost
    return Outcome(round(windows.size.sum() + summarised), float(cost))


def _cut(requests: Requests, windows: _Windows, cuts: Cuts, *, moved: bool) -> None:
    turns, places = len(requests.turns), len(requests.blocks)
    removed = SpanTree(*cuts, places, turns)
    offsets = np.concatenate((windows.read, windows.cached))
    turn = np.tile(np.arange(turns), 2)
    place, into = requests.layout.locate(offsets, turn) if moved else requests.boundaries
    before = removed.before(place, turn)
    split = np.flatnonzero(into > 0)  # a block that a boundary runs through shrinks evenly on both sides
    split = split[place[split] < places]
    within = removed.before(place[split] + 1, turn[split]) - before[split]
    before[split] += within * into[split] / requests.tokens[place[split]]
    windows.read, windows.cached = (offsets - before).reshape(2, turns)
    windows.size -= per_turn(cuts.start, cuts.end, cuts.tokens, turns)

    # Text that is never added costs nothing to leave out. Editing a block that was sent loses the cache behind it.
    late, early = cuts.start > requests.start[cuts.place], cuts.end < requests.end[cuts.place]
    place = np.concatenate((cuts.place[late], cuts.place[early]))
    turn = np.concatenate((cuts.start[late], cuts.end[early]))
    if len(place):
        np.minimum.at(windows.read, turn, requests.layout.before(place, turn) - removed.before(place, turn))


def _summarise(requests: Requests, windows: _Windows, summary: Summary) -> tuple[float, float]:
    """The size and the cost of a request that follows the turn before at once, while its cache is warm."""
    before = summary.turn - 1
    _, read_rate, _, _, fresh_rate, output_rate = requests.rates[before]
    size, cached = windows.size[before], windows.cached[before]
    return size, cached * read_rate + (size - cached) * fresh_rate + summary.tokens * output_rate
