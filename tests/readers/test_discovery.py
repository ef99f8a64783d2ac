import hashlib
import os
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from ctxprof import CtxprofError
from ctxprof.readers import read_path
from ctxprof.readers.discovery.lookup import default_folders, locate
from ctxprof.readers.discovery.parts import companions
from ctxprof.readers.discovery.walk import find_transcripts
from tests.helpers import ROOT, ClaudeLog, save
from tests.readers.agent_logs import START, Rollout, gemini_header, gemini_reply, pi_header, pi_reply, subagent

AGENTS = ("claude", "codex", "gemini", "old gemini", "pi")


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    (tmp_path / "my_app").mkdir()
    monkeypatch.chdir(tmp_path / "my_app")
    return tmp_path / "home"


def claude(path, id, replies=True, **envelope):
    log = ClaudeLog(path.stem, sessionId=id, **envelope)
    log.user("go")
    if replies:
        log.reply(1000)
    return log.save(path)


def session(home, agent, id, cwd=None, written=0, replies=True):
    """A session where the agent would have put it."""
    cwd = str(cwd or Path.cwd())
    if agent == "claude":
        path = claude(home / ".claude/projects" / re.sub(r"[\W_]", "-", cwd) / f"{id}.jsonl", id, replies, cwd=cwd)
    elif agent == "codex":
        path = Rollout(id=id, cwd=cwd).exchange("go", "ok", 1000).save(home / ".codex")
    elif agent == "pi":
        folder = home / ".pi/agent/sessions" / f"-{cwd.replace('/', '-')}--"
        path = save(
            folder / f"2026-09-21T14-13-20-000Z_{id}.jsonl", [pi_header(id, cwd=cwd), pi_reply("a", None, "", 8)]
        )
    else:
        project = (
            home / ".gemini/tmp" / (hashlib.sha256(cwd.encode()).hexdigest() if "old" in agent else Path(cwd).name)
        )
        path = project / "chats" / f"session-2026-09-21T14-13-{id[:8]}.jsonl"
        save(path, [gemini_header(id), gemini_reply("r", "ok", 1000)])
        if "old" not in agent:
            (project / ".project_root").write_text(cwd)
    os.utime(path, (START + written, START + written))
    return path


def compress(path):
    with xopen(f"{path}.zst", "wb", threads=0) as file:
        file.write(path.read_bytes())
    return Path(f"{path}.zst")


@pytest.mark.parametrize("newest", AGENTS)
def test_no_path_means_this_directorys_newest_session_of_any_agent(home, newest):
    paths = {}
    for number, agent in enumerate(AGENTS):
        paths[agent] = session(home, agent, f"{number}aaaaaaa-1", written=50 if agent == newest else number)
        session(home, agent, f"{number}bbbbbbb-1", Path.cwd().parent / "my-app", written=99)
    assert locate(None) == str(paths[newest])


def test_subagents_and_sessions_without_a_reply_are_passed_over(home):
    path = session(home, "claude", "aaaa")
    session(home, "claude", "bbbb", written=10, replies=False)
    claude(path.with_name("agent-1.jsonl"), "aaaa", isSidechain=True)
    subagent(Rollout(), 5, cwd=str(Path.cwd())).exchange("go", "ok", 1000).save(home / ".codex")
    assert locate(None) == str(path)


def test_the_search_goes_up_to_the_repositorys_root_and_no_further(home, monkeypatch):
    root = Path.cwd()
    session(home, "pi", "above", root.parent)
    (root / ".git").mkdir(), (root / "src").mkdir()
    monkeypatch.chdir(root / "src")
    with pytest.raises(CtxprofError, match="session ran in"):
        locate(None)
    path = session(home, "claude", "aaaa", root)
    assert locate(None) == str(path)


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("wanted", ["12ab", "12ABCDEF-34", "12abcdef-3456"])
def test_an_id_or_its_prefix_finds_a_session_of_any_directory(home, agent, wanted):
    session(home, agent, "99999999-0000")
    path = session(home, agent, "12abcdef-3456", "/elsewhere")
    assert locate(wanted) == str(path)


def test_an_ambiguous_prefix_lists_the_candidates_but_a_whole_id_wins(home):
    path = session(home, "claude", "abc1")
    session(home, "codex", "abc12", written=5)
    with pytest.raises(CtxprofError, match="matches 2 sessions, newest first: abc12, abc1"):
        locate("abc")
    assert locate("abc1") == str(path)


@pytest.mark.parametrize(
    ("wanted", "cause"), [("a.json", "no such file"), ("f00", "no session has"), (".", "scan"), ("x" * 999, "no such")]
)
def test_what_is_not_found_is_refused_with_the_cause(home, wanted, cause):
    with pytest.raises(CtxprofError, match=cause):
        locate(wanted)


def test_a_file_wins_over_an_id(home):
    session(home, "claude", "abc1")
    Path("abc").touch()
    assert (locate("abc"), locate("-")) == ("abc", "-")


def test_the_agents_variables_move_their_folders(home, monkeypatch):
    for agent in AGENTS:
        session(home, agent, "aaaaaaaa")
    moved = home.rename(home.with_name("moved"))
    assert default_folders() == []
    variables = {"CLAUDE_CONFIG_DIR": ".claude", "CODEX_HOME": ".codex", "PI_CODING_AGENT_DIR": ".pi/agent"}
    for name, folder in (variables | {"GEMINI_CLI_HOME": "."}).items():
        monkeypatch.setenv(name, str(moved / folder))
    assert len(find_transcripts(default_folders())) == len(AGENTS)


def test_archived_and_compressed_rollouts_are_found_and_a_pair_counts_once(home):
    both = Rollout(id="both").exchange("go", "ok", 1000).save(home / ".codex")
    old = Rollout(id="old", cwd=str(Path.cwd())).exchange("go", "ok", 1000).save(home / ".codex", "archived_sessions")
    compress(both)
    packed = compress(old)
    old.unlink()
    assert find_transcripts(default_folders()) == [both, packed]
    assert (locate("both"), locate("old"), locate(None)) == (str(both), str(packed), str(packed))


def test_claude_subagent_files_belong_to_their_parent_unless_it_is_missing(tmp_path):
    parent = claude(tmp_path / "s.jsonl", "s", version="2.0.30")

    def agent(name, id):
        return claude(tmp_path / name, id, isSidechain=True, agentId=name[-7])

    taken = [agent("s/subagents/workflows/wf_1/agent-a.jsonl", "s"), agent("agent-b.jsonl", "s")]
    orphans = [agent("agent-c.jsonl", "gone"), agent("gone/subagents/agent-d.jsonl", "gone")]
    meta = save(taken[0].with_suffix(".meta.json"), [{}])
    for sidecar in ("s/subagents/workflows/wf_1/journal.jsonl", "s/workflows/wf_1.json", "s/tool-results/x.json"):
        save(tmp_path / sidecar, [{}])
    assert sorted(find_transcripts([tmp_path])) == sorted([parent, *orphans])
    assert sorted(companions(parent)) == sorted([*taken, meta])
    assert len(read_path(parent).threads) == 3


def test_of_geminis_files_only_the_chats_count(home):
    path = session(home, "gemini", "aaaaaaaa")
    child = save(path.parent / "aaaaaaaa" / "k.jsonl", [gemini_header("k"), gemini_reply("x", "ok", 700)])
    save(path.with_suffix(".json"), [gemini_header("aaaaaaaa")])
    save(path.parent.parent / "checkpoint-a.json", [{}])
    assert find_transcripts(default_folders()) == [path] and companions(path) == [child]


def test_a_folder_of_requests_is_one_transcript(tmp_path):
    call = {"messages": [{"role": "user", "content": "go"}], "response": {}}
    files = [save(tmp_path / "run" / name, [call]) for name in ("1.json", "2.json")]
    assert find_transcripts([tmp_path]) == [tmp_path / "run"] and companions(tmp_path / "run") == files
    assert locate(tmp_path / "run") == str(tmp_path / "run")


def test_overlapping_folders_and_link_loops_list_a_file_once(tmp_path):
    path = claude(tmp_path / "a" / "s.jsonl", "s")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    (tmp_path / "a" / "dangling.jsonl").symlink_to(tmp_path / "nothing")
    assert find_transcripts([tmp_path, tmp_path / "a", path]) == [path, tmp_path / "a" / "dangling.jsonl"]


def test_a_subagent_started_after_a_revert_belongs_to_the_new_file(tmp_path):
    before = Rollout().exchange("go", "ok", 1000)
    paths = [before.save(tmp_path), Rollout(100, id=before.id).exchange("go", "ok", 1100).save(tmp_path, suffix="_r2")]
    children = [subagent(before, offset).exchange("go", "ok", 700).save(tmp_path) for offset in (50, 150)]
    assert [companions(path) for path in paths] == [[child] for child in children]


FAMILY = st.lists(
    st.tuples(st.integers(0, 7), st.sampled_from(["sessions", "archived_sessions"]), st.integers(-2, 9)),
    min_size=1,
    max_size=6,
)


@given(FAMILY)
def test_a_scan_counts_each_codex_request_once_whatever_the_parents_and_file_times(family):
    """Parents may be missing, younger than their children, or in a loop."""
    with tempfile.TemporaryDirectory() as folder:
        for number, (parent, place, written) in enumerate(family):
            log = subagent(Rollout(parent * 100_000), number * 100_000).exchange("go", "ok", 1000 + number)
            os.utime(log.save(Path(folder), place), (START + written * 100_000,) * 2)
        sessions = [read_path(path) for path in find_transcripts([folder])]
    counted = [turn.usage.prompt for one in sessions for thread in one.threads for turn in thread.turns]
    assert sorted(counted) == [1000 + number for number in range(len(family))]


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "pi"])
def test_a_session_that_ran_through_a_link_is_found(home, tmp_path, agent):
    (tmp_path / "link").symlink_to(Path.cwd())
    path = session(home, agent, "abcd1234", cwd=tmp_path / "link")
    assert locate(None) == str(path)


@pytest.mark.parametrize(
    ("sample", "place", "id", "clutter", "agent"),
    [
        ("copilot-cli", ".copilot/session-state/x/events.jsonl", "c0ffee", "files/plan.json", "copilot-cli"),
        ("qwen-code", ".qwen/projects/{project}/chats/q1.jsonl", "q1", "../memory/notes.json", "qwen-code"),
        ("pi", ".openclaw/agents/main/sessions/p7.jsonl", "p7", "sessions.json", "openclaw"),
        ("pi", "moved/2026_p7.jsonl", "p7", "notes.md", "pi"),
    ],
)
def test_each_agents_folder_is_searched(home, monkeypatch, sample, place, id, clutter, agent):
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(home / "moved"))
    path = save(home / place.format(project=re.sub(r"[\W_]", "-", str(Path.cwd()))), [])
    path.write_text((ROOT / f"fixtures/formats/{sample}.jsonl").read_text().replace('"/app"', f'"{Path.cwd()}"'))
    save(path.parent / clutter, [{}])
    assert (locate(None), locate(id), find_transcripts(default_folders())) == (str(path), str(path), [path])
    assert read_path(path).agent == agent


def test_coworks_tasks_are_scanned_without_their_copies(home):
    task = home / "Library/Application Support/Claude/local-agent-mode-sessions/account/org/local_1"
    path = claude(task / ".claude/projects/-task/s.jsonl", "s")
    claude(task / "audit.jsonl", "s")
    assert find_transcripts(default_folders()) == find_transcripts([task]) == [path]


def test_openclaws_archived_sessions_are_scanned(home):
    folder = home / ".openclaw/agents/main/sessions"
    archived = save(folder / "p1.jsonl.reset.2026-09-21T14-13-20.000Z", [pi_header(), pi_reply("a", None, "", 8)])
    save(folder / "p1.trajectory.jsonl", [{}])
    assert find_transcripts(default_folders()) == [archived]
