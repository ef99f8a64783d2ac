import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from ctxprof import pipeline
from ctxprof.history import cache, listing
from ctxprof.profiles import Profile
from tests.helpers import CASES, ROOT, ClaudeLog, run, save, tool_use
from tests.history.sessions import scan, session
from tests.readers.agent_logs import Rollout, subagent


@pytest.fixture
def reads(monkeypatch):
    """The files that were profiled."""
    paths, profile = [], pipeline.profile
    monkeypatch.setattr(pipeline, "profile", lambda path, options: paths.append(path) or profile(path, options))
    return paths


@pytest.fixture
def searched(monkeypatch):
    """The folders whose files were opened to see which belong together."""
    folders, find = [], listing.find_sessions
    monkeypatch.setattr(listing, "find_sessions", lambda roots: folders.extend(roots) or find(roots))
    return folders


@pytest.fixture
def folder(tmp_path):
    session(tmp_path / "a.jsonl", range(2))
    session(tmp_path / "b.jsonl", range(2, 4))
    return tmp_path


def test_a_warm_scan_reads_nothing_and_says_the_same(folder, reads):
    session(folder / "resumed.jsonl", range(5))
    (folder / "empty.jsonl").touch()
    cold = scan(folder)
    reads.clear()
    assert scan(folder) == cold
    assert reads == []


def test_a_warm_scan_imports_no_analysis(folder):
    scan(folder)
    command = [sys.executable, "-X", "importtime", "-m", "ctxprof", "scan", folder, "--json"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "ctxprof.history.merge" in imported
    assert not imported & {"numpy", "genai_prices", "ctxprof.pipeline", "rich", "multiprocessing"}


def test_a_changed_file_misses_even_with_its_old_size_and_time(folder, reads):
    scan(folder)
    path = folder / "a.jsonl"
    status = path.stat()
    path.write_text(path.read_text().replace(": 1020", ": 1021"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert scan(folder)["totals"]["input_tokens"] == 4_121
    assert reads[2:] == [str(path)]


def test_a_new_subagent_file_misses(tmp_path):
    (tmp_path / "delegation.jsonl").write_bytes((CASES / "delegation.jsonl").read_bytes())
    alone = scan(tmp_path)
    child = "delegation/subagents/agent-a1.jsonl"
    (tmp_path / child).parent.mkdir(parents=True)
    (tmp_path / child).write_bytes((CASES / child).read_bytes())
    together = scan(tmp_path)
    assert together["totals"]["requests"] > alone["totals"]["requests"]
    assert len(together["sessions"]) == 1
    assert together == scan(tmp_path, "--no-cache")


def test_new_work_in_one_project_opens_no_other(tmp_path, monkeypatch, searched):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    session(tmp_path / "projects/old/a.jsonl", [0])
    (tmp_path / "projects/.DS_Store").write_bytes(b"\0")
    session(tmp_path / "projects/new/b.jsonl", [1])
    scan()
    session(tmp_path / "projects/new/c.jsonl", [2])
    save(tmp_path / "projects/old/a/tool-results/long.json", [{}])
    searched.clear()
    warm = scan()
    assert searched == [str(tmp_path / "projects/new")]
    assert warm["totals"]["requests"] == 3
    assert warm == scan("--no-cache")


def sums(*arguments):
    found = scan(*arguments)
    return len(found["sessions"]), found["totals"]["input_tokens"]


def test_codexs_folders_are_searched_together_and_only_after_a_change(tmp_path, monkeypatch, searched):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    parent = Rollout().exchange("go", "ok", 1000)
    parent.save(tmp_path)
    subagent(parent, 10).exchange("go", "ok", 700).save(tmp_path, "archived_sessions")
    assert sums() == (1, 1700)
    searched.clear()
    assert (sums(), searched) == ((1, 1700), [])
    subagent(parent, 20).exchange("go", "ok", 30).save(tmp_path)
    assert sums() == (1, 1730)


def test_a_rollouts_subagent_is_noticed_outside_the_folder_and_when_it_was_empty_at_first(tmp_path):
    parent = Rollout().exchange("go", "ok", 1000)
    day = parent.save(tmp_path).parent
    assert sums(day) == (1, 1000)
    child = subagent(parent, 10).exchange("go", "ok", 700)
    child.save(tmp_path, "archived_sessions").write_bytes(b"")
    assert sums(day) == (1, 1000)
    child.save(tmp_path, "archived_sessions")
    assert sums(day) == (1, 1700)


def test_a_fork_is_read_again_once_the_session_that_it_replays_is_there(tmp_path):
    parent = Rollout().exchange("one", "1", 1000, "1")
    fork = Rollout(100, forked_from_id=parent.id).replay(parent).exchange("two", "2", 1200, "1")
    for record in fork.records:
        del record["timestamp"]
    path = fork.save(tmp_path)
    assert sums(path) == (1, 2200)
    parent.save(tmp_path)
    assert sums(path) == (1, 1200)


@pytest.mark.parametrize("flags", ["--group-by day", "--group-by model --csv --anonymize", "--sample 1 --seed 1"])
def test_sums_alone_need_no_audit_and_what_they_leave_out_is_read_later(flags, reads, monkeypatch, tmp_path):
    history = [CASES / "same-read-six-times.jsonl", ROOT / "examples/session.jsonl"]
    with monkeypatch.context() as patch:
        for part in ("audit", "advice", "samples"):
            patch.delattr(Profile, part)
        shallow = run("scan", *history, *flags.split(), "-j1")
    assert (shallow.exit_code, len(reads)) == (0, 2)
    whole = scan(*history)
    assert whole["findings"] and whole["habits"] and len(reads) == 4
    assert run("scan", *history, *flags.split(), "-j1").stdout == shallow.stdout
    assert run("scan", *history, "-o", tmp_path / "page.html", "-j1").exit_code == 0
    assert len(reads) == 4
    assert whole == scan(*history, "--no-cache")


def test_groups_sorted_by_findings_still_lead_to_the_session_with_most(tmp_path):
    dear, flawed = ClaudeLog(sessionId="dear"), ClaudeLog(sessionId="flawed")
    dear.user("Say hello.")
    dear.reply(90_000, "Hello.")
    flawed.user("Run the tests.")
    flawed.reply(1_000, tool_use("1", "Bash", command="pytest"))
    flawed.result("1", "Exit code 1\n2 failed, 3 passed", is_error=True)
    flawed.reply(1_100, "All tests pass.")
    paths = {"cost": dear.save(tmp_path / "dear.jsonl"), "findings": flawed.save(tmp_path / "flawed.jsonl")}
    for ranking, first in paths.items():
        assert f"Next: ctxprof {first}" in run("scan", tmp_path, "--group-by", "day", "--sort", ranking, "-j1").stdout


def test_a_renamed_file_is_listed_under_its_new_name(folder):
    (folder / "one").mkdir()
    session(folder / "one/c.jsonl", [9])
    scan(folder)
    (folder / "one").rename(folder / "two")
    assert scan(folder) == scan(folder, "--no-cache")


def test_another_option_tool_list_or_version_misses(folder, reads, monkeypatch, tmp_path_factory):
    tools = tmp_path_factory.mktemp("tools") / "tools.json"
    scan(folder)
    scan(folder, "--tool-result-cap", "9")
    for name in ("a", "longer"):
        tools.write_text(f'[{{"name": "{name}", "input_schema": {{}}}}]')
        scan(folder, "--tools", tools)
    monkeypatch.setattr(cache, "__version__", "99")
    scan(folder)
    assert len(reads) == 10


def test_no_cache_leaves_no_summaries(folder, cache_folder):
    scan(folder, "--no-cache")
    assert not list(cache_folder.glob("summaries*"))


def test_it_is_private_and_holds_no_message(tmp_path, cache_folder):
    log = ClaudeLog()
    log.user("hush in a prompt")
    calls = [
        tool_use("1", "Bash", command="git commit -m 'hush in a commit'"),
        tool_use("2", "Bash", command="python - <<EOF\nprint('hush')\nEOF"),
        tool_use("3", "send_mail", body="hush in a mail"),
        tool_use("4", "Write", file_path="/app/a.py", content="hush in a file"),
        tool_use("5", "Task", description="hush in a task", prompt="hush"),
    ]
    log.reply(None, "hush in a reply", *calls)
    for number in "12345":
        log.result(number, "hush in a result " * 2000, is_error=True)
    log.reply(None, "All tests pass, hush.")
    scan(log.save(tmp_path / "s.jsonl"))
    stored = b"".join(path.read_bytes() for path in cache_folder.glob("summaries*"))
    assert b"git commit" in stored
    assert b"hush" not in stored
    assert not any(path.stat().st_mode & 0o077 for path in [cache_folder, *cache_folder.glob("summaries*")])


def test_a_deleted_session_is_forgotten(folder):
    session(folder / "gone.jsonl", [9], cwd="/old-project")
    scan(folder)
    assert b"old-project" in cache.cache_file().read_bytes()
    (folder / "gone.jsonl").unlink()
    session(folder / "c.jsonl", [8])
    scan(folder)
    assert b"old-project" not in cache.cache_file().read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data.replace(b",2020,", b",9020,"),
        lambda data: data.replace(b"checksums", b"chucksums"),
    ],
)
def test_a_corrupt_cache_is_rebuilt(folder, reads, damage):
    right = scan(folder)
    data = cache.cache_file().read_bytes()
    assert damage(data) != data
    cache.cache_file().write_bytes(damage(data))
    assert scan(folder) == right
    reads.clear()
    assert scan(folder) == right
    assert reads == []


def test_a_cache_that_cannot_be_made_or_is_locked_costs_only_time(folder, monkeypatch):
    right = scan(folder, "--no-cache")
    scan(folder / "a.jsonl")
    monkeypatch.setattr(cache, "_LOCK_SECONDS", 0.01)
    with closing(sqlite3.connect(cache.cache_file())) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert scan(folder) == right
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(folder / "a.jsonl"))
    assert scan(folder) == right


def test_two_scans_at_once(tmp_path):
    for number in range(40):
        session(tmp_path / f"{number}.jsonl", [number])
    command = [sys.executable, "-m", "ctxprof", "scan", tmp_path, "--json", "-j2"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(2)]
    first, second = (process.communicate(timeout=120) for process in both)
    assert first == second
    assert b'"requests": 40' in first[0]
    assert scan(tmp_path) == scan(tmp_path, "--no-cache")
