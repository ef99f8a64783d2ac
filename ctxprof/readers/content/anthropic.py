"""Messages and usage of the Anthropic Messages API."""

from typing import Any

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Image, Place, Turn
from ctxprof.readers.content import billing, blocks, fields, images
from ctxprof.readers.content.blocks import Calls, Images

_SENT_AS_JSON = ("search_result", "container_upload", "tool_reference", "mcp_tool_listing")
_NOT_SENT = ("fallback", "tool_addition", "tool_removal")  # marks for the server


def message_blocks(role: str, content: object, at: Place, calls: Calls, field: str = "content") -> list[Block]:
    """The blocks of a message's `content`; `field` is where that stands in the record."""
    if type(content) is str:
        return _text(role, content, Place(at.file, at.line, at.message, field))
    if type(content) is not list:
        return []
    found: list[Block] = []
    for index, part in enumerate(content):
        where = Place(at.file, at.line, at.message, f"{field}[{index}]")
        found += part_blocks(role, part, where, calls) if type(part) is dict else _text(role, fields.text(part), where)
    return found


def part_blocks(role: str, part: dict[str, Any], at: Place, calls: Calls) -> list[Block]:
    kind = fields.text(part.get("type"))
    if kind in ("text", "connector_text"):
        return _text(role, fields.text(part.get("text")), at)
    if kind in ("thinking", "redacted_thinking"):
        thinking = Block("thinking", fields.text(part.get("thinking")), at, Kind.THINKING)
        thinking.opaque = len(fields.text(part.get("signature") or part.get("data")))
        return [thinking]
    if kind.endswith("tool_use"):
        id = fields.text(part.get("id")) or blocks.made_up_id(calls)
        return [blocks.tool_call(id, fields.text(part.get("name")), part.get("input"), at, calls)]
    if kind.endswith("tool_result"):
        text, pictures = flatten(part.get("content"))
        name = fields.text(part.get("name"))
        id = blocks.answered_call(fields.text(part.get("tool_use_id")), name, calls)
        found = blocks.tool_result(id, text, at, calls, images=pictures, is_error=part.get("is_error"), name=name)
        if kind != "tool_result":
            found[0].opaque = len(fields.as_text(part.get("content"))) - len(text)
        return found
    if kind == "compaction":
        return blocks.plain_text("system", fields.text(part.get("content")), at, Kind.SUMMARY)
    if kind in ("image", "document", *_SENT_AS_JSON):
        text, pictures = flatten([part])
        if pictures and not text:
            return [blocks.attached(role, pictures[0], at)]
        return [Block("user", text, at, Kind.DOCUMENT, name=kind, images=pictures)] if text else []
    return [] if kind in _NOT_SENT or not part else [blocks.unknown_part(role, part, at)]


def _text(role: str, text: str, at: Place) -> list[Block]:
    if role == "assistant":
        return blocks.plain_text("assistant", text, at, Kind.REPLY)
    return blocks.user_text(text, at) if role == "user" else blocks.plain_text("system", text, at, Kind.SYSTEM_PROMPT)


def flatten(content: object) -> tuple[str, Images]:
    """The text and the images in the content of a tool result or a document."""
    if type(content) is str:
        return content, ()
    texts: list[str] = []
    pictures: list[Image] = []
    parts = content if type(content) is list else [content]
    for part in parts:
        if type(part) is not dict:
            texts.append(fields.as_text(part))
        elif part.get("type") == "text":
            texts.append(fields.text(part.get("text")))
        elif part.get("type") in ("image", "document"):
            source = fields.mapping(part.get("source")) or part
            if source.get("type") in ("text", "content"):
                text, more = flatten(source.get("data") or source.get("content"))
                texts.append(text)
                pictures += more
            else:
                media_type = "image" if part["type"] == "image" else source.get("media_type")
                data = source.get("data") or source.get("url") or source.get("file_id")
                pictures.append(images.attachment(media_type, data))
        else:
            texts.append(fields.as_text({key: value for key, value in part.items() if "encrypted" not in key}))
    return "\n".join(texts), tuple(pictures)


def response_turn(message: dict[str, Any], at: Place) -> Turn:
    turn = Turn(fields.name(message.get("id")), fields.name(message.get("model")), at)
    read_usage(turn, message)
    return turn


def read_usage(turn: Turn, message: dict[str, Any]) -> None:
    """Set what a response, or a later snapshot of it, says of its own size and end."""
    turn.stop_reason = fields.name(message.get("stop_reason")) or turn.stop_reason
    billing.read(turn, message)
