import csv
import io
import json

import pytest

import ctxprof
from ctxprof.compare import compare, read_sides
from tests.helpers import CASES, ClaudeLog, prose, run, save, tool_use

SECRET = "ghp_" + "a1B2" * 9


def diff(*arguments):
    result = run("diff", *arguments, "--json", "-j1")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def runs(folder, sizes, *, passed=None, scenarios=None):
    """A trace file with one request a run; the first `passed` runs succeed."""
    events = []
    for number, size in enumerate(sizes):
        ok = None if passed is None else number < passed
        events += [
            {"run_id": f"r{number}", "t": 1.0, **event}
            for event in (
                {"kind": "start", "task": "Where is it?", "scenario": scenarios and scenarios[number]},
                {"kind": "model", "tokens_in": size, "tokens_out": 5, "reply": {"answer": "At the depot."}},
                {"kind": "stop", "reason": "max_steps" if ok is False else "answer", "passed": ok},
            )
        ]
    save(folder / "runs.jsonl", events)
    return folder


def reading(path, name, words):
    log = ClaudeLog()
    log.user("Go")
    log.reply(None, tool_use("1", file_path=name))
    log.result("1", prose(words))
    log.reply(None)
    return log.save(path)


def test_two_sessions(tmp_path):
    paths = reading(tmp_path / "a.jsonl", "/app/a.py", 100), reading(tmp_path / "b.jsonl", "/app/a.py", 900)
    before, after = (ctxprof.profile(path).totals for path in paths)
    found, grown = diff(*paths), after.input_tokens - before.input_tokens
    assert found["totals"]["input_tokens"] == {
        "before": before.input_tokens,
        "after": after.input_tokens,
        "change": grown,
        "interval": None,
        "verdict": "higher",
        "at_least": [False, False],
    }
    assert found["totals"]["requests"]["verdict"] == "unchanged"
    assert (found["segments"][0]["segment"], found["segments"][0]["change"]) == ("tool_result", grown)
    assert (found["tools"][0]["tool"], found["tools"][0]["change"]) == ("Read", grown)
    assert (found["targets"][0]["target"], found["targets"][0]["change"]) == ("a.py", grown)
    assert run("diff", paths[0], paths[0], "-j1").stdout.startswith("No change")


def test_findings_are_compared_by_rule():
    found = diff(CASES / "false-summary.json", CASES / "recovered.json")
    assert found["totals"]["findings"]["verdict"] == "lower"
    assert sum(one["change"] for one in found["findings"]) == found["totals"]["findings"]["change"]


def test_18_of_20_against_19_of_20_is_within_noise(tmp_path):
    sides = runs(tmp_path / "a", range(900, 920), passed=18), runs(tmp_path / "b", range(901, 921), passed=19)
    assert diff(*sides)["success"]["verdict"] == "within noise"
    screen = run("diff", *sides, "-j1").stdout.splitlines()
    assert screen[0].startswith("Within noise: success 18/20 to 19/20")
    assert any(line.split()[:3] == ["success", "18/20", "19/20"] and line.endswith("within noise") for line in screen)
    assert diff(sides[0], runs(tmp_path / "c", range(900, 920), passed=8))["success"]["verdict"] == "lower"


def test_welchs_interval(tmp_path):
    found = diff(runs(tmp_path / "a", [900, 1000, 1100]), runs(tmp_path / "b", [1400, 1500, 1600]))
    half = 2.7764 * (2 * 100**2 / 3) ** 0.5  # four degrees of freedom
    assert found["totals"]["input_tokens"]["interval"] == pytest.approx([500 - half, 500 + half], abs=0.01)
    assert found["totals"]["input_tokens"]["verdict"] == "higher"
    assert found["totals"]["cost_usd"]["verdict"] == "unknown"


@pytest.mark.parametrize("repeats", [1, 3])
def test_what_sets_scenarios_apart_is_not_noise(tmp_path, repeats):
    sizes = [size + number for size in (1_000, 5_000, 20_000, 9_000) for number in range(repeats)]
    names = [name for name in "wxyz" for _ in range(repeats)]
    larger = [size + 200 + number for number, size in enumerate(sizes)]
    pooled = diff(runs(tmp_path / "a", sizes), runs(tmp_path / "b", larger))
    matched = diff(runs(tmp_path / "c", sizes, scenarios=names), runs(tmp_path / "d", larger, scenarios=names))
    assert [one["totals"]["input_tokens"]["verdict"] for one in (pooled, matched)] == ["within noise", "higher"]


def test_one_run_against_many_gets_no_verdict(tmp_path):
    found = diff(runs(tmp_path / "a", [900]), runs(tmp_path / "b", [5_000, 5_100, 5_200]))
    assert found["totals"]["input_tokens"]["verdict"] == "too few runs"


def test_the_flamegraph_holds_each_sides_mean_run(tmp_path):
    sides = runs(tmp_path / "a", [900, 1_100]), runs(tmp_path / "b", [1_000, 2_000, 3_000])
    frames = compare(*read_sides(*map(str, sides), ctxprof.Options(), jobs=1)).stacks
    assert [side.total().carried for side in frames] == pytest.approx([1_000, 2_000])


def test_bad_input(tmp_path):
    good = runs(tmp_path / "a", [900, 950])
    (good / "empty.jsonl").touch()
    assert "empty.jsonl" in diff(good, good)["before"]["unread"][0]["file"]
    (tmp_path / "none").mkdir()
    for bad in (tmp_path / "none", tmp_path / "gone", good / "empty.jsonl"):
        assert run("diff", good, bad, "-j1").exit_code == 2


def test_transcript_text_stays_text(tmp_path):
    paths = (
        reading(tmp_path / "a.jsonl", "/app/a.py", 100),
        reading(tmp_path / "b.jsonl", f"[red]\x1b[2J {SECRET}", 900),
    )
    screen = run("diff", *paths, "-o", tmp_path / "diff.html", "-j1").stdout
    assert "[red]" in screen
    assert "\x1b" not in screen
    assert not any(
        SECRET[4:] in text for text in (screen, json.dumps(diff(*paths)), (tmp_path / "diff.html").read_text())
    )


def test_scan_by_scenario(tmp_path):
    folder = runs(tmp_path / "a", [1_000] * 25, passed=18, scenarios=["refund"] * 20 + ["lookup"] * 5)
    arguments = "scan", folder, "--group-by", "scenario", "--price", "1,0", "--no-cache"
    lookup, refund = (group["outcomes"] for group in json.loads(run(*arguments, "--json").stdout)["groups"])
    assert refund == {
        "runs": 20,
        "judged": 20,
        "passed": 18,
        "success_rate": 0.9,
        "success_interval": pytest.approx([0.699, 0.972], abs=0.001),
        "mean_steps": 1,
        "mean_cost_usd": 0.001,
        "stop_reasons": {"answer": 18, "max_steps": 2},
    }
    assert lookup["success_rate"] == 0
    assert "18/20  90%" in run(*arguments).stdout
    assert [row["passed"] for row in csv.DictReader(io.StringIO(run(*arguments, "--csv").stdout))] == ["0", "18"]
