"""`--tools`: definitions that were sent but that the transcript omits."""

from dataclasses import replace

from ctxprof.model.session import Block, Diagnostic, Session, Thread, mcp_server
from ctxprof.tokens import counter_for


def supply_tools(session: Session, tools: list[Block], *, exact: bool) -> None:
    """Add the tools to each thread that can have held them, so that their share comes out of `unlogged`."""
    tools = _as_the_agent_names_them(tools, session)
    for thread in session.threads:
        logged = {block.definition.name for block in thread.blocks if block.definition}
        missing = [tool for tool in tools if tool.definition and tool.definition.name not in logged]
        if missing and _had_room(thread, missing, exact):
            thread.blocks[:0] = [replace(tool, pinned=True, start=0, end=len(thread.turns)) for tool in missing]
        elif missing and thread is session.threads[0]:
            text = "the tools given are larger than the unlogged part of the first request; left out"
            session.diagnostics.append(Diagnostic("tools-do-not-fit", text, thread.turns[0].at, lost=True))


def _as_the_agent_names_them(tools: list[Block], session: Session) -> list[Block]:
    """A server lists `click`, which the agent calls `mcp__browser__click`. One such name shows the prefix of all."""
    used = [call.name for thread in session.threads for call in thread.calls]
    used += [block.definition.name for thread in session.threads for block in thread.blocks if block.definition]
    server_of = {name.split("__", 2)[-1]: server for name in used if (server := mcp_server(name))}
    servers = {
        tool.at.file: server_of[tool.definition.name]
        for tool in tools
        if tool.definition and tool.definition.name in server_of
    }
    renamed = []
    for tool in tools:
        if tool.definition and (server := servers.get(tool.at.file)) and not mcp_server(tool.definition.name):
            definition = replace(tool.definition, name=f"mcp__{server}__{tool.definition.name}", server=server)
            tool = replace(tool, definition=definition, name=f"MCP {server}", subject=definition.name)
        renamed.append(tool)
    return renamed


def _had_room(thread: Thread, tools: list[Block], exact: bool) -> bool:
    index, turn = next(((index, turn) for index, turn in enumerate(thread.turns) if turn.usage), (0, thread.turns[0]))
    if not turn.usage:
        return True
    counter = counter_for(turn.model, exact)
    return sum(counter.size_blocks(thread.window(index) + tools)) * (1 - counter.error) <= turn.usage.prompt
