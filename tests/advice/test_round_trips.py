import pytest
from pytest import approx

from tests.advice.runs import Work, cost, found
from tests.sized_sessions import READ

FILES = ["alpha.py", "beta.py", "gamma.py", "delta.py"]
NAMES_THEM = " ".join(FILES)


def reads(*, together=False, prompt=NAMES_THEM, result="code"):
    run = Work(30_000).ask(prompt)
    for index, name in enumerate(FILES):
        (run.also if together and index else run.call)("read", name, text=result)
    return run.work(1)


def test_separate_looks_cost_what_the_same_looks_together_do_not():
    one = found(reads().session())["separate-calls"]
    assert one.saved_usd == approx(cost(reads()) - cost(reads(together=True)))
    assert sorted(one.turns) == [1, 2, 3]


@pytest.mark.parametrize("why", [{"prompt": "fix it"}, {"result": "import alpha, beta, gamma, delta"}])
def test_a_look_that_may_follow_from_the_one_before_is_left_alone(why):
    assert "separate-calls" not in found(reads(**why).session())


@pytest.mark.parametrize(("hits", "lines", "advised"), [(200, None, True), (10, None, False), (200, (40, 90), False)])
def test_a_read_may_follow_from_what_a_search_found_or_did_not(hits, lines, advised):
    run = Work(30_000).ask(f"total {NAMES_THEM}")
    for name in FILES:
        run.call("search", "total", hits)
        run.call("read", name, lines=lines)
        run.run("./job")
    assert ("separate-calls" in found(run.work(1).session())) == advised


@pytest.mark.parametrize(("fails", "advised"), [(None, True), ("rejected", False)])
def test_edits_in_a_row_are_independent_if_they_succeed(fails, advised):
    run = Work(30_000).ask()
    for index, name in enumerate(FILES):
        run.call("edit", name, fails=fails if index == 2 else None)
    assert ("separate-calls" in found(run.work(1).session())) == advised


def test_a_request_for_the_task_list_costs_one_reading_of_the_window():
    run = Work(30_000).ask()
    for _ in range(3):
        run.run("./job", 0)
        run.call("change", tokens=0, tool="TodoWrite")
    one = found(run.work(1).session())["task-list-requests"]
    assert (sorted(one.turns), one.saved_usd) == ([1, 3, 5], approx(3 * 30_030 * READ))


@pytest.mark.parametrize(("seconds", "skipped"), [(5, [2, 3, 4, 5, 6]), (200, [2, 4, 6]), (280, None)])
def test_polls_are_joined_only_while_the_cache_would_last(seconds, skipped):
    run = Work(30_000).ask()
    starter = run.run("go test").call
    for _ in range(6):
        run.call("poll", "go test", follows=starter, family=("go", "test"), after=seconds)
    one = found(run.work(1).session(agent="codex")).get("tight-polling")
    assert (one and one.turns) == skipped


@pytest.mark.parametrize(
    ("errors", "cause", "advised"),
    [
        (["no line 3 in a/x.py", "no line 17 in b/y.py", "no line 9 in c/z.py"], "rejected", True),
        (["no such line", "too large", "not allowed"], "rejected", False),
        (["no"] * 3, "declined", False),
    ],
)
def test_failures_count_when_they_are_alike_and_the_agents_own(errors, cause, advised):
    run = Work(30_000).ask()
    for error in errors:
        run.call("unknown", text=error, fails=cause)
    assert ("repeated-failures" in found(run.work(1).session())) == advised


def explored(*, edits=(), later=60):
    run = Work(10_000).ask()
    for name in FILES:
        run.call("read", name, 3_500)
    for name in edits:
        run.call("edit", name)
    return run.work(later)


def test_a_subagent_pays_only_for_unused_results_that_are_carried_long():
    assert found(explored().session())["explore-in-subagent"].turns == [0, 1, 2, 3]
    assert "explore-in-subagent" not in found(explored(edits=FILES[:2]).session())
    assert "explore-in-subagent" not in found(explored(later=5).session())
    assert "explore-in-subagent" not in found(explored().session(agent="pi"))
