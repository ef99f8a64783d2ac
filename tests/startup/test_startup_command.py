"""`ctxprof startup`, against a fake agent. Its texts repeat a word of one token, so their sizes are known."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.helpers import ROOT, run

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fake agent forks")


def sizes(done):
    assert done.exit_code == 0, done.output
    return {part["name"]: part["tokens"] for part in json.loads(done.stdout)["parts"]}


@pytest.mark.parametrize("way", [{}, {"tunnel": True}, {"compressed": True}], ids=str)
def test_the_first_real_request_is_itemised(project, way):
    project.plan(tools={"mcp__shop__find": 800}, **way)
    done = project.startup("--json")
    found, document = sizes(done), json.loads(done.stdout)
    words = {"system prompt": 2_000, "CLAUDE.md": 1_000, "mcp__shop__find": 800, "Bash": 500, "SessionStart": 300}
    words |= {"pricing": 100, "kit:tax": 50}
    assert {name: found[name] for name in words} == pytest.approx(words, rel=0.1, abs=45)
    assert "mcp__later__find" not in found and "Read" not in found
    assert document["totals"]["tokens"] == sum(found.values())
    yours = {(part["origin"], part["owner"]) for part in document["parts"] if part["yours"]}
    skills = {("skill", "pricing"), ("skill", "kit:tax")}
    assert yours == {("MCP server", "shop"), ("instructions", "CLAUDE.md"), ("hook", "SessionStart"), *skills}
    [arguments] = project.runs()
    assert "--no-session-persistence" in arguments


def test_a_session_is_one_cache_write_and_then_reads(project):
    totals = json.loads(project.startup("--json", "--requests", 11).stdout)["totals"]
    assert totals["session_usd"] == pytest.approx(totals["tokens"] * (3.75 + 10 * 0.30) / 1e6)


def test_no_output_holds_text_or_a_header(project, tmp_path):
    project.plan("PRIVATE-WORDS " * 50, tools={"mcp__shop__find": 800})
    done = project.startup("--all", "-o", "page.html", "--save-baseline", "baseline.json")
    assert "MCP server shop (1 tool)" in done.stdout and "mcp__shop" in done.stdout
    [kept] = (tmp_path / "data").rglob("*.json")
    for text in (done.output, *(Path(file).read_text() for file in ("page.html", "baseline.json", kept))):
        assert "CLAUDE.md" in text and "PRIVATE-WORDS" not in text and "header-secret" not in text


@pytest.mark.parametrize("tunnel", [False, True])
def test_a_setting_that_overrides_the_address_reaches_no_model(project, elsewhere, tunnel):
    project.plan(base_url=elsewhere.url, tunnel=tunnel)
    done = project.startup()
    assert done.exit_code == 2 and f"kept from reaching {elsewhere.url.removeprefix('http://')}" in done.stderr
    assert elsewhere.paths == [] and len(project.runs()) == 1


def test_a_remote_server_is_measured_once_the_stub_is_known_to_be_used(project, elsewhere):
    project.plan(remote_server=f"{elsewhere.url}/mcp")
    assert "mcp__remote__find" in sizes(project.startup("--json"))
    assert elsewhere.paths == ["/mcp"]


def test_an_agent_that_never_calls_is_quoted(project):
    project.plan(complaint="Please log in with sk-ant-api03-" + "aB3x" * 24)
    done = project.startup()
    assert done.exit_code == 2 and done.stderr.count("\n") == 1
    assert "exited with 1" in done.stderr and "Please log in with [masked]" in done.stderr


@pytest.mark.parametrize("arguments", [["--continue"], ["--resume=abc"]])
def test_a_session_of_the_users_is_never_continued(project, arguments):
    assert project.startup(arguments=arguments).exit_code == 2
    assert not Path("runs").exists()


def test_an_unknown_program_is_run_as_given_and_not_kept(project, tmp_path):
    project.agent = project.agent.rename(tmp_path / "mine")
    assert "Read" in sizes(project.startup("--json"))
    assert project.runs() == [[]] and not (tmp_path / "data").exists()
    assert "Bash" in sizes(project.startup("--json", "--agent", "claude-code"))
    assert "no such program" in run("startup", "--", tmp_path / "absent").stderr


@pytest.mark.parametrize("ending", ["request", "timeout", "exit", "SIGINT", "SIGTERM"])
def test_no_process_or_file_is_left(project, tmp_path, ending):
    plan = {"request": {}, "exit": {"complaint": "no"}}.get(ending, {"sleep": 60})
    project.plan(processes=True, **plan)
    (temporary := tmp_path / "temporary").mkdir()
    timeout = "5" if ending == "timeout" else "50"
    command = [sys.executable, "-m", "ctxprof", "startup", "--timeout", timeout, "--", project.agent]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(temporary)}) as process:
        while not Path("pids").exists() and process.poll() is None:
            time.sleep(0.02)
        if ending.startswith("SIG"):
            process.send_signal(getattr(signal, ending))
    assert process.returncode == {"request": 0, "timeout": 2, "exit": 2}.get(ending, 130)
    left = [psutil.Process(pid) for pid in json.loads(Path("pids").read_text()) if psutil.pid_exists(pid)]
    assert [one for one in left if one.status() != psutil.STATUS_ZOMBIE] == []
    assert list(temporary.iterdir()) == []


def test_the_limit(project):
    total = sum(sizes(project.startup("--json")).values())
    assert project.startup("--max-tokens", total).exit_code == 0
    done = project.startup("--max-tokens", total - 1)
    assert done.exit_code == 1 and "FAIL" in done.stdout


LARGE = {"mcp__shop__find": 30_000}


@pytest.mark.parametrize(
    ("change", "code", "named"),
    [
        ({}, 0, "PASS"),
        ({"system": 9_000}, 0, "PASS"),  # the vendor's update
        ({"instructions": "the " * 1_150}, 0, "PASS"),
        ({"instructions": "the " * 2_000}, 1, "growth of instructions CLAUDE.md"),  # 3% of the whole
        ({"tools": LARGE | {"mcp__browser__click": 14_000}}, 1, "MCP server browser"),
        ({"model": "gpt-5"}, 2, "--save-baseline"),
    ],
)
def test_the_baseline(project, change, code, named):
    project.plan(tools=LARGE)
    project.startup("--save-baseline", "baseline.json")
    project.plan(**{"tools": LARGE} | change)
    done = project.startup("--baseline", "baseline.json")
    assert (done.exit_code, done.stdout.count("FAIL")) == (code, code == 1)
    assert named in done.stdout.rpartition("profiles.")[2]


@pytest.mark.parametrize("content", ["", "[]", '{"ctxprof_baseline": 1}', '{"ctxprof_startup": 1, "parts": [{}]}'])
def test_a_bad_baseline_stops_it_before_the_agent_runs(project, content):
    Path("baseline.json").write_text(content)
    assert project.startup("--baseline", "baseline.json").exit_code == 2
    assert not Path("runs").exists()
