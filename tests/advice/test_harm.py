"""Advice that could not help, or would do harm."""

import pytest

from ctxprof.advice.fixes import Fixes, habit
from ctxprof.advice.models import binds_thinking, smallest_cached
from ctxprof.model.kinds import Kind
from ctxprof.model.session import ToolDefinition
from ctxprof.model.waste import Span, WasteItem
from tests.advice.runs import Work, found


@pytest.mark.parametrize(
    ("model", "smallest", "binds"),
    [
        ("claude-opus-4-6", 4_096, False),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", 4_096, False),
        ("claude-3-5-haiku-20241022", 2_048, False),
        ("claude-opus-4-20250514", 1_024, False),
        ("claude-opus-5-20260901", 512, False),
        ("anthropic/claude-fable-5.1", 1_024, True),
        ("gpt-5.5", 1_024, False),
        (None, 1_024, False),
    ],
)
def test_models_are_known_by_any_spelling(model, smallest, binds):
    assert (smallest_cached(model), binds_thinking(model)) == (smallest, binds)


@pytest.mark.parametrize(("model", "advised"), [("claude-sonnet-4-6", True), ("claude-opus-4-6", False)])
def test_caching_needs_the_models_minimum(model, advised):
    run = Work(2_000, model=model, lifetime=None).work(10)
    for turn in run.thread.turns:
        turn.usage.cache_write_1h = 0
    assert ("cache-unused" in found(run.session(agent=None))) == advised


@pytest.mark.parametrize(
    ("model", "words"), [("claude-opus-4-8", "replace"), ("claude-opus-5-5", "context_management")]
)
def test_history_is_not_edited_where_thinking_is_bound_to_it(model, words):
    run = Work(5_000, model=model, lifetime=None)
    old = run.call("read", "a.py", 3_000)
    waste = [WasteItem("stale", run.work(8).thread, old, [Span(4, 9, 3_000)], "")]
    assert words in found(run.session(agent=None), waste)["stale-outputs"].action


@pytest.mark.parametrize(("gateway", "named"), [(False, True), (True, False), (None, False)])
def test_tool_search_needs_a_direct_connection(gateway, named):
    run = Work(5_000)
    run.add("tool_definitions", 9_000, pinned=True, definition=ToolDefinition("mcp__wiki__get", "", {}, server="wiki"))
    action = found(run.work(5).session(behind_gateway=gateway))["unused-servers"].action
    assert ('"deny": ["mcp__wiki"]' in action, "ENABLE_TOOL_SEARCH" in action) == (True, named)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"paid_by": "key"}, '"promptCacheTtl": "5m"'),
        ({"paid_by": "key", "version": "2.1.200"}, "Upgrade to Claude Code 2.1.243"),
        ({"paid_by": "subscription"}, None),
        ({}, None),
    ],
)
def test_a_lifetime_is_advised_only_to_those_who_can_set_it(fields, words):
    one = found(Work(9_000, lifetime="1h").work(12).session(**fields)).get("cache-lifetime")
    assert words in one.action if words else one is None


@pytest.mark.parametrize(("kind", "advised"), [(Kind.HOOK, True), (Kind.REMINDER, False), (Kind.SKILL_LIST, False)])
def test_nobody_is_sent_to_find_the_hook_behind_the_agents_own_text(kind, advised):
    run = Work(5_000).work(1)
    copy = run.add("system", 3_000, kind=kind)
    waste = [WasteItem("duplicate", run.work(5).thread, copy, [Span(1, 6, 3_000)], "")]
    assert ("repeated-content" in found(run.session(), waste)) == advised


def test_only_skills_that_were_never_loaded_and_can_be_hidden_are_named():
    run = Work(5_000)
    listed = "".join(f"- {name}: {'words ' * 100}\n" for name in ("deploy", "review", "kit:lint"))
    run.add("system", 9_000, kind=Kind.SKILL_LIST).text = listed
    run.add("system", 10, kind=Kind.SKILL, subject="review")
    assert found(run.work(10).session())["unused-skills"].names == "deploy"


@pytest.mark.parametrize(("model", "rules"), [({}, ["cache-lifetime"]), ({"model": "another"}, [])])
def test_a_pause_is_not_blamed_where_the_model_changed_too(model, rules):
    run = Work(5_000, lifetime="5m").ask().work(2, 10_000).ask()
    run.request(after=900, read=0, **model)
    assert [rule for rule in found(run.session()) if rule.startswith("cache")] == rules


@pytest.mark.parametrize(("command", "is_cut"), [("git diff", False), ("./job", True)])
def test_a_diff_that_the_agent_saved_to_a_file_is_still_needed_whole(command, is_cut):
    run = Work(5_000).ask()
    run.run(command, text="Output too large. Full output saved to: /results/a b.txt\n\nPreview")
    saved = run.call("read", "/results/a b.txt", 20_000)
    session = run.work(10).session()
    waste = [WasteItem("bloat", run.thread, saved, [Span(saved.start, saved.end, 16_000)], "")]
    assert ("oversized-results" in found(session, waste)) == is_cut


@pytest.mark.parametrize(("tokens", "is_advised"), [(1_200, False), (15_000, True)])
def test_a_list_of_subagents_is_the_users_only_beyond_the_built_in_ones(tokens, is_advised):
    run = Work(5_000)
    run.add("system", 3_500, kind=Kind.SKILL_LIST)
    run.add("system", tokens, kind=Kind.AGENT_LIST)
    one = found(run.ask().work(20).session()).get("heavy-prefix")
    assert bool(one) == is_advised
    assert not one or one.action.startswith("Remove the subagents")


@pytest.mark.parametrize(("hit", "flag"), [("src/a.py:3: WARNING", "-l"), ("12:00:01 WARNING late", "-c")])
def test_listing_files_is_not_advised_for_a_search_of_one(hit, flag):
    result = Work(5_000).run("grep WARNING", kind="search", text=f"{hit}\n" * 50)
    assert habit(result).startswith(f"run grep with {flag} first")


@pytest.mark.parametrize(
    ("provider", "named"), [(None, True), ("api.anthropic.com", True), ("openrouter.ai", False), ("localhost", False)]
)
def test_an_own_agent_is_told_of_tool_search_only_without_a_gateway(provider, named):
    run = Work(5_000)
    run.add("tool_definitions", 9_000, pinned=True, definition=ToolDefinition("get", "", {}))
    for turn in run.work(5).thread.turns:
        turn.provider = provider
    assert ("tool search" in found(run.session(agent=None))["unused-tools"].action) == named


def test_before_a_pause_and_a_switch_of_model_only_a_smaller_history_helps():
    run = Work(5_000, lifetime="5m").ask().work(10, 15_000).ask()
    run.request(after=900, read=0, model="claude-opus-4-6")
    advice = found(run.session())
    assert "cache-lifetime" not in advice
    assert advice["cache-expired"].action.startswith("Run /compact before you switch models")


def test_unexplained_growth_is_not_blamed_on_the_system_prompt():
    run = Work(5_000).work(1)
    growth = run.add("unlogged", 9_000, kind=Kind.HIDDEN_GROWTH)
    assert Fixes(run.work(1).session()).to_shorten(growth).startswith("The file does not show")
