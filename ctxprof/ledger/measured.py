"""Names the hidden prefix after a measurement of `ctxprof startup`, where that fits the reported size."""

from typing import TYPE_CHECKING

from ctxprof.agents import agent_named
from ctxprof.ledger.output import share_out
from ctxprof.ledger.prefix import ROUNDING
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Thread, ToolDefinition
from ctxprof.tokens.families import family_of

if TYPE_CHECKING:
    from ctxprof.model.startup import Part, Startup

_LEAST_SHARE = 2 / 3  # of the prefix. An interactive session has more of the agent's own tools than a one-shot run.


def name_prefix(thread: Thread, unlogged: list[Block], startup: "Startup") -> list[Block]:
    """The unlogged blocks, less the measured parts, and then those parts."""
    parts = _not_logged(thread, startup)
    measured = sum(part.tokens for part in parts)
    hidden = _fitting(thread, unlogged, measured, startup.model)
    if not hidden or len(thread.prefix_parts) > 1:  # what the session itself itemises is the better evidence
        return unlogged
    named = [_block(part, hidden[0], hidden[-1].end) for part in parts]
    taken = min(measured, *(block.tokens for block in hidden))
    share_out(taken, named)
    for block in hidden:
        block.tokens -= taken
    return [block for block in unlogged + named if block.tokens]


def _not_logged(thread: Thread, startup: "Startup") -> list["Part"]:
    """An agent logs all of its tools or none, and likewise its system prompt and what it puts in messages."""
    logged = {(block.segment, block.pinned) for block in thread.window(0)}
    if ("system", True) in logged:  # logs and requests differ on where the system prompt ends
        logged.add(("system", False))
    return [part for part in _sent_by(thread, startup) if (part.segment, part.pinned) not in logged]


def _sent_by(thread: Thread, startup: "Startup") -> list["Part"]:
    """Most subagents have a prompt and tools of their own, of which the measurement says nothing."""
    parts = [part for part in startup.parts if part.segment in ("system", "tool_definitions")]
    if thread.kind == "main":
        return parts
    probe = agent_named(startup.agent).probe
    lacks = probe.like_the_main.get(thread.name) if probe and thread.is_subagent else None
    return [] if lacks is None else [part for part in parts if part.name not in lacks.split()]


def _fitting(thread: Thread, unlogged: list[Block], measured: int, model: str) -> list[Block]:
    """The hidden prefix is a new block each time that it shrinks. These are the first, for as long as they fit."""
    found: list[Block] = []
    for block in unlogged:
        if block.kind is Kind.HIDDEN_PREFIX:
            follows = not found or block.start == found[-1].end
            counted_alike = family_of(thread.turns[block.start].model).name == family_of(model).name
            if not (follows and counted_alike and _LEAST_SHARE * block.tokens <= measured <= ROUNDING * block.tokens):
                break
            found.append(block)
    return found


def _block(part: "Part", hidden: Block, end: int) -> Block:
    block = Block(part.segment, "", hidden.at, Kind.MEASURED, part.owner, part.origin, pinned=True, size_guessed=True)
    block.start, block.end, block.tokens = hidden.start, end, part.tokens
    if part.segment == "tool_definitions":
        server = part.owner if part.origin == "MCP server" else None
        block.definition = ToolDefinition(part.name, "", {}, part.origin == "built-in tools", server)
        block.name, block.subject = (f"MCP {server}", part.name) if server else (part.name, "")
    return block
