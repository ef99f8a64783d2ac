"""What a Claude Code session says of itself: its totals, its errands, its window and its title."""

import gzip

import pytest
from pytest import approx

import ctxprof
from ctxprof.model.kinds import Kind
from ctxprof.readers.formats.claude_code import transcript
from tests.helpers import ClaudeLog, check_invariants, prose, save, tool_use
from tests.readers.agent_logs import sent, sizes


@pytest.fixture
def load(tmp_path):
    def load(log):
        profile = ctxprof.profile(save(tmp_path / "s.jsonl", getattr(log, "records", log)))
        check_invariants(profile)
        return profile.session

    return load


def gaps(session):
    return [(gap.kind, gap.count, gap.tokens) for gap in session.gaps]


def compacted():
    """As 2.1.358 writes it: the record after the summary descends from that, and not from the kept reply."""
    log = ClaudeLog()
    asked = log.user("Fix it.")
    kept = log.reply(9_000, "Fixed.")
    log.last = None
    details = {"trigger": "manual", "preTokens": 9_005, "preservedMessages": {"uuids": [kept]}}
    log.record("system", subtype="compact_boundary", compactMetadata=details)
    log.user("Summary.", isCompactSummary=True)
    log.user("Go on.")
    log.reply(9_020, "Went on.")
    return log, asked, kept


def test_a_preserved_reply_is_sent_after_the_summary_and_the_unlogged_call_is_a_gap(load):
    session = load(compacted()[0])
    assert list(filter(None, sent(session.threads[0], 1))) == ["Summary.", "Fixed.", "Go on."]
    assert gaps(session) == [("side_calls", 1, 9_005)]


def test_a_reply_can_be_preserved_twice(load):
    log, _, kept = compacted()
    log.last = None
    log.record("system", subtype="compact_boundary", compactMetadata={"preservedMessages": {"uuids": [kept]}})
    log.user("Second summary.", isCompactSummary=True)
    log.reply(9_020)
    assert list(filter(None, sent(load(log).threads[0], 2))) == ["Second summary.", "Fixed."]


@pytest.mark.parametrize(("source", "kinds"), [("compact", ["main"]), ("session_title", ["main", "side call"])])
def test_a_logged_errand_is_billed(load, tmp_path, source, kinds):
    log, asked, _ = compacted()
    calls = ClaudeLog("call")
    calls.attachment("model_call", source=source, sent={"model": log.model, "from": {"runs": [{"last": asked}]}})
    calls.user("Summarise.")
    calls.attachment("model_call", source=source, came={"usage": {"input_tokens": 9_010, "output_tokens": 40}})
    calls.save(tmp_path / "s/subagents/model-calls/calls.jsonl.record")
    session = load(log)
    assert [thread.kind for thread in session.threads] == kinds
    thread = session.threads[-1]
    index = sizes(session)[-1].index(9_010)
    assert list(filter(None, sent(thread, index))) == ["Fix it.", "Summarise."]
    assert (thread.turns[index].compacts, not session.gaps) == (source == "compact",) * 2


def stream(*records):
    init = {"type": "system", "subtype": "init", "session_id": "s"}
    return [init, *({"session_id": "s", "parent_tool_use_id": None} | record for record in records)]


def streamed(id, size, text="Done."):
    message = {"id": id, "model": "claude-sonnet-4-6", "content": text, "usage": {"input_tokens": size}}
    return {"type": "assistant", "uuid": id, "message": message}


def test_the_stream_spells_preserved_messages_in_snake_case(load):
    boundary = {"type": "system", "subtype": "compact_boundary"}
    boundary["compact_metadata"] = {"preserved_messages": {"uuids": ["a"]}}
    summary = {"type": "user", "isSynthetic": True, "message": {"content": "Summary."}}
    session = load(stream(streamed("a", 900, "Kept."), boundary, summary, streamed("b", 920)))
    assert list(filter(None, sent(session.threads[0], 1))) == ["Summary.", "Kept."]


@pytest.mark.parametrize(
    ("results", "total"),
    [
        ([{"total_cost_usd": 1}, {"total_cost_usd": 3}], 3),  # one process, whose total runs on
        ([{"total_cost_usd": 3}, {"total_cost_usd": 1}], 4),  # two, the second begun from zero
        ([{"total_cost_usd": 3}, {"total_cost_usd": 0}], 3),
        ([{"total_cost_usd": 9, "model_usage_since_last_result": {"claude": {"costUSD": 0.5}}}], 0.5),  # a resumed one
        ([{"total_cost_usd": 9, "modelUsage": {"claude-x": {"costBasis": "unknown"}}}], None),
        ([{"total_cost_usd": 9, "modelUsage": {"glm-5.1": {}}}], None),
    ],
)
def test_the_own_total_is_that_of_the_runs_in_the_file(load, results, total):
    assert load(stream(streamed("a", 900), *({"type": "result"} | one for one in results))).own_cost_usd == total


@pytest.mark.parametrize(("summed", "expected"), [(1_900, []), (2_850, [("calls", 1, 950)])])
def test_a_result_that_sums_more_input_than_the_stream_holds_is_a_gap(load, summed, expected):
    result = {"type": "result", "usage": {"input_tokens": summed}}
    assert gaps(load(stream(streamed("a", 900), streamed("b", 1_000), result))) == expected


@pytest.mark.parametrize(("made_in", "requests", "total"), [("s", [900, 950], 2.5), ("parent", [950], None)])
def test_a_fork_is_billed_neither_its_parents_requests_nor_the_total_that_holds_them(load, made_in, requests, total):
    log = ClaudeLog()
    log.user("One.")
    log.reply(900, requestSessionId=made_in)
    log.user("Two.")
    log.reply(950)
    log.records += [{"type": "cost-state", "sessionId": "s", "totalCostUSD": cost} for cost in (1.5, 2.5)]
    session = load(log)
    assert (sizes(session), session.own_cost_usd) == ([requests], total)


def test_responses_that_a_gateway_gave_one_id_are_told_apart(load):
    log = ClaudeLog()
    log.user("Go.")
    for step, size in enumerate((900, 930, 960)):
        log.reply(size, "Looking.", id="relay", stop="tool_use")
        log.reply(size, tool_use(f"c{step}"), id="relay", stop="tool_use")
        log.result(f"c{step}", "text")
    session = load(log)
    assert sizes(session) == [[900, 930, 960]]
    assert "relay" not in [turn.id for turn in session.threads[0].turns]  # a scan would take it for a copy


def test_a_result_that_is_written_before_its_call_is_joined_to_it(load):
    log = ClaudeLog()
    log.user("Go.")
    log.reply(900, "Looking.", id="m")
    log.reply(900, tool_use("c"), id="m")
    log.result("c", "text")
    log.reply(950)
    log.records[2:4] = log.records[3], log.records[2]
    session = load(log)
    assert (session.threads[0].calls[0].result.name, session.gaps) == ("Read", [])


def workflow(agents):
    log = ClaudeLog()
    log.user("Review.")
    log.reply(900, tool_use("c", "Workflow", script="..."))
    log.result("c", "Launched.", toolUseResult={"status": "async_launched", "taskId": "w1", "runId": "wf_1"})
    usage = (
        f"<agent_count>{agents}</agent_count><subagent_tokens>90000</subagent_tokens><duration_ms>5000</duration_ms>"
    )
    log.user(f"<task-notification><task-id>w1</task-id><status>completed</status><usage>{usage}</usage>")
    log.reply(1_000)
    return log


@pytest.mark.parametrize(
    ("files", "expected"), [(0, [("subagents", 3, 90_000)]), (2, [("subagents", 1, 30_000)]), (3, [])]
)
def test_a_workflows_agents_are_read_or_missed(load, tmp_path, files, expected):
    for number in range(files):
        child = ClaudeLog(f"a{number}")
        child.user("Look.")
        child.reply(500)
        child.save(tmp_path / f"s/subagents/workflows/wf_1/agent-a{number}.jsonl")
    session = load(workflow(3))
    run = session.threads[0].calls[0].delegation
    assert (gaps(session), len(run.threads), run.seconds) == (expected, files, 5)


def delegating():
    log = ClaudeLog()
    log.user("Delegate.")
    log.reply(900, tool_use("c", "Agent", prompt="Look."))
    return log


@pytest.mark.parametrize(
    ("error", "is_missed"),
    [
        (None, True),
        ("[Request interrupted by user for tool use]", True),
        ("API Error: 529", True),
        ("Agent type 'lookout' not found.", False),
        ("<tool_use_error>InputValidationError: bad model</tool_use_error>", False),
    ],
)
def test_a_subagent_is_missed_unless_its_call_was_turned_down(load, error, is_missed):
    log = delegating()
    if error:
        log.user([{"type": "tool_result", "tool_use_id": "c", "content": error, "is_error": True}])
    assert gaps(load(log)) == [("subagents", 1, 0)] * is_missed


def test_a_compressed_subagent_is_read_once(load, tmp_path):
    child = ClaudeLog("a")
    child.user("Look.")
    child.reply(500)
    plain = child.save(tmp_path / "s/subagents/agent-a.jsonl")
    plain.with_suffix(".jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
    assert len(load(delegating()).files) == 2
    plain.unlink()
    assert sizes(load(delegating())) == [[900], [500]]


def test_forks_past_the_copying_budget_keep_their_spend_and_are_marked(load, tmp_path, monkeypatch):
    log = ClaudeLog()
    start = log.user(prose(4_000))
    log.reply(5_000)
    for number in range(40):
        child = ClaudeLog(f"f{number}")
        child.records.append({"type": "fork-context-ref", "parentLastUuid": start})
        child.reply(5_000)
        child.save(tmp_path / f"s/subagents/agent-f{number}.jsonl")
    monkeypatch.setattr(transcript, "MAX_INHERITED_BLOCKS", 0)
    session = load(log)
    bare = [thread for thread in session.threads[1:] if not any(block.copied for block in thread.blocks)]
    assert sizes(session) == [[5_000]] * 41
    assert bare and [gap.thread for gap in session.gaps if gap.kind == "growth"] == bare


TERMINAL = """<local-command-stdout>\x1b[1mContext Usage\x1b[22m
claude-sonnet-4-6 · 66k/200k tokens (33%)
⛁ System prompt: \x1b[38;2;1;1;1m3.0k tokens (1.5%)
⛁ MCP tools: 5.0k tokens (2.5%)
⛁ Memory files: 2.0k tokens (1.0%)
⛁ Messages: 8 tokens (0.0%)
└ mcp__shop__find (shop): 2.5k tokens
└ mcp__shop__list_all (shop): 2.5k tokens
└ Project (/app/CLAUDE.md): 2.0k tokens
</local-command-stdout>"""
TABLE = """<local-command-stdout>## Context Usage
**Model:** claude-sonnet-4-6
**Tokens:** 66k / 200k (33%)
| System prompt | 3k | 1.5% |
| MCP tools | 5k | 2.5% |
| System tools (deferred) | 9k | 4.5% |
| Memory files | 2k | 1.0% |
| mcp__shop__find | shop | 5k |
| Project | /app/CLAUDE.md | 2k |
</local-command-stdout>"""


@pytest.mark.parametrize("printed", [TERMINAL, TABLE])
@pytest.mark.parametrize("size", [12_000, 9_700, 6_000])
def test_context_names_the_hidden_prefix_where_its_parts_fit(load, printed, size):
    log = ClaudeLog()
    log.user("Go.")
    log.reply(size)
    log.user(printed)
    thread = load(log).threads[0]
    parts = {
        block.subject: block.tokens for block in thread.blocks if block.kind is Kind.HIDDEN_PREFIX and block.subject
    }
    named = {"system prompt": 3_000, "MCP shop": 5_000, "/app/CLAUDE.md": 2_000}
    assert parts == {12_000: named, 9_700: approx(named, rel=0.04), 6_000: {}}[size]
    assert thread.turns[0].limit == 200_000


def test_the_title_is_the_users_own_and_never_another_sessions(load):
    log = ClaudeLog()
    log.user("Go.")
    leaf = log.reply(900)
    titles = []
    for record in (
        {"type": "summary", "summary": "Of another", "leafUuid": "elsewhere"},
        {"type": "summary", "summary": "Summed up", "leafUuid": leaf},
        {"type": "custom-title", "customTitle": "Mine"},
        {"type": "ai-title", "aiTitle": "Made up"},
    ):
        log.records.append(record)
        titles.append(load(log).title.private)
    assert titles == ["", "Summed up", "Mine", "Mine"]


def test_the_route_and_the_effort_are_kept_and_no_current_record_is_unknown(load):
    log = ClaudeLog()
    log.records += [{"type": "api-request-route", "provider": "customEndpoint", "credential": "key"}]
    log.user("Go.")
    log.records += [{"type": "call-started"}, {"type": "tools-used"}]
    log.reply(900, effort="low")
    session = load(log)
    assert (session.paid_by, session.behind_gateway, session.skipped) == ("key", True, {})
    assert session.threads[0].turns[0].effort == "low"


def test_only_what_a_person_sent_is_user_and_skills_and_hooks_are_named(load):
    log = ClaudeLog()
    log.user("<command-message>ship</command-message><command-name>/ship</command-name>")
    log.user("Ship it like this.", isMeta=True)
    log.reply(900, tool_use("c", "Skill", skill="pricing"))
    log.result("c", "Launching.")
    log.user("Round half up.", isMeta=True, sourceToolUseID="c")
    log.attachment("queued_command", prompt="And the tax.", commandMode="prompt")
    log.attachment("queued_command", prompt="I am done.", origin={"kind": "peer"})
    log.user("Stop hook feedback: lint", isMeta=True)
    log.reply(1_000)
    blocks = [block for block in load(log).threads[0].blocks if block.segment in ("user", "system")]
    assert [(block.segment, block.kind, block.subject) for block in blocks] == [
        ("user", Kind.PROMPT, "/ship"),
        ("system", Kind.SKILL, "ship"),
        ("system", Kind.SKILL, "pricing"),
        ("user", Kind.PROMPT, ""),
        ("system", Kind.AGENT_MESSAGE, ""),
        ("system", Kind.HOOK, "Stop"),
    ]


def test_an_api_errors_words_do_not_become_the_stop_reason(load):
    log = ClaudeLog()
    log.user("Go.")
    log.reply(900)
    log.record("assistant", isApiErrorMessage=True, message={"model": "<synthetic>", "content": "Prompt is too long"})
    session = load(log)
    assert (session.threads[0].stop_reason, gaps(session)) == ("error", [("refused", 1, 0)])


@pytest.mark.parametrize(
    ("said", "paid_by"),
    [("You've hit your session limit · resets 3pm (UTC)", "subscription"), ("API Error: Rate limit reached", None)],
)
def test_hitting_a_plans_limit_shows_a_subscription(load, said, paid_by):
    log = ClaudeLog()
    log.user("Go on.")
    log.reply(1_000)
    message = {"role": "assistant", "model": "<synthetic>", "content": [{"type": "text", "text": said}]}
    log.records.append({"type": "assistant", "uuid": "e", "isApiErrorMessage": True, "message": message})
    assert load(log).paid_by == paid_by
