import base64
import json
import struct
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxprof
from ctxprof.readers import read, read_path
from ctxprof.readers.files.source import Source
from tests.helpers import save
from tests.readers.agent_logs import START, Rollout, message, sent, sizes, subagent, uuid7


def parse(*rollouts):
    return read(Source("test", value=[record for rollout in rollouts for record in rollout.records]))


def write_step(log, order, number, size, repeats):
    steps = {
        "call": lambda: log.call(f"c{number}", cmd="ls"),
        "result": lambda: log.result(f"c{number}", f"out {number}"),
        "count": lambda: log.count(size),
        "record": lambda: log.record(f"resp_{number}", size),
    }
    for step in order.split():
        steps[step]()
    for _ in range(repeats):
        log.count(size, again=True)


ORDERS = ["count call result", "call count result", "call result count", "call record result count"]


@given(st.sampled_from(ORDERS), st.lists(st.tuples(st.integers(1000, 1003), st.integers(0, 2)), min_size=1, max_size=6))
def test_each_request_counts_once_and_never_holds_its_own_result(order, steps):
    log = Rollout().prompt("go").event("token_count", info=None)
    for number, (size, repeats) in enumerate(steps):
        log.add("turn_context", model="gpt-5.4")
        write_step(log, order, number, size, repeats)
    session = parse(log)
    thread = session.threads[0]
    assert sizes(session) == [[size for size, _ in steps]]
    assert len({turn.id for turn in thread.turns}) == len(steps)
    for number, call in enumerate(thread.calls):
        assert call.turn == number and call.result.start == number + 1


def test_a_file_resumed_by_a_newer_version_has_usage_records_only_in_its_later_part():
    log = (
        Rollout().exchange("one", "1", 1000).prompt("two").message("assistant", "2").record("resp_2", 1100).count(1100)
    )
    turns = parse(log).threads[0].turns
    assert [(turn.usage.prompt, turn.limit) for turn in turns] == [(1000, 200_000), (1100, 200_000)]
    assert turns[1].id == "resp_2"


def test_usage_model_tier_and_times():
    log = Rollout().prompt("go").add("turn_context", model="gpt-5.5", service_tier="fast").message("assistant", "ok")
    turn = parse(log.count(1000, 50, cached_input_tokens=600, reasoning_output_tokens=40)).threads[0].turns[0]
    usage = turn.usage
    assert (usage.fresh, usage.cache_read, usage.output, usage.reasoning) == (400, 600, 50, 40)
    assert (turn.model, usage.modifiers, turn.started, turn.ended) == ("gpt-5.5", ("priority",), START + 3, START + 5)


def test_an_aborted_reply_is_history_but_not_a_turn_and_one_that_awaits_its_usage_is_estimated():
    log = Rollout().prompt("one").message("assistant", "half").event("turn_aborted", reason="interrupted")
    session = parse(log.exchange("two", "2", 1000).prompt("three").call("c", cmd="ls"))
    assert sizes(session) == [[1000, None]]
    assert sent(session.threads[0], 0) == ["one", "half", "two"]


def test_injected_text_is_not_the_users():
    log = Rollout().message("developer", "<skills_instructions>x").message("user", "<environment_context>y")
    kinds = {"content_item_kinds": ["goals.reminder"]}
    log.add("response_item", **message("user", "z"), internal_chat_message_metadata_passthrough=kinds)
    blocks = parse(log.exchange("go", "ok", 1000)).threads[0].blocks
    assert [(block.segment, block.label) for block in blocks[:4]] == [
        ("system", "skills instructions"),
        ("system", "environment"),
        ("system", "goals"),
        ("user", "prompt"),
    ]


def test_the_prefix_is_the_instructions_and_the_tools_that_are_not_deferred():
    tools = [{"name": "now", "inputSchema": {}}, {"name": "later", "inputSchema": {}, "deferLoading": True}]
    log = Rollout(base_instructions={"text": "Be brief."}, dynamic_tools=tools).exchange("go", "ok", 1000)
    assert [block.label for block in parse(log).threads[0].blocks if block.pinned] == ["now", "system prompt"]


@pytest.mark.parametrize("logged", ["before", "only as a copy", "after"])
def test_compaction_replaces_the_history_and_its_own_call_counts_once(logged):
    log = Rollout().exchange("keep me", "gone", 5000)
    if logged == "before":
        log.record("resp_c", 5100)
    copy = {"response_id": "resp_c", "usage": {"input_tokens": 5100, "output_tokens": 10}}
    new = [message("user", "keep me"), {"type": "compaction", "encrypted_content": "x" * 400}]
    log.add("compacted", replacement_history=new, compaction_response_id="resp_c", latest_token_usage_record=copy)
    if logged == "after":
        log.record("resp_c", 5100)
    session = parse(log.count(0, 0, again=True).exchange("next", "ok", 900))
    thread = session.threads[0]
    assert sizes(session) == [[5000, 5100, 900]]
    assert sent(thread, 1) == ["keep me", "gone"] and sent(thread, 2) == ["keep me", "", "next"]
    assert [block.copied for block in thread.blocks if block.text == "keep me"] == [False, True]
    assert [(one.turn, one.kind) for one in thread.compactions] == [(2, "full")]


def test_an_early_compaction_logs_only_its_summary():
    log = Rollout().exchange("one", "gone", 5000).add("compacted", message="summary").exchange("two", "ok", 900)
    assert sent(parse(log).threads[0], 1) == ["one", "summary", "two"]


@pytest.mark.parametrize(("turns", "left"), [(0, 7), (1, 3), (2, 1), (9, 1)])
def test_a_rollback_drops_user_turns_with_the_context_updates_before_them(turns, left):
    log = Rollout().message("developer", "rules").exchange("one", "1", 1000).message("developer", "update")
    log.prompt("two").message("user", "<turn_aborted>").message("assistant", "2").count(1100)
    log.event("thread_rolled_back", num_turns=turns).exchange("three", "3", 1050)
    everything = ["rules", "one", "1", "update", "two", "<turn_aborted>", "2"]
    assert sent(parse(log).threads[0], 2) == [*everything[:left], "three"]


def test_joined_sessions_are_threads_of_their_own_even_with_equal_totals():
    session = parse(Rollout().exchange("a", "1", 1000), Rollout(50).exchange("b", "2", 1000))
    assert sizes(session) == [[1000], [1000]]
    assert sent(session.threads[1], 0) == ["b"] and session.threads[1].parent is None


@pytest.mark.parametrize("evidence", ["turn ids", "ordinal", "parent's file", "times"])
def test_a_forks_replay_is_context_and_not_spend(evidence, tmp_path):
    turn_id = None if evidence == "turn ids" else "1"
    parent = Rollout().exchange("one", "1", 1000, turn_id).exchange("two", "2", 1100, turn_id)
    boundary = {"subagent_history_start_ordinal": len(parent.records) + 1} if evidence == "ordinal" else {}
    fork = Rollout(100, forked_from_id=parent.id, **boundary).replay(parent)
    fork.prompt("three", turn_id).count(1100, again=True).message("assistant", "3").count(1200)
    if evidence == "parent's file":
        parent.save(tmp_path)
        for record in fork.records:
            del record["timestamp"]
    session = read_path(fork.save(tmp_path))
    assert sizes(session) == [[1200]] and session.id == fork.id
    assert sent(session.threads[0], 0) == ["one", "1", "two", "2", "three"]
    assert [one.kind for one in session.diagnostics] == (["missing"] if evidence == "times" else [])


def test_a_fork_that_replays_no_usage_keeps_its_first_request():
    parent = Rollout().prompt("one").message("assistant", "1")
    assert sizes(parse(Rollout(100, forked_from_id=parent.id).replay(parent).exchange("two", "2", 1200))) == [[1200]]


def test_a_history_can_start_in_other_files(tmp_path):
    first = Rollout().exchange("one", "1", 1000)
    cut = len(first.records)
    first.exchange("reverted", "x", 1100).save(tmp_path, "archived_sessions")
    second = Rollout(100, id=first.id, history_base={"thread_id": first.id, "end_ordinal_exclusive": cut})
    second.exchange("two", "2", 1100).save(tmp_path, suffix="_r2")
    third = Rollout(200, history_base={"thread_id": "r2", "end_ordinal_exclusive": 99}).exchange("three", "3", 1200)
    session = read_path(third.save(tmp_path))
    assert sizes(session) == [[1200]] and not session.diagnostics
    assert sent(session.threads[0], 0) == ["one", "1", "two", "2", "three"]


@pytest.mark.parametrize("base", ["../../../../outside/rollout-secret", "secret", "itself"])
def test_a_base_outside_the_session_folders_or_in_a_loop_is_reported_missing(base, tmp_path):
    save(tmp_path / "outside" / "rollout-secret.jsonl", Rollout().exchange("secret", "s", 1000).records)
    log = Rollout(id="itself", history_base={"thread_id": base, "end_ordinal_exclusive": 99}).exchange("go", "ok", 1000)
    session = read_path(log.save(tmp_path))
    assert sent(session.threads[0], 0) == ["go"]
    assert [one.kind for one in session.diagnostics] == ["missing"]


def test_subagents_roll_up_with_their_prompts_and_first_answers(tmp_path):
    parent = Rollout()
    child, absent = subagent(parent, 10).exchange("Look.", "Found it.", 700), uuid7(11)
    grandchild = subagent(child, 90_000).exchange("Deeper.", "Nothing.", 600)
    parent.prompt("go").call("a", "spawn_agent", message="Look.").call("b", "spawn_agent", message="Too.")
    parent.call("c", "spawn_agent", message="More.").count(1000)
    parent.result("a", {"agent_id": child.id}).result("b", {"agent_id": absent}).result("c", "thread limit reached")
    parent.call("w", "wait_agent").count(1100).result("w", {"status": {child.id: {"completed": "Found it."}}})
    for agent, status in ((child.id, {"completed": "Later."}), (absent, {"errored": "Overloaded."})):
        news = json.dumps({"agent_path": agent, "status": status})
        parent.message("user", f"<subagent_notification>\n{news}\n</subagent_notification>")
    path = parent.message("assistant", "ok").count(1200).save(tmp_path)
    child.save(tmp_path, "archived_sessions"), grandchild.save(tmp_path)
    Rollout(20, forked_from_id=parent.id).exchange("a fork is no subagent", "x", 500).save(tmp_path)
    session = read_path(path)
    main, first, second = session.threads
    assert sizes(session) == [[1000, 1100, 1200], [700], [600]]
    assert (first.parent, second.parent) == (main, first)
    runs = [call.delegation for call in main.calls[:2]]
    assert [(run.prompt, run.status, run.answer, run.thread) for run in runs] == [
        ("Look.", "completed", "Found it.", first),
        ("Too.", "failed", "Overloaded.", None),
    ]
    assert main.calls[2].is_error and not main.calls[2].delegation


def test_newer_subagents_are_named_by_path_and_their_prompts_are_encrypted(tmp_path):
    parent = Rollout().prompt("go").call("a", "spawn_agent", task_name="look", message="gAAAAA" + "x" * 200).count(1000)
    answer = [{"type": "input_text", "text": "Message Type: FINAL_ANSWER\nSender: /root/look\nPayload:\nFound it."}]
    parent.result("a", {"task_name": "/root/look"})
    parent.add("response_item", type="agent_message", author="/root/look", content=answer)
    subagent(parent, 10, agent_path="/root/look").exchange("x", "Found it.", 700).save(tmp_path)
    main, child = read_path(parent.save(tmp_path)).threads
    call = main.calls[0]
    assert (call.delegation.thread, call.delegation.answer, call.delegation.prompt) == (child, "Found it.", "")
    assert call.block.opaque == 206 and "gAAAAA" not in call.block.text


def test_a_broken_subagent_file_costs_only_its_own_turns(tmp_path):
    import gzip

    parent = Rollout().exchange("go", "ok", 1000)
    path = subagent(parent, 10).exchange("x" * 100_000, "y", 700).save(tmp_path)
    path.write_bytes(gzip.compress(path.read_bytes(), 0)[:-5000])
    session = read_path(parent.save(tmp_path))
    assert sizes(session) == [[1000]] and session.diagnostics[0].lost


def test_outcomes_come_from_events_but_not_after_the_model_saw_the_result():
    log = Rollout().prompt("go").call("a").call("b", "apply_patch").call("slow").count(1000)
    log.event("exec_command_end", call_id="a", exit_code=2).event("patch_apply_end", call_id="b", success=False)
    log.result("a", "").result("b", "").result("slow", "running").event("exec_command_end", call_id="slow", exit_code=1)
    script = 'text(await tools.exec_command({cmd: "grep \\"x\\" f"}))'
    log.add("response_item", type="custom_tool_call", call_id="s", name="exec", input=script).count(1100)
    log.event("item_completed", item={"id": "exec-1", "command": ["sh", "-c", 'grep "x" f'], "exit_code": 3})
    calls = parse(log).threads[0].calls
    assert [(call.exit_code, call.is_error) for call in calls] == [(2, None), (None, True), (None, None), (3, None)]


def test_web_results_leave_the_window_without_a_false_alarm(tmp_path):
    log = Rollout().exchange("one", "1", 5000).prompt("two")
    log.add("response_item", type="web_search_call", action={"type": "search", "query": "q"})
    log.message("assistant", "2").count(15_000).exchange("three", "3", 5060)
    session = ctxprof.profile(log.save(tmp_path)).session
    assert [turn.usage.web_searches for turn in session.threads[0].turns] == [0, 1, 0]
    assert not session.diagnostics


def test_images_are_kept_as_dimensions_only(tmp_path):
    png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 800, 600) + bytes(75_000)
    picture = {"type": "input_image", "image_url": "data:image/png;base64," + base64.b64encode(png).decode()}
    log = Rollout().prompt("go")
    for number in range(150):
        log.call(f"c{number}", "view_image").count(1000 + number).result(f"c{number}", [picture])
    path = log.save(tmp_path)
    read_path(path)  # so that imports are not measured
    tracemalloc.start()
    thread = read_path(path).threads[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert thread.calls[-1].result.images[0][:2] == (800, 600)
    assert peak < path.stat().st_size / 2


def test_a_rollback_after_a_compaction_keeps_the_summary():
    new = [message("user", "one"), {"type": "compaction", "encrypted_content": "x"}]
    log = Rollout().exchange("one", "1", 5000).add("compacted", replacement_history=new).exchange("two", "2", 900)
    log.event("thread_rolled_back", num_turns=1).exchange("three", "3", 900)
    assert sent(parse(log).threads[0], 2) == ["one", "", "three"]
