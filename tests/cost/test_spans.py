"""Sums over spans, against a table of turns by places."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.cost.spans import Points, SpanTree, per_turn

TURNS = 4
SPANS = st.lists(st.tuples(st.integers(0, TURNS), st.integers(0, TURNS), st.integers(0, 9)), min_size=1, max_size=9)


@given(SPANS)
def test_sums_and_places_are_those_of_the_whole_table(drawn):
    spans = [(min(one, other), max(one, other), weight) for one, other, weight in drawn]
    table = [[weight * (start <= turn < end) for start, end, weight in spans] for turn in range(TURNS)]
    columns, places = np.array(spans).T, len(spans)
    assert per_turn(*columns, TURNS).tolist() == [sum(row) for row in table]
    tree = SpanTree(np.arange(places), *columns, places, TURNS)
    for turn, row in enumerate(table):
        before = [sum(row[:place]) for place in range(places + 1)]
        assert tree.before(np.arange(places + 1), np.full(places + 1, turn)).tolist() == before
        offsets = range(sum(row) + 1)
        holders = [max(place for place, weight in enumerate(before) if weight <= offset) for offset in offsets]
        found, into = tree.locate(np.array(offsets, float), np.full(len(offsets), turn))
        assert found.tolist() == holders
        assert into.tolist() == [offset - before[place] for offset, place in zip(offsets, holders, strict=True)]


@given(SPANS, st.lists(st.tuples(st.integers(0, 9), st.integers(0, TURNS - 1)), max_size=12))
def test_points_get_the_weight_before_them_in_any_order(drawn, asked):
    spans = [(place, min(one, other), max(one, other), weight) for place, (one, other, weight) in enumerate(drawn)]
    points = Points(*np.array(asked, np.int64).reshape(-1, 2).T, 9, TURNS)
    assert points.before(*np.array(spans).T).tolist() == [
        sum(weight for place, start, end, weight in spans if place < limit and start <= turn < end)
        for limit, turn in asked
    ]


def test_points_that_lie_on_no_few_chains_are_answered_too():
    count = 40
    steps = np.arange(count)
    falling = Points(count - steps, steps, count, count)
    # One span for each place, which arrives in the turn of the same number and stays.
    sums = falling.before(steps, steps, np.full(count, count), np.ones(count))
    assert sums.tolist() == [min(turn + 1, count - turn) for turn in range(count)]
