"""The sizes that a baseline keeps, and how sessions are named and matched with it."""

import json
from dataclasses import replace

import pytest

from ctxprof.advice.fixes import SEGMENT_FIXES
from ctxprof.errors import CtxprofError
from ctxprof.gate import Limits, baseline, check_paths
from ctxprof.gate.baseline import Sizes
from ctxprof.gate.verdict import Contributor, Problem
from ctxprof.model.options import Options
from ctxprof.model.session import SEGMENTS, Place
from ctxprof.profiles import Profile
from tests.helpers import ClaudeLog, save, tool_use
from tests.readers.test_opencode_database import Database
from tests.sized_sessions import Run


def segments(**sizes):
    return dict.fromkeys(SEGMENTS, 0) | sizes


def sizes(requests=4, sessions=1, sized_by="usage", **carried):
    """Its peak is half of all that it carried."""
    total, peak = sum(carried.values()), {name: size / 2 for name, size in carried.items()}
    return Sizes(sessions, sized_by, requests, total, total / 2, segments(**carried), segments(**peak))


@pytest.mark.parametrize(
    ("unreported", "exact", "sized_by"), [(2, False, "usage"), (3, False, "estimate"), (3, True, "tokenizer")]
)
def test_a_sessions_sizes_are_by_usage_if_half_of_its_requests_have_it(unreported, exact, sized_by):
    run = Run(1_000).work(4, 100)
    for turn in run.thread.turns[:unreported]:
        turn.usage = None
    assert baseline.sizes_of(Profile(run.session(), Options(exact=exact), "given")) == Sizes(
        1, sized_by, 4, 5_000, 1_400, segments(unlogged=4_000, assistant=1_000), segments(unlogged=1_000, assistant=400)
    )


def test_a_mean_weighs_each_entry_by_its_sessions():
    mean = baseline.mean_of([sizes(1, sized_by="estimate", user=100), sizes(2, 4, user=400), sizes(4, user=100)])
    assert mean == sizes(2.17, 6, user=300)
    assert (type(mean.input_tokens), type(mean.requests)) == (int, float)


def test_growth_names_the_segments_that_grew_the_most():
    before = sizes(system=1_000, user=1_000)
    now = sizes(5, system=400, user=1_001, tool_result=1_200, tool_call=300, assistant=60, thinking=30, unlogged=9)
    total, peak = baseline.growth_checks(now, before, None)
    assert [(one.name, one.title, one.unit, one.limit, one.actual, one.note) for one in (total, peak)] == [
        (
            "max-growth",
            "growth of input tokens",
            "growth",
            0.1,
            0.5,
            "from 2,000 to 3,000 tokens, from 4 to 5 requests",
        ),
        ("max-growth", "growth of peak window", "growth", 0.1, 0.5, "from 1,000 to 1,500 tokens"),
    ]
    assert [one.amount for one in total.grown] == ["+1.2k", "+300", "+60", "+30", "+9", "+1"]
    assert (total.contributors, total.more) == (total.grown[:5], 1)
    assert peak.contributors[0] == Contributor("+600", "tool result", SEGMENT_FIXES["tool_result"])
    within, _ = baseline.growth_checks(now, before, 0.5)
    assert (within.status, within.contributors, within.grown) == ("passed", [], total.grown)


def test_tokens_that_only_moved_did_not_grow():
    check, _ = baseline.growth_checks(sizes(user=100), sizes(system=100), 0)
    assert (check.actual, check.grown, check.note) == (0, [], "from 100 to 100 tokens")


@pytest.mark.parametrize(
    ("before", "note"),
    [
        (None, "not in the baseline; add it with --save-baseline"),
        (sizes(sized_by="tokenizer", user=9), "sized by reported usage, but the baseline by --exact"),
    ],
)
def test_what_cannot_be_compared_is_unknown(before, note):
    assert [(one.actual, one.note) for one in baseline.growth_checks(sizes(user=9), before, 0)] == [(None, note)]


def test_a_baseline_is_saved_sorted_and_indented_for_review(tmp_path):
    path, entries = tmp_path / "base.json", {"b": sizes(user=2), "a": sizes(user=4)}
    baseline.save(str(path), entries, [])
    assert path.read_text().startswith('{\n  "ctxprof_baseline": 1,\n  "entries": {\n    "a": {\n')
    assert path.read_text().endswith("}\n")
    assert baseline.load(str(path)) == entries
    with pytest.raises(CtxprofError):
        baseline.save(str(path), entries, [str(path)])


@pytest.mark.parametrize(
    "fault",
    [
        {"requests": 0},
        {"sized_by": "guess"},
        {"input_tokens": 1e18},
        {"peak_segments": segments(user=-1)},
        {"input_segments": {}},
    ],
    ids=str,
)
def test_figures_that_cannot_be_true_are_damage(tmp_path, fault):
    path = str(tmp_path / "base.json")
    baseline.save(path, {"a": replace(sizes(user=2), **fault)}, [])
    with pytest.raises(CtxprofError, match="not a ctxprof baseline, or damaged"):
        baseline.load(path)


def session(path, size, *content):
    log = ClaudeLog()
    log.user("Go")
    log.reply(size, *content)
    return log.save(path)


@pytest.fixture
def gate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *paths, limits=None, **files: check_paths(paths, Options(), limits or Limits(), jobs=1, **files)


def test_a_session_is_named_by_its_place_in_its_folder_or_by_its_path_if_that_is_taken(gate, tmp_path):
    for path in ("one/deep/a.jsonl", "one/b.jsonl", "two/b.jsonl", "three/c.jsonl"):
        session(tmp_path / path, 1_000)
    outcome = gate("one", "two/b.jsonl", "three/c.jsonl", "one", save_baseline="base.json")
    assert list(baseline.load("base.json")) == ["c.jsonl", "deep/a.jsonl", "one/b.jsonl", "two/b.jsonl"]
    assert outcome.notes == ["saved the baseline of 4 sessions to base.json"]
    assert outcome.files == ["one/b.jsonl", "one/deep/a.jsonl", "two/b.jsonl", "three/c.jsonl"]
    with pytest.raises(CtxprofError):
        gate("one", save_baseline="one/b.jsonl")


def test_another_file_is_skipped_in_a_folder_and_a_problem_if_it_is_named(gate, tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/package.json").write_text(json.dumps({"name": "shop", "version": "1.0"}))
    outcome = gate("logs", limits=Limits(max_turns=1))
    assert [note.partition(":")[0] for note in outcome.notes] == ["skipped logs/package.json"]
    assert [(one.name, one.problems) for one in outcome.judgements] == [
        ("logs", [Problem("no transcript found", Place("logs"))])
    ]
    named = gate("logs/package.json", limits=Limits(max_turns=1))
    [[problem]] = [one.problems for one in named.judgements]
    assert (problem.at.file, named.files) == ("logs/package.json", ["logs/package.json"])
    assert problem.text in outcome.notes[0]


def test_a_part_of_a_session_is_not_saved_and_does_not_pass(gate, tmp_path):
    session(tmp_path / "a.jsonl", 1_000)
    gate("a.jsonl", save_baseline="base.json")
    session(tmp_path / "a.jsonl", 1_000, tool_use("1", "Agent", prompt="Look."))
    assert gate("a.jsonl", baseline="base.json").status == "unknown"
    outcome = gate("a.jsonl", save_baseline="new.json")
    why = "no transcript for 1 subagent run; keep the subagents' files with the session"
    [problem] = outcome.judgements[0].problems
    assert (problem.text, problem.at.file) == (f"a part of a session is no baseline: {why}", "a.jsonl")
    assert outcome.notes == ["the baseline was not saved, because not every transcript could be read in full"]


@pytest.mark.parametrize(("old", "new", "noted"), [("a", "x", False), ("ab", "x", True), ("a", "xy", True)])
def test_with_no_name_in_common_the_means_are_compared(gate, tmp_path, old, new, noted):
    for folder, names, size in (("old", old, 1_000), ("new", new, 1_500)):
        for name in names:
            session(tmp_path / folder / f"{name}.jsonl", size)
    gate("old", save_baseline="base.json")
    outcome = gate("new", baseline="base.json", limits=Limits(max_growth=0.5))
    assert outcome.notes == ["no name matches the baseline, so the means over all sessions are compared"] * noted
    last = outcome.judgements[-1]
    assert (last.name, last.is_mean) == (("all (mean of 2 sessions)", True) if new == "xy" else ("new/x.jsonl", False))
    assert [(check.actual, check.status) for check in last.checks] == [(0.5, "passed")] * 2


@pytest.mark.parametrize(
    ("names", "size", "limit", "is_missed"),
    [("x", 900, None, False), ("x", 899, None, True), ("x", 899, 0.5, False), ("xy", 100, None, False)],
)
def test_fewer_runs_with_a_far_lower_mean_are_no_saving(gate, tmp_path, names, size, limit, is_missed):
    for name in "ab":
        session(tmp_path / f"old/{name}.jsonl", 1_000)
    for name in names:
        session(tmp_path / f"new/{name}.jsonl", size)
    gate("old", save_baseline="base.json")
    outcome = gate("new", baseline="base.json", limits=Limits(max_growth=limit))
    assert outcome.status == ("unknown" if is_missed else "passed")


def trace(path, **runs):
    events = [
        {"run_id": f"{scenario}{size}", "t": 1.0, **event}
        for scenario, sizes in runs.items()
        for size in sizes
        for event in (
            {"kind": "start", "task": "Where is it?", "scenario": scenario},
            {"kind": "model", "tokens_in": size, "tokens_out": 5, "reply": {"answer": "At the depot."}},
            {"kind": "stop", "reason": "answer"},
        )
    ]
    return str(save(path, events))


def test_runs_are_matched_by_scenario(gate, tmp_path):
    gate(trace(tmp_path / "old.jsonl", pay=[1_000], find=[2_000], ship=[900]), save_baseline="base.json")
    new = trace(tmp_path / "new.jsonl", pay=[1_000, 2_000], find=[1_000])
    judgements = gate(new, baseline="base.json", limits=Limits(max_turns=1)).judgements
    assert [(one.name, one.run, [check.actual for check in one.checks]) for one in judgements] == [
        (new, "pay1000", [1]),
        (new, "pay2000", [1]),
        (new, "find1000", [1, -0.5, -0.5]),
        ("pay (mean of 2 sessions)", None, [0.5, 0.5]),
        ("ship", None, []),
    ]
    gone = "it is in the baseline, but has no run now; run it, or save the baseline again"
    assert judgements[-1].problems == [Problem(gone, Place("ship"))]
    assert gate(trace(tmp_path / "one.jsonl", pay=[900]), limits=Limits(max_turns=1)).judgements[0].run is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "no limit given; add one such as --max-waste 25%, or set it in ctxprof.toml"),
        ({"limits": Limits(max_growth=0)}, "--max-growth needs --baseline FILE; make one with --save-baseline"),
        ({"baseline": "gone.json"}, "gone.json: No such file or directory; make a baseline with --save-baseline"),
    ],
)
def test_a_gate_with_nothing_to_hold_to_says_what_to_add(gate, arguments, message):
    with pytest.raises(CtxprofError) as error:
        gate("a.jsonl", **arguments)
    assert str(error.value) == message


def test_each_session_of_a_database_has_a_name_of_its_own(gate, tmp_path):
    store = Database(tmp_path / "opencode.db")
    store.new("ses_a", 1_000)
    store.new("ses_b", 2_000)
    store.connection.close()
    session(tmp_path / "logs/a.jsonl", 900)
    session(tmp_path / "b.jsonl", 800)
    assert gate("b.jsonl", "logs", "opencode.db", save_baseline="base.json").status == "passed"
    peaks = {name: entry.peak_tokens for name, entry in baseline.load("base.json").items()}
    assert peaks == {"a.jsonl": 900, "b.jsonl": 800, "opencode.db#ses_a": 1_000, "opencode.db#ses_b": 2_000}
