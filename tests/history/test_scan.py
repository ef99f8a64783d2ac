import csv
import io
import json
import shutil
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ctxprof
from ctxprof.batch.workers import Workers
from ctxprof.history.filters import Filters
from ctxprof.history.merge import merge
from ctxprof.history.records import Depth
from ctxprof.history.selection import select
from ctxprof.history.store import Store
from tests.helpers import CASES, ClaudeLog, prose, run, tool_use
from tests.history.sessions import scan, session, size

SECRET = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    "name", ["same-read-six-times.jsonl", "delegation.jsonl", "advisor-iterations.jsonl", "oversized-schema.json"]
)
def test_one_file_has_the_totals_of_its_profile(name):
    assert scan(CASES / name)["totals"] == pytest.approx(ctxprof.as_dict(ctxprof.profile(CASES / name))["totals"])


def test_a_resumed_session_is_billed_for_its_new_requests_only(tmp_path):
    session(tmp_path / "z-first.jsonl", range(3))
    session(tmp_path / "a-resumed.jsonl", range(5))
    shutil.copy(tmp_path / "z-first.jsonl", tmp_path / "z-first.saved.jsonl")
    found = scan(tmp_path, "--price", "1,0")
    sent = sum(map(size, range(5)))
    assert (found["totals"]["requests"], found["totals"]["input_tokens"], found["repeated_requests"]) == (5, sent, 6)
    assert found["totals"]["cost_usd"] == pytest.approx(sent / 1e6)
    assert {one["session_id"]: one["requests"] for one in found["sessions"]} == {"z-first": 3, "a-resumed": 2}


@settings(max_examples=15)
@given(st.lists(st.sets(st.integers(0, 7), min_size=1), min_size=1, max_size=4))
def test_every_figure_counts_each_request_once(tmp_path_factory, files):
    folder = tmp_path_factory.mktemp("overlap")
    paths = [session(folder / f"{index}.jsonl", sorted(numbers)) for index, numbers in enumerate(files)]
    store = Store({str(path): [] for path in paths}, ctxprof.Options(), Workers(1), depth=Depth.FRAMES)
    found = merge(select(store, Filters()), group_by="model")
    distinct = set().union(*files)
    assert found.totals.requests == len(distinct)
    sums = [found.totals.input_tokens, sum(found.segments.values()), found.groups[0].totals.input_tokens]
    assert {*sums, found.samples.total().carried} == {sum(map(size, distinct))}
    assert found.samples.total().usd == pytest.approx(found.totals.cost_usd)


def test_hand_made_ids_do_not_collide(tmp_path):
    session(tmp_path / "a.jsonl", [0, 1], ids=lambda number: f"msg_{number}")
    session(tmp_path / "b.jsonl", [0, 1], ids=lambda number: f"msg_{number}", days={0: 2, 1: 2})
    for name in "cd":
        shutil.copy(CASES / "recovered.json", tmp_path / f"{name}.json")
    assert scan(tmp_path)["repeated_requests"] == 0


def test_a_copy_is_recognised_without_real_ids(tmp_path):
    for name in "ab":
        shutil.copy(CASES / "codex-repeats.jsonl", tmp_path / f"{name}.jsonl")
    assert scan(tmp_path)["totals"] == scan(CASES / "codex-repeats.jsonl")["totals"]


def test_dates_cut_through_a_session(tmp_path):
    session(tmp_path / "long.jsonl", range(4), days={0: 1, 1: 2, 2: 2, 3: 3})
    shutil.copy(CASES / "recovered.json", tmp_path)
    found = scan(tmp_path, "--since", "2026-03-02", "--until", "2026-03-02")
    assert (found["totals"]["input_tokens"], found["undated_sessions"]) == (size(1) + size(2), 1)
    days = [(one["name"], one["requests"]) for one in scan(tmp_path, "--group-by", "day")["groups"]]
    assert days[:3] == [("2026-03-01", 1), ("2026-03-02", 2), ("2026-03-03", 1)]
    assert run("scan", tmp_path, "--since", "2026-04-01").exit_code == 2
    assert run("scan", tmp_path, "--since", "last week").exit_code == 2


def test_days_are_local_whatever_was_cached(tmp_path, monkeypatch):
    session(tmp_path / "s.jsonl", [14, 15])
    assert [one["name"] for one in scan(tmp_path, "--group-by", "day")["groups"]] == ["2026-03-01"]
    monkeypatch.setenv("TZ", "FAR-11:45")
    time.tzset()
    assert [one["name"] for one in scan(tmp_path, "--group-by", "day")["groups"]] == ["2026-03-01", "2026-03-02"]


def test_projects(tmp_path, monkeypatch):
    session(tmp_path / "a.jsonl", [0], cwd=str(tmp_path.resolve() / "src"))
    session(tmp_path / "b.jsonl", [1, 2], cwd="C:\\Code\\Depot")
    monkeypatch.chdir(tmp_path)
    assert scan(".", "--project", ".")["totals"]["requests"] == 1
    assert scan(".", "--project", "code/depot")["totals"]["requests"] == 2
    assert [one["requests"] for one in scan(".", "--group-by", "project")["groups"]] == [2, 1]


def test_ranking(tmp_path):
    session(tmp_path / "long.jsonl", range(59), model="claude-opus-4-1")
    for name in ("same-read-six-times.jsonl", "false-summary.json"):
        shutil.copy(CASES / name, tmp_path)
    for ranking, first in (("cost", "long"), ("waste", "same-read"), ("findings", "false-summary")):
        assert f"/{first}" in scan(tmp_path, "--sort", ranking)["sessions"][0]["file"]


def test_what_recurs(tmp_path):
    for name in "ab":
        log = ClaudeLog(name)
        log.user("Go")
        calls = [("Read", {"file_path": "/app/big.py"}), ("Bash", {"command": f"cd src && go test ./{name}"})]
        for number, (tool, arguments) in enumerate([*calls, ("mcp__depot__find", {"parcel": "7"})]):
            log.reply(None, tool_use(str(number), tool, **arguments))
            log.result(str(number), prose(300, number))
        log.reply(None)
        log.save(tmp_path / f"{name}.jsonl")
    found = scan(tmp_path)
    firsts = [
        (row["name"], row["sessions"], row["calls"]) for kind in ("files", "commands", "servers") for row in found[kind]
    ]
    assert firsts == [("/app/big.py", 2, 2), ("go test", 2, 2), ("depot", 2, 2)]
    assert sum(row["carried_tokens"] for row in found["tools"]) == sum(
        found["segments"][name] for name in ("tool_call", "tool_result")
    )


def test_a_bad_file_is_listed_and_stops_nothing(tmp_path):
    session(tmp_path / "good.jsonl", range(2))
    (tmp_path / "bad.jsonl.gz").write_bytes(b"\x1f\x8b\x08 cut short")
    (tmp_path / "other.json").write_text('{"a": 1}')
    assert [one["is_other_file"] for one in scan(tmp_path)["unread"]] == [False, True]
    result = run("scan", tmp_path, "-j1")
    assert result.stdout.startswith("1 session, 2026-03-01: at least $")
    assert "bad.jsonl.gz: cannot read" in result.stdout
    (tmp_path / "good.jsonl").unlink()
    assert run("scan", tmp_path, "-j1").exit_code == 2


def test_the_default_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    assert run("scan").exit_code == 2
    session(tmp_path / "claude/projects/-app/0b6f3c1e-7a52-4d09-8e11-5c2a9f40d7b3.jsonl", range(2))
    (tmp_path / "codex/archived_sessions").mkdir(parents=True)
    shutil.copy(CASES / "codex-repeats.jsonl", tmp_path / "codex/archived_sessions/rollout-x.jsonl")
    assert {one["name"] for one in scan("--group-by", "agent")["groups"]} == {"claude-code", "codex"}
    assert " 0b6f3c1e-7a52 app" in run("scan").stdout
    assert run("profile", "0b6f3c1e-7a52").exit_code == 0


def test_a_sample_picks_runs_and_can_be_repeated(tmp_path):
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    (tmp_path / "runs.jsonl").write_text((json.dumps({"messages": messages, "passed": True}) + "\n") * 30)
    first = scan(tmp_path, "--sample", "3")
    assert (first["totals"]["requests"], len(first["sample"]["runs"]), first["sample"]["out_of"]) == (3, 3, 30)
    assert scan(tmp_path, "--sample", "3", "--seed", first["sample"]["seed"]) == first
    assert len({json.dumps(scan(tmp_path, "--sample", "3", "--seed", seed)["sample"]["runs"]) for seed in (1, 2)}) == 2
    assert scan(tmp_path, "--sample", "99")["totals"]["requests"] == 30


def test_transcript_text_stays_text(tmp_path):
    log = ClaudeLog(model="-2+3", cwd=f"=cmd|' /C calc'!A0;=1 \x1b[2J {SECRET} /[red]", sessionId="\t@SUM(1)")
    log.user("Go")
    log.reply(None, tool_use("1", f"</script>{SECRET}"), tool_use("2", file_path=f"/x/\x1b[2J {SECRET}"))
    log.result("1", prose(50))
    log.result("2", prose(50, 1))
    log.reply(None)
    path = log.save(tmp_path / "s.jsonl")
    outputs = [run("scan", path, *more).stdout for more in ([], ["--json"], ["--csv"], ["--group-by", "project"])]
    assert run("scan", path, "-o", tmp_path / "scan.html").exit_code == 0
    page = (tmp_path / "scan.html").read_text()
    assert not any("\x1b" in output for output in outputs)
    assert not any(SECRET[4:] in output for output in [*outputs, page])
    assert "</script>[masked]" not in page
    assert "[red]" in outputs[0]
    [row] = csv.DictReader(io.StringIO(outputs[2]))
    assert (row["project"][:5], row["session_id"], row["requests"]) == ("'=cmd", "'@SUM(1)", "2")
    [row] = csv.DictReader(io.StringIO(run("scan", path, "--csv", "--group-by", "model").stdout))
    assert row["name"] == "'-2+3"


def test_the_screen_fits_80_columns(tmp_path, monkeypatch):
    monkeypatch.chdir(CASES)
    for more in ([], ["--group-by", "scenario"], ["--group-by", "model"], ["--sample", "3"]):
        lines = run("scan", "same-read-six-times.jsonl", "false-summary.json", "-j1", *more).stdout.splitlines()
        assert len(lines) > 5
        assert max(map(len, lines)) <= 80


def test_an_empty_file_hides_no_spend(tmp_path):
    log = ClaudeLog()
    log.user("Go")
    log.reply(1_000)
    log.save(tmp_path / "s.jsonl")
    (tmp_path / "empty.jsonl").touch()
    assert "at least" not in run("scan", tmp_path, "-j1").stdout
