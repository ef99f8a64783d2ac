import json

import pytest

from tests.helpers import CASES, ROOT, ClaudeLog, run


def session(path, size, text="Fix the rounding fault"):
    log = ClaudeLog()
    log.user(text)
    log.reply(size)
    return log.save(path)


def check(*arguments):
    return run("check", *arguments, "-j1")


@pytest.fixture
def baseline(tmp_path):
    session(tmp_path / "old/a.jsonl", 1_000)
    session(tmp_path / "old/b.jsonl", 3_000)
    assert check(tmp_path / "old", "--save-baseline", tmp_path / "base.json").exit_code == 0
    return tmp_path / "base.json"


def test_a_committed_baseline_of_version_1_still_opens():
    saved = ROOT / "fixtures" / "gate" / "baseline-v1.json"
    assert check(CASES / "warm-cache.jsonl", "--baseline", saved, "--max-growth", "0").exit_code == 0
    result = check(CASES / "same-read-six-times.jsonl", "--baseline", saved)
    assert result.exit_code == 1
    assert "from 4 to 13 requests" in result.stdout
    assert "tool result" in result.stdout


def test_it_holds_no_transcript_text_and_is_stable(baseline, tmp_path):
    first = baseline.read_text()
    assert "rounding" not in first
    assert str(tmp_path) not in first
    assert json.loads(first)["entries"]["b.jsonl"]["input_tokens"] == 3_000
    check(tmp_path / "old", "--save-baseline", baseline)
    assert baseline.read_text() == first


@pytest.mark.parametrize(("size", "code"), [(500, 0), (1_100, 0), (1_101, 1)])
def test_sessions_are_matched_by_name(baseline, tmp_path, size, code):
    session(tmp_path / "new/a.jsonl", size)
    session(tmp_path / "new/b.jsonl", 2_000)
    assert check(tmp_path / "new", "--baseline", baseline).exit_code == code


def test_a_session_that_the_baseline_lacks_cannot_pass(baseline, tmp_path):
    session(tmp_path / "old/c.jsonl", 100)
    result = check(tmp_path / "old", "--baseline", baseline)
    assert result.exit_code == 2
    assert "not in the baseline" in result.stdout


@pytest.mark.parametrize(("size", "code"), [(2_400, 0), (2_402, 1)])
def test_means_are_compared_when_every_name_is_new(baseline, tmp_path, size, code):
    session(tmp_path / "new/x.jsonl", 2_000)
    session(tmp_path / "new/y.jsonl", size)
    assert check(tmp_path / "new", "--baseline", baseline).exit_code == code


def test_an_estimate_is_not_compared_with_usage(baseline, tmp_path):
    assert check(session(tmp_path / "new/a.jsonl", None), "--baseline", baseline).exit_code == 2


def test_a_damaged_run_does_not_replace_the_baseline(baseline, tmp_path):
    before = baseline.read_bytes()
    (tmp_path / "old/b.jsonl").write_text("")
    assert check(tmp_path / "old", "--save-baseline", baseline).exit_code == 2
    assert baseline.read_bytes() == before


def test_saving_and_comparing_at_once_is_refused(baseline, tmp_path):
    assert check(tmp_path / "old", "--save-baseline", baseline, "--baseline", baseline).exit_code == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"ctxprof_baseline": 1', '"ctxprof_baseline": 2', "version 2"),
        ('"input_tokens": 1000', '"input_tokens": NaN', "damaged"),
        ('"input_tokens": 1000', '"input_tokens": 0', "damaged"),
        ('"input_tokens": 1000', '"input_tokens": "1000"', "damaged"),
        ('"entries"', '<<<<<<< HEAD\n"entries"', "damaged"),
    ],
)
def test_a_faulty_baseline_is_an_error(baseline, tmp_path, old, new, message):
    baseline.write_text(baseline.read_text().replace(old, new))
    result = check(tmp_path / "old", "--baseline", baseline)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_run_that_is_gone_is_noticed_under_new_names(tmp_path):
    for name, size in (("old/a", 1_000), ("old/b", 9_000), ("new/c", 1_000)):
        log = ClaudeLog()
        log.user("Go")
        log.reply(size)
        log.save(tmp_path / f"{name}.jsonl")
    run("check", tmp_path / "old", "--save-baseline", tmp_path / "b.json", "-j1")
    result = run("check", tmp_path / "new", "--baseline", tmp_path / "b.json")
    assert result.exit_code == 2
    assert "1 run now, but 2 in the baseline" in result.stdout
