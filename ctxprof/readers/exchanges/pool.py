"""Stores each distinct message once. A log repeats the whole history in every request."""

import re
from dataclasses import dataclass
from typing import Any, TypeVar

import orjson

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Place
from ctxprof.readers.content import fields, messages
from ctxprof.readers.files.source import Json

T = TypeVar("T")

_REFERENCE = re.compile(rb'\{[^{}]{0,300}"type":"tool_reference"[^{}]{0,300}\}')
_NOWHERE = Place("")


@dataclass(slots=True, eq=False)
class Message:
    body: Json
    blocks: list[Block]  # to look at; each thread decodes its own
    keys: list[int]  # one a block, equal for equal content however the client spelled it
    trail: list[int]  # the keys without thinking and injected text, which clients add and strip at will
    references: list[str]  # the deferred tools that it loads
    characters: int
    restarts: bool  # it holds the server's own summary, before which the server ignores everything


class Pool:
    def __init__(self) -> None:
        self._messages: dict[int, Message] = {}
        self._translated: dict[int, list[Message]] = {}
        self._values: dict[int, Any] = {}
        self._items: dict[str, Message] = {}

    def share(self, value: T) -> T:
        """The first value that was equal to this one."""
        shared: T = self._values.setdefault(hash(orjson.dumps(value)), value)
        return shared

    def history(self, request: Json) -> list[Message]:
        found: list[Message] = []
        for logged in messages.request_messages(request):
            digest = hash(orjson.dumps(logged))
            if (known := self._translated.get(digest)) is None:
                known = self._translated[digest] = [self.message(one) for one in messages.native(logged)]
            found += known
        return found

    def message(self, body: Json) -> Message:
        data = orjson.dumps(body)
        digest = hash(data)
        if (found := self._messages.get(digest)) is None:
            found = self._messages[digest] = self._new(body, data)
        return found

    def _new(self, body: Json, data: bytes) -> Message:
        id = fields.text(body.get("id"))
        if body.get("type") == "item_reference" and id in self._items:
            return self._items[id]
        blocks = messages.message_blocks(body, _NOWHERE, {})
        keys = [_key(block, id if messages.is_item(body) else "") for block in blocks]
        trail = [key for key, block in zip(keys, blocks, strict=True) if _is_dialogue(block)]
        restarts = any(part.get("type") == "compaction" for part in fields.mappings(body.get("content")))
        characters = sum(len(block.text) + block.opaque for block in blocks)
        message = Message(body, blocks, keys, trail, _references(data), characters, restarts and bool(blocks))
        if id:
            self._items.setdefault(id, message)
        return message


def _key(block: Block, item_id: str) -> int:
    call = block.call
    if call and block.segment == "tool_call":
        return hash((call.id, call.name, orjson.dumps(call.arguments, option=orjson.OPT_SORT_KEYS)))
    if block.segment == "thinking" and item_id:
        return hash(item_id)
    if block.definition:  # the API echoes a definition with its keys in another order
        return hash((block.definition.name, block.definition.description))
    return hash((block.segment, block.text.strip(), block.images, call.id if call else block.opaque))


def _is_dialogue(block: Block) -> bool:
    return block.segment not in ("thinking", "system", "tool_definitions") or block.kind is Kind.SUMMARY


def _references(data: bytes) -> list[str]:
    """They stand at three depths, in results, server-side searches and additions."""
    if b'"type":"tool_reference"' not in data:
        return []
    names = (re.search(rb'"(?:tool_)?name":"([^"]+)"', found) for found in _REFERENCE.findall(data))
    return [name[1].decode() for name in names if name]
