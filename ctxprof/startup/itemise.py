"""Sizes the parts of a captured request. They add up to what a profile of that request shows."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ctxprof import pipeline
from ctxprof.ledger.output import share_out
from ctxprof.model.kinds import Kind
from ctxprof.model.options import Options
from ctxprof.model.session import Block, Segment, ToolDefinition
from ctxprof.model.startup import Origin, Part, Startup
from ctxprof.privacy import excerpt
from ctxprof.readers import read
from ctxprof.readers.files.source import Source
from ctxprof.startup.probe import Capture
from ctxprof.startup.sections import Piece, cut
from ctxprof.tokens import counter_for

_NAME_WIDTH = 200


def itemise(capture: Capture, *, exact: bool) -> Startup:
    profile = pipeline.analyse(read(Source("<first request>", value=capture.request)), Options(exact=exact))
    thread = profile.session.threads[0]
    model = thread.turns[-1].model or ""
    sizes: Counter[Part] = Counter()
    for block in thread.window(len(thread.turns) - 1):
        for part in _parts(block, capture, model, exact):
            owner, name = excerpt(part.owner, _NAME_WIDTH), excerpt(part.name, _NAME_WIDTH)
            sizes[part._replace(owner=owner, name=name, tokens=0)] += part.tokens
    parts = [part._replace(tokens=tokens) for part, tokens in sizes.most_common() if tokens]
    return Startup(capture.agent.name, excerpt(model), profile.counter, parts)


def _parts(block: Block, capture: Capture, model: str, exact: bool) -> Iterator[Part]:
    if block.definition:
        yield Part(block.segment, *_owner(block.definition, capture), block.definition.name, block.tokens, True)
        return
    setup = capture.agent.setup
    pieces, left = cut(block.text, capture.probe.sections, setup.home() if setup else None)
    pieces.append(Piece(_origin(block, capture), "", left))
    counts = counter_for(model, exact).count([piece.text for piece in pieces])
    shares = [replace(block, tokens=count) for count in counts]
    share_out(block.tokens, shares)
    for piece, share in zip(pieces, shares, strict=True):
        segment: Segment = block.segment if piece is pieces[-1] else "system"
        yield Part(segment, piece.origin, piece.owner, piece.owner or piece.origin, share.tokens, block.pinned)


def _origin(block: Block, capture: Capture) -> Origin:
    if block.segment == "unlogged":
        return "API framing"
    if block.segment == "user":
        return "prompt"
    if block.pinned:
        return "system prompt"
    is_unmarked = block.kind is Kind.SYSTEM_PROMPT and not block.text.startswith("<")
    return "hook" if is_unmarked and capture.probe.unmarked_hooks else "environment"


def _owner(tool: ToolDefinition, capture: Capture) -> tuple[Origin, str]:
    agent, more = capture.agent, capture.probe.more_tools
    if agent.has_tool(tool.name) or agent.has_tool(tool.name.lower()) or tool.name in (more or "").split():
        return "built-in tools", ""
    if server := tool.server or _server(tool.name, capture):
        return "MCP server", server
    return ("built-in tools", "") if more is None or tool.built_in else ("added tool", tool.name)


def _server(tool: str, capture: Capture) -> str | None:
    """Most agents join the two names with a character that either may hold, so the settings say where one ends."""
    guess = re.match(capture.probe.server_of_tool, tool)
    if not guess and capture.probe.more_tools is None:
        return None
    name = tool.removeprefix("mcp_")
    starts = [name[: joint.start()] for joint in re.finditer("[-_]", name)]
    named = [start for start in starts if re.search(rf'"{re.escape(start)}"\s*:\s*\{{', capture.settings)]
    return named[-1] if named else guess[1] if guess else None
