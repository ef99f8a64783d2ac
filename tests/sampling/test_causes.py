"""Which run, and which prompt, a thread or a block belongs to."""

import pytest

from ctxprof.model.options import Options
from ctxprof.model.runs import conversations, crashed_attempts, runs
from ctxprof.model.session import Allowance, Delegation, Session, Thread
from ctxprof.profiles import Profile
from tests.sized_sessions import FIXED, START, Run


def test_a_thread_goes_with_its_parent_and_an_errand_with_the_lead_before_it():
    early, first, second = Thread("early", "side call"), Thread("first"), Thread("second")
    child, errand = Thread("child", "subagent", first), Thread("errand", "compaction")
    grandchild = Thread("grandchild", "subagent", child)
    session = Session("synthetic", threads=[early, first, second, child, errand, grandchild])
    assert conversations(session) == [[first, early, child, grandchild], [second, errand]]
    assert conversations(Session("synthetic", threads=[early, errand])) == [[early, errand]]


@pytest.mark.parametrize(
    ("session", "thread", "count"),
    [
        ({}, {}, 1),
        ({"format": "ctxprof trace"}, {}, 2),
        ({}, {"scenario": "refund"}, 2),
        ({}, {"stop_reason": "answer"}, 2),
        ({}, {"passed": False}, 2),
        ({"agent": "codex"}, {"stop_reason": "answer"}, 1),
    ],
)
def test_only_a_trace_has_several_runs(session, thread, count):
    assert len(runs(Session("synthetic", threads=[Thread("a"), Thread("b", **thread)], **session))) == count


def test_only_a_test_that_never_started_is_a_crashed_attempt():
    unstarted = [Thread("a", scenario="refund"), Thread("b", passed=False), Thread("c")]
    assert crashed_attempts(Session("synthetic", unstarted=unstarted)) == unstarted[:2]


def prompted(*seconds, parent=None):
    """A prompt and one request at each of these times."""
    run = Run(1_000, parent=parent)
    for second in seconds:
        run.add("user", 10)
        turn = run.request()
        turn.started, turn.ended = second and START + second, None
    return run


@pytest.mark.parametrize(
    ("launched_in", "times", "expected"),
    [(None, (5, 199, 200, 999), [0, 0, 1, 2]), (1, (999, 150), [1, 0]), (None, (None,), [2]), (0, (999, None), [0, 0])],
)
def test_a_brief_belongs_to_the_prompt_that_launched_it_or_else_to_that_of_its_time(launched_in, times, expected):
    main = prompted(100, 200, 300)
    child = prompted(*times, parent=main)
    call = main.result(1, "Agent", "delegate").call
    call.block, call.delegation = main.add("tool_call", 0, turn=launched_in), Delegation("", thread=child.thread)
    causes = Profile(main.session(child), FIXED, "given").causes
    assert causes.by_turn[child.thread] == [main.thread.prompts[index] for index in expected]


def test_a_block_belongs_to_the_prompt_that_brought_it_in():
    main = Run()
    rules, typed = main.add("system", 10), main.add("user", 10)
    main.request()
    result = main.result(10)
    result.call.block = main.add("tool_call", 10, turn=0, call=result.call)
    reminder, tool = main.add("system", 10), main.add("tool_definitions", 10, pinned=True)
    main.add("user", 10)
    main.request()
    unsent = main.add("system", 10)
    child = Run(parent=main).work(1)
    causes = Profile(main.session(child), FIXED, "given").causes
    first, second = main.thread.prompts
    expected = {
        main.prefix: None,
        rules: None,
        tool: None,
        typed: first,
        result: first,
        reminder: second,
        unsent: second,
    }
    assert {block: causes.of_block(block, main.thread) for block in expected} == expected
    assert causes.of_block(child.prefix, child.thread) is first


def test_prompts_are_numbered_and_their_activities_ranked_by_cost_and_then_by_size():
    main = prompted(1)
    for activity, tokens in (("look", 100), ("edit", 50_000), ("look", 100)):
        main.add("assistant", tokens)
        main.request(activity=activity)
    other = prompted(2)
    session = main.session(other)
    first, second = Profile(session, FIXED, "given").prompts
    assert [(one.number, one.thread, one.prompt, one.turns) for one in (first, second)] == [
        (number, thread, *thread.prompts, thread.turns) for number, thread in enumerate(session.threads, 1)
    ]
    assert [(name, one.requests) for name, one in first.by_activity.items()] == [
        ("edit", 1),
        ("look", 2),
        ("answer", 1),
    ]
    unpriced = Profile(session, Options(), "given").prompts[0]
    assert (list(unpriced.by_activity), unpriced.later_usd) == (["look", "edit", "answer"], None)


@pytest.mark.parametrize(
    ("readings", "rise"),
    [
        ([(40, None), (20, None)], 0),
        ([(40, None), (19, None)], 19),  # with no time logged, a fall to less than half is a new period
        ([(40, 1_000), (19, None)], 19),
        ([(40, 1_000), (5, 1_300)], 0),
        ([(40, 1_000), (45, 1_301)], 45),
        ([(40, 1_000), (0, 9_000), (3, 9_000)], 3),
    ],
)
def test_a_usage_limit_starts_from_nothing_in_a_new_period(readings, rise):
    main = Run()
    for percent, resets in readings:
        main.request(allowances=(Allowance(300, percent, resets),))
    assert Profile(main.session(), FIXED, "given").prompts[0].limit_points == {300: rise}
