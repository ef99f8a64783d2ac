"""What an agent's own file shows to be missing, in each of their spellings. All inputs are synthetic."""

import json

import pytest

import ctxprof
from ctxprof.readers import read_path
from tests.helpers import ROOT, ClaudeLog, run, save, tool_use
from tests.readers.agent_logs import Rollout, gemini_header, gemini_reply, gemini_user, pi_header, pi_reply, pi_user

FORMATS = ROOT / "fixtures/formats"


def sample(name):
    text = (FORMATS / name).read_text()
    return json.loads(text) if name.endswith(".json") else list(map(json.loads, text.splitlines()))


def claude_code(error):
    log = ClaudeLog()
    log.user("Go")
    log.reply(900, "Done.")
    message = {"model": "<synthetic>", "content": [{"type": "text", "text": f"API Error: {error}"}]}
    log.record("assistant", message=message, isApiErrorMessage=True)
    return log.records


def codex(error):
    rollout = Rollout()
    rollout.exchange("Go", "Done.", 900)
    rollout.event("task_complete", error={"message": error})
    return rollout.records


def pi(error):
    failed = pi_reply("c", "b", "", 0, stop="error")
    failed["message"]["errorMessage"] = error
    return [pi_header(), pi_user("a", None, "Go"), pi_reply("b", "a", "Done.", 900), failed]


def gemini_cli(error):
    failed = {"id": "c", "type": "error", "content": error}
    return [gemini_header(), gemini_user("a", "Go"), gemini_reply("b", "Done.", 900), failed]


def copilot_cli(error):
    return [*sample("copilot-cli.jsonl"), {"type": "session.error", "data": {"message": error}}]


def qwen_code(error):
    records, event = sample("qwen-code.jsonl"), {"event.name": "qwen-code.api_error", "error_message": error}
    return [*records, records[1] | {"uuid": "last", "systemPayload": {"uiEvent": event}}]


def opencode(error):
    export = sample("opencode-2.json")
    export["messages"].append({"id": "last", "type": "assistant", "content": [], "error": {"message": error}})
    return [export]


@pytest.mark.parametrize("agent", [claude_code, codex, pi, gemini_cli, copilot_cli, qwen_code, opencode])
@pytest.mark.parametrize(
    ("error", "status"),
    [
        ("400 prompt is too long: 250000 tokens > 200000 maximum", 1),
        ("Your input exceeds the context window of this model.", 2),
        ("529 Overloaded", 0),
    ],
)
def test_a_request_that_was_too_long_keeps_the_peak_from_passing(tmp_path, agent, error, status):
    assert run("check", save(tmp_path / "s.jsonl", agent(error)), "--max-peak", "100k").exit_code == status


@pytest.mark.parametrize(
    ("answer", "is_cut"),
    [("The rates are in rates.py.", True), ("I will look.", False), ("(Subagent returned no output.)", False)],
)
def test_a_subagent_that_ends_with_a_call_is_cut_short_if_its_answer_came_from_later(tmp_path, answer, is_cut):
    parent, child = ClaudeLog(), ClaudeLog(isSidechain=True, agentId="a1")
    parent.user("Go")
    parent.reply(900, tool_use("launch", "Agent", prompt="Find the rates."))
    parent.result("launch", answer, toolUseResult={"status": "completed", "agentId": "a1"})
    parent.reply(950, "Done.")
    child.user("Find the rates.")
    child.reply(800, "I will look.", tool_use("read", file_path="rates.py"), id="child")
    child.result("read", "RATE = 1")
    child.save(tmp_path / "s/subagents/agent-a1.jsonl")
    assert bool(read_path(parent.save(tmp_path / "s.jsonl")).gaps) == is_cut


@pytest.mark.parametrize(("more", "status", "missing"), [(0, "Submitted", 0), (1, "APIError", 0), (9, "Submitted", 9)])
def test_mini_swe_agent_counts_its_calls(tmp_path, more, status, missing):
    messages = [{"role": "user", "content": "Go"}, {"role": "assistant", "content": "Done."}]
    info = {"mini_version": "2.4.6", "exit_status": status, "model_stats": {"api_calls": 1 + more}}
    session = read_path(save(tmp_path / "s.jsonl", [{"info": info, "messages": messages}]))
    assert sum(gap.count for gap in session.gaps) == missing


@pytest.mark.parametrize(
    "more",
    [
        {"previous_response_id": "resp_1"},
        {"cachedContent": "cachedContents/a"},
        {
            "messages": [
                {"role": "user", "content": [{"type": "image_url", "image_url": "data:application/pdf;base64,QQ"}]}
            ]
        },
    ],
)
def test_a_body_whose_size_only_usage_could_tell_does_not_pass(more):
    body = {"model": "gpt-5", "messages": [{"role": "user", "content": "Go"}]}
    verdicts = [ctxprof.judge(ctxprof.profile(one), ctxprof.Limits(max_peak=9_000)) for one in (body, body | more)]
    assert [verdict.passed for verdict in verdicts] == [True, False]


@pytest.mark.parametrize("name", ["run.stdout", "run.output", "run.jsonl.1", "run.log.2026-05-01"])
def test_a_redirected_or_rotated_transcript_is_judged(tmp_path, name):
    save(tmp_path / name, sample("codex.jsonl"))
    assert run("check", tmp_path, "--max-peak", "1").exit_code == 1


def test_reports_beside_a_transcript_do_not_block_its_folder(tmp_path):
    path = save(tmp_path / "s.jsonl", claude_code("529 Overloaded"))
    (tmp_path / "._s.jsonl").write_bytes(b"\0\5\x16\7")
    save(tmp_path / "result.json", [{"trial_name": "a", "agent_result": {"n_input_tokens": 900}}])
    for command in ("profile", "scan"):
        (tmp_path / f"{command}.json").write_text(run(command, path, "--json").stdout)
    run("check", path, "--save-baseline", tmp_path / "baseline.json")
    assert run("check", tmp_path, "--baseline", tmp_path / "baseline.json").exit_code == 0


@pytest.mark.parametrize(("total", "status"), [(0.6, 0), (14.2, 2)])
def test_unlogged_output_explains_only_so_much_of_a_streams_total(tmp_path, total, status):
    message = {"id": "m", "model": "claude-sonnet-4-6", "content": "Done.", "usage": {"input_tokens": 900}}
    reply = {"type": "assistant", "session_id": "s", "parent_tool_use_id": None, "message": message}
    end = {"type": "result", "subtype": "success", "session_id": "s", "total_cost_usd": total}
    assert run("check", save(tmp_path / "s.jsonl", [reply, end]), "--max-peak", "9k").exit_code == status


def test_opencode_may_log_the_refusal_only_with_the_compaction_that_followed(tmp_path):
    export = sample("opencode.json")
    info = {"id": "last", "role": "assistant", "summary": True, "error": {"name": "ContextOverflowError"}}
    export["messages"].append({"info": info, "parts": []})
    assert "refused" in [gap.kind for gap in read_path(save(tmp_path / "s.jsonl", [export])).gaps]
