import pytest
from pytest import approx

import ctxprof
from ctxprof.advice import RULES
from ctxprof.model.kinds import Kind
from ctxprof.model.options import Options, Price
from ctxprof.model.session import ToolDefinition
from ctxprof.model.waste import Span, WasteItem
from tests.helpers import ROOT
from tests.helpers import run as run_command
from tests.sized_sessions import FIXED, FRESH, READ, WRITE, WRITE_1H, Run, advice_for, bill_for

AGENTS = [None, "claude-code", "codex", "gemini-cli", "opencode", "pi"]


def wasted(rule, run, block, tokens=None, start=None):
    span = Span(block.start if start is None else start, len(run.thread.turns), tokens or block.tokens)
    return WasteItem(rule, run.thread, block, [span], "")


def by_rule(session, waste=(), options=FIXED):
    return {one.rule: one for one in advice_for(session, waste, options).recommendations}


def total(run):
    return bill_for(run.session(), FIXED).total


def define(run, name, tokens, server=None, built_in=False):
    tool = ToolDefinition(name, "", {}, built_in, server)
    return run.add("tool_definitions", tokens, name, pinned=True, definition=tool)


def test_a_lean_session_has_nothing_worth_changing():
    run = Run(20_000).work(10)
    copy = run.result(60)
    run.work(10)
    advice = advice_for(run.session(agent="claude-code"), [wasted("duplicate", run, copy)])
    assert (advice.recommendations, advice.not_worth_it, advice.combined_tokens, advice.combined_usd) == (
        [],
        [],
        0,
        None,
    )


def test_a_duplicate_saves_its_write_and_its_reads():
    run = Run(5_000).work(2)
    copy = run.result(3_000, target="src/rates.py")
    run.work(5)
    one = by_rule(run.session(), [wasted("duplicate", run, copy)])["repeated-content"]
    assert (one.saved_tokens, one.saved_usd) == (15_000, approx(3_000 * (WRITE + 4 * READ)))
    assert (one.thread, one.turns, one.blocks, one.severity) == (run.thread, [2], [copy], "high")
    assert "rates.py" in one.title


def stale_run(lifetime):
    run = Run(5_000, lifetime=lifetime)
    old = run.result(3_000)
    run.work(4, 2_000).work(4, 0)
    return run.session(), [wasted("stale", run, old, start=4)]


def test_removing_stale_output_from_a_cached_prompt_can_cost_money():
    advice = advice_for(*stale_run("5m"))
    [warning] = advice.not_worth_it
    assert (warning.rule, warning.saved_tokens) == ("stale-outputs", 12_000)
    assert warning.saved_usd == approx(12_000 * READ - 8_000 * (WRITE - READ))
    assert "cost more" in warning.title
    assert "stale-outputs" not in [one.rule for one in advice.recommendations]


def test_without_a_cache_the_same_removal_pays():
    assert by_rule(*stale_run(None))["stale-outputs"].saved_usd == approx(12_000 * FRESH)


def test_with_no_price_the_ranking_is_by_tokens():
    run = Run(1_000)
    small, large = run.result(2_000, target="a"), run.result(9_000, target="b")
    run.work(4)
    waste = [wasted("duplicate", run, small), wasted("bloat", run, large, 5_000)]
    advice = advice_for(run.session(), waste, Options())
    assert [(one.rule, one.saved_tokens, one.saved_usd) for one in advice.recommendations] == [
        ("oversized-results", 20_000, None),
        ("repeated-content", 8_000, None),
    ]
    assert (advice.combined_tokens, advice.combined_usd) == (28_000, None)


@pytest.mark.parametrize(
    ("agent", "call", "expected"),
    [
        ("claude-code", {"tool": "Bash", "kind": "check", "command": "make test"}, "BASH_MAX_OUTPUT_LENGTH="),
        ("claude-code", {"tool": "mcp__db__query", "kind": "unknown"}, "MAX_MCP_OUTPUT_TOKENS=8000"),
        ("claude-code", {"tool": "Grep", "kind": "search"}, "CLAUDE.md"),
        ("codex", {"tool": "shell", "kind": "unknown", "command": "./job"}, "tool_output_token_limit = 8000"),
        (None, {"tool": "lookup", "kind": "unknown"}, "Make lookup return at most 4,000 tokens"),
    ],
)
def test_the_action_fits_the_agent_and_the_tool(agent, call, expected):
    run = Run(5_000)
    result = run.result(20_000, **call)
    run.work(3)
    assert (
        expected
        in by_rule(run.session(agent=agent), [wasted("bloat", run, result, 16_000)])["oversized-results"].action
    )


def test_unused_definitions_are_told_by_server_and_by_tool():
    run = Run(1_000)
    idle = [define(run, "mcp__wiki__get", 1_500, "wiki"), define(run, "mcp__wiki__put", 2_500, "wiki")]
    spare = define(run, "mcp__db__drop", 3_000, "db")
    define(run, "mcp__db__query", 900, "db")
    define(run, "Notebook", 5_000, built_in=True)
    run.result(10, "mcp__db__query")
    run.work(5)
    waste = [wasted("schema", run, spare, 2_000)]
    advice = advice_for(run.session(agent="codex"), waste)
    found = {one.rule: one for one in advice.recommendations}
    assert (found["unused-servers"].blocks, found["unused-tools"].blocks) == (idle[::-1], [spare])
    assert "enabled = false under [mcp_servers.wiki]" in found["unused-servers"].action
    assert found["oversized-definitions"].saved_tokens == 10_000
    assert (advice.combined_tokens, advice.combined_usd) == (35_000, approx(7_000 * (WRITE + 4 * READ)))


def test_dominant_results_and_the_biggest_consumer_are_named():
    run = Run(2_000)
    run.result(3_900, target="big.py")
    for name in "abc":
        run.result(2_000, target=name)
    found = by_rule(run.work(10).session())
    assert (found["tool-results-dominate"].saved_tokens, found["biggest-consumer"].saved_tokens) == (49_500, 19_500)
    assert "big.py" in found["biggest-consumer"].title


def test_only_what_the_user_added_makes_a_prefix_heavy():
    assert by_rule(Run(24_000).work(10).session(agent="claude-code")) == {}
    run = Run(24_000)
    run.add("system", 16_000, kind=Kind.INSTRUCTIONS, subject="/work/CLAUDE.md")
    one = by_rule(run.work(10).session(agent="claude-code"))["heavy-prefix"]
    assert one.saved_tokens == approx(80_000, abs=20)
    assert one.names == "16.0k CLAUDE.md"


def paused(lifetime, seconds, pauses):
    run = Run(9_000, lifetime=lifetime).work(12)
    for _ in range(pauses):
        run.result(10, "Bash", "unknown", command="./job")
        run.request(after=seconds, read=0 if seconds > {"5m": 300, "1h": 3_600}[lifetime] else None)
    return run


def test_the_other_lifetime_is_priced_as_if_it_had_been_used():
    longer = by_rule(paused("5m", 900, 3).session(agent="claude-code"))
    assert list(longer) == ["cache-lifetime"]
    assert longer["cache-lifetime"].saved_usd == approx(total(paused("5m", 900, 3)) - total(paused("1h", 900, 3)))
    assert '"promptCacheTtl": "1h"' in longer["cache-lifetime"].action

    shorter = by_rule(paused("1h", 60, 3).session())["cache-lifetime"]
    assert shorter.saved_usd == approx(10_230 * (WRITE_1H - WRITE))
    assert by_rule(paused("1h", 900, 3).session()) == {}


def test_a_longer_lifetime_that_would_not_pay_is_a_warning():
    run = paused("5m", 900, 1).work(4, 6_000)
    advice = advice_for(run.session())
    assert [one.rule for one in advice.not_worth_it] == ["cache-lifetime"]
    assert [one.rule for one in advice.recommendations] == ["cache-expired"]


def test_an_hour_is_not_advised_when_its_price_is_not_known():
    options = Options(prices={"*": Price(10, 50, 1, 12)})
    assert list(by_rule(paused("5m", 900, 3).session(), options=options)) == ["cache-expired"]


def test_a_long_pause_and_a_model_switch_cost_their_rebuilds():
    run = paused("1h", 5_000, 1)
    run.request(read=0, model="another")
    found = by_rule(run.session(agent="claude-code"))
    assert (found["cache-expired"].turns, found["cache-broken"].turns) == ([12], [13])
    assert found["cache-expired"].saved_usd == approx(10_200 * (WRITE_1H - READ))
    assert found["cache-broken"].saved_usd == approx(10_210 * (WRITE_1H - READ))


def test_leaving_the_history_alone_means_carrying_what_was_removed():
    def run_with(edit):
        run = Run(2_000)
        old = run.add("assistant", 1_000)
        run.work(3, 3_000)
        if edit:
            run.drop(old, mark="partial")
        run.request(**({"read": 2_000, "cache_cause": "history_changed"} if edit else {}))
        return run.work(5)

    saved = by_rule(run_with(True).session())["cache-broken"].saved_usd
    assert saved == approx(total(run_with(True)) - total(run_with(False)))


def test_caching_is_advised_only_where_the_log_would_have_shown_it():
    run = Run(8_000, model="claude", lifetime=None).work(6)
    assert by_rule(run.session()) == {}
    for turn in run.thread.turns:
        turn.usage.cache_write_1h = 0
    assert by_rule(run.session())["cache-unused"].saved_usd == approx(total(run) - total(Run(8_000).work(6)))


@pytest.mark.parametrize("agent", AGENTS)
def test_every_text_fits_the_screen_and_holds_no_secret(agent):
    secret, long = "sk-ant-" + "a1B2" * 10, "x" * 300
    run = Run(70_000)
    define(run, f"mcp__{long}__get", 40_000, long)
    define(run, long, 40_000)
    blocks = [run.result(90_000, long, "check", f"run {secret}", f"run {secret}") for _ in range(3)]
    run.work(2, 0).request(read=0, cache_cause="system_changed")
    run.request(read=0, after=9_000)
    run.work(20)
    waste = [
        wasted(rule, run, block, 60_000) for rule, block in zip(("duplicate", "stale", "bloat"), blocks, strict=True)
    ]
    found = advice_for(run.session(agent=agent), waste).recommendations
    assert len(found) >= 6
    for one in found:
        assert len(one.title) <= 72, one.title
        assert len(one.action) <= 150, one.action
        assert "sk-" not in one.title + one.action + one.assumption
        assert "{}" not in one.action


def test_every_rule_is_documented(pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "rules.md").read_text(encoding="utf-8")
    assert [rule.name for rule in RULES if f"`{rule.name}`" not in manual] == []


def test_the_gate_gives_the_fix_that_the_profile_advises():
    profile = ctxprof.profile(ROOT / "examples" / "session.jsonl")
    advised = next(one for one in profile.advice.recommendations if one.rule == "oversized-results")
    printed = run_command("check", ROOT / "examples" / "session.jsonl", "--max-waste", "5%").stdout
    assert advised.action in " ".join(printed.split())
