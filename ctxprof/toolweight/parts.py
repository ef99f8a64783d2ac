"""Why a definition is big: take one part out after another, and see how much smaller it gets."""

from collections.abc import Callable
from dataclasses import replace

import orjson

from ctxprof.model.session import Block, ToolDefinition
from ctxprof.model.tool_weights import Part
from ctxprof.tokens import TokenCounter
from ctxprof.toolweight.schema import DEFINITIONS, without, without_unused_definitions

Cut = Callable[[ToolDefinition], ToolDefinition]

_DOCUMENTATION = ("description", "title", "examples", "example", "$comment")
_CUTS: dict[Part, Cut] = {
    "unused_defs": lambda tool: replace(tool, schema=without_unused_definitions(tool.schema)),
    "description": lambda tool: replace(tool, description=""),
    "parameter_docs": lambda tool: replace(tool, schema=without(tool.schema, _DOCUMENTATION)),
    "enums": lambda tool: replace(tool, schema=without(tool.schema, ("enum",))),
    "used_defs": lambda tool: replace(tool, schema=without(tool.schema, DEFINITIONS)),
}


def split_sizes(blocks: list[Block], counter: TokenCounter) -> list[dict[Part, int]]:
    """The parts of each definition, which add up to its size."""
    left = counter.size_blocks(blocks)
    parts: list[dict[Part, int]] = [{} for _ in blocks]
    for part, cut in _CUTS.items():
        blocks = [_cut(block, cut) for block in blocks]
        for index, size in enumerate(counter.size_blocks(blocks)):
            parts[index][part] = max(left[index] - size, 0)
            left[index] -= parts[index][part]
    return [{**found, "structure": rest} for found, rest in zip(parts, left, strict=True)]


def _cut(block: Block, cut: Cut) -> Block:
    assert block.definition
    old, new = block.definition, cut(block.definition)
    if old.schema:
        return replace(block, definition=replace(new, schema=new.schema or {"type": "object"}))
    # With no schema it is sized by its text, which is JSON.
    return replace(block, definition=new, text=block.text.replace(_quoted(old.description), _quoted(new.description)))


def _quoted(text: str) -> str:
    return orjson.dumps(text).decode()
