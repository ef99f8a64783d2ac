"""What current versions of Codex log beside the conversation."""

import pytest

import ctxprof
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Allowance
from ctxprof.readers import read_path
from tests.helpers import check_invariants, prose
from tests.readers.agent_logs import START, Rollout, message, subagent, uuid7

PROMPT = prose(2_000)


@pytest.fixture
def load(tmp_path):
    def load(log):
        profile = ctxprof.profile(log.save(tmp_path))
        check_invariants(profile)
        return profile

    return load


def test_a_system_prompt_that_is_a_message_too_is_sent_once(load):
    log = Rollout(base_instructions={"text": PROMPT}).message("developer", PROMPT).exchange("Go.", "Ok.", 5_000)
    log.add("compacted", replacement_history=[message("developer", PROMPT), message("user", "Go.")])
    profile = load(log.exchange("More.", "Ok.", 5_020))
    assert [(one.start, one.end) for one in profile.session.threads[0].blocks if one.text == PROMPT] == [(0, 2)]
    assert profile.waste == []


def test_the_compaction_request_is_no_rebuild_and_the_tools_that_it_leaves_out_come_back(load):
    log = Rollout().prompt("Go.").message("assistant", "Ok.").count(9_000)
    log.prompt("More.").message("assistant", "Ok.").count(9_020, cached_input_tokens=8_900)
    log.event("thread_settings_applied", thread_settings={"model": "gpt-6.2-sol"})
    log.message("assistant", "Summed up.").record("resp", 6_000)
    log.add("compacted", message="So far: Summed up.", compaction_response_id="resp")
    profile = load(log.exchange("Next.", "Ok.", 9_030))
    thread = profile.session.threads[0]
    assert [(turn.compacts, turn.model) for turn in thread.turns[1:3]] == [(False, "gpt-5.4"), (True, "gpt-5.4")]
    assert profile.cache_misses == profile.session.gaps == profile.session.diagnostics == []
    assert sum(block.tokens for block in thread.window(3) if block.kind is Kind.HIDDEN_PREFIX) > 8_900


def test_a_compaction_whose_call_is_not_logged_is_a_gap(load):
    log = Rollout().exchange("Go.", "Ok.", 9_000).add("compacted", message="Summary.").exchange("More.", "Ok.", 9_020)
    assert [(gap.kind, gap.tokens) for gap in load(log).session.gaps] == [("side_calls", 9_010)]


@pytest.mark.parametrize(
    ("tier", "expected"), [("ultrafast", ("ultrafast",)), ("fast", ("priority",)), ("default", ())]
)
def test_settings_reach_the_turn(load, tier, expected):
    log = Rollout(model_provider="my-proxy").event("thread_settings_applied", thread_settings={"service_tier": tier})
    log.add("turn_context", model="gpt-5.4", effort="high").message("user", "Go.").message("assistant", "Ok.").count(
        900
    )
    session = load(log.event("thread_name_updated", thread_name="Rates")).session
    [turn] = session.threads[0].turns
    assert (turn.usage.modifiers, turn.effort, turn.provider) == (expected, "high", "my-proxy")
    assert (session.behind_gateway, session.title.private) == (True, "Rates")


def test_every_logged_limit_is_kept(load):
    log = Rollout().exchange("Go.", "Ok.", 900)
    log.records[-1]["payload"]["rate_limits"] = {
        "primary": {"used_percent": 21, "window_minutes": 300, "resets_at": START + 500},
        "secondary": {"used_percent": 3.5, "window_minutes": 10_080, "resets_in_seconds": 1_000},
        "credits": {"balance": "0"},
    }
    session = load(log).session
    assert session.threads[0].turns[0].allowances == (
        Allowance(300, 21, START + 500),
        Allowance(10_080, 3.5, START + 1_005),
    )
    assert session.paid_by == "subscription"


def test_skills_hooks_and_errands_are_not_the_users(load, tmp_path):
    log = Rollout().prompt("<order_form>Go.</order_form>").message("user", "<skill>\n<name>pricing</name></skill>")
    log.message("user", '<hook_prompt id="1">Lint first.</hook_prompt>').message("assistant", "Ok.").count(900)
    guardian = subagent(log, 2, parent_thread_id=log.id)
    guardian.records[0]["payload"]["source"] = {"subagent": {"other": "guardian"}}
    guardian.exchange("Approve?", "Yes.", 500).save(tmp_path)
    main, errand = load(log).session.threads
    written = [(block.kind, block.subject) for block in main.blocks if block.segment in ("user", "system")]
    assert written == [(Kind.PROMPT, ""), (Kind.SKILL, "pricing"), (Kind.HOOK, "")]
    assert (errand.kind, errand.name) == ("side call", "guardian")


@pytest.mark.parametrize(
    ("version", "source", "is_cut"),
    [("0.177.0", "model", True), ("0.177.0", "custom", False), ("0.99.0", "model", False)],
)
def test_the_plan_tools_guidance_is_logged_but_not_sent(tmp_path, version, source, is_cut):
    whole = "Be brief.\n## Planning\nUse it.\n### Examples\nOne.\n## Style\nBe kind."
    rollout = Rollout(cli_version=version, base_instructions={"text": whole, "provenance": {"type": source}})
    rollout.exchange("Go", "Done.", 900)
    [prompt] = [block for block in read_path(rollout.save(tmp_path)).threads[0].blocks if block.pinned]
    assert prompt.text == ("Be brief.\n## Style\nBe kind." if is_cut else whole)


def test_reasoning_that_a_fork_inherits_keeps_its_logged_size(tmp_path):
    parent = Rollout()
    parent.prompt("Go", uuid7(1))
    parent.add("response_item", type="reasoning", summary=[], encrypted_content="x" * 4_000)
    parent.message("assistant", "Done.")
    parent.count(5_000, 310, reasoning_output_tokens=300)
    fork = Rollout(60, forked_from_id=parent.id)
    fork.replay(parent)
    fork.exchange("More", "Done again.", 5_330, uuid7(61))
    [turn] = ctxprof.as_dict(ctxprof.profile(fork.save(tmp_path)))["threads"][0]["turns"]
    assert turn["segments"]["thinking"] == 300
