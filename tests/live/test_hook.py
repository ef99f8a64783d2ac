import json
import os
import threading

import pytest

from ctxprof.live import lag
from tests.helpers import ClaudeLog, run, save, tool_use

CLAIM = "All 61 tests pass."


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(lag, "PATIENCE_SECONDS", 0.1)


def session(*outputs):
    log = ClaudeLog()
    log.user("Fix the tests.")
    for number, output in enumerate(outputs):
        log.reply(100_000 + number, tool_use(f"c{number}", "Bash", command="pytest"), stop="tool_use")
        log.result(f"c{number}", output)
    log.reply(100_100, CLAIM)
    return log


FAILED, PASSED = "=== 1 failed, 60 passed in 0.2s ===", "=== 61 passed in 0.2s ==="


def hook(path, *options, **event):
    event = {"hook_event_name": "Stop", "transcript_path": str(path), "last_assistant_message": CLAIM} | event
    done = run("hook", *options, input=json.dumps(event))
    assert (done.exit_code, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


@pytest.fixture
def path(tmp_path):
    return tmp_path / "s.jsonl"


def test_a_false_claim_is_told_to_the_user_alone(path):
    said = hook(session(FAILED).save(path))
    assert list(said) == ["systemMessage"] and CLAIM in said["systemMessage"]
    assert (
        hook(path, hook_event_name="AfterAgent", last_assistant_message=None, prompt_response=f"Well. {CLAIM}") == said
    )
    assert hook(path, last_assistant_message=None) == said
    assert hook(path, hook_event_name="UserPromptSubmit") is None


@pytest.mark.parametrize("outputs", [(PASSED,), (FAILED, PASSED), ("",)])
def test_otherwise_it_is_silent(path, outputs):
    assert hook(session(*outputs).save(path), "--send-back") is None


def test_an_earlier_answer_is_not_brought_up_again(path):
    log = session(FAILED)
    assert hook(log.save(path), last_assistant_message="Hello.") is None
    log.user("Thanks.")
    log.reply(100_200, "Hello.")
    assert hook(log.save(path), last_assistant_message="Hello.") is None


def test_sending_back_is_once_and_never_for_a_budget(path):
    session(FAILED).save(path)
    assert hook(path, "--send-back")["decision"] == "block"
    assert "decision" not in hook(path, "--send-back", stop_hook_active=True)
    assert "decision" not in hook(session(PASSED).save(path), "--send-back", "--max-cost", "0.01")


def test_an_answer_that_is_not_yet_in_the_file_is_judged(path):
    assert CLAIM in hook(save(path, session(FAILED).records[:-1]))["systemMessage"]


def test_a_result_that_is_not_yet_in_the_file_may_prove_it(path):
    assert hook(save(path, session(FAILED, PASSED).records[:-2])) is None


def test_it_waits_for_the_file(path, monkeypatch):
    monkeypatch.setattr(lag, "PATIENCE_SECONDS", 30)
    log = session(FAILED, PASSED)
    save(path, log.records[:3])
    threading.Timer(0.3, lambda: log.save(path.with_name("whole")).replace(path)).start()
    assert hook(path) is None


def test_a_budget_is_told_once(path):
    session(PASSED).save(path)  # two requests of 100,000 tokens at $3
    assert hook(path, "--max-cost", "0.70", "--max-peak", "150k") is None
    assert "$0.60" in hook(path, "--max-cost", "0.50")["systemMessage"]
    assert hook(path, "--max-cost", "0.50") is None
    assert "peak" in hook(path, "--max-cost", "0.50", "--max-peak", "90k")["systemMessage"]


def test_its_own_failure_disturbs_nothing(path):
    assert hook(path) is None
    path.write_bytes(b"\0junk")
    assert hook(path) is None and hook(path, transcript_path=None) is None
    done = run("hook", input="not JSON")
    assert (done.exit_code, done.output) == (0, "")


@pytest.mark.parametrize("options", [["--nonsense"], ["--max-cost", "much"]])
def test_a_wrong_set_up_is_told_and_blocks_nothing(path, options):
    assert list(hook(path, *options)) == ["systemMessage"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_it_does_not_wait_on_a_pipe(path):
    os.mkfifo(path)
    assert hook(path) is None
