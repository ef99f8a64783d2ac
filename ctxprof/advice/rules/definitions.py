"""Tool definitions, which every request sends. An agent's built-in tools are not its user's to change."""

from collections.abc import Iterable

from ctxprof.advice.case import Case, Proposal
from ctxprof.advice.wording import heaviest, names, size, tool_name
from ctxprof.model.rule import rule
from ctxprof.model.session import Block, ToolDefinition
from ctxprof.units import plural

_LEAST_UNUSED = 2_000  # tokens; every agent has a few tools that one run does not need
_NEVER_SENT = "They are never sent. Other tasks may need them."


@rule("advice", "Turn the server off for this project, or let the agent load tools on demand.")
def unused_servers(case: Case) -> Proposal | None:
    """No tool of an MCP server was called, yet every request carried its definitions."""
    unused, idle_servers = _never_called(case)
    tools = [(block, tool) for block, tool in unused if tool.server in idle_servers]
    if _distinct_tokens(tools) < _LEAST_UNUSED:
        return None
    servers = heaviest((tool.server or "", block.carried) for block, tool in tools)
    blocks = [block for block, _ in tools]
    return Proposal(
        f"Unused MCP servers, {size(_distinct_tokens(tools))} tokens a request",
        f"{case.agent.drop_server.format(names=names(servers, 50))}.",
        _NEVER_SENT,
        case.shrink(blocks, [block.tokens for block in blocks]),
        names=names(servers, 26),
    )


@rule("advice", "Offer only the tools that the task needs, or let the agent load tools on demand.")
def unused_tools(case: Case) -> Proposal | None:
    """Tools were defined in every request and never called."""
    unused, idle_servers = _never_called(case)
    tools = [(block, tool) for block, tool in unused if tool.server not in idle_servers]
    if _distinct_tokens(tools) < _LEAST_UNUSED:
        return None
    ranked = heaviest((tool.name, block.carried) for block, tool in tools)
    blocks = [block for block, _ in tools]
    return Proposal(
        f"{plural(len(ranked), 'tool')} never called: {size(_distinct_tokens(tools))} tokens a request",
        f"{case.agent.drop_tools}. Biggest: {names([tool_name(name) for name in ranked], 40)}.",
        _NEVER_SENT,
        case.shrink(blocks, [block.tokens for block in blocks]),
    )


@rule("advice", "Shorten descriptions, enums and repeated $defs; `ctxprof tools` shows what makes each definition big.")
def oversized_definitions(case: Case) -> Proposal | None:
    """Tool definitions were larger than --schema-cap, or together larger than --tool-def-budget."""
    items = [item for item in case.waste if item.rule == "schema"]
    cap = case.options.schema_cap
    unused = {block for block, _ in _never_called(case)[0]} if items else set()
    # What is over budget only because of tools that were never called is left to the rules above.
    if not any(item.block.tokens > cap or item.block not in unused for item in items):
        return None
    tools = [(item.block, item.block.definition) for item in items if item.block.definition]
    large = heaviest((tool.name, block.carried) for block, tool in tools if block.tokens > cap)
    budget = case.options.tool_def_budget
    if large:
        title = f"{plural(len(large), 'tool definition')} over {size(cap)} tokens"
    else:
        title = f"Tool definitions are over their budget of {size(budget)} tokens"
    return Proposal(
        title,
        "Run `ctxprof tools` on the tool list to see why; shorten descriptions and enums, and drop unused $defs.",
        f"Each is cut to {cap:,} tokens and all to {budget:,}, from the first request.",
        case.remove(items),
        names=tool_name(large[0], 18) if large else "",
    )


def _never_called(case: Case) -> tuple[list[tuple[Block, ToolDefinition]], set[str]]:
    """The definitions that no thread called, and the servers that have only such."""
    tools = [
        (block, block.definition)
        for block in case.requests.blocks
        if block.definition and not block.definition.built_in
    ]
    calls = [call for thread in case.session.threads for call in thread.calls] if tools else []
    called = {call.name for call in calls}
    unused = [(block, tool) for block, tool in tools if block.carried and tool.name not in called]
    busy = {tool.server for _, tool in tools if tool.name in called}
    return unused, {tool.server for _, tool in unused if tool.server and tool.server not in busy}


def _distinct_tokens(tools: Iterable[tuple[Block, ToolDefinition]]) -> int:
    return sum({tool.name: block.tokens for block, tool in tools}.values())
