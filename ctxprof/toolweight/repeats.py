"""Finds the pieces of schema that a request carries more than once."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from ctxprof.model.session import Block
from ctxprof.model.tool_weights import Repeat, WeighedTool
from ctxprof.tokens import TokenCounter
from ctxprof.toolweight.schema import DEFINITIONS

_MIN_BYTES = 160  # about 40 tokens; anything shorter is how schemas are written
_MIN_EXTRA_TOKENS = 100
_MAX_REPEATS = 20

Path = tuple[str | int, ...]


class _SchemaPiece(NamedTuple):
    path: Path
    content: int  # a hash, the same whatever the order of keys
    size: int


def find_repeats(tools: list[WeighedTool], blocks: list[Block], counter: TokenCounter) -> list[Repeat]:
    """The largest repeated pieces, without the pieces inside them. `blocks` are those of `tools`."""
    seen = Counter(piece.content for tool in tools for piece in _pieces(tool.definition.schema, (), lambda _: False))
    places: dict[int, list[tuple[int, _SchemaPiece]]] = {}
    for index, tool in enumerate(tools):
        for piece in _pieces(tool.definition.schema, (), lambda content: seen[content] > 1):
            if seen[piece.content] > 1:
                places.setdefault(piece.content, []).append((index, piece))
    repeats = []
    for copies in sorted(places.values(), key=lambda copies: -copies[0][1].size * (len(copies) - 1))[:_MAX_REPEATS]:
        index, first = copies[0]
        definition = tools[index].definition
        cut = replace(blocks[index], definition=replace(definition, schema=_emptied(definition.schema, first.path)))
        tokens = tools[index].tokens - counter.size_blocks([cut])[0]
        if tokens * (len(copies) - 1) >= _MIN_EXTRA_TOKENS:
            holders = list(dict.fromkeys(tools[index] for index, _ in copies))
            unused = sum(_is_unused(piece.path, tools[index]) for index, piece in copies)
            repeats.append(Repeat(".".join(map(str, first.path)), tokens, len(copies), holders, unused))
    return sorted(repeats, key=lambda repeat: -repeat.tokens * (repeat.copies - 1))


def _pieces(value: object, path: Path, is_whole: Callable[[int], bool]) -> Iterator[_SchemaPiece]:
    """Every object, array and string that is long enough, outermost first. A whole one is not looked into."""
    members = value.items() if type(value) is dict else enumerate(value) if type(value) is list else ()
    for key, member in members:
        text = orjson.dumps(member, option=orjson.OPT_SORT_KEYS)
        if len(text) >= _MIN_BYTES:
            piece = _SchemaPiece((*path, key), hash(text), len(text))
            yield piece
            if not is_whole(piece.content):
                yield from _pieces(member, piece.path, is_whole)


def _emptied(value: Any, path: Path) -> Any:
    if not path:
        return type(value)()
    copy = value.copy()
    copy[path[0]] = _emptied(value[path[0]], path[1:])
    return copy


def _is_unused(path: Path, tool: WeighedTool) -> bool:
    if path[0] not in DEFINITIONS or type(shared := tool.definition.schema[str(path[0])]) is not dict:
        return False
    return set(path[1:2] or shared) <= set(tool.unused_defs)
