import pytest
from pytest import approx

from ctxprof.model.waste import Span, WasteItem
from tests.advice.runs import Work, found
from tests.sized_sessions import OUTPUT, READ, advice_for


def capped(session, limit=4_000):
    return next(one for one in advice_for(session).trials if (one.setting, one.value) == ("cap_shell", limit))


@pytest.mark.parametrize(("agent", "kept"), [("claude-code", 1_200), ("codex", 10_000)])
def test_a_cap_does_what_the_agent_does(agent, kept):
    run = Work(5_000).ask()
    run.run("./digits", 20_000, text="7" * 32_000)  # Codex allows four bytes for each token of its limit
    assert capped(run.work(3).session(agent=agent)).saved_tokens == 3 * (20_000 - kept)


def test_a_cap_on_what_was_needed_whole_is_a_loss():
    run = Work(5_000).ask()
    run.run("git diff", 20_000, "list", text="+" * 80_000)
    session = run.work(3).session()
    assert capped(session).saved_usd == approx(-5_030 * READ - 100 * OUTPUT)
    assert found(session) == {}


@pytest.mark.parametrize(
    ("name", "prompt", "edited", "advised"),
    [
        ("big.py", "", False, True),
        ("big.py", "", True, False),
        ("big.py", "review big.py", False, False),
        ("big.log", "see big.log", False, True),
    ],
)
def test_a_file_that_the_task_needed_is_never_counted_as_saved(name, prompt, edited, advised):
    run = Work(5_000).ask(prompt)
    result = run.call("read", name, 20_000)
    run.call("edit", name if edited else "other.py")
    waste = [WasteItem("bloat", run.work(3).thread, result, [Span(1, 5, 16_000)], "")]
    assert bool(found(run.session(), waste)) == advised


@pytest.mark.parametrize(
    ("command", "words"),
    [("pytest -v", "run pytest with -q"), ("go test -v", "without -v"), ("pytest -q", "output in a file")],
)
def test_a_check_that_passed_needs_only_its_verdict(command, words):
    run = Work(5_000).ask()
    run.run(command, 3_000, "check", checks=("test",), fails="command")
    passed = run.run(command, 3_000, "check", checks=("test",))
    one = found(run.work(4).session())["noisy-calls"]
    assert (one.blocks, one.saved_tokens) == ([passed], 4 * 2_850)
    assert words in one.action


def test_hits_in_files_that_were_opened_were_needed():
    def searched(opened):
        run = Work(5_000).ask()
        run.run("rg total", 3_000, "search", text="".join(f"src/{name}.py:1:{'x' * 80}\n" for name in "abbb"))
        run.call("read", opened)
        return found(run.work(9).session()).get("noisy-calls")

    assert searched("src/a.py").saved_tokens == approx(10 * (2_250 - 600), rel=0.03)
    assert searched("src/b.py") is None
