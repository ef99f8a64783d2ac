import json
import os
import shlex
import shutil
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxprof
from ctxprof.gate import Check, Limits, judge
from ctxprof.render.check.text import failure_message, values
from tests.helpers import CASES, ROOT, ClaudeLog, prose, run, run_process, save, tool_use

REPEATS = CASES / "same-read-six-times.jsonl"
SECRET = "sk-ant-api03-" + "a1B2" * 10


def chat(path, *sizes, model="claude-sonnet-4-6"):
    log = ClaudeLog(model=model)
    for size in sizes:
        log.user(prose(10))
        log.reply(size)
    return log.save(path)


def checks(*arguments):
    result = run("check", *arguments, "--json")
    document = json.loads(result.stdout)
    assert document["exit_code"] == result.exit_code
    return [check for session in document["sessions"] for check in session["checks"]]


def test_a_failure_shows_the_limit_the_value_and_the_fix():
    result = run("check", REPEATS, "--max-waste", "5%")
    assert result.exit_code == 1
    assert result.stdout.startswith("FAIL: 1 of 1 session over a limit")
    for part in ("over the limit of 5%", "redundant", "over budget", "unlogged", "duplicate: Read config.py", "fix:"):
        assert part in result.stdout


def test_the_library_gives_the_same_message():
    profile = ctxprof.profile(REPEATS)
    message = failure_message(judge(profile, Limits(max_waste=0.05)))
    assert "over the limit" in message
    assert message in run("check", REPEATS, "--max-waste", "5%").stdout
    assert judge(profile, Limits(max_waste=0.5)).passed
    assert failure_message(judge(profile, Limits(max_waste=0.5))) == ""
    with pytest.raises(ctxprof.CtxprofError, match="no limit"):
        judge(profile, Limits())


@pytest.mark.parametrize(
    ("flag", "equal", "less"), [("--max-peak", "1020", "1019"), ("--max-cost", "0.00207", "0.002069")]
)
def test_equal_passes_and_one_more_fails(tmp_path, flag, equal, less):
    path = chat(tmp_path / "s.jsonl", 1000, 1020)  # 2,020 in at $1 and 10 out at $5 a million
    assert run("check", path, "--price", "1,5", flag, equal).exit_code == 0
    assert run("check", path, "--price", "1,5", flag, less).exit_code == 1


def test_redundant_waste_leaves_out_what_is_only_large():
    path = CASES / "oversized-schema.json"
    assert run("check", path, "--max-waste", "1%").exit_code == 1
    assert run("check", path, "--max-redundant", "0").exit_code == 0
    assert run("check", REPEATS, "--max-redundant", "5%").exit_code == 1


def test_each_session_is_judged_by_itself(tmp_path):
    shutil.copy(REPEATS, tmp_path)
    chat(tmp_path / "huge.jsonl", 900_000, 900_020)
    result = run("check", tmp_path, "--max-waste", "10%")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (1, "FAIL: 1 of 2 sessions over a limit")


def test_each_run_of_a_trace_file_is_judged_by_itself(tmp_path):
    events = [
        {"run_id": id, **event}
        for id, size in (("lean", 1_000), ("heavy", 5_000), ("lean-too", 1_000))
        for event in ({"kind": "start", "task": "Go"}, {"kind": "model", "tokens_in": size, "reply": "Done."})
    ]
    path = save(tmp_path / "runs.jsonl", events)
    found = checks(path, "--price", "1,0", "--max-cost", "0.002")
    assert [(check["actual"], check["status"]) for check in found] == [
        (0.001, "passed"),
        (0.005, "failed"),
        (0.001, "passed"),
    ]
    assert "runs.jsonl, run heavy" in run("check", path, "--max-peak", "2k").stdout


def test_findings_at_or_above_a_severity():
    path = CASES / "false-summary.json"
    assert run("check", path, "--fail-on", "high").exit_code == 1
    assert run("check", CASES / "recovered.json", "--fail-on", "medium").exit_code == 0
    rules = {finding.rule for finding in ctxprof.profile(path).audit.findings}
    assert run("check", path, "--fail-on", "low", "--ignore", ",".join(rules)).exit_code == 0


def test_tool_definitions(tmp_path):
    [check] = checks(CASES / "oversized-schema.json", "--max-tool-defs", "100")
    assert check["status"] == "failed"
    assert check["contributors"][0]["what"].startswith("tool definitions")
    assert run("check", CASES / "oversized-schema.json", "--max-tool-defs", "1M").exit_code == 0
    assert checks(REPEATS, "--max-tool-defs", "1k")[0]["status"] == "unknown"
    assert checks(REPEATS, "--max-tool-defs", "1M")[0]["status"] == "passed"  # more than all that is unlogged
    tools = tmp_path / "tools.json"
    tools.write_text(json.dumps([{"name": "Read", "description": "Reads.", "input_schema": {"type": "object"}}]))
    assert checks(REPEATS, "--max-tool-defs", "1k", "--tools", tools)[0]["status"] == "passed"


def test_no_limit_and_no_transcript_are_errors(tmp_path):
    assert run("check", REPEATS).exit_code == 2
    assert run("check", REPEATS, "--max-growth", "5%").exit_code == 2
    assert run("check", tmp_path / "gone.jsonl", "--max-peak", "1M").exit_code == 2
    assert run("check", tmp_path, "--max-peak", "1M").exit_code == 2
    assert run("check", REPEATS, tmp_path, "--max-peak", "1M").exit_code == 2


def test_an_unknown_price_never_passes_but_can_fail(tmp_path):
    log = ClaudeLog()
    log.user("Hello")
    log.reply(100_000)
    log.model = "mystery-1"
    log.user("Again")
    log.reply(100_010)
    path = log.save(tmp_path / "s.jsonl")
    assert run("check", path, "--max-cost", "100").exit_code == 2
    assert run("check", path, "--max-cost", "0.01").exit_code == 1
    assert run("check", path, "--max-cost", "100", "--price", "mystery-1=1,2").exit_code == 0


@pytest.mark.parametrize("limit", [("--max-waste", "50%"), ("--max-redundant", "50%"), ("--fail-on", "high")])
def test_a_transcript_without_its_content_cannot_be_judged(tmp_path, limit):
    assert checks(chat(tmp_path / "s.jsonl", 1_000, 9_000, 20_000), *limit)[0]["status"] == "unknown"


def test_lost_records_are_an_error_and_a_torn_end_is_not(tmp_path):
    lines = REPEATS.read_text().splitlines()
    lines[4] = lines[4][:200]
    (tmp_path / "s.jsonl").write_text("\n".join(lines))
    result = run("check", tmp_path / "s.jsonl", "--max-peak", "1M")
    assert result.exit_code == 2
    assert "line 5" in " ".join(result.stdout.split())
    assert run("check", CASES / "torn-last-line.jsonl", "--max-peak", "1M").exit_code == 0


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("results.json", '{"score": 1}', 0),
        ("notes.txt", "anything", 0),
        ("crashed.jsonl", "", 2),
        ("crashed.json", "", 2),
        ("cut.json", '{\n "messages": [\n  {"role": "us', 2),
        ("unanswered.json", '{"messages": []}', 2),
        ("totals-only.json", '{"type": "result", "num_turns": 3, "session_id": "s"}', 2),
        ("garbage.jsonl", "\x01\x02 not json", 2),
        ("other-agent.jsonl", '{"a": 1}\n{"a": 2}\n', 2),
    ],
)
def test_what_else_lies_in_a_folder(tmp_path, name, text, code):
    shutil.copy(REPEATS, tmp_path)
    (tmp_path / name).write_text(text)
    assert run("check", tmp_path, "--max-peak", "1M", "-j1").exit_code == code


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_broken_link_in_a_folder_is_an_error(tmp_path):
    shutil.copy(REPEATS, tmp_path)
    (tmp_path / "run.jsonl").symlink_to(tmp_path / "nowhere")
    assert run("check", tmp_path, "--max-peak", "1M").exit_code == 2


def test_standard_input_beside_a_file():
    done = run_process("check", "-", CASES / "warm-cache.jsonl", "--max-waste", "5%", input=REPEATS.read_bytes())
    assert done.returncode == 1
    assert b"In <stdin>" in done.stdout


def test_limits_from_the_configuration(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text('[tool.ctxprof]\nmax-waste = "5%"\n')
    monkeypatch.chdir(tmp_path)
    assert run("check", REPEATS).exit_code == 1
    assert run("check", REPEATS, "--max-waste", "50%").exit_code == 0


def test_junit(tmp_path):
    report = tmp_path / "report.xml"
    result = run("check", REPEATS, CASES / "empty.jsonl", "--max-waste", "5%", "--max-peak", "1M", "-o", report, "-j1")
    root = ElementTree.parse(report).getroot()
    assert (result.exit_code, root.get("tests"), root.get("failures"), root.get("errors")) == (2, "4", "1", "1")
    assert "fix:" in root.find("testsuite/testcase[@name='waste']/failure").text


def test_a_report_never_replaces_a_transcript(tmp_path):
    path = shutil.copy(CASES / "recovered.json", tmp_path)
    assert run("check", path, "--max-peak", "1M", "-o", path).exit_code == 2
    assert run("check", path, "--save-baseline", path).exit_code == 2
    assert (tmp_path / "recovered.json").read_bytes() == (CASES / "recovered.json").read_bytes()


def test_github_annotations_and_summary(tmp_path, monkeypatch):
    summary = tmp_path / "summary.md"
    summary.write_text("earlier step\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    monkeypatch.chdir(tmp_path)
    shutil.copy(REPEATS, "a,b.jsonl")
    result = run("check", "a,b.jsonl", "--max-waste", "5%", "--format", "github")
    [annotation] = [line for line in result.stdout.splitlines() if line.startswith("::")]
    assert annotation.startswith("::error file=a%2Cb.jsonl,line=7,title=ctxprof%3A waste%3A ")
    assert "5%25" in annotation
    assert summary.read_text().startswith("earlier step\n## ctxprof check\n\n**FAIL")
    assert "| FAIL | `a,b.jsonl` | waste | `5%` |" in summary.read_text()


@pytest.mark.parametrize("form", ["text", "json", "junit", "github"])
def test_transcript_text_stays_text(tmp_path, monkeypatch, form):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    hostile = f"{SECRET} \x1b[2J ##[error]x\n::stop-commands::x | <b>`"
    log = ClaudeLog(model=hostile)
    log.user("Go")
    log.reply(None, tool_use("1", "::add-mask::x", query=hostile[-40:]), tool_use("2", "Bash", command=hostile))
    log.result("1", prose(6000))
    log.result("2", prose(6000, 1))
    log.reply(None)
    path = log.save(tmp_path / "s.jsonl")
    output = run("check", path, "--max-waste", "0", "--max-peak", "1", "--max-cost", "1", "--format", form).stdout
    assert "add-mask" in output
    assert SECRET[-20:] not in output
    assert "\x1b" not in output
    assert all(line.startswith("::error file=") for line in output.splitlines() if line.lstrip().startswith("::"))
    assert form == "json" or "##[" not in output
    if form == "junit":
        assert ElementTree.fromstring(output).get("failures") == "2"
    if form == "github":
        rows = [line for line in (tmp_path / "summary.md").read_text().splitlines() if line.startswith("|")]
        assert {row.replace("\\|", "").count("|") for row in rows} == {4, 7}
        assert all("<b>" not in outside for row in rows for outside in row.split("`")[::2])


@given(st.integers(1, 9999), st.integers(-50, 50))
def test_the_numbers_shown_agree_with_the_verdict(limit, offset):
    check = Check("max-waste", "waste", "ratio", limit / 10_000, limit / 10_000 + offset / 1e6)
    actual, shown_limit = (float(text.rstrip("%")) for text in values(check))
    assert shown_limit == limit / 100
    assert (actual > shown_limit) == (offset > 0)


def test_the_example_workflow_runs(tmp_path, monkeypatch):
    text = (ROOT / "examples" / "github-workflow.yml").read_text()
    command = text.split("run: >-")[1].split("\n\n")[0]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    shutil.copy(CASES / "warm-cache.jsonl", "runs")
    assert run("check", "runs", "--save-baseline", "ctxprof-baseline.json").exit_code == 0
    assert run(*shlex.split(command)[1:]).exit_code == 0
    assert (tmp_path / "ctxprof-junit.xml").exists()
