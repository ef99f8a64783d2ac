import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof import ledger
from tests.readers.api_logs import (
    item_says,
    pair,
    read,
    responses_pair,
    result,
    run,
    says,
    shape,
    tool,
    user,
    uses,
    window,
)

TOOLS = [tool("read"), tool("task")]


def steps(name, count):
    history = [user(f"Task {name}")]
    for n in range(count):
        history += [uses(f"{name}{n}", path=f"{n}.py"), result(f"{name}{n}", f"contents of {name}{n} " * 20)]
    return history


def causes(thread):
    return [turn.cache_cause for turn in thread.turns]


def test_a_block_is_stored_once_however_it_is_spelled():
    marked = {"role": "user", "content": [{"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral"}}]}
    again = [user("Hi"), {"role": "assistant", "content": "Hello\n"}, user("Bye")]
    (thread,) = read([pair([marked], says("Hello")), pair(again, says("Bye"))]).threads
    assert [(block.text, block.start, block.end) for block in thread.blocks[:2]] == [("Hi", 0, 2), ("Hello", 1, 2)]
    assert causes(thread) == [None, None]


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=20))
def test_interleaved_conversations_come_apart(order):
    logs = {name: run(steps(name, order.count(name))) for name in set(order)}
    session = read([logs[name].pop(0) for name in order])
    found = {thread.blocks[0].text: len(thread.turns) for thread in session.threads}
    assert found == {f"Task {name}": order.count(name) for name in order}


@given(st.lists(st.sets(st.integers(0, 7)), min_size=2, max_size=8))
def test_each_window_is_what_its_request_sent_whatever_was_masked(masks):
    log, sent = [], []
    for turn, mask in enumerate(masks):
        history = steps("a", turn + 1)
        for n in mask & set(range(turn)):
            history[2 + 2 * n] = result(f"a{n}", "[cleared]")
        log.append(pair(history[:-2], history[-2]))
        sent.append(sorted(message["content"][0]["content"] for message in history[2:-2:2]))
    session = read(log)
    ledger.settle(session)
    (thread,) = session.threads
    assert len(thread.calls) == len(masks)
    for index, turn in enumerate(thread.turns):
        assert sum(block.tokens for block in thread.blocks if block.start <= index < block.end) == turn.usage.prompt
    (thread,) = read(log).threads
    assert [sorted(window(thread, turn, "tool_result")) for turn in range(len(masks))] == sent


def test_equal_runs_stay_apart():
    one = run([user("Hi"), says("Hello"), user("Bye"), says("Bye")])
    assert shape(read([one[0], one[0], one[1], one[1]])) == [2, 2]


def test_a_masked_result_leaves_the_window_and_stays_the_calls_result():
    history = steps("a", 3)
    masked = [*history[:2], result("a0", "[cleared]"), *history[3:5]]
    (thread,) = read([*run(history[:4]), pair(masked, history[5])]).threads
    assert thread.calls[0].result.text.startswith("contents")
    assert window(thread, 2, "tool_result")[0] == "[cleared]"
    assert causes(thread) == [None, None, "history_changed"]
    assert [(one.turn, one.kind) for one in thread.compactions] == [(2, "partial")]


def test_a_sliding_window_is_one_thread():
    history = steps("a", 5)
    assert shape(read([pair(history[max(0, n - 2) : n], history[n]) for n in range(1, 10, 2)])) == [5]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({}, None),
        ({"system": "At 10:01"}, "system_changed"),
        ({"system": "At 10:01", "tools": TOOLS[::-1]}, "tools_changed"),
        ({"tools": []}, "tools_changed"),
        ({"tools": [], "model": "claude-opus-4-6"}, "model_changed"),
        ({"tools": [*TOOLS, tool("more", defer_loading=True)]}, None),
    ],
)
def test_the_first_part_that_changed_is_the_cache_cause(change, cause):
    body, history = {"system": "At 10:00", "tools": TOOLS}, steps("a", 2)
    (thread,) = read([pair(history[:1], history[1], **body), pair(history[:3], history[3], **body | change)]).threads
    assert causes(thread) == [None, cause]


def test_side_calls_are_threads_of_their_own_after_the_main_one():
    history = steps("a", 3)
    main = run(history, tools=TOOLS)
    title = pair([user("Name this chat. " * 500)], says("Files"))
    suggestion = pair([*history[:3], user("Guess the next prompt")], says("Go on"), tools=TOOLS)
    session = read([title, main[0], suggestion, *main[1:]])
    assert shape(session) == [3, 1, 1]
    assert [thread.parent for thread in session.threads] == [None, None, session.threads[0]]
    assert session.threads[2].calls[0].turn is None
    assert not session.threads[0].compactions


def test_a_subagent_hangs_under_the_call_that_started_it():
    task = "Count the files under src"
    main = run([user("Go"), uses("t", "task", prompt=task), result("t", "Nine"), says("Nine")])
    parent, child = read([main[0], pair([user(task)], says("Nine")), main[1]]).threads
    delegation = parent.calls[0].delegation
    assert (child.parent, delegation.thread, delegation.prompt, delegation.answer) == (parent, child, task, "Nine")


def test_a_repeated_question_is_no_subagent_of_a_search_for_it():
    question = "Which depot is nearest?"
    session = read([pair([user(question)], uses(id, "search", query=question)) for id in "ab"])
    assert [thread.parent for thread in session.threads] == [None, None]


@pytest.mark.parametrize("opening", ["This session is being continued from a previous conversation.", "So far: {}"])
def test_a_compacted_conversation_goes_on_in_its_thread(opening):
    history, summary = steps("a", 3), " ".join(f"Fact {n}." for n in range(60))
    summarise = pair([*history, user("Summarise")], says(summary), tools=TOOLS)
    after = pair([user(opening.format(summary))], says("On we go"), tools=TOOLS)
    (thread,) = read([*run(history, tools=TOOLS), summarise, after]).threads
    assert [(one.turn, one.kind) for one in thread.compactions] == [(4, "full")]
    assert window(thread, 4, "tool_call", "tool_result") == []


def test_the_servers_summary_replaces_the_history_that_the_request_still_holds():
    history = steps("a", 2)
    reply = {"role": "assistant", "content": [{"type": "compaction", "content": "Summary"}, *says("On")["content"]]}
    passes = [{"type": "compaction", "input_tokens": 900}, {"type": "message", "input_tokens": 20}]
    compacting = pair(history, reply, response={"usage": {"input_tokens": 20, "iterations": passes}})
    (thread,) = read([*run(history), compacting, pair([*history, reply, user("More")], says("No"))]).threads
    assert (window(thread, 2), window(thread, 3)) == (["Summary"], ["Summary", "On", "More"])
    assert (thread.turns[2].usage.prompt, thread.turns[2].billed_input_tokens) == (20, 920)


def test_context_editing_clears_the_oldest_results_that_are_not_excluded():
    history = [user("Go"), uses("m", "memory"), result("m", "notes"), *steps("a", 2)[1:]]
    edit = {"type": "clear_tool_uses_20250919"}
    applied = {"context_management": {"applied_edits": [edit | {"cleared_tool_uses": 1}]}}
    asked = {"edits": [edit | {"exclude_tools": ["memory"]}]}
    (thread,) = read([*run(history), pair(history, says("Done"), response=applied, context_management=asked)]).threads
    assert [text[:14] for text in window(thread, 3, "tool_result") if text] == ["notes", "contents of a1"]
    assert thread.turns[3].cache_cause == "history_changed"


def test_a_deferred_tool_enters_with_its_reference():
    tools = [tool("search"), tool("rare", defer_loading=True), tool("never", defer_loading=True)]
    history = [user("Go"), uses("s", "search"), result("s", [{"type": "tool_reference", "tool_name": "rare"}])]
    (thread,) = read(run([*history, says("Found")], tools=tools)).threads
    assert [(block.label, block.start) for block in thread.blocks if block.definition] == [("search", 0), ("rare", 1)]
    assert causes(thread) == [None, None]


@pytest.mark.parametrize("second", [{"previous_response_id": "r1"}, {"conversation": {"id": "c"}}])
def test_history_that_the_server_holds_is_in_the_window(second):
    first = {"conversation": "c"} if "conversation" in second else {}
    session = read(
        [
            responses_pair("r1", "Hi", [item_says("Hello")], instructions="Rules", **first),
            responses_pair("r2", "More", [item_says("No")], **second),
        ]
    )
    assert window(session.threads[0], 1) == ["Hi", "Hello", "More"]  # instructions do not carry over
    assert not session.diagnostics


def test_a_delta_body_inherits_the_prefix_and_a_fork_of_it_the_history():
    def continuing(id, previous, text):
        return pair([user(text)], says("Ok"), id, thread={"type": "continue", "previous_message_id": previous})

    first = pair([user("1")], says("Ok"), "m1", system="Rules", thread={"type": "create"})
    log = [first, continuing("m2", "m1", "2"), continuing("x", "m2", "aside"), continuing("m3", "m2", "3")]
    main, fork = read(log).threads
    assert window(main, 2, "system", "user") == ["Rules", "1", "2", "3"]
    assert window(fork, 0, "system", "user") == ["Rules", "1", "2", "aside"]


def test_history_from_before_the_log_is_reported():
    session = read([responses_pair("r2", "More", [item_says("No")], previous_response_id="gone")])
    assert [diagnostic.kind for diagnostic in session.diagnostics] == ["missing-history"]


def test_a_warm_up_is_history_and_no_turn():
    warm_up = responses_pair("w", [{"role": "developer", "content": "Rules"}], [], generate=False)
    del warm_up["response"]["usage"]
    (thread,) = read([warm_up, responses_pair("r", "Hi", [item_says("Hello")], previous_response_id="w")]).threads
    assert (len(thread.turns), window(thread, 0)) == (1, ["Rules", "Hi"])


def test_only_a_known_agents_own_tools_are_built_in():
    def log(introduction):
        history, tools = steps("a", 2), [tool("Read"), tool("mcp__shop__find")]
        for n in (1, 3):
            system = [f"x-anthropic-billing-header: cch={n};", introduction]
            yield pair(history[:n], history[n], tools=tools, system=[{"type": "text", "text": one} for one in system])

    for introduction, agent in (("You are Claude Code, Anthropic's official CLI.", "claude-code"), ("Help.", None)):
        session = read(list(log(introduction)))
        (thread,) = session.threads
        assert (session.agent, causes(thread)) == (agent, [None, None])
        assert [block.definition.built_in for block in thread.blocks if block.definition] == [bool(agent), False]


def test_a_reply_that_is_all_thinking_is_continued():
    thought = {"role": "assistant", "content": [{"type": "thinking", "thinking": "", "signature": "abc"}]}
    assert shape(read(run([*steps("a", 1), thought, says("Done")]))) == [3]


@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize("with_responses", [True, False])
@pytest.mark.parametrize("extra", [[], [user("<system-reminder>Be brief.</system-reminder>")], [user("And hurry")]])
def test_a_side_call_with_the_same_prompt_stays_apart(position, with_responses, extra):
    log = run([user("Go"), *extra, uses("a"), result("a", "text"), says("Done")], system="Work", tools=[tool("read")])
    log.insert(position, pair([user("Go")], says("A title"), system="Name it"))
    session = read(log if with_responses else [line["request"]["body"] for line in log])
    assert (shape(session), [thread.kind for thread in session.threads]) == ([2, 1], ["main", "side call"])


def test_a_summary_written_apart_is_a_compaction_call():
    summary = "The user wants the rates checked, and the north zone has been read so far. " * 4
    settings = {"system": "Work", "tools": [tool("read")]}
    log = run([user("Go"), uses("a"), result("a", "text " * 500), says("Done")], **settings)
    log += [pair([user("Summarise this")], says(summary)), pair([user(summary)], says("On"), **settings)]
    session = read(log)
    assert (shape(session), [thread.kind for thread in session.threads]) == ([3, 1], ["main", "compaction"])


def test_a_subagents_task_may_follow_a_line_of_the_harness():
    task = "Find who calls total()."
    log = run([user("Go"), uses("a", "task", prompt=task), result("a", "Nobody"), says("Done")])
    log.insert(1, pair([user(f"You are a subagent.\n{task}")], says("Nobody")))
    assert [thread.kind for thread in read(log).threads] == ["main", "subagent"]
