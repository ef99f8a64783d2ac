import pytest

from ctxprof.cost import window_limit
from ctxprof.model.options import Options
from ctxprof.model.session import Compaction, Place, Session, Thread, Turn

AT = Place("synthetic")


def limit(model, peak, *, agent=None, own=None, logged=None, compacted_at=0):
    thread = Thread("main", turns=[Turn(None, model, AT, limit=logged, input_tokens=peak)])
    thread.compactions.append(Compaction(1, "full", AT, automatic_at=compacted_at))
    return window_limit(Session("synthetic", agent=agent, threads=[thread]), thread, Options(window=own))


@pytest.mark.parametrize(
    ("peak", "expected"),
    [(10_000, (50_000, False)), (60_000, (100_000, False)), (110_000, (128_000, True)), (130_000, None)],
)
def test_the_limit_is_the_first_that_the_peak_fits(peak, expected):
    assert limit("gpt-4o", peak, own=50_000, logged=100_000) == expected


@pytest.mark.parametrize(
    ("model", "peak", "compacted_at", "expected"),
    [
        ("claude-sonnet-4-6", 160_000, 0, 200_000),
        ("claude-sonnet-4-20250514", 160_000, 0, 200_000),
        ("claude-sonnet-4-6", 260_000, 0, 1_000_000),
        ("claude-opus-4-8", 160_000, 0, 1_000_000),
        ("claude-opus-4-8", 160_000, 167_000, 200_000),
        ("claude-opus-4-8", 90_000, 100_000, 1_000_000),  # a threshold of the user's own
        ("claude-opus-4-8", 260_000, 167_000, 1_000_000),
    ],
)
def test_an_agent_runs_a_model_with_a_window_of_its_own(model, peak, compacted_at, expected):
    assert limit(model, peak, agent="claude-code", compacted_at=compacted_at) == (expected, True)
