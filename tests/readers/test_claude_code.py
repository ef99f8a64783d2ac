import json

import pytest

import ctxprof
from tests.helpers import ClaudeLog, check_invariants, prose, tool_use


@pytest.fixture
def load(tmp_path):
    def load(log):
        profile = ctxprof.profile(log.save(tmp_path / "s.jsonl"))
        check_invariants(profile)
        return profile

    return load


def sent(profile, turn, thread=0):
    return [block.text for block in profile.session.threads[thread].window(turn) if block.segment != "unlogged"]


def test_a_response_on_several_lines_is_one_request_with_its_last_output_count(load):
    log = ClaudeLog()
    log.user("Go")
    first = log.reply(900, tool_use("a"), id="m", output=2, stop=None)
    log.result("a", "first result")
    log.reply(900, tool_use("b"), id="m", output=90, stop="tool_use", parentUuid=first)
    log.result("b", "second result")
    log.reply(1050)
    profile = load(log)
    assert (profile.totals.requests, profile.totals.output_tokens) == (2, 95)
    assert {"first result", "second result"} <= set(sent(profile, 1))


def test_an_output_count_that_was_never_finished_is_estimated_and_marked(load):
    log = ClaudeLog()
    log.user("Go")
    log.reply(900, prose(400), output=1, stop=None)
    turn = load(log).session.threads[0].turns[0]
    assert 340 <= turn.output_tokens <= 520
    assert not turn.output_reported


def test_going_back_to_a_branch_brings_its_content_back(load):
    log = ClaudeLog()
    log.user("Go")
    fork = log.reply(900, "Which?")
    log.user("Left")
    left = log.reply(910, "Went left")
    log.user("Right", parentUuid=fork)
    log.reply(910, "Went right")
    log.user("Further left", parentUuid=left)
    log.reply(925)
    profile = load(log)
    assert sent(profile, 2) == ["Go", "Which?", "Right"]
    assert sent(profile, 3) == ["Go", "Which?", "Left", "Went left", "Further left"]


def test_usage_overrules_a_parent_link_that_skips_live_history(load):
    log = ClaudeLog()
    log.user("Go")
    early = log.reply(900, "Yes")
    log.user(prose(5000))
    log.reply(6000, "Read it")
    log.user("Next", parentUuid=early)
    log.reply(6015)
    assert prose(5000) in sent(load(log), 2)


def test_a_prompt_edited_before_any_reply_was_never_sent(load):
    log = ClaudeLog()
    log.user("Go")
    reply = log.reply(900, "Yes")
    log.user("Typo")
    log.user("Fixed", parentUuid=reply)
    log.reply(910)
    assert sent(load(log), 1) == ["Go", "Yes", "Fixed"]


def test_compaction_keeps_the_messages_that_it_lists(load):
    log = ClaudeLog()
    log.user("Old")
    log.reply(900, "Old reply")
    kept = [log.user("Recent"), log.reply(920, "Recent reply")]
    details = {"preservedMessages": {"uuids": kept}}
    log.record("system", subtype="compact_boundary", parentUuid=None, compactMetadata=details)
    log.user("Summary", isCompactSummary=True)
    log.user("Next", parentUuid=kept[-1])
    log.reply(925)
    profile = load(log)
    assert sent(profile, 2) == ["Summary", "Recent", "Recent reply", "Next"]
    assert profile.totals.requests == 3


@pytest.mark.parametrize("replaced", [False, True])
def test_a_cleared_result_stops_being_charged(load, replaced):
    log = ClaudeLog()
    log.user("Go")
    log.reply(900, tool_use("a"))
    log.result("a", prose(3000))
    log.reply(4000)
    if replaced:
        change = {"kind": "tool-result", "toolUseId": "a", "replacement": "Saved to disk"}
        log.records.append({"type": "content-replacement", "sessionId": "s", "replacements": [change]})
    else:
        log.record("system", subtype="microcompact_boundary", microcompactMetadata={"compactedToolIds": ["a"]})
    log.user("Next")
    log.reply(990)
    profile = load(log)
    assert prose(3000) not in sent(profile, 2)
    assert ("Saved to disk" in sent(profile, 2)) == replaced
    assert not profile.session.diagnostics


def test_injected_text_is_system_wherever_it_rides(load):
    log = ClaudeLog()
    log.user("<system-reminder>Rules</system-reminder>\nGo")
    log.attachment("date", rendered="It is Monday.", date="never counted twice")
    log.attachment("hook_system_message", content="for the screen only")
    log.reply(900, tool_use("a"))
    log.result("a", "a <system-reminder>quoted</system-reminder> tag\n<system-reminder>Careful</system-reminder>")
    log.reply(990)
    blocks = load(log).session.threads[0].window(1)
    assert [block.text for block in blocks if block.segment == "system"] == [
        "<system-reminder>Rules</system-reminder>",
        "It is Monday.",
        "<system-reminder>Careful</system-reminder>",
    ]


def test_the_request_log_gives_the_prefix_and_a_deferred_tool_counts_once_loaded(load):
    log = ClaudeLog()
    tools = [
        {"name": "Read", "input_schema": {}},
        {"name": "mcp__shop__find", "input_schema": {}, "defer_loading": True},
    ]
    log.records.append(
        {"type": "api-request-shape", "shapeHash": "h", "shape": {"system": "Be brief.", "tools": tools}}
    )
    log.records.append({"type": "api-request", "id": "r", "shapeHash": "h"})
    log.user("Go")
    log.reply(900, tool_use("a", "ToolSearch"), requestRef="r")
    log.result("a", [{"type": "tool_reference", "tool_name": "mcp__shop__find"}])
    log.reply(1000, requestRef="r")
    profile = load(log)
    thread = profile.session.threads[0]
    offered = [[block.definition.name for block in thread.window(turn) if block.definition] for turn in (0, 1)]
    assert offered == [["Read"], ["Read", "mcp__shop__find"]]
    assert "Be brief." in sent(profile, 0)


def test_unknown_records_are_counted_and_repeated_ones_are_read_once(load):
    log = ClaudeLog()
    log.user("Go")
    log.record("brand-new-kind")
    log.reply(900, "Yes")
    log.records += log.records[:]
    log.user("Next")
    log.reply(910)
    profile = load(log)
    assert profile.session.skipped == {"brand-new-kind": 2}
    assert sent(profile, 1) == ["Go", "Yes", "Next"]


def test_sessions_joined_in_a_file_are_separate_threads(load):
    first, second = ClaudeLog("a"), ClaudeLog("b", sessionId="other")
    for log in (first, second):
        log.user(f"Task {log.name}")
        log.reply(900)
    first.records += second.records
    profile = load(first)
    assert [sent(profile, 0, thread) for thread in (0, 1)] == [["Task a"], ["Task b"]]


def delegating(version="2.1.200"):
    log = ClaudeLog(version=version)
    log.user("Go")
    log.reply(900, tool_use("call", "Agent", prompt="Count the files.", description="Count"))
    return log


def subagent(name, prompt="Count the files.", **envelope):
    log = ClaudeLog(name, isSidechain=True, **envelope)
    log.user(prompt)
    return log


@pytest.mark.parametrize(("version", "place"), [("2.0.40", "."), ("2.1.200", "s/subagents"), ("1.0.80", None)])
def test_a_subagent_is_found_wherever_its_version_writes_it(load, tmp_path, version, place):
    log, child = delegating(version), subagent("child")
    child.reply(500, "Three.")
    if place:
        child.save(tmp_path / place / "agent-x.jsonl")
    else:
        log.records += child.records
    log.result("call", "Three.")
    log.reply(990)
    main, found = load(log).session.threads
    assert (found.parent, found.task.private, main.calls[0].delegation.thread) == (main, "Count", found)


def test_an_async_subagent_is_judged_by_its_later_answer_and_a_nested_one_has_it_as_parent(load, tmp_path):
    log, child, grandchild = delegating(), subagent("child"), subagent("grandchild", "Other words.")
    log.result("call", "Launched.", toolUseResult={"status": "async_launched", "agentId": "z"})
    log.reply(990)
    log.user("<task-notification><task-id>z</task-id><status>completed</status><result>3</result></task-notification>")
    log.reply(1030)
    child.reply(500, tool_use("inner", "Agent", prompt="Look."))
    grandchild.reply(400)
    child.save(tmp_path / "s/subagents/agent-z.jsonl")
    grandchild.save(tmp_path / "s/subagents/agent-a.jsonl")
    (tmp_path / "s/subagents/agent-a.meta.json").write_text(json.dumps({"toolUseId": "inner"}))
    main, middle, inner = load(log).session.threads
    assert (middle.parent, inner.parent) == (main, middle)
    assert (main.calls[0].delegation.status, main.calls[0].delegation.answer) == ("completed", "3")


def test_a_fork_inherits_context_but_not_spend(load, tmp_path):
    log = delegating()
    child = ClaudeLog("child", isSidechain=True)
    child.records += [{"type": "fork-context-ref", "parentLastUuid": log.records[0]["uuid"]}, log.records[1]]
    child.last = log.last
    child.user("You are the fork.")
    child.reply(1000)
    child.save(tmp_path / "s/subagents/agent-f.jsonl")
    profile = load(log)
    assert profile.totals.input_tokens == 1900
    assert sent(profile, 0, thread=1)[0] == "Go"


def test_a_session_id_cannot_lead_out_of_the_folder(tmp_path):
    log, outsider = ClaudeLog(sessionId="../elsewhere"), subagent("child")
    log.user("Go")
    log.reply(900)
    outsider.reply(500)
    outsider.save(tmp_path / "elsewhere/subagents/agent-x.jsonl")
    assert ctxprof.profile(log.save(tmp_path / "project/s.jsonl")).totals.requests == 1


@pytest.mark.parametrize(("version", "was_sent"), [("2.0.37", True), ("2.1.98", False)])
def test_a_plan_that_the_client_copied_into_a_call_is_not_counted(load, version, was_sent):
    log = ClaudeLog(version=version)
    log.user("Go")
    log.reply(None, tool_use("a", "ExitPlanMode", plan="Step one"))
    log.result("a", "Approved")
    log.reply(None)
    assert ("plan: Step one" in sent(load(log), 1)) == was_sent


def test_a_record_with_no_content_is_reported_as_malformed(load):
    log = delegating()
    log.record("user", message={"role": "user"})
    log.reply(990)
    profile = load(log)
    assert [one.kind for one in profile.session.diagnostics] == ["malformed", "missing-record"]
    assert profile.session.threads[0].calls[0].result is None


def test_endless_switching_between_branches_is_refused(monkeypatch):
    monkeypatch.setattr("ctxprof.readers.builder.MAX_RETURNING_BLOCKS", 50)
    log = ClaudeLog()
    log.user("Go")
    tips = [log.reply(900)] * 2
    for turn in range(20):
        log.user("More", parentUuid=tips[turn % 2])
        tips[turn % 2] = log.reply(910 + turn)
    with pytest.raises(ctxprof.CtxprofError, match="past the limit of 50 blocks"):
        ctxprof.profile(log.records)


def test_one_id_and_no_usage_for_every_response_still_gives_a_turn_each(tmp_path):
    log = ClaudeLog()
    log.user("Go")
    log.reply(0, tool_use("a", file_path="a.py"), id="chatcmpl", output=0)
    log.result("a", "pass")
    log.reply(0, tool_use("b", file_path="b.py"), id="chatcmpl", output=0)  # a parallel call of the first response
    log.result("b", "pass")
    log.reply(0, "Both are empty.", id="chatcmpl", output=0)
    log.user("And c?")
    log.reply(0, tool_use("c", file_path="c.py"), id="chatcmpl", output=0)
    log.result("c", "pass")
    log.reply(0, "That too.", id="chatcmpl", output=0)
    assert len(ctxprof.profile(log.save(tmp_path / "s.jsonl")).session.threads[0].turns) == 4
