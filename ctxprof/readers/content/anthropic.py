"""Messages and usage of the Anthropic Messages API."""

from typing import Any

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, CacheCause, Place, Turn, Usage
from ctxprof.readers.content import blocks, fields, images
from ctxprof.readers.content.blocks import Calls, Images

_CACHE_CAUSES: dict[str, CacheCause] = {
    "model_changed": "model_changed",
    "tools_changed": "tools_changed",
    "system_changed": "system_changed",
    "messages_changed": "history_changed",
}
_PRICED_SETTINGS = (("speed", "fast"), ("inference_geo", "us"), ("service_tier", "batch"))

_MEDIA = {"image": Kind.IMAGE, "document": Kind.DOCUMENT}


def message_blocks(role: str, content: object, at: Place, calls: Calls, field: str = "content") -> list[Block]:
    """The blocks of a message's `content`; `field` is where that stands in the record."""
    if type(content) is str:
        return _text(role, content, Place(at.file, at.line, at.message, field))
    found: list[Block] = []
    for index, part in enumerate(content if type(content) is list else ()):
        where = Place(at.file, at.line, at.message, f"{field}[{index}]")
        found += _part(role, part, where, calls) if type(part) is dict else _text(role, fields.text(part), where)
    return found


def _part(role: str, part: dict[str, Any], at: Place, calls: Calls) -> list[Block]:
    kind = fields.text(part.get("type"))
    if kind == "text":
        return _text(role, fields.text(part.get("text")), at)
    if kind.endswith("tool_use"):
        return [
            blocks.tool_call(fields.text(part.get("id")), fields.text(part.get("name")), part.get("input"), at, calls)
        ]
    if kind.endswith("tool_result"):
        text, pictures = flatten(part.get("content"))
        id = fields.text(part.get("tool_use_id"))
        found = blocks.tool_result(id, text, at, calls, images=pictures, is_error=part.get("is_error"))
        if kind != "tool_result":
            found[0].opaque = len(fields.as_text(part.get("content"))) - len(text)
        return found
    if kind in ("thinking", "redacted_thinking"):
        sealed = fields.text(part.get("signature") or part.get("data"))
        return [Block("thinking", fields.text(part.get("thinking")), at, Kind.THINKING, opaque=len(sealed))]
    if kind == "compaction":
        return blocks.plain_text("system", fields.text(part.get("content")), at, Kind.SUMMARY)
    text, pictures = flatten([part])
    return (
        [Block("user", text, at, _MEDIA.get(kind, Kind.OTHER), name=kind, images=pictures)] if text or pictures else []
    )


def _text(role: str, text: str, at: Place) -> list[Block]:
    if role == "assistant":
        return blocks.plain_text("assistant", text, at, Kind.REPLY)
    return blocks.user_text(text, at) if role == "user" else blocks.plain_text("system", text, at, Kind.SYSTEM_PROMPT)


def flatten(content: object) -> tuple[str, Images]:
    """The text and the images in the content of a tool result or a document."""
    if type(content) is str:
        return content, ()
    texts, pictures = [], []
    for part in content if type(content) is list else [content]:
        if type(part) is not dict:
            texts.append(fields.as_text(part))
        elif part.get("type") == "text":
            texts.append(fields.text(part.get("text")))
        elif part.get("type") == "image":
            pictures.append(images.dimensions(fields.mapping(part.get("source")).get("data")))
        elif part.get("type") == "document":
            source = fields.mapping(part.get("source"))
            if source.get("type") in ("text", "content"):  # a PDF's size shows only in usage
                texts.append(flatten(source.get("data") or source.get("content"))[0])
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
    if diagnosis := message.get("diagnostics"):
        reason = fields.mapping(fields.mapping(diagnosis).get("cache_miss_reason")).get("type")
        turn.cache_cause = _CACHE_CAUSES.get(fields.text(reason))
    logged = fields.mapping(message.get("usage"))
    total = usage(logged)
    iterations = fields.mappings(logged.get("iterations"))
    if not total.prompt and not any(usage(one).prompt for one in iterations):
        return
    if len(iterations) > 1 or not total.prompt:
        turn.passes = [usage(one) for one in iterations]
        for one in turn.passes:
            one.modifiers = total.modifiers
        turn.passes[-1].web_searches = total.web_searches
        own = [one for one, raw in zip(turn.passes, iterations, strict=True) if raw.get("type") == "message"]
        turn.usage = own[-1] if own else None
    elif any(fields.mapping(logged.get("server_tool_use")).values()):
        turn.usage, turn.passes = None, [total]  # a sum of passes that are not listed
    else:
        turn.usage = total


def usage(logged: dict[str, Any]) -> Usage:
    get, count = logged.get, fields.count
    found = Usage(
        count(get("input_tokens")),
        count(get("cache_read_input_tokens")),
        count(get("cache_creation_input_tokens")),
        count(get("output_tokens")),
        model=fields.name(get("model")),
        modifiers=tuple([value for key, value in _PRICED_SETTINGS if get(key) == value]),
    )
    if lifetimes := fields.mapping(get("cache_creation")):
        found.cache_write_1h = min(count(lifetimes.get("ephemeral_1h_input_tokens")), found.cache_write)
    if "thinking_tokens" in (details := fields.mapping(get("output_tokens_details"))):
        found.reasoning = count(details["thinking_tokens"])
    if server := fields.mapping(get("server_tool_use")):
        found.web_searches = count(server.get("web_search_requests"))
    return found
