"""Sums over spans, against a table of turns by places."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.cost.spans import SpanTree, per_turn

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
