"""Sums by repository and branch, on repositories that git itself made."""

import shutil
import subprocess

import pytest

from ctxprof.history.repositories import remote_name
from tests.helpers import ClaudeLog, run, save
from tests.history.sessions import api_id, scan, session


def git(folder, *arguments):
    identity = ["-c", "user.name=n", "-c", "user.email=n@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    "address",
    [
        "https://example.com/Team/app.git",
        "https://user:p@ss@example.com:8443/team/app/",
        "https://example.com/team/app?token=abc",
        "git@example.com:team/app.git",
        "ssh://git@example.com:22/team/app",
    ],
)
def test_every_spelling_of_a_remote_is_one_name_without_its_password(address):
    assert remote_name(address) == "example.com/team/app"


@pytest.mark.parametrize("address", ["/srv/app.git", "file:///srv/app", "C:\\app", "../app", "", None])
def test_a_path_is_no_remote(address):
    assert remote_name(address) is None


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_worktrees_and_clones_are_one_repository(tmp_path):
    for name in ("app", "copy", "local"):
        git(tmp_path, "init", name)
        git(tmp_path / name, "commit", "--allow-empty", "-m", "Start")
    git(tmp_path / "app", "remote", "add", "origin", "git@example.com:team/app.git")
    git(tmp_path / "copy", "remote", "add", "origin", "https://example.com/team/app")
    git(tmp_path / "app", "worktree", "add", "../app-fix")
    git(tmp_path / "local", "worktree", "add", "../local-fix")
    git(tmp_path, "clone", "local", "local-copy")
    (tmp_path / "app/src").mkdir()
    folders = [
        "app",
        "app/src",
        "app-fix",
        "copy",
        "app/.claude/worktrees/gone",
        "local",
        "local-fix",
        "local-copy",
        "plain",
    ]
    for number, folder in enumerate(folders):
        session(tmp_path / f"logs/{number}.jsonl", [number], cwd=str(tmp_path / folder))
    groups = scan(tmp_path / "logs", "--group-by", "repository")["groups"]
    expected = {"example.com/team/app": 5, str(tmp_path / "local"): 3, str(tmp_path / "plain"): 1}
    assert {one["name"]: one["sessions"] for one in groups} == expected


def test_a_logged_remote_names_a_folder_that_is_gone_and_keeps_its_password(tmp_path, cache_folder):
    git_state = {"branch": "fix", "repository_url": "https://me:hunter2@example.com/team/app.git"}
    reply = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done"}]}
    head = {"type": "session_meta", "payload": {"id": "s", "cwd": "/gone/app", "git": git_state}}
    save(tmp_path / "codex.jsonl", [head, {"type": "response_item", "payload": reply}])
    session(tmp_path / "claude.jsonl", [0], cwd="/gone/app", gitBranch="fix")
    [group] = scan(tmp_path, "--group-by", "branch")["groups"]
    assert (group["name"], group["repository"], group["sessions"]) == ("fix", "example.com/team/app", 2)
    assert not any(b"hunter2" in file.read_bytes() for file in cache_folder.iterdir() if file.is_file())


def test_each_request_counts_for_its_own_branch_and_two_mains_stay_apart(tmp_path):
    log = ClaudeLog(cwd="/gone/a")
    for number, branch in enumerate(["main", "fix", "fix", "HEAD"]):
        log.user("Go on")
        log.reply(1_000 + 20 * number, id=api_id(number), gitBranch=branch)
    log.save(tmp_path / "a.jsonl")
    session(tmp_path / "b.jsonl", [9], cwd="/gone/b", gitBranch="main")
    groups = scan(tmp_path, "--group-by", "branch")["groups"]
    expected = {("fix", "/gone/a", 2), ("main", "/gone/a", 1), (None, "/gone/a", 1), ("main", "/gone/b", 1)}
    assert {(one["name"], one["repository"], one["requests"]) for one in groups} == expected
    assert "main in /gone/b" in run("scan", tmp_path, "--group-by", "branch").stdout
