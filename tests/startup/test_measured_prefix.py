"""A kept measurement names the hidden prefix of that agent's sessions in that project."""

import json

import pytest

import ctxprof
from ctxprof.model.kinds import Kind
from ctxprof.model.startup import Part, Startup
from ctxprof.readers import measurements
from tests.helpers import ClaudeLog, check_invariants, run

MODEL = "claude-sonnet-4-6"
PARTS = [
    Part("system", "system prompt", "", "system prompt", 4_000, True),
    Part("tool_definitions", "built-in tools", "", "Bash", 3_000, True),
    Part("tool_definitions", "MCP server", "shop", "mcp__shop__find", 13_000, True),
]


def keep(project="/app", agent="claude-code", model=MODEL):
    file = measurements.kept_file(agent, project)
    file.parent.mkdir(parents=True)
    file.write_bytes(measurements.encode(Startup(agent, model, "", PARTS)))
    return file


def session(folder, *sizes):
    log = ClaudeLog()
    for size in sizes:
        log.user("Go on.")
        log.reply(size)
    return log.save(folder / "s.jsonl")


def measured(path):
    profile = ctxprof.profile(path)
    check_invariants(profile)
    return [block for block in profile.session.threads[0].blocks if block.kind is Kind.MEASURED]


def test_its_tools_are_seen_by_the_schema_rule_and_by_advice(project):
    keep()
    path = session(project.folder, *range(20_500, 20_800, 15))
    assert sorted(block.tokens for block in measured(path)) == [3_000, 4_000, 13_000]
    profile = ctxprof.profile(path)
    assert [(item.rule, item.tokens) for item in profile.waste] == [("schema", 12_000)]
    assert profile.totals.unlogged_ratio < 0.03
    screen = run(path).stdout
    assert "Unused MCP servers" in screen and "measured by ctxprof startup" in screen
    assert "ctxprof startup" in run("show", path, measured(path)[0].ref).stdout


@pytest.mark.parametrize(("size", "named"), [(15_000, False), (19_000, True), (28_000, True), (40_000, False)])
def test_only_where_it_fits(project, size, named):
    keep()
    assert bool(measured(session(project.folder, size, size + 15))) == named


def test_it_ends_where_the_prefix_becomes_too_small(project):
    keep()
    path = session(project.folder, 21_000, 20_700, 9_000, 9_015)
    assert {(block.start, block.end) for block in measured(path)} == {(0, 2)}


@pytest.mark.parametrize("other", [{"project": "/other"}, {"agent": "codex"}, {"model": "gpt-5"}], ids=str)
def test_not_for_another_set_up(project, other):
    keep(**other)
    assert measured(session(project.folder, 20_500)) == []


def test_a_damaged_one_is_passed_over(project):
    keep().write_text('{"parts": 1')
    assert measured(session(project.folder, 20_500)) == []


def test_the_scan_cache_notices_it(project):
    def unlogged():
        return json.loads(run("scan", path, "--json").stdout)["totals"]["unlogged_ratio"]

    path = session(project.folder, 20_500)
    assert unlogged() > 0.9
    file = keep()
    assert unlogged() < 0.1
    file.unlink()
    assert unlogged() > 0.9


def test_the_command_keeps_it_unless_told_not_to(project):
    log = ClaudeLog(cwd=str(project.folder))
    log.user("Hello.")
    log.reply(4_700)
    path = log.save(project.folder / "s.jsonl")
    project.startup("--no-save")
    assert measured(path) == []
    project.startup()
    assert "CLAUDE.md" in [block.subject for block in measured(path)]
