"""What a measurement of the start-up request, or a tool list, makes of the hidden prefix."""

from unittest.mock import patch

import pytest

from ctxprof.ledger.supplied_tools import supply_tools
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Call, Place, PrefixPart, Session, ToolDefinition
from ctxprof.model.startup import Part, Startup
from tests.ledger.story import COUNTER, Story, begun

MODEL = "claude-sonnet-4-6"
PARTS = [
    Part("tool_definitions", "built-in tools", "", "Bash", 4_000, True),
    Part("tool_definitions", "MCP server", "shop", "mcp__shop__find", 2_000, True),
    Part("system", "system prompt", "", "system prompt", 1_500, True),
    Part("system", "instructions", "AGENTS.md", "AGENTS.md", 500, False),
    Part("user", "prompt", "", "prompt", 30, False),
]


def measured(story, *others, parts=PARTS, model=MODEL):
    story.settle(*others, startup=Startup("opencode", model, "given", parts))
    return [block for block in story.thread.blocks if block.kind is Kind.MEASURED]


def test_measured_parts_come_out_of_the_main_threads_prefix():
    story, child = begun(model=MODEL), begun(model=MODEL, kind="subagent")
    named = measured(story, child)
    assert [(block.segment, block.name, block.subject, block.tokens, block.definition) for block in named] == [
        ("tool_definitions", "Bash", "", 4_000, ToolDefinition("Bash", "", {}, built_in=True)),
        (
            "tool_definitions",
            "MCP shop",
            "mcp__shop__find",
            2_000,
            ToolDefinition("mcp__shop__find", "", {}, server="shop"),
        ),
        ("system", "system prompt", "", 1_500, None),
        ("system", "instructions", "AGENTS.md", 500, None),
    ]
    assert {(block.pinned, block.size_guessed, block.text, block.at.line) for block in named} == {(True, True, "", 1)}
    assert story.unlogged() == [(Kind.HIDDEN_PREFIX, 2_000, 0, 1)]
    assert child.unlogged() == [(Kind.HIDDEN_PREFIX, 10_000, 0, 1)]


@pytest.mark.parametrize(("prefix", "named"), [(12_000, 8_000), (12_001, 0), (7_273, 7_273), (7_272, 0)])
def test_a_measurement_fits_from_two_thirds_of_the_prefix_to_a_tenth_more(prefix, named):
    story = begun(prefix, model=MODEL)
    assert sum(block.tokens for block in measured(story)) == named
    assert story.unlogged() == [(Kind.HIDDEN_PREFIX, prefix - named, 0, 1)] * (prefix > named)


def test_a_measurement_yields_to_another_tokenizer_and_to_the_sessions_own_figures():
    assert measured(begun(model=MODEL), model="gpt-4o") == []
    parts = [PrefixPart("system", "rules", 9_000), PrefixPart("system", "tools", 500)]
    assert measured(begun(model=MODEL, prefix_parts=parts)) == []
    assert len(measured(begun(model=MODEL, prefix_parts=parts[:1]))) == 4


@pytest.mark.parametrize(
    ("segment", "pinned", "prefix", "sizes"),
    [
        ("tool_definitions", True, 2_000, [1_500, 500]),
        ("system", True, 6_000, [4_000, 2_000]),
        ("system", False, 7_500, [4_000, 2_000, 1_500]),
    ],
)
def test_what_the_file_logs_is_not_measured_again(segment, pinned, prefix, sizes):
    story = Story(MODEL)
    story.add(segment, 100, pinned=pinned)
    story.turn(prefix + 100)
    assert [block.tokens for block in measured(story)] == sizes


def test_the_parts_stay_for_as_long_as_a_shrinking_prefix_holds_them():
    story = begun(model=MODEL)
    for size in (9_100, 8_600, 7_100):
        story.turn(size)
    assert {(block.start, block.end) for block in measured(story)} == {(0, 3)}
    assert [tokens for _, tokens, _, _ in story.unlogged()] == [2_000, 1_000, 500, 7_000]


def tool(name, tokens=500, file="tools.json"):
    return Block("tool_definitions", "x" * tokens, Place(file), definition=ToolDefinition(name, "", {}))


def supply(tools, *stories):
    session = Session("synthetic", threads=[story.finish() for story in stories])
    with patch("ctxprof.ledger.supplied_tools.counter_for", lambda model, exact: COUNTER):
        supply_tools(session, tools, exact=False)
    return session


@pytest.mark.parametrize(("size", "fits"), [(None, True), (990, True), (989, False)])
def test_given_tools_must_fit_the_first_reported_request(size, fits):
    story = Story()
    story.turn(None)
    story.add("user", 100)
    story.turn(size)
    session = supply([tool("find", 1_000)], story)
    assert [(one.start, one.end, one.pinned) for one in story.thread.blocks[:-1]] == [(0, 2, True)] * fits
    notes = [(one.kind, one.lost, one.at.line) for one in session.diagnostics]
    assert notes == [("tools-do-not-fit", True, 1)] * (not fits)


def test_a_subagent_without_room_for_the_tools_did_not_have_them():
    main, child = begun(), begun(0)
    assert supply([tool("find")], main, child).diagnostics == []
    assert [len(story.thread.blocks) for story in (main, child)] == [2, 1]


def test_one_name_in_the_session_gives_a_servers_name_to_the_tools_of_its_file():
    story = begun()
    story.thread.calls.append(Call("1", "mcp__shop__find__all", {}))
    story.thread.blocks.append(tool("mcp__mail__send"))
    tools = [
        tool("find__all"),
        tool("mcp__bank__pay"),
        tool("send", file="m"),
        tool("list", file="m"),
        tool("own", file="o"),
    ]
    supply(tools, story)
    given = [(one.definition.name, one.definition.server, one.name, one.subject) for one in story.thread.blocks[:-2]]
    assert given == [
        ("mcp__shop__find__all", "shop", "MCP shop", "mcp__shop__find__all"),
        ("mcp__bank__pay", None, "", ""),
        ("mcp__mail__list", "mail", "MCP mail", "mcp__mail__list"),
        ("own", None, "", ""),
    ]


@pytest.mark.parametrize(
    ("kind", "name", "sizes"),
    [("subagent", "general", [4_000, 2_000, 1_500, 500]), ("subagent", "explore", []), ("side call", "general", [])],
)
def test_only_a_subagent_that_starts_like_the_main_thread_has_its_parts(kind, name, sizes):
    story = begun(model=MODEL, kind=kind, name=name)
    parts = [*PARTS, Part("tool_definitions", "built-in tools", "", "task", 900, True)]  # which it lacks
    assert [block.tokens for block in measured(story, parts=parts)] == sizes
