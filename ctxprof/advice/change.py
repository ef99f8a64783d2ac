"""What a recommendation would do to a session. Turns and places are those of `Requests`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ctxprof.cost.prices import Tariff
from ctxprof.cost.spans import Floats, Ints
from ctxprof.model.waste import Span


class Cuts(NamedTuple):
    """Rows of so many tokens, taken from the block at a place in the turns `start <= turn < end`."""

    place: Ints
    start: Ints
    end: Ints
    tokens: Floats


NO_CUTS = Cuts(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


class Extra(NamedTuple):
    """More requests, just before `turn`: one that sends the window again, or those of a subagent."""

    turn: int
    output: int
    elsewhere: tuple[float, float] | None = None  # the tokens that a subagent reads from its cache, and the new ones


@dataclass(slots=True)
class Change:
    cuts: Cuts = NO_CUTS  # those of one block do not overlap in time
    waste: bool = False  # its tokens are ones that no other change of this kind claims
    extras: list[Extra] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)  # turns with no request of their own; never a thread's last
    unwritten: dict[int, int] = field(default_factory=dict)  # output tokens that a turn would not write
    tariffs: dict[int, Tariff] = field(default_factory=dict)  # turns that would run on another model
    kept: list[Span] = field(default_factory=list)  # cached tokens that would stay in the window instead of leaving
    reads: dict[int, float] = field(default_factory=dict)  # turns that would read another amount from the cache
    long_share: dict[int, float] = field(default_factory=dict)  # turns that would write with another lifetime
    cached: list[int] = field(default_factory=list)  # turns that would write all that they do not read


def combine(changes: Sequence[Change], turns: int) -> Change:
    """All at once. Where two cut the same block in the same turn, they are taken to mean the same tokens."""
    combined = Change(_deepest(changes, turns + 1))
    for change in changes:
        combined.extras += change.extras
        combined.skipped += change.skipped
        combined.reads |= change.reads
        combined.long_share |= change.long_share
        combined.cached += change.cached
        combined.kept += change.kept
    combined.extras = list(dict.fromkeys(combined.extras))
    return combined


def _deepest(changes: Sequence[Change], stride: int) -> Cuts:
    """With the blocks' turns laid end to end, each change is a step function; this is their maximum."""
    every = [change.cuts for change in changes]
    edges = [np.concatenate((place * stride + start, place * stride + end)) for place, start, end, _ in every]
    steps = np.sort(np.concatenate([NO_CUTS.place, *edges]))
    steps = steps[np.diff(steps, prepend=-1) > 0]
    waste, other = np.zeros(len(steps)), np.zeros(len(steps))
    for change, own in zip(changes, edges, strict=True):
        tokens = change.cuts.tokens
        depth = np.cumsum(np.bincount(steps.searchsorted(own), np.concatenate((tokens, -tokens)), len(steps)))
        if change.waste:
            waste += depth
        else:
            other = np.maximum(other, depth)
    depth = np.maximum(waste, other)
    moved = np.diff(depth, prepend=0) != 0
    steps, depth = steps[moved], depth[moved]
    cut = np.flatnonzero(depth)
    return Cuts(steps[cut] // stride, steps[cut] % stride, steps[cut + 1] % stride, depth[cut])
