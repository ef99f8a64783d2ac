"""Messages made of parts (the GenAI convention's, Gemini's, Bedrock's) as Chat Completions messages."""

from typing import Any

from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.spans.envelopes import first

_ROLES = {
    **dict.fromkeys(("assistant", "model", "ai", "tool-call"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "tool-response"), "tool"),
}
_CALLS = ("function_call", "functionCall", "toolUse")
_RESULTS = ("function_response", "functionResponse", "toolResult")
_MEDIA = ("blob", "uri", "file", "binary")
_UNTYPED = ("text", "inline_data", "reasoningContent", *_CALLS, *_RESULTS)
_TYPED = ("text", "tool_use", "tool_result", "thinking", "image", "image_url", "input_text", "output_text")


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
    """`logged` is a message, a list of them, or the bare content of one."""
    elements = listed(parsed(logged))
    if not all(type(one) is dict and ("role" in one or "type" not in one) and not _is_part(one) for one in elements):
        elements = [{"content": elements}]
    return [converted for message in elements for converted in _converted(message, default_role)]


def _is_part(value: object) -> bool:
    return type(value) is dict and (value.get("type") in _TYPED or any(key in value for key in _UNTYPED))


def _converted(message: Json, default_role: str) -> list[Json]:
    """Tool results become messages of their own."""
    role = role_of(message.get("role") or default_role)
    content = message.get("parts") or message.get("content")
    if type(content) is str and (inner := listed(parsed(content))) and all(map(_is_part, inner)):
        content = inner
    own: list[object] = []
    calls, results = fields.mappings(parsed(message.get("tool_calls"))), []
    for part in listed(content):
        if type(part) is not dict:
            own.append({"type": "text", "text": fields.as_text(part)})
        elif call := _inner(part, _CALLS, "tool_call"):
            arguments = first(call, "arguments", "args", "input", "server_tool_call")
            calls.append(tool_call(first(call, "id", "toolUseId"), call.get("name"), arguments))
        elif result := _inner(part, _RESULTS, "tool_call_response"):
            results.append(_result(result))
        else:
            own.append(_content_part(part))
    rest = {"role": role, "content": own, "tool_calls": calls, "tool_call_id": message.get("tool_call_id")}
    others = [rest] if own or calls or (role == "tool" and not results) else []
    return others + results if role == "assistant" else results + others


def _inner(part: Json, wrappers: tuple[str, ...], kind: str) -> Json:
    return part if part.get("type") in (kind, f"server_{kind}") else fields.mapping(first(part, *wrappers))


def _result(result: Json) -> Json:
    names = ("response", "result", "content", "server_tool_call_response")
    content = next((result[name] for name in names if name in result), None)
    if type(content) is list and all(type(one) is dict and one.keys() == {"text"} for one in content):
        content = [one | {"type": "text"} for one in content]
    message = {"role": "tool", "tool_call_id": first(result, "id", "toolUseId"), "name": result.get("name")}
    return message | {"content": content, "is_error": result["status"] == "error" if "status" in result else None}


def _content_part(part: Json) -> Json:
    kind, text = part.get("type"), first(part, "text", "content", "thinking")
    if reasoning := fields.mapping(fields.mapping(part.get("reasoningContent")).get("reasoningText")):
        return {"type": "thinking", "thinking": reasoning.get("text"), "signature": reasoning.get("signature")}
    if kind in ("reasoning", "thinking") or part.get("thought"):
        return {"type": "thinking", "thinking": text, "signature": part.get("signature")}
    if media := part if kind in _MEDIA else fields.mapping(first(part, "inline_data", "inlineData")):
        is_image = fields.text(first(media, "modality", "mime_type", "mimeType", "media_type")).startswith("image")
        data = first(media, "content", "data", "uri")
        return {"type": "image_url", "image_url": data} if is_image else {"type": "file", "file": data}
    return {"type": "text", "text": text} if kind in (None, "text") else part
