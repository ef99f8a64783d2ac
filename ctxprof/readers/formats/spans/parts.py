"""The messages that tracers log, in whichever dialect, as chat messages and Responses items."""

from typing import Any

from ctxprof.readers.content import fields, messages
from ctxprof.readers.content.dialects import parts
from ctxprof.readers.files.source import Json

_ROLES = {
    **dict.fromkeys(("assistant", "model", "ai", "tool-call"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "tool-response"), "tool"),
}
_PARTS = ("text", "tool_use", "tool_result", "thinking", "image", "document", "image_url", "input_text", "output_text")


def parsed(value: object) -> Any:
    """Attributes cannot be objects, so these come as JSON in a string. Other text stays as it is."""
    return fields.decoded(value) if fields.text(value).startswith(("[", "{")) else value


def listed(value: object) -> list[Any]:
    return value if type(value) is list else [value] if value else []


def role_of(logged: object, call_id: object = None) -> str:
    return "tool" if call_id else _ROLES.get(fields.text(logged).lower(), "user")


def tool_call(id: object, name: object, arguments: object) -> Json:
    return {"id": id, "function": {"name": name, "arguments": arguments}}


def chat_messages(logged: object, default_role: str) -> list[Json]:
    """`logged` is a message, a list of them, a response, or the bare content of one message."""
    elements = listed(parsed(logged))
    if len(elements) == 1 and "role" not in (one := fields.mapping(elements[0])) and messages.is_response(one):
        elements = messages.response_messages(one) if default_role == "assistant" else elements
    found = [message for one in elements if type(one) is dict for message in messages.native(one)]
    if len(found) < len(elements) or not all(map(_is_message, found)):
        found = [{"content": elements if all(map(_is_part, elements)) else fields.as_text(logged)}]
    return [converted for message in found for converted in _converted(message, default_role)]


def _is_message(value: Json) -> bool:
    if "role" in value or messages.is_message(value) or (value.get("type") == "reasoning" and "summary" in value):
        return True
    if fields.text(value.get("type")).endswith(("_call", "item_reference")) and not _is_part(value):
        return True
    return "type" not in value and any(key in value for key in ("content", "tool_calls"))


def _is_part(value: object) -> bool:
    return type(value) is str or all(part.get("type") in _PARTS for part in parts.translate([value]))


def _converted(message: Json, default_role: str) -> list[Json]:
    """Calls and results stand apart, so that two tracers' records of one message come out the same."""
    if "role" not in message and messages.is_item(message):
        return [message]
    role, content = role_of(message.get("role") or default_role), message.get("content")
    if type(content) is str and (inner := fields.mappings(listed(parsed(content)))) and all(map(_is_part, inner)):
        content = inner
    own, calls, results = [], fields.mappings(parsed(message.get("tool_calls"))), []
    for part in parts.translate(listed(content)):
        if part.get("type") == "tool_result":
            results.append(part | {"type": "message", "role": "tool", "tool_call_id": part.get("tool_use_id")})
        elif part.get("type") != "tool_use":
            own.append(part)
        elif not part.get("id") or all(call.get("id") != part["id"] for call in calls):
            calls.append(tool_call(part.get("id"), part.get("name"), part.get("input")))
    rest: Json = {"role": role, "content": own, "tool_calls": calls}
    rest |= {key: message.get(key) for key in ("tool_call_id", "name")}
    others = [rest] if own or calls or (role == "tool" and not results) else []
    return others + results if role == "assistant" else results + others
