"""Weighs tool lists before any run: what a request carries, and why."""

from collections.abc import Sequence

from ctxprof.model.session import Block
from ctxprof.model.tool_weights import Breach, ToolList, ToolWeights, WeighedServer, WeighedTool
from ctxprof.tokens import counter_for
from ctxprof.toolweight.parts import split_sizes
from ctxprof.toolweight.repeats import find_repeats
from ctxprof.toolweight.schema import unused_definitions

DEFAULT_MODEL = "claude-sonnet-5"
_COMPARED_MODELS = (DEFAULT_MODEL, "claude-sonnet-4-6", "gpt-5")  # one for each tokenizer family


def weigh(lists: Sequence[ToolList], model: str | None = None, *, exact: bool = False) -> ToolWeights:
    """The tools of all the lists, as one request to `model` would carry them."""
    counter = counter_for(model or DEFAULT_MODEL, exact)
    listed = [block for one in lists for block in one.sent]
    blocks = [block for block in listed if block.definition and not block.definition.built_in]
    tools = [
        WeighedTool(block.definition, block.at, parts, unused_definitions(block.definition.schema))
        for block, parts in zip(blocks, split_sizes(blocks, counter), strict=True)
        if block.definition
    ]
    others = [counter_for(name, False) for name in _COMPARED_MODELS]
    deferred = [block for one in lists for block in one.deferred]
    return ToolWeights(
        files=[one.file for one in lists],
        model=counter.model,
        counter=counter.name,
        exact=exact,
        tools=sorted(tools, key=lambda tool: -tool.tokens),
        servers=_servers(tools),
        preamble=counter.tool_preamble,
        repeats=find_repeats(tools, blocks, counter),
        deferred=_names(deferred),
        deferred_tokens=sum(counter.size_blocks(deferred)),
        unweighed=_names([block for block in listed if block.definition and block.definition.built_in]),
        other_families={
            other.family.name: sum(other.size_blocks(blocks))
            for other in others
            if other.family.name != counter.family.name
        },
    )


def find_breaches(weights: ToolWeights, *, max_total: int | None, max_per_tool: int | None) -> list[Breach]:
    """A size equal to its limit passes."""
    breaches = []
    if max_total is not None and weights.tokens > max_total:
        breaches.append(Breach("max-tool-defs", max_total, weights.tokens))
    if max_per_tool is not None:
        over = [tool for tool in weights.tools if tool.tokens > max_per_tool]
        breaches += [Breach("max-per-tool", max_per_tool, tool.tokens, tool) for tool in over]
    return breaches


def _servers(tools: list[WeighedTool]) -> list[WeighedServer]:
    servers: dict[str, WeighedServer] = {}
    for tool in tools:
        server = servers.setdefault(tool.server, WeighedServer(tool.server))
        server.tools += 1
        server.tokens += tool.tokens
    return sorted(servers.values(), key=lambda server: -server.tokens)


def _names(blocks: list[Block]) -> list[str]:
    return [block.definition.name for block in blocks if block.definition]
