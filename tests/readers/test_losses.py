"""A record that was removed is a gap wherever the rest of the file still shows it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxprof import readers
from ctxprof.readers.files.source import Source
from tests.helpers import ClaudeLog, save, tool_use
from tests.readers.agent_logs import Rollout, iso, subagent

STEPS = st.lists(st.integers(0, 3), min_size=2, max_size=5)  # how many calls each reply makes


def gaps(records):
    return readers.read(Source("synthetic", value=records)).gaps


@given(STEPS, st.data())
@settings(derandomize=True, deadline=None)
def test_claude_code_misses_any_record(steps, data):
    log = ClaudeLog()
    log.user("Go.")
    for step, calls in enumerate([*steps, 0]):
        lines = [log.reply(900 + step, tool_use(f"c{step}-{call}"), id=f"m{step}") for call in range(calls)]
        for call, line in enumerate(lines):
            log.last = line  # a parallel result hangs from its own call, and only the last one has a child
            log.result(f"c{step}-{call}", "text")
        if not calls:
            log.reply(900 + step)
            log.user("More.")
    assert gaps([*log.records, {"type": "last-prompt", "leafUuid": log.last}]) == []
    del log.records[data.draw(st.integers(0, len(log.records) - 1))]
    assert gaps([*log.records, {"type": "last-prompt", "leafUuid": log.last}])


@given(STEPS, st.data())
@settings(derandomize=True, deadline=None)
def test_codex_misses_any_call_result_or_usage(steps, data):
    log = Rollout().prompt("Go.")
    first = len(log.records)
    for step, calls in enumerate(steps):
        for call in range(calls + 1):
            log.call(f"c{step}-{call}")
        log.count(900 + step)
        for call in range(calls + 1):
            log.result(f"c{step}-{call}", "text")
    last = len(log.records) - 1
    log.message("assistant", "Done.").count(999)
    assert gaps(log.records) == []
    del log.records[data.draw(st.integers(first, last))]
    assert gaps(log.records)


def test_numbered_records_show_any_loss():
    records = [
        record | {"ordinal": number} for number, record in enumerate(Rollout().exchange("Go.", "Ok.", 900).records)
    ]
    assert (bool(gaps(records)), bool(gaps(records[:3] + records[4:]))) == (False, True)


def test_a_run_that_was_killed_and_resumed_lost_nothing():
    log = ClaudeLog()
    log.user("Go.")
    log.reply(900, tool_use("c"))
    log.user("Try again.")
    log.reply(950)
    rollout = Rollout().prompt("Go.").call("c").count(900).exchange("Try again.", "Done.", 950)
    assert gaps(log.records) == gaps(rollout.records) == []


def test_a_search_that_the_api_runs_has_no_result_to_miss():
    log = Rollout().prompt("Go.").add("response_item", type="web_search_call").call("c").count(900)
    assert gaps(log.result("c", "text").message("assistant", "Done.").count(950).records) == []


@pytest.mark.parametrize(("meta", "began"), [({"toolUseId": "gone"}, 1), ({}, 60)])
def test_a_subagent_gives_away_its_parents_cut_tail(tmp_path, meta, began):
    log, child = ClaudeLog(timestamp=iso(0)), ClaudeLog("a", timestamp=iso(began))
    for one in (log, child):
        one.user(f"Go, {one.name}.")
        one.reply(900)
    path = child.save(tmp_path / "s/subagents/agent-a.jsonl")
    path.with_suffix(".meta.json").write_text(json.dumps(meta))
    assert [gap.kind for gap in readers.read_path(log.save(tmp_path / "s.jsonl")).gaps] == ["records"]


@pytest.mark.parametrize(("kept", "kinds"), [(4, []), (3, ["records"])])
def test_a_parent_gives_away_its_subagents_cut_tail(tmp_path, kept, kinds):
    log, child = ClaudeLog(), ClaudeLog("a")
    log.user("Go.")
    log.reply(900, tool_use("c", "Agent", prompt="Look."))
    log.result("c", "Done.", toolUseResult={"agentId": "a", "totalTokens": 705})
    child.user("Look.")
    child.reply(500, tool_use("r"))
    child.result("r", "text")
    child.reply(700)
    save(tmp_path / "s/subagents/agent-a.jsonl", child.records[:kept])
    assert [gap.kind for gap in readers.read_path(log.save(tmp_path / "s.jsonl")).gaps] == kinds


def test_a_codex_subagent_that_failed_is_missed_and_one_that_outlives_its_parent_shows_a_cut(tmp_path):
    parent = Rollout().exchange("Go.", "Ok.", 900)
    subagent(parent, 100).exchange("Look.", "Seen.", 500).save(tmp_path)
    assert [gap.kind for gap in readers.read_path(parent.save(tmp_path)).gaps] == ["records"]
    failed = Rollout().prompt("Go.").call("c", "spawn_agent", message="Look.").count(900).result("c", {"agent_id": "x"})
    failed.call("w", "wait_agent").count(950).result("w", {"status": {"x": {"errored": "Out of quota."}}})
    assert [gap.kind for gap in gaps(failed.records)] == ["subagents"]
