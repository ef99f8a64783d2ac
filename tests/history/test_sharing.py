"""--anonymize and Markdown, for scan and diff."""

import json
import re

import pytest

from ctxprof.cli.scan import GROUPS
from tests.helpers import ClaudeLog, prose, run, save, tool_use
from tests.history.sessions import api_id, scan, session


@pytest.fixture
def private(tmp_path):
    """Two folders in which every private name holds "zq"."""
    for number in range(4):
        envelope = {"sessionId": f"zq-{number}", "cwd": "/home/zqalice/zqshop", "gitBranch": "zq-fix"}
        log = ClaudeLog(model="/home/zqalice/m.gguf" if number == 3 else "claude-sonnet-4-6", **envelope)
        log.envelope["timestamp"] = f"2026-03-0{number + 1}T12:34:56Z"
        log.user("Mend the zqcart")
        calls = [("Read", {"file_path": "/home/zqalice/zqshop/zqsrc/zq.py"})] * 3 + [
            ("Bash", {"command": f"./zqtool zqsub --for zq{number}"}),
            ("WebFetch", {"url": "https://zq.example/zq"}),
            ("/opt/zq/tool", {"path": "zq.txt"}),
        ]
        for step, (tool, arguments) in enumerate(calls):
            log.reply(1_000 + 9_100 * step, tool_use(f"c{step}", tool, **arguments), id=api_id(9 * number + step))
            log.result(f"c{step}", prose(9_000))
        log.reply(1_000 + 9_100 * len(calls), "All zq tests pass.")
        log.save(tmp_path / f"zq{number % 2}/zq-{number}.jsonl")
    save(tmp_path / "zq0/zq-broken.jsonl", [{"zq": 1}])
    return tmp_path / "zq0", tmp_path / "zq1"


def outputs(folder, *command):
    """All but the scripts of the page, which are the same whatever the input."""
    for suffix in ("html", "md", "json"):
        result = run(*command, "-j1", "-o", folder / f"out.{suffix}")
        assert result.exit_code == 0, result.stderr
        text = (folder / f"out.{suffix}").read_text()
        own = re.findall('<title>.*?</title>|id="data".*?</script>', text)[:2] if suffix == "html" else [text]
        yield "".join([result.stdout, *own])


@pytest.mark.parametrize("options", [[], ["--sample", "3"], *(["--group-by", by] for by in GROUPS)], ids=str)
def test_an_anonymized_scan_has_no_private_name_and_no_time_of_day(private, tmp_path, options):
    for text in [
        *outputs(tmp_path, "scan", *private, *options, "--anonymize"),
        run("scan", *private, *options, "--anonymize", "--csv").stdout,
    ]:
        assert not re.search(f"zq|12:34|{tmp_path.name}", text)


def test_an_anonymized_diff_has_none_either(private, tmp_path):
    for sides in (private, (private[0] / "zq-0.jsonl", private[1] / "zq-3.jsonl")):
        assert all("zq" in text for text in outputs(tmp_path, "diff", *sides))
        assert not any("zq" in text for text in outputs(tmp_path, "diff", *sides, "--anonymize"))


def test_anonymizing_changes_no_figure(private):
    def figures(value):
        if isinstance(value, dict | list):
            return [number for one in (value.values() if isinstance(value, dict) else value) for number in figures(one)]
        return [value] if isinstance(value, int | float) else []

    for command in ("scan", "diff"):
        plain, hidden = (
            json.loads(run(command, *private, "--json", "-j1", *more).stdout) for more in ([], ["--anonymize"])
        )
        assert figures(hidden) == figures(plain)
    assert {"Read", "Bash"} <= {one["name"] for one in scan(*private, "--anonymize")["tools"]}


def test_markdown_says_what_is_cut_and_keeps_names_as_text(tmp_path):
    for number in range(3):
        session(tmp_path / f"{number}.jsonl", [number], cwd="/a|b/@team/[x](y)<img>")
    text = run("scan", tmp_path, "--markdown", "--top", "2", "-j1").stdout
    assert text.startswith("# ctxprof: 3 sessions, 2026-03-01\n")
    assert "the first 2 of 3" in text
    assert text.count(r"| /a\|b/\@team/\[x\](y)\<img\> |") == 2
    assert (
        "| input tokens | 1.0k | 1.0k | +20 | +2.0% |"
        in run("diff", tmp_path / "0.jsonl", tmp_path / "1.jsonl", "--markdown").stdout
    )
