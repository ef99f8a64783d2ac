"""Free text has no route into an output that is made for sharing."""

import gzip
import json
import re
from itertools import count

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ctxprof
from ctxprof.model.prose import Prose
from ctxprof.viewer.library import Library
from ctxprof.viewer.site import Site
from tests.helpers import CASES, EXAMPLE, ROOT, ClaudeLog, run, save, tool_use

MARKER = re.compile(r"ZQ\d+Q")
# The fields in which formats keep what a person, a model or a tool wrote.
FREE_TEXT = re.compile(
    r"(?i)text|content|\w*(prompt|message|summary|title|description|output|result|thinking|reasoning|instructions)s?"
    r"|\w+_(string|text|content|str)|stdout|stderr|thought|subject|error|query|observation|value|task|answer|response"
)
SAMPLES = [EXAMPLE, *sorted((ROOT / "fixtures/formats").glob("*.json*"))] + [
    CASES / name for name in ("bad-calls.json", "false-summary.json", "subagent-gave-up.jsonl", "event-trace.jsonl")
]


def plant(value, shape, numbers, key=""):
    if isinstance(value, dict):
        return {name: plant(one, shape, numbers, name) for name, one in value.items()}
    if isinstance(value, list):
        return [plant(one, shape, numbers, key) for one in value]
    if isinstance(value, str) and value[:1] in ("{", "["):
        try:
            return json.dumps(plant(json.loads(value), shape, numbers, key))
        except ValueError:
            pass
    if isinstance(value, str) and FREE_TEXT.fullmatch(key):
        return shape.format(text=value, marker=f"ZQ{next(numbers)}Q")
    return value


def shared_outputs(path, folder):
    """What is written, or printed for a program or a CI log, with no --text."""
    limits = ["--max-waste", "0", "--max-peak", "1", "--max-cost", "0", "--max-turns", "0", "--fail-on", "low"]
    other = CASES / "rewind.jsonl"
    for command in [
        [path, "--json", "--turn", "1"],
        ["audit", path, "--json"],
        *(["check", path, *limits, "--format", form] for form in ("json", "junit", "github", "markdown")),
        ["check", path, "--save-baseline", folder / "baseline.json"],
        ["diff", other, path, "--json", "-j1", "-o", folder / "diff.html"],
        ["scan", path, "--json", "--group-by", "scenario", "-o", folder / "scan.html"],
        ["diff", other, path, "--markdown", "-j1"],
        ["scan", path, "--csv", "--group-by", "branch", "-o", folder / "scan.md"],
        ["scan", path, "--csv"],
        ["report", path, "-o", folder / "r.html"],
        ["report", path, "-o", folder / "r.md"],
        *(["report", path, "--by", by, "-o", folder / f"{by}.pb.gz"] for by in ("segment", "prompt", "file")),
    ]:
        done = run(*command)
        assert "Usage:" not in done.stderr
        yield str(command), re.sub(r'(?m)^ {6}"prompt": ".*', "", done.stdout) + done.stderr  # subagents[].prompt
    for file in folder.rglob("*"):
        if file.is_file():
            data = file.read_bytes()
            yield file.name, (gzip.decompress(data) if file.suffix == ".gz" else data).decode(errors="replace")


def check_nothing_leaks(path, folder):
    try:
        audit = ctxprof.profile(path).audit
    except ctxprof.CtxprofError as error:
        assert not MARKER.search(str(error))
        return
    quotes = [claim.text for claim in audit.claims] + [one.text for one in audit.findings if one.severity != "low"]
    allowed = set(MARKER.findall(" ".join(quotes)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GITHUB_STEP_SUMMARY", str(folder / "summary.md"))
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        for name, output in shared_outputs(path, folder):
            assert set(MARKER.findall(output)) <= allowed, name


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
@settings(max_examples=2)
@given(shape=st.sampled_from(["{marker} and {text}", "{text} said {marker}"]))
def test_a_marker_in_any_free_text_of_any_format_stays_out(tmp_path_factory, sample, shape):
    text, numbers = sample.read_text(), count()
    records = [json.loads(text)] if sample.suffix == ".json" else map(json.loads, text.splitlines())
    path = save(tmp_path_factory.mktemp("in") / "s.jsonl", [plant(record, shape, numbers) for record in records])
    check_nothing_leaks(path, tmp_path_factory.mktemp("out"))


TOOLS = ["mcp__chat__post", "browser_type", "WebSearch", "TodoWrite", "Agent", "set_secret", "lookup", "Write", "Skill"]
ARGUMENTS = ["text", "value", "message", "body", "note", "reason", "description", "prompt", "content", "args", "q"]


@settings(max_examples=8)
@given(
    st.lists(
        st.tuples(st.sampled_from(TOOLS), st.sets(st.sampled_from(ARGUMENTS), min_size=1), st.booleans()), min_size=4
    )
)
def test_no_argument_or_result_of_any_tool_becomes_a_name(tmp_path_factory, calls):
    log, numbers = ClaudeLog(), count()
    log.user(f"Please see to ZQ{next(numbers)}Q.")
    for step, (tool, names, fails) in enumerate(calls):
        arguments = {name: f"about ZQ{next(numbers)}Q" for name in sorted(names)}
        log.reply(1_000 + 60 * step, tool_use(f"c{step}", tool, **arguments))
        log.result(f"c{step}", f"{'Error: ' * fails}dear ZQ{next(numbers)}Q")
    log.reply(1_000 + 60 * len(calls), "I sent the message.")
    check_nothing_leaks(log.save(tmp_path_factory.mktemp("in") / "s.jsonl"), tmp_path_factory.mktemp("out"))


@pytest.mark.parametrize(
    ("tool", "arguments", "name"),
    [
        ("Grep", {"pattern": r"to: jo@example\.com"}, "to: …"),
        ("Bash", {"command": "grep -r jo@example.com src"}, "grep -r … src"),
        ("WebFetch", {"url": "https://example.com/users/jo%40example.com/cart"}, "https://example.com/users/…/cart"),
        ("Bash", {"command": "git clone git@example.com:team/repo.git"}, "git clone git@example.com:team/repo.git"),
        ("Glob", {"pattern": "logo@2x.png"}, "logo@2x.png"),
        ("Glob", {"pattern": "Casks/tool@nightly.rb"}, "Casks/tool@nightly.rb"),
    ],
)
def test_a_name_holds_no_mailbox(tmp_path, tool, arguments, name):
    log = ClaudeLog()
    log.user("Go")
    log.reply(900, tool_use("call", tool, **arguments))
    [call] = ctxprof.profile(log.save(tmp_path / "s.jsonl")).session.threads[0].calls
    assert call.action.target == name


@pytest.mark.parametrize("name", ['send(to="ZQ1Q")', "send\nDear ZQ1Q", "send<arg_key>text</arg_key><arg_value>ZQ1Q"])
def test_arguments_that_a_model_put_into_a_tools_name_stay_out(tmp_path, name):
    log = ClaudeLog()
    log.user("Go")
    log.reply(900, tool_use("call", name))
    log.result("call", "Error: no such tool")
    log.reply(950)
    shown = run(log.save(tmp_path / "s.jsonl"), "--json").stdout
    assert "send…" in shown and not MARKER.search(shown)


@pytest.mark.parametrize("leak", [str, "{}".format, lambda text: "" + text, lambda text: "".join([text]), orjson.dumps])
def test_prose_cannot_be_made_into_text_by_accident(leak):
    with pytest.raises(TypeError):
        leak(Prose("secret"))
    assert "secret" not in repr([Prose("secret")])


def test_only_a_disclosure_unwraps_prose_for_an_output():
    folders = ("render", "cli", "gate", "history", "compare", "advice", "sampling", "viewer")
    files = [file for folder in folders for file in (ROOT / "ctxprof" / folder).rglob("*.py")]
    unwrapping = [file.name for file in files if re.search(r"(?<!self)(?<!disclosure)\.private\b", file.read_text())]
    assert unwrapping == ["disclosure.py"]


def test_titles_reach_the_screen_and_the_viewer_but_no_cache_or_ci_log(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    log = ClaudeLog()
    log.user("Please see to ZQ1Q.")
    log.reply(1_000)
    path = log.save(tmp_path / "s.jsonl")
    for ci, is_shown in (("", True), ("true", False)):
        monkeypatch.setenv("GITHUB_ACTIONS", ci)
        for command in (["scan", path], [path], [path, "--prompt", 1]):
            assert ("ZQ1Q" in run(*command).stdout) == is_shown
    site = Site(Library([str(path)], ctxprof.Options(), rows=5))
    assert b"ZQ1Q" in site.answer("", {}).body
    assert not any(b"ZQ1Q" in file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file())


def test_text_is_given_when_it_is_asked_for():
    [first, *_] = json.loads(run(EXAMPLE, "--json", "--text", "--only", "prompts").stdout)["prompts"]
    assert first["opening"].startswith("Some invoices come out")


@pytest.mark.parametrize(
    "name", ["/home/zqalice/llama.gguf", "arn:aws:bedrock:us-east-1:123456789012:model/x", "ft:gpt-4o:zqalice::a1"]
)
def test_anonymize_covers_models_and_tools_that_are_paths_or_accounts(tmp_path, name):
    log = ClaudeLog(model=name)
    log.user("Go")
    log.reply(900, tool_use("call", name))
    log.result("call", "word " * 9_000)
    log.reply(10_000)
    for suffix in ("html", "md", "folded", "speedscope.json"):
        run("report", log.save(tmp_path / "s.jsonl"), "--anonymize", "-o", tmp_path / f"r.{suffix}")
        assert not re.search("zqalice|123456789012", (tmp_path / f"r.{suffix}").read_text())


def test_a_report_keeps_its_mode_and_no_two_inputs_share_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    records = list(map(json.loads, (CASES / "rewind.jsonl").read_text().splitlines()))
    inputs = [save(tmp_path / name, records) for name in ("a/run.jsonl", "b/run.jsonl", "a/run.2.jsonl")]
    for path in inputs:
        run("report", path)
    (tmp_path / "run.ctxprof.html").chmod(0o600)
    for path in inputs:
        run("report", path)
    assert len(list(tmp_path.glob("*.html"))) == 3
    assert (tmp_path / "run.ctxprof.html").stat().st_mode & 0o777 == 0o600
