"""Tool definitions above the cap for one, or the budget for all."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ctxprof.model.options import Options
from ctxprof.model.rule import rule
from ctxprof.model.session import Block
from ctxprof.model.waste import Span, WasteItem
from ctxprof.waste.inspection import Inspection


@rule(
    "over_budget",
    "Turn off MCP servers and tools that the task does not need, or load them on demand. Shorten long descriptions "
    "and enums; `ctxprof tools FILE` shows where a tool list's tokens are.",
)
def schema(inspection: Inspection) -> Iterator[WasteItem]:
    """Tool definitions above --schema-cap each, or above --tool-def-budget together.

    Counts the part of one definition above the cap (1,000 tokens by default), then what all of them still take above
    the budget (10,000), starting with the largest tools that were never called. It is waste in every turn that sends
    them. A coding agent's built-in tools are exempt and use none of the budget.
    """
    options = inspection.options
    names = {b: b.definition.name for b in inspection.blocks if b.definition and not b.definition.built_in}
    called = {call.name for call in inspection.thread.calls}
    order = sorted(names, key=lambda block: (names[block] in called, -block.tokens))
    rank = {block: position for position, block in enumerate(order)}
    changing: dict[int, list[Block]] = defaultdict(list)  # the tools that come or go at each turn
    for block in names:
        changing[block.start].append(block)
        changing[block.end].append(block)

    offered: set[Block] = set()
    spans: dict[Block, list[Span]] = defaultdict(list)
    for start, end in pairwise(sorted(changing)):
        offered.symmetric_difference_update(changing[start])
        for block, excess in _excess(sorted(offered, key=rank.__getitem__), options):
            spans[block].append(Span(start, end, excess))

    for block, claimed in spans.items():
        item = WasteItem.of(schema, inspection.thread, block, claimed, "")
        if item.tokens == block.tokens - options.schema_cap:
            item.reason = f"The definition has {block.tokens:,} tokens; the cap is {options.schema_cap:,}."
        else:
            unused = "" if names[block] in called else ", and this one was never called"
            item.reason = f"The tools are over their budget of {options.tool_def_budget:,} tokens{unused}."
        yield item


def _excess(tools: list[Block], options: Options) -> Iterator[tuple[Block, int]]:
    """What each tool must give up, when those at the front give up theirs first."""
    over_budget = sum(min(block.tokens, options.schema_cap) for block in tools) - options.tool_def_budget
    for block in tools:
        capped = min(block.tokens, options.schema_cap)
        cut = max(0, min(capped, over_budget))
        over_budget -= cut
        if excess := block.tokens - capped + cut:
            yield block, excess
