"""Each limit, held against sessions whose sizes are given."""

import pytest

from ctxprof.advice.fixes import SEGMENT_FIXES
from ctxprof.errors import CtxprofError
from ctxprof.gate import Check, Judgement, Limits, Outcome, judge
from ctxprof.gate.session import allow_for
from ctxprof.gate.verdict import Contributor, Problem
from ctxprof.model.advice import Advice
from ctxprof.model.audit import Audit, Finding
from ctxprof.model.cost import CacheMiss
from ctxprof.model.options import Options, Price
from ctxprof.model.session import Gap, Place, Thread
from ctxprof.model.waste import Span, WasteItem
from ctxprof.profiles import Profile
from tests.sized_sessions import AT, Run

A_DOLLAR_A_THOUSAND = Options(prices={"test-model": Price(1_000, 0)})
LOST = Gap("records", Place("synthetic", 7, field="content"))
LONG = "word " * 80


def profile_of(*runs, gaps=(), waste=()):
    session = runs[0].session(*runs[1:])
    session.gaps = list(gaps)
    profile = Profile(session, A_DOLLAR_A_THOUSAND, "given")
    profile.waste = list(waste)
    return profile


def check_of(profile, **limit):
    [check] = judge(profile, Limits(**limit)).checks
    return check


def head(check):
    return check.name, check.title, check.unit, check.limit, check.actual, check.note


def causes(check):
    return [(one.amount, one.what) for one in check.contributors], check.more


def reading(*sizes, prefix=0, **fields):
    """One request, with a read of each size."""
    run = Run(prefix, **fields)
    results = [run.result(size, target=f"{number}.py") for number, size in enumerate(sizes)]
    run.request()
    return run, results


@pytest.mark.parametrize(
    ("actual", "ceiling", "after", "note"),
    [
        (10, None, None, "1 record lost or damaged [line 7]"),
        (5, 11, None, "1 record lost or damaged [line 7]"),
        (5, 10, 5, "so far; 1 record lost or damaged [line 7]"),
        (11, None, 11, "so far; 1 record lost or damaged [line 7]"),
    ],
)
def test_with_a_gap_a_check_passes_only_if_its_ceiling_does(actual, ceiling, after, note):
    check = allow_for(Check("", "", "count", 10, actual, "so far"), [LOST], ceiling)
    assert (check.actual, check.note, check.at_least) == (after, note, True)


def test_the_worst_check_decides():
    passed, failed, unknown = (Check("", "", "count", 10, actual) for actual in (10, 11, None))
    nothing, worse = Check("", "", "ratio", 10, 0), Check("", "", "count", 10, 12)
    little = Check("", "", "ratio", 10, 0.5)
    ranked = sorted([worse, failed, unknown, passed, little, nothing], key=lambda check: check.badness)
    assert ranked == [nothing, little, passed, unknown, failed, worse]
    judgements = [Judgement("", checks) for checks in ([], [passed], [passed, failed], [failed, unknown])]
    assert [one.status for one in judgements] == ["passed", "passed", "failed", "unknown"]
    assert [one.passed for one in judgements] == [True, True, False, False]
    assert Outcome(judgements[:3]).status == "failed"


def test_no_limit_is_an_error_and_a_crashed_run_a_problem():
    profile = profile_of(Run().work(1))
    with pytest.raises(CtxprofError, match=r"^no limit given, so there is nothing to check$"):
        judge(profile, Limits())
    profile.session.unstarted = [Thread("a"), Thread("b")]
    judgement = judge(profile, Limits(max_turns=9))
    assert judgement.problems == [Problem("2 runs ended before any request was answered", AT)]
    assert (judgement.name, judgement.status) == ("synthetic", "unknown")


def wasteful(*others, gaps=()):
    """Of 10,000 tokens, 1,000 are stale, 1,500 bloat, 2,000 a hidden prefix and 500 other unlogged text."""
    run = Run(2_000)
    run.add("unlogged", 500)
    old, large = run.result(1_000, target="old.py"), run.result(6_500, target="large.py")
    run.request()
    waste = [
        WasteItem("stale", run.thread, old, [Span(0, 1, 1_000)], "", redundant=True),
        WasteItem("bloat", run.thread, large, [Span(0, 1, 1_500)], ""),
    ]
    return profile_of(run, *others, gaps=gaps, waste=waste)


def test_waste():
    note = "redundant 10%, over budget 15%; no rule sees the 25% that is unlogged"
    profile = wasteful()
    every, redundant = judge(profile, Limits(max_waste=0.2, max_redundant=0.05)).checks
    assert head(every) == ("max-waste", "waste", "ratio", 0.2, 0.25, note)
    assert causes(every) == ([("15%", "bloat: Read large.py"), ("10%", "stale: Read old.py")], 0)
    assert head(redundant) == ("max-redundant", "redundant waste", "ratio", 0.05, 0.1, note)
    [stale] = redundant.contributors
    assert (stale.at, stale.ref) == (AT, profile.waste[0].block.ref)
    assert stale.fix and stale.fix != every.contributors[0].fix
    assert causes(check_of(profile, max_waste=0.25)) == ([], 0)


@pytest.mark.parametrize(
    ("kind", "limit", "status"),
    [("growth", 0.3, "passed"), ("growth", 0.29, "unknown"), ("calls", 0.99, "unknown"), ("calls", 1, "passed")],
)
def test_all_that_came_in_unlogged_may_be_waste_but_not_the_prefix(kind, limit, status):
    assert check_of(wasteful(gaps=[Gap(kind, AT)]), max_waste=limit).status == status


def test_waste_is_that_of_the_worst_conversation():
    (lean, _), (large, _) = reading(1_000), reading(5_000)
    large.thread.id = "second"
    check = check_of(profile_of(lean, large), max_waste=0.5)
    assert (check.actual, check.note.partition(";")[0]) == (0.2, "in second, the worst of 2 conversations")


def test_the_peak_names_its_turn_and_the_five_largest_sources():
    main = Run(100).work(1)
    child = Run(0, parent=main).work(1, 0)
    blocks = [child.add("user", 3_000), child.add("user", 2_000), child.add("system", 900, "reminder", subject="todo")]
    blocks += [child.result(800, target="a.py"), child.add("tool_result", 700), child.add("thinking", 600, "thinking")]
    child.add("assistant", 500)
    child.request().usage = None
    check = check_of(profile_of(main, child), max_peak=8_499)
    note = "turn 2 of sub; estimated, as its size is not reported"
    assert head(check) == ("max-peak", "peak window", "tokens", 8_499, 8_500, note)
    names = ["user (x2)", "system: reminder todo", "Read a.py", "tool result", "thinking"]
    assert causes(check) == (list(zip(["5.0k", "900", "800", "700", "600"], names, strict=True)), 1)
    assert check.contributors[0] == Contributor("5.0k", "user (x2)", SEGMENT_FIXES["user"], AT, blocks[0].ref)


@pytest.mark.parametrize(("sizes", "shown", "more"), [((990, 10, 0), 2, 0), ((991, 9), 1, 1), ((5,) * 200, 1, 199)])
def test_a_source_below_a_hundredth_is_shown_only_if_it_is_the_largest(sizes, shown, more):
    check = check_of(profile_of(reading(*sizes)[0]), max_peak=1)
    assert (len(check.contributors), check.more, check.note) == (shown, more, "turn 1")


@pytest.mark.parametrize(("refused", "actual"), [(2_001, 2_001), (2_000, None), (0, None)])
def test_a_request_that_was_refused_as_too_long_is_a_peak(refused, actual):
    gaps = [Gap("refused", AT, tokens=refused)]
    check = check_of(profile_of(reading(1_000)[0], gaps=gaps), max_peak=2_000)
    assert (check.actual, check.note) == (actual, "1 request that failed or went over the limit")


def test_cost():
    run, _ = reading(3_000, 1_000)
    run.thread.turns[0].usage = None
    run.request(model="no-such-model")
    profile = profile_of(run)
    profile.advice = Advice()
    costs = {"expired": 0.25, "model_changed": 0.5, "unknown": None}
    profile.cache_misses = [CacheMiss(run.thread, 1, 2_000, usd, cause, "") for cause, usd in costs.items()]
    check = check_of(profile, max_cost=3)
    note = (
        "estimated for 1 request with no reported usage; $0.75 of it rebuilt the cache (model changed); "
        "no price for 1 request; give one with --price (no-such-model)"
    )
    assert head(check) == ("max-cost", "cost", "usd", 3, 4, note)
    assert causes(check) == ([("$3.00", "Read 0.py"), ("$1.00", "Read 1.py")], 0)


@pytest.mark.parametrize(
    ("kinds", "limit", "status"),
    [
        ([], 1, "passed"),
        (["side_calls"], 34, "passed"),
        (["side_calls"], 33.9, "unknown"),
        (["side_calls", "calls"], 99, "unknown"),
    ],
)
def test_an_errand_costs_no_more_than_the_peak_and_a_summary(kinds, limit, status):
    check = check_of(profile_of(reading(1_000)[0], gaps=[Gap(kind, AT) for kind in kinds]), max_cost=limit)
    assert (check.status, check.contributors) == (status, [])


def test_turns():
    main = Run().work(1)
    child = Run(parent=main)
    for line, activity in enumerate(["edit", "look", "look", "look", "edit", "run", "poll", "plan"]):
        child.request(activity=activity).at = Place("child", line)
    check = check_of(profile_of(main, child), max_turns=8)
    assert head(check) == ("max-turns", "turns", "count", 8, 9, "8 of them in subagents")
    assert [(one.amount, one.what, one.at.line) for one in check.contributors[:3]] == [
        ("3 turns", "reads and searches", 1),
        ("2 turns", "edits", 0),
        ("1 turn", "answers", None),
    ]
    assert (len(check.contributors), check.more) == (5, 1)
    alone = check_of(profile_of(main, gaps=[Gap("side_calls", AT)]), max_turns=1)
    assert (alone.status, alone.note, alone.contributors) == ("passed", "", [])


def test_tool_definitions_are_those_of_the_request_with_the_most():
    main = Run(9_000)
    main.add("tool_definitions", 300, "small", pinned=True)
    main.request()
    child = Run(0, parent=main).work(1)
    child.add("tool_definitions", 700, "late")
    child.request()
    check = check_of(profile_of(main, child), max_tool_defs=699)
    assert head(check) == ("max-tool-defs", "tool definitions", "tokens", 699, 700, "")
    assert causes(check) == ([("700", "tool definitions: late")], 0)
    assert check_of(profile_of(main, child), max_tool_defs=700).status == "passed"
    assert check_of(profile_of(main, child, gaps=[LOST]), max_tool_defs=700).status == "unknown"


@pytest.mark.parametrize(("limit", "actual"), [(1_200, 200), (1_199, None)])
def test_all_that_is_unlogged_may_be_tool_definitions(limit, actual):
    run = Run(1_000)
    run.add("tool_definitions", 200, "loaded later")
    run.request()
    check = check_of(profile_of(run), max_tool_defs=limit)
    note = "" if actual else "the transcript does not log the tool definitions; give them with --tools"
    assert (check.actual, check.note) == (actual, note)


@pytest.mark.parametrize(
    ("logged", "tool_names", "status"), [(1, None, "passed"), (1, ["find"], "unknown"), (0, None, "unknown")]
)
def test_without_usage_a_thread_had_no_tools_only_if_it_shows_none_and_others_log_theirs(logged, tool_names, status):
    main = Run(0)
    main.add("tool_definitions", logged, pinned=True)
    main.work(1)
    child = Run(0, parent=main).work(1)
    child.thread.turns[0].usage, child.thread.tool_names = None, tool_names
    assert check_of(profile_of(main, child), max_tool_defs=999).status == status


@pytest.mark.parametrize(
    ("severity", "title", "count"),
    [("high", "high findings", 1), ("medium", "findings, medium or above", 3), ("low", "findings, low or above", 7)],
)
def test_findings(severity, title, count):
    run, [block] = reading(100)
    profile = profile_of(run)
    severities = ["high"] + ["medium"] * 2 + ["low"] * 4
    profile.audit = Audit(
        [Finding("rule", None, one, "Wrong.", "Look.", run.thread, 0, block, AT) for one in severities]
    )
    check = check_of(profile, fail_on=severity)
    assert head(check) == ("fail-on", title, "count", 0, count, "")
    assert check.contributors == [
        Contributor(one, "rule: Wrong.", "Look.", AT, block.ref) for one in severities[:count][:5]
    ]
    assert check.more == max(count - 5, 0)


@pytest.mark.parametrize(("unlogged", "status"), [(200, "passed"), (201, "unknown")])
def test_a_fifth_of_the_input_may_be_unlogged_reminders_that_hide_no_finding(unlogged, status):
    run = Run(0)
    run.add("user", 1_000 - unlogged)
    run.add("unlogged", unlogged)
    run.request()
    profile = profile_of(run, gaps=[Gap("growth", AT)])
    profile.audit = Audit()
    assert check_of(profile, fail_on="high").status == status


def test_long_names_are_cut():
    run = Run(0)
    run.result(100, tool=LONG, target=LONG)
    run.request()
    [contributor] = check_of(profile_of(run), max_peak=1).contributors
    assert 100 < len(contributor.what) <= 40 + 1 + 70
