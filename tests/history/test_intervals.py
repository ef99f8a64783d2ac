import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.batch.intervals import Spread, rate_change_interval, rate_interval, t_value, weighted_mean_interval


@pytest.mark.parametrize(
    ("degrees", "confidence", "expected"),
    [(1, 0.95, 12.706), (2, 0.95, 4.303), (5, 0.95, 2.571), (10, 0.99, 3.169), (30, 0.999, 3.646), (120, 0.95, 1.980)],
)
def test_t_values_are_those_of_the_tables(degrees, confidence, expected):
    assert t_value(degrees, confidence) == pytest.approx(expected, abs=0.0006)


def test_the_worked_examples_of_newcombe_1998():
    assert rate_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert rate_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert rate_change_interval((48, 80), (56, 70)) == pytest.approx((0.0524, 0.3339), abs=1e-4)
    assert rate_change_interval((3, 10), (9, 10)) == pytest.approx((0.1705, 0.8090), abs=1e-4)


@given(st.integers(1, 500).flatmap(lambda runs: st.tuples(st.integers(0, runs), st.just(runs))))
def test_a_rate_lies_in_its_interval(counts):
    low, high = rate_interval(*counts)
    assert 0 <= low <= counts[0] / counts[1] <= high <= 1


def test_skewed_runs_of_one_kind_seldom_look_different():
    chance, alarms = random.Random(1), 0
    for _ in range(2_000):
        before, after = (Spread.of([chance.lognormvariate(0, 0.6) for _ in range(runs)], runs) for runs in (5, 8))
        low, high = weighted_mean_interval([(-1, before), (1, after)])
        alarms += not low <= 0 <= high
    assert 40 <= alarms <= 110  # about 5%


def test_too_few_runs_give_no_interval():
    assert weighted_mean_interval([(-1, Spread.of([1], 1)), (1, Spread.of([5, 6], 2))]) is None
    assert weighted_mean_interval([(-1, Spread.of([], 2)), (1, Spread.of([1, 1], 2))]) is None
    assert weighted_mean_interval([(-1, Spread.of([], 3)), (1, Spread.of([1, 1, 1], 3))]) == (1, 1)
