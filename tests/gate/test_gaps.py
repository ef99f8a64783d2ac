"""The gate passes only if nothing that is missing could change its verdict, and gives the verdict if it could not."""

import json
import shutil
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import ClaudeLog, prose, run, save, tool_use

FILE = "\n".join(prose(12, line) + f" {line}" for line in range(150))  # about 2,200 tokens
SIZE = 2_250
# Only the subagent breaks each of these: it reads one file five times, on top of a large prefix.
LIMITS = [("--max-waste", "10%"), ("--max-redundant", "10%"), ("--max-peak", "18k"), ("--max-cost", "0.25")]


def delegating(folder, status="completed"):
    main = ClaudeLog("main")
    main.user("Find the fault.")
    main.reply(3_000, tool_use("task", "Agent", prompt="Read the rates."), stop="tool_use")
    outcome = {"status": status, "agentId": "a", "totalTokens": 19_400, "totalToolUseCount": 5}
    main.result("task", "They are fine.", toolUseResult=outcome)
    main.reply(3_060)
    child = ClaudeLog("child", isSidechain=True, agentId="a")
    child.user("Read the rates.")
    for step in range(5):
        child.reply(8_000 + step * (SIZE + 30), tool_use(f"read{step}", file_path="/app/rates.txt"), stop="tool_use")
        child.result(f"read{step}", FILE)
    child.reply(8_000 + 5 * (SIZE + 30), "They are fine.")
    return main.save(folder / "s.jsonl"), child.save(folder / "s/subagents/agent-a.jsonl")


def exit_code(*arguments):
    return run("check", *arguments, "-j1").exit_code


@pytest.mark.parametrize("limit", LIMITS)
def test_the_whole_session_fails(tmp_path, limit):
    assert exit_code(delegating(tmp_path)[0], *limit) == 1


@given(st.sampled_from(LIMITS), st.sampled_from(["record", "records", "tail", "zeros", "file", "cut"]), st.data())
def test_no_loss_that_the_files_still_show_turns_a_failure_into_a_pass(tmp_path_factory, limit, loss, data):
    main, child = delegating(tmp_path_factory.mktemp("session"))
    lines = child.read_text().splitlines(keepends=True)
    first = data.draw(st.integers(0, len(lines) - 1))
    last = data.draw(st.integers(first, len(lines) - 1))
    kept = {
        "record": lines[:first] + lines[first + 1 :],
        "records": lines[:first] + lines[last + 1 :],
        "tail": lines[:first],
        "zeros": [*lines[:first], "\0" * len("".join(lines[first:]))],
        "cut": [*lines[:first], lines[first][:40] + "\n", *lines[last + 1 :]],
    }
    child.write_text("".join(kept[loss])) if loss in kept else child.unlink()
    assert exit_code(main, *limit) in (1, 2)


@pytest.mark.parametrize("status", ["completed", "failed", "killed"])
def test_a_part_of_a_session_is_no_baseline_and_no_saving(tmp_path, status):
    delegating(tmp_path / "whole", status)
    delegating(tmp_path / "part", status)[1].unlink()
    whole, part, baseline = tmp_path / "whole", tmp_path / "part", tmp_path / "baseline.json"
    assert exit_code(part, "--save-baseline", baseline) == 2 and not baseline.exists()
    assert exit_code(whole, "--save-baseline", baseline) == 0
    assert exit_code(part, "--baseline", baseline) == 2
    screen = run("diff", whole, part, "-j1").stdout
    assert (
        screen.startswith("Cannot be compared: after, no transcript for 1 subagent run")
        and "%" not in screen.splitlines()[0]
    )
    changes = json.loads(run("diff", whole, part, "--json", "-j1").stdout)["totals"]["cost_usd"]
    assert (changes["verdict"], changes["change"], changes["at_least"]) == ("unknown", None, [False, True])


def test_every_figure_that_a_gap_could_change_says_at_least(tmp_path):
    main, child = delegating(tmp_path)
    child.unlink()
    screen = run(main).stdout
    assert all(
        words in screen
        for words in ("Cost    at least $", "peak at least ", "Waste   at least ", "at least 6.1k input")
    )
    run("report", main, "-o", tmp_path / "r.md")
    assert (tmp_path / "r.md").read_text().count("**at least ") == 4
    assert json.loads(run(main, "--json").stdout)["missing"]["gaps"] == {"subagents": 1}


def test_a_gap_that_cannot_change_the_verdict_does_not_withhold_it(tmp_path):
    main, child = delegating(tmp_path)
    child.unlink()
    assert exit_code(main, "--max-waste", "100%") == 0
    assert exit_code(main, "--max-peak", "3k") == exit_code(main, "--max-cost", "0.01") == 1


def test_a_compaction_that_is_not_in_the_file_has_a_ceiling(tmp_path):
    log = ClaudeLog()
    log.user(prose(10))
    log.reply(100_000)  # $0.30 at $3 a million, and the compaction sends it again
    log.record("system", subtype="compact_boundary", parentUuid=None, compactMetadata={"preTokens": 100_005})
    log.user(prose(50), isCompactSummary=True)
    log.reply(1_000)
    path = log.save(tmp_path / "s.jsonl")
    assert [exit_code(path, "--max-cost", dollars) for dollars in (0.25, 0.5, 5)] == [1, 2, 0]
    assert exit_code(path, "--max-peak", "110k") == 0


def test_lean_conversations_do_not_hide_a_wasteful_one_in_their_file(tmp_path):
    def conversation(task, reads):
        messages = [{"role": "user", "content": prose(3_000, task)}]
        for step in range(reads):
            messages.append({"role": "assistant", "content": [tool_use(f"c{step}", file_path="rates.txt")]})
            messages.append(
                {"role": "user", "content": [{"type": "tool_result", "tool_use_id": f"c{step}", "content": FILE}]}
            )
        return {"messages": [*messages, {"role": "assistant", "content": "Done."}]}

    lean = [conversation(task, 1) for task in range(1, 19)]
    assert exit_code(save(tmp_path / "lean.jsonl", lean), "--max-waste", "25%") == 0
    assert exit_code(save(tmp_path / "all.jsonl", [*lean, conversation(0, 6)]), "--max-waste", "25%") == 1


def test_a_run_that_has_left_the_baseline_is_missed(tmp_path):
    delegating(tmp_path / "runs/one")
    delegating(tmp_path / "runs/two")
    assert exit_code(tmp_path / "runs", "--save-baseline", tmp_path / "baseline.json") == 0
    shutil.rmtree(tmp_path / "runs/two")
    assert exit_code(tmp_path / "runs", "--baseline", tmp_path / "baseline.json") == 2


def traced(run_id, crashed):
    def event(kind, **fields):
        return {"ctxprof_trace": 1, "run": run_id, "kind": kind, "time": 1_790_000_000.0, **fields}

    reply = {"role": "assistant", "content": "Refunded."}
    return [
        event("start", scenario="refund"),
        event("request", step=1, settings={}, messages=[{"new": {"role": "user", "content": "Refund order 7"}}]),
        event("error", step=1, error="RuntimeError") if crashed else event("reply", step=1, reply=reply, sdk=False),
        event("stop", reason="crashed" if crashed else "answered", passed=not crashed),
    ]


@pytest.mark.parametrize("one_file", [True, False])
def test_a_run_that_crashed_on_its_first_request_counts_as_failed(tmp_path, one_file):
    attempts = [traced(f"r{number}", crashed=number > 0) for number in range(4)]
    for number, records in enumerate([list(chain(*attempts))] if one_file else attempts):
        save(tmp_path / f"{number}.jsonl", records)
    outcomes = json.loads(run("scan", tmp_path, "--group-by", "scenario", "--json", "-j1").stdout)["outcomes"]
    assert (outcomes["passed"], outcomes["judged"]) == (1, 4)
    assert json.loads(run("diff", tmp_path, tmp_path, "--json", "-j1").stdout)["success"]["judged_after"] == 4
    assert exit_code(tmp_path, "--max-peak", "1M") == 2


@pytest.mark.parametrize("conversations", [1, 2])
def test_work_that_only_the_agents_total_shows_holds_back_every_conversation(tmp_path, conversations):
    log = ClaudeLog()
    for number in range(conversations):
        if number:
            log.record("conversation_reset")
            log.last = None
        log.user(prose(10, number))
        log.reply(1_000)
    log.records.append({"type": "cost-state", "sessionId": "s", "totalCostUSD": 14.2})
    assert exit_code(log.save(tmp_path / "s.jsonl"), "--max-waste", "25%") == 2
