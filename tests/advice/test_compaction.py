import pytest
from pytest import approx

from ctxprof.model.kinds import Kind
from tests.advice.runs import Work, cost, found
from tests.sized_sessions import OUTPUT, READ, WRITE


def two_tasks(*, prompt=30, then="b", compacted=False, last_edit=None):
    run = Work(5_000).ask()
    for index in range(8):
        run.call("read", f"a{index}.py", 10_000)
    run.call("edit", "a7.py")
    run.work(1)
    if compacted:
        run.drop(*run.thread.blocks[1:], mark="full")
        run.add("system", 12_000, kind=Kind.SUMMARY)
    run.ask(tokens=prompt)
    run.request(read=5_000 if compacted else None)
    for index in range(40):
        run.call("read", f"{then}{index % 8}.py")
    run.call("edit", last_edit or "new.py")
    return run.work(1)


def test_compacting_where_the_work_changes_saves_what_a_real_compaction_does():
    summary = two_tasks().thread.turns[9].input_tokens * READ + 4_000 * OUTPUT
    one = found(two_tasks().session())["compact"]
    assert one.saved_usd == approx(cost(two_tasks()) - cost(two_tasks(compacted=True)) - summary, rel=1e-3)
    assert (one.turns, one.headline[:27]) == ([10], "The work changed at turn 11")


@pytest.mark.parametrize("same_work", [{"prompt": 6}, {"then": "a"}])
def test_no_turn_is_named_while_the_work_goes_on(same_work):
    assert "compact" not in found(two_tasks(**same_work).session())


def test_a_file_that_is_edited_later_is_read_again():
    plain, needed = (found(two_tasks(last_edit=name).session())["compact"] for name in (None, "a3.py"))
    assert plain.saved_usd - needed.saved_usd == approx(10_000 * (WRITE + 42 * READ), rel=1e-3)


def growing():
    return Work(5_000).ask().work(36, 4_000).work(80, 0)


@pytest.mark.parametrize(
    ("agent", "version", "words"),
    [
        ("claude-code", "2.1.358", "CLAUDE_CODE_AUTO_COMPACT_WINDOW=163000"),
        ("claude-code", "2.0.1", "2.1.104 or later, then set CLAUDE_CODE_AUTO_COMPACT_WINDOW=163000"),
        ("codex", None, "model_auto_compact_token_limit = 130000"),
    ],
)
def test_a_threshold_allows_for_the_agents_buffer_and_version(agent, version, words):
    one = found(growing().session(agent=agent, version=version))["compact"]
    assert words in one.action
    assert one.turns == [31]  # the first window of over 130,000 tokens


def test_compacting_by_hand_is_priced_at_the_next_prompt_and_not_advised_without_one():
    attended = Work(5_000).ask().work(36, 4_000).ask(tokens=3).work(80, 0)
    one = found(attended.session(version="2.0.1"))["compact"]
    assert (one.turns, one.action[:36]) == ([36], "Run /compact before your next prompt")
    assert "compact" not in found(growing().session(agent="pi"))


def test_a_prompt_that_is_answered_from_the_history_is_no_new_work():
    run = Work(5_000).ask().work(2, 40_000).ask()
    run.request(after=9_000)
    run.ask(tokens=3)
    for _ in range(30):
        run.run("./job")
    assert "compact" not in found(run.work(1).session())


@pytest.mark.parametrize(
    ("tool", "kind", "words"),
    [("AskUserQuestion", "unknown", "your answer"), ("Edit", "edit", "approval"), ("Job", "unknown", "background")],
)
def test_a_pause_in_mid_task_gets_the_remedy_for_what_was_waited_for(tool, kind, words):
    run = Work(5_000).ask().work(1, 50_000)
    result = run.call(kind, "a.py", tool=tool)
    result.call.block.time = run.thread.turns[-1].ended
    result.time = result.call.block.time + 5_000
    run.request(after=5_001, read=0)
    action = found(run.session())["cache-expired"].action
    assert [one for one in ("your answer", "approval", "background") if one in action] == [words]


def test_compacting_does_not_pay_when_the_session_ends_soon_after():
    assert "compact" not in found(Work(5_000).work(14, 10_000).work(2).session())


def test_before_a_long_break_only_a_summary_helps():
    def broken(history):
        run = Work(5_000).ask().work(1, history).ask()
        run.request(after=30_000, read=0)
        return found(run.session()).get("cache-expired")

    assert broken(30_000) is None
    assert broken(90_000).saved_usd == approx(78_030 * (WRITE - READ) - 95_030 * READ - 4_000 * OUTPUT)


def test_a_prompt_after_hours_away_begins_new_work_even_without_files():
    def returned(after):
        run = Work(5_000).ask().work(2, 40_000).ask()
        run.request(after=after)
        for _ in range(30):
            run.run("./job")
        return found(run.work(1).session()).get("compact")

    assert (returned(60), returned(9_000).turns) == (None, [2])
