"""Sums over things that have a place in the prompt and a span of turns, without a table of turns by places."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_MOST_CHAINS = 8  # a tree costs about as much as so many


def per_turn(start: Ints, end: Ints, weight: Ints | Floats, turns: int) -> Floats:
    """For each turn, the weight of the spans `start <= turn < end` that hold it."""
    steps = np.bincount(start, weight, turns + 1) - np.bincount(end, weight, turns + 1)
    return steps[:turns].cumsum(dtype=np.float64)


def running(values: Floats) -> Floats:
    """`running(values)[end] - running(values)[start]` is the sum over a span."""
    sums = np.zeros(len(values) + 1)
    values.cumsum(out=sums[1:])
    return sums


class Points:
    """Pairs of a place and a turn, at which to sum one set of spans after another.

    A conversation grows, so nearly all points lie on a few chains along which neither the place nor the turn falls.
    A span then counts for one stretch of each chain, which takes linear time. A tree answers for the other points.
    """

    def __init__(self, place: Ints, turn: Ints, places: int, turns: int) -> None:
        self._place, self._turn, self._bounds = place, turn, (places, turns)
        # The points of each, and how many of them stand up to each place and before each turn.
        self._chains: list[tuple[Ints, Ints, Ints]] = []
        rest = (turn * (places + 1) + place).argsort(kind="stable")
        while len(rest) and len(self._chains) < _MOST_CHAINS:
            is_rising = (places_left := place[rest]) == np.maximum.accumulate(places_left)
            chain, rest = rest[is_rising], rest[~is_rising]
            by_place = np.bincount(place[chain], minlength=places + 1).cumsum()
            self._chains.append((chain, by_place, np.bincount(turn[chain] + 1, minlength=turns + 1).cumsum()))
        self._scattered = rest

    def before(self, place: Ints, start: Ints, end: Ints, weight: Floats) -> Floats:
        """For each point, the weight of the spans that stand before its place in its turn."""
        total = np.zeros(len(self._place))
        for chain, by_place, by_turn in self._chains:
            last = by_turn[end]
            first = np.minimum(np.maximum(by_place[place], by_turn[start]), last)
            total[chain] = per_turn(first, last, weight, len(chain))
        if len(rest := self._scattered):
            total[rest] = SpanTree(place, start, end, weight, *self._bounds).before(self._place[rest], self._turn[rest])
        return total


class SpanTree:
    """A binary tree over places, in which every node keeps its history over turns: a wavelet matrix.

    A level is one array of all starts and ends, node by node and within a node by turn. What a span adds at its start
    it takes back at its end, so one running sum is back at zero between nodes and serves them all. Building and asking
    take n log n, in batches.
    """

    def __init__(self, place: Ints, start: Ints, end: Ints, weight: Ints | Floats, places: int, turns: int) -> None:
        self._places = places
        turn = np.concatenate((start, end))
        order = np.argsort(turn)
        self._changes_until: Ints = np.bincount(turn, minlength=turns + 1).cumsum()
        place = np.concatenate((place, place))[order]
        weight = np.concatenate((weight, -weight), dtype=np.float64)[order]
        self._levels: list[_Level] = []
        for bit in reversed(range(max(places, 1).bit_length())):
            is_left = place & (1 << bit) == 0
            left, right = is_left.nonzero()[0], (~is_left).nonzero()[0]
            order = np.concatenate((left, right))
            place, weight = place[order], weight[order]
            self._levels.append(_Level(1 << bit, is_left, weight[: len(left)]))

    def before(self, place: Ints, turn: Ints) -> Floats:
        """For each pair, the weight that stands before the place in that turn."""
        position, total = self._changes_until[turn], np.zeros(len(place))
        for level in self._levels:
            weight, left, right = level.children(position)
            goes_right = place & level.half != 0
            total += weight * goes_right
            position = np.where(goes_right, right, left)
        return total

    def locate(self, offset: Floats, turn: Ints) -> tuple[Ints, Floats]:
        """For each pair, the place that holds that offset of the turn's weight, and how far into it the offset is."""
        position, place = self._changes_until[turn], np.zeros(len(turn), np.int64)
        for level in self._levels:
            weight, left, right = level.children(position)
            goes_right = (weight <= offset) & (place + level.half <= self._places)
            place += level.half * goes_right
            offset = offset - weight * goes_right
            position = np.where(goes_right, right, left)
        return place, offset


class _Level:
    def __init__(self, half: int, is_left: NDArray[np.bool_], left_weights: Floats) -> None:
        self.half = half  # the places under each child of a node
        self._lefts_before = np.zeros(len(is_left) + 1, np.int64)
        is_left.cumsum(out=self._lefts_before[1:])
        self._sums = running(left_weights)
        self._lefts = len(left_weights)

    def children(self, position: Ints) -> tuple[Floats, Ints, Ints]:
        """The left child's weight at each position, and the same moment's position in the left and the right child."""
        left = self._lefts_before[position]
        return self._sums[left], left, position - left + self._lefts
