import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ctxprof.actions.prompts import prompts_of
from ctxprof.model.session import Action, Block, Call, Session, Thread, Turn
from ctxprof.timing import find_jumps, split_time
from tests.sized_sessions import AT, START, Run


def timeline(turns, calls=(), prompts=(), parent=None):
    """Turns are (start, end), calls are (name, start, end) and prompts are (turn, time), in seconds from the start."""
    thread = Thread("t", parent=parent)
    thread.turns = [Turn(None, None, AT, started=START + start, ended=START + end) for start, end in turns]
    for name, start, end in calls:
        made, result = Block("tool_call", "", AT, time=START + start, turn=0), Block("tool_result", "", AT)
        result.time = START + end
        thread.calls.append(Call("id", name, {}, made, result))
    thread.blocks = [Block("user", "", AT, time=START + time, start=turn) for turn, time in prompts]
    thread.prompts = prompts_of(thread)
    return thread


def split(*threads, agent=None):
    return split_time(Session("synthetic", agent=agent, threads=list(threads)))


def test_time_goes_to_the_model_the_tools_and_the_user():
    timing = split(timeline([(0, 5), (35, 38), (100, 102)], [("Bash", 5, 33)], [(2, 100)]))
    assert (timing.total, timing.model, timing.tools, timing.user, timing.other) == (102, 10, 28, 62, 2)
    assert [(step.seconds, step.call and step.call.name) for step in timing.slowest[:2]] == [(28, "Bash"), (5, None)]


def test_parallel_calls_count_once():
    timing = split(timeline([(0, 2), (12, 13)], [("Read", 1, 4), ("Bash", 2, 12), ("Bash", 2, 9)]))
    assert (timing.total, timing.tools, timing.by_tool) == (13, 10, {"Bash": 8, "Read": 2})


def test_questions_and_plans_wait_for_the_user():
    timing = split(timeline([(0, 1), (900, 901)], [("AskUserQuestion", 1, 300), ("exit_plan_mode", 300, 900)]))
    assert (timing.user, timing.tools, timing.by_tool) == (899, 0, {})
    assert all(step.call is None for step in timing.slowest)


@pytest.mark.parametrize(
    ("agent", "action", "logged", "ran"),
    [
        ("codex", Action("check", command="make"), 50, 60),
        ("codex", Action("check", command="make"), None, 5_000),
        ("claude-code", Action("check", command="make"), None, 600),
        ("claude-code", Action("edit"), None, 30),
        (None, Action("edit"), None, 5_000),
    ],
)
def test_a_call_that_cannot_have_run_so_long_was_waiting_for_approval(agent, action, logged, ran):
    thread = timeline([(0, 1), (5_001, 5_002)], [("tool", 1, 5_001)])
    thread.calls[0].action, thread.calls[0].seconds = action, logged
    timing = split(thread, agent=agent)
    assert (timing.tools, timing.user, timing.slowest[0].seconds) == (ran, 5_000 - ran, ran)


def test_no_reply_takes_hours():
    timing = split(timeline([(0, 1), (1, 20_000), (20_000, 20_002)]))
    assert (timing.model, timing.other) == (3, 19_999)


def test_a_subagent_counts_as_its_call_and_in_the_background_as_itself():
    main = timeline([(0, 1), (11, 12), (100, 101)], [("Agent", 1, 11)], [(2, 100)])
    timing = split(main, timeline([(2, 10)], parent=main), timeline([(11, 30)], [("Grep", 30, 40)], parent=main))
    assert (timing.total, timing.model, timing.user, timing.by_tool) == (101, 21, 60, {"Agent": 10, "Grep": 10})


def test_the_time_between_separate_runs_is_not_counted():
    assert split(timeline([(0, 5)]), timeline([(9_000, 9_002)])).total == 7


def test_without_timestamps_there_is_no_timing():
    assert split(Thread("t", turns=[Turn(None, None, AT)])) is None


spans = st.tuples(st.integers(0, 60), st.integers(1, 20)).map(lambda span: (span[0], sum(span)))


@given(st.lists(spans, min_size=1, max_size=6), st.lists(spans, max_size=8))
def test_every_second_is_counted_once(turns, calls):
    timing = split(timeline(turns, [(f"tool{start % 3}", start, end) for start, end in calls]))
    model, tools = ({second for span in group for second in range(*span)} for group in (turns, calls))
    assert (timing.model, timing.tools) == (len(model), len(tools - model))
    assert timing.total == max(model | tools) + 1 - min(model | tools)
    assert timing.total == approx(timing.model + timing.tools + timing.user + timing.other)
    assert sum(timing.by_tool.values()) == timing.tools


def test_a_jump_names_its_biggest_block():
    run = Run(20_000).work(3, 1_000)
    run.result(800)
    log = run.result(9_000)
    run.work(2, 200)
    assert [(jump.turn, jump.tokens, jump.block) for jump in find_jumps(run.session())] == [(3, 10_000, log)]


def test_a_step_that_is_small_beside_the_window_is_no_jump():
    assert find_jumps(Run(150_000).work(3, 6_000).session()) == []
