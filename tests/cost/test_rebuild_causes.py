import pytest

from ctxprof.cost import find_cache_misses
from ctxprof.model.kinds import Kind
from tests.sized_sessions import FIXED, Run


def causes(run, agent="claude-code"):
    return [(miss.cause, miss.likely) for miss in find_cache_misses(run.session(agent=agent), FIXED)]


@pytest.mark.parametrize(
    ("segment", "block", "read", "cause"),
    [
        ("user", {"subject": "/effort"}, 0, "effort_changed"),
        ("tool_result", {"label": "ToolSearch"}, 0, "tools_changed"),
        ("system", {"kind": Kind.SKILL}, 10_000, "effort_changed"),
        ("system", {"kind": Kind.NOTIFICATION}, 10_000, "history_changed"),
        ("user", {"kind": Kind.PROMPT}, 4_000, "system_changed"),
        ("user", {"kind": Kind.PROMPT}, 0, "unknown"),
        ("tool_result", {"label": "Read"}, 4_000, "unknown"),
    ],
)
def test_what_came_just_before_is_only_a_likely_cause(segment, block, read, cause):
    run = Run(model="claude").work(3, 2_000)
    run.add(segment, 50, **block)
    run.request(read=read)
    assert causes(run) == [(cause, cause != "unknown")]
    assert causes(run, agent=None) == [("unknown", False)]


@pytest.mark.parametrize(
    ("logged", "cause"),
    [
        ({"effort": "low"}, "effort_changed"),
        ({"effort": "high"}, "unknown"),
        ({"cache_cause": "tools_changed"}, "tools_changed"),
    ],
)
def test_what_is_logged_overrules_a_guess(logged, cause):
    run = Run(model="claude")
    run.request(effort="high")
    run.add("user", 50, subject="/effort")
    run.request(read=0, **logged)
    assert causes(run) == [(cause, False)]


@pytest.mark.parametrize(("survived", "expected"), [(10, ("expired", True)), (2_000, ("unknown", False))])
def test_a_pause_is_no_cause_if_the_cache_outlived_a_longer_one(survived, expected):
    run = Run(model="claude", lifetime="unlogged").work(1)
    run.request(after=survived)
    run.request(after=900, read=0)
    assert causes(run) == [expected]
