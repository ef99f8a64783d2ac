"""--max-turns, and the comment for a pull request."""

import json
import os
import shutil
import subprocess
from textwrap import dedent

import pytest

from tests.helpers import CASES, ROOT, ClaudeLog, prose, run, tool_use

# Keeps the comments of one pull request in a file, and answers the three calls of the example workflow.
FAKE_GH = r"""#!/bin/bash
for word; do case $word in repos/*) path=$word;; PATCH|POST) method=$word;; esac; last=$word; done
change() { jq --rawfile body "${last#body=@}" "$1" comments.json > new.json && mv new.json comments.json; }
case $method in
  POST) change '. + [{id: (length + 1), user: {login: "github-actions[bot]"}, body: $body}]';;
  PATCH) change "map(if .id == ${path##*/} then .body = \$body else . end)";;
  *) jq "$last" comments.json;;
esac
"""


def reads(path, count, words=50, name="Read"):
    log = ClaudeLog()
    log.user("Go")
    for step in range(count):
        log.reply(1_000 + step * (words + 30), tool_use(f"c{step}", name, file_path=f"/app/{step}.py"))
        log.result(f"c{step}", prose(words, step))
    log.reply(1_000 + count * (words + 30))
    return log.save(path)


@pytest.mark.parametrize(("limit", "exit_code"), [("5", 0), ("4", 1), ("4.5", 2), ("-1", 2)])
def test_max_turns_counts_requests(tmp_path, limit, exit_code):
    result = run("check", reads(tmp_path / "s.jsonl", 4), "--max-turns", limit)
    assert result.exit_code == exit_code
    assert ("4 turns  reads and searches" in result.stdout) == (exit_code == 1)


def test_max_turns_cannot_pass_while_a_subagent_is_missing(tmp_path):
    log = ClaudeLog()
    log.user("Go")
    log.reply(1_000, tool_use("c", "Agent", prompt="Look around"))
    log.result("c", "Done", toolUseResult={"status": "completed", "agentId": "a1", "totalToolUseCount": 9})
    log.reply(1_100)
    path = log.save(tmp_path / "s.jsonl")
    assert run("check", path, "--max-turns", "50").exit_code == 2
    assert "| `1` | at least `2` |" in run("check", path, "--max-turns=1", "--format=markdown").stdout


def test_the_comment_has_the_verdict_the_change_and_three_causes(tmp_path):
    baseline, path = tmp_path / "baseline.json", tmp_path / "s.jsonl"
    run("check", reads(path, 1), "--save-baseline", baseline)
    run("check", reads(path, 3, 6_000), "--baseline", baseline, "--max-peak", "5k", "-o", tmp_path / "c.md")
    text = (tmp_path / "c.md").read_text()
    assert "**FAIL: 1 of 1 session over a limit**" in text
    assert "from 1,080 to 19,090 tokens" in text.partition("### Against the baseline")[2]
    assert [line[:2] for line in text.partition("### Top causes\n\n")[2].splitlines()] == ["1.", "2.", "3."]


def test_growth_within_the_limit_still_names_its_cause(tmp_path):
    baseline, path = tmp_path / "baseline.json", tmp_path / "s.jsonl"
    run("check", reads(path, 1), "--save-baseline", baseline)
    result = run("check", reads(path, 1, 100), "--baseline", baseline, "--format", "markdown")
    assert result.exit_code == 0
    assert "`tool result`" in result.stdout.partition("### Top causes")[2]


def test_a_name_makes_no_link_or_mention(tmp_path):
    path = reads(tmp_path / "@team [x](evil) <img>|`.jsonl", 2, 9_000, name="@team")
    text = run("check", path, "--max-waste", "0", "--max-peak", "1", "--format", "markdown").stdout
    outside_code = "".join(text.replace("\\`", "").split("`")[::2])
    assert "@team" in text
    assert not any(sign in outside_code.replace(f"\\{sign}", "") for sign in ("@", "[", "<img"))


def test_many_sessions_fit_one_comment(tmp_path):
    for number in range(30):
        shutil.copy(CASES / "warm-cache.jsonl", tmp_path / f"{number}.jsonl")
    text = run("check", tmp_path, "--max-turns", "1", "--format", "markdown", "-j1").stdout
    assert "Left out: 20 more rows." in text


@pytest.mark.skipif(not (shutil.which("jq") and shutil.which("bash")), reason="needs jq and bash")
def test_the_example_workflow_keeps_one_comment_up_to_date(tmp_path):
    step = (ROOT / "examples" / "github-workflow.yml").read_text().partition("Comment on the pull request")[2]
    script = dedent(step.partition("run: |\n")[2].partition("\n\n")[0])
    (tmp_path / "gh").write_text(FAKE_GH)
    (tmp_path / "gh").chmod(0o755)
    others = [
        {"id": 1, "user": {"login": "github-actions[bot]"}, "body": "Coverage is 80%"},
        {"id": 2, "user": {"login": "someone"}, "body": "<!-- ctxprof check -->\nquoted"},
    ]
    (tmp_path / "comments.json").write_text(json.dumps(others))
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "ISSUES": "repos/o/r/issues", "NUMBER": "7"}
    for limit, verdict in (("1", "**FAIL"), ("99", "**PASS"), (None, "**ERROR")):
        (tmp_path / "ctxprof-comment.md").unlink(missing_ok=True)
        if limit:
            run("check", CASES / "warm-cache.jsonl", "--max-turns", limit, "-o", tmp_path / "ctxprof-comment.md")
        subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env, check=True)
        *rest, ours = json.loads((tmp_path / "comments.json").read_text())
        assert rest == others
        assert verdict in ours["body"]
