import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ctxprof.live import state
from ctxprof.live.outlook import refresh
from ctxprof.live.statusline import status_line
from tests.helpers import ROOT, ClaudeLog, prose, run_process, tool_use

NOW = 1_800_000_000


@pytest.fixture
def transcript(tmp_path):
    """20,000 tokens of prefix and 100,000 of one file, at $3 in, $15 out, $0.30 read and $3.75 written."""
    log = ClaudeLog(timestamp="2027-01-15T08:00:00Z")
    log.user("Read it.")
    log.reply(0, tool_use("a", file_path="/app/PRIVATE.py"), usage={"cache_creation_input_tokens": 20_000})
    log.result("a", prose(100_000))
    log.reply(0, usage={"cache_read_input_tokens": 20_000, "cache_creation_input_tokens": 100_000})
    return str(log.save(tmp_path / "s.jsonl"))


def status(transcript, read=120_000, **more):
    usage = {"input_tokens": 0, "cache_read_input_tokens": read, "output_tokens": 0}
    return {"transcript_path": transcript, "context_window": {"current_usage": usage}, **more}


def line(given, now=NOW, width=200):
    refresh(given["transcript_path"])
    return status_line(given, state.read(state.file_for(given["transcript_path"], "outlook")), now, width)


def test_the_line(transcript):
    # Compacting: $0.036 to send it, $0.06 of summary and $0.069 to cache 20,000. Each request then saves $0.024.
    expected = "next request ~$0.04 · Read 100k, start-up 20.0k · /compact pays back in 7 requests"
    assert line(status(transcript)) == expected
    assert line(status(transcript), width=60) == "next request ~$0.04 · /compact pays back in 7 requests"


def test_a_cold_cache(transcript):
    cold = line(status(transcript), NOW + 301)
    # Compacting costs $0.36 + $0.06, saves writing 80,000 for $0.30, and then $0.024 a request.
    assert cold.startswith("next request ~$0.45 (cache cold)") and cold.endswith("in 6 requests")
    assert "cold" not in line(status(transcript, prompt_cache={"warm": True}), NOW + 301)
    assert line(status(transcript, prompt_cache={"warm": False})) == cold


def test_the_cost_follows_the_call_and_what_is_stale_is_left_out(transcript):
    assert line(status(transcript, 30_000)) == "next request ~$0.0090"
    assert line(status(transcript, model={"id": "claude-opus-4-8"})).startswith("next request 120k tokens · Read")
    assert line(status(transcript, model={"id": "claude-sonnet-4-6[1m]"})).startswith("next request ~$")
    assert line(status(transcript, context_window={"current_usage": None})) == ""


def test_a_worker_fills_it_in(transcript):
    def printed():
        return run_process("statusline", input=json.dumps(status(transcript)).encode()).stdout.decode()

    assert printed() == "next request 120k tokens\n"
    deadline = time.monotonic() + 55
    while Path(state.file_for(transcript, "lock")).exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert "Read 100k" in printed()
    assert not Path(state.file_for(transcript, "lock")).exists()
    assert "PRIVATE" not in Path(state.file_for(transcript, "outlook")).read_text()


def test_the_quick_path_imports_nothing_heavy_and_starts_no_second_worker(transcript):
    Path(state.file_for(transcript, "lock")).touch()
    command = [sys.executable, "-X", "importtime", "-m", "ctxprof", "statusline"]
    done = subprocess.run(command, input=json.dumps(status(transcript)), capture_output=True, text=True, cwd=ROOT)
    imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "ctxprof.live.statusline" in imported
    assert not imported & {"click", "numpy", "orjson", "subprocess", "dataclasses", "ctxprof.model", "ctxprof.cli"}


@pytest.mark.parametrize("given", [b"", b"\xff", b"[]", b'{"transcript_path": 5, "context_window": "x"}'])
def test_it_never_prints_an_error_and_the_users_own_line_stays(given):
    done = run_process("statusline", "--after", "echo mine", input=given)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"mine", b"")
