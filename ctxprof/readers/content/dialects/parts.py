"""The parts of a message in any dialect, as Anthropic's. A part that is native or unknown stays as it is."""

from collections.abc import Callable, Iterable
from typing import Any

from ctxprof.readers.content import fields
from ctxprof.readers.content.fields import first
from ctxprof.readers.files.source import Json

_MEDIA_TYPE = ("mimeType", "mime_type", "mediaType", "media_type", "modality")
_DATA = ("data", "base64", "bytes", "image", "audio", "content", "url", "uri", "fileUri", "file_uri", "file_id", "id")
_NOT_SENT = (
    *("step-start", "source", "source-url", "source-document", "tool-approval-request", "tool-approval-response"),
    *("cache-point", "cachePoint", "toolAddition", "toolRemoval"),
    *("instruction-baseline", "model-settings-delta"),
)


def translate(content: Iterable[object]) -> list[Json]:
    found: list[Json] = []
    for part in content:
        if type(part) is not dict:
            found += _text(part)
        elif kind := fields.text(part.get("part_kind") or part.get("type") or part.get("kind")):
            found += _typed(kind, part)
        else:
            found += _keyed(part)
    return found


def _typed(kind: str, part: Json) -> list[Json]:
    if translator := _BY_TYPE.get(kind):
        return translator(part)
    if kind in _NOT_SENT or kind.startswith("data-"):
        return []
    if kind == "dynamic-tool" or (kind.startswith("tool-") and "state" in part):
        return _call_with_result(kind, part)
    return [part if "type" in part else {"type": kind} | part]


def _keyed(part: Json) -> list[Json]:
    """Gemini and Bedrock name a part's kind by its key. Google's client also writes the other keys, as nulls."""
    given = {key: value for key, value in part.items() if value is not None}
    signature = given.pop("thoughtSignature", None) or given.pop("thought_signature", None)
    if given.get("thought"):  # only a summary, so usage must size it even if it has no signature
        return _thinking(given | {"signature": signature or "?"})
    if signature:
        return _thinking({"signature": signature}) + _keyed(given)
    if "text" in given:
        return _text(given["text"])
    for key, value in given.items():
        if key in _BY_KEY and type(value) is dict:
            return _BY_KEY[key](value)
    if "toolCallId" in given:
        return _call(given) if first(given, "input", "args") is not None else _result(given)
    return [] if all(key in _NOT_SENT for key in given) else [given]


def _text(value: object) -> list[Json]:
    return [{"type": "text", "text": fields.as_text(value)}]


def _own_text(part: Json) -> list[Json]:
    return [part] if "text" in part and "type" in part else _text(first(part, "text", "content", "value"))


def _prompt(part: Json) -> list[Json]:
    content = part.get("content")
    return translate(content) if type(content) is list else _text(content)


def _thinking(part: Json) -> list[Json]:
    if "summary" in part or "encrypted_content" in part:  # a Responses item
        return [part]
    text = first(part, "thinking", "text", "reasoning", "content")
    return [{"type": "thinking", "thinking": text, "signature": part.get("signature")}]


def _bedrock_thinking(part: Json) -> list[Json]:
    inner = fields.mapping(first(part, "reasoningContent", "reasoning_content")) or part
    return _thinking({"signature": inner.get("redactedContent")} | fields.mapping(inner.get("reasoningText", inner)))


def _call(part: Json, name: str = "") -> list[Json]:
    id = first(part, "toolCallId", "tool_call_id", "toolUseId", "id")
    name = fields.text(first(part, "toolName", "tool_name", "name")) or name
    arguments = first(part, "input", "args", "arguments", "server_tool_call")
    return [{"type": "tool_use", "id": id, "name": name, "input": arguments}]


def _result(part: Json) -> list[Json]:
    output = first(part, "output", "result", "response", "content", "server_tool_call_response", "errorText")
    status = first(part, "status", "outcome", "state") or fields.mapping(output).get("type")
    failed = any(word in fields.text(status).lower() for word in ("error", "fail", "denied", "retry"))
    if "toolCallId" in part and fields.mapping(output).keys() >= {"type", "value"}:
        output = output["value"]
    return [
        {
            "type": "tool_result",
            "tool_use_id": first(part, "toolCallId", "tool_call_id", "toolUseId", "toolUseID", "id"),
            "name": first(part, "toolName", "tool_name", "name"),
            "content": output_parts(output),
            "is_error": failed or part.get("isError") or (False if status in ("success", "done") else None),
        }
    ]


def output_parts(output: object) -> list[Json]:
    """A tool's output is a list of parts only if all of it reads as such. Otherwise it is the tool's own JSON."""
    listed: list[Any] = output if type(output) is list else [output]
    if all(type(one) is dict and _could_be_part(one) for one in listed):
        found = translate(listed)
        if len(found) == len(listed) and all(part.get("type") in ("text", "image", "document") for part in found):
            return found
    return _text(output)


def _could_be_part(value: Json) -> bool:
    """A tool's own JSON may well have a `type` of "file" or "text"."""
    if len(value) == 1:
        [(key, inner)] = value.items()
        return key in ("text", "json") or "source" in fields.mapping(inner) or key in ("inlineData", "inline_data")
    if value.get("type") == "text":
        return "text" in value
    is_media = first(value, "type", "kind") in _MEDIA
    return is_media and any(key in value for key in ("data", "base64", "image", "source", "media_type", "mediaType"))


def _gemini_result(part: Json) -> list[Json]:
    response = fields.mapping(part.get("response"))
    output = next(iter(response.values())) if len(response) == 1 else part.get("response")
    [result] = _result(part | {"output": output, "isError": True if response.get("error") else None})
    return [result | {"content": result["content"] + translate(fields.mappings(part.get("parts")))}]


def _amp_result(part: Json) -> list[Json]:
    if not (run := fields.mapping(part.get("run"))):
        return [part]
    return _result(part | {"status": run.get("status"), "output": first(run, "result", "error", "reason")})


def _retry(part: Json) -> list[Json]:
    return _result(part | {"status": "retry"}) if part.get("tool_name") else _text(part.get("content"))


def _call_with_result(kind: str, part: Json) -> list[Json]:
    """In the Vercel AI SDK's UI messages one part is both."""
    part = fields.mapping(part.get("toolInvocation")) or part
    answered = any(key in part for key in ("output", "result", "errorText"))
    return _call(part, kind.removeprefix("tool-")) + (_result(part) if answered else [])


def _media(part: Json, kind: str = "") -> list[Json]:
    if "type" in fields.mapping(part.get("source")) or any(key in part for key in ("file", "file_data")):
        return [part]
    part = part | fields.mapping(first(part, "source", "content"))
    kind = kind or fields.text(first(part, "kind", "type"))
    media_type = fields.text(first(part, *_MEDIA_TYPE)) or kind.partition("-")[0]
    if text := part.get("text") or ("path" in part and part.get("content")):  # a file that is sent as its text
        return [{"type": "document", "source": {"type": "text", "data": fields.as_text(text)}}]
    data = first(part, *_DATA, "s3Location")
    source = {"media_type": media_type, "data": first(data, *_DATA) if type(data) is dict else data}
    return [{"type": "image" if media_type.startswith("image") else "document", "source": source}]


_MEDIA = (
    *("image", "audio", "video", "file", "media", "blob", "uri", "binary", "text-plain", "uploaded-file"),
    *("image-url", "audio-url", "video-url", "document-url", "image-data", "file-data", "file-url"),
)
_BY_TYPE: dict[str, Callable[[Json], list[Json]]] = {
    **dict.fromkeys(("text", "text-content", "system-prompt", "retry-feedback", "instruction-delta"), _own_text),
    **dict.fromkeys(("thinking", "reasoning"), _thinking),
    **dict.fromkeys(("tool-call", "tool_call", "server_tool_call", "builtin-tool-call"), _call),
    **dict.fromkeys(("tool-result", "tool-return", "builtin-tool-return", "server_tool_result"), _result),
    **dict.fromkeys(("tool_call_response", "server_tool_call_response"), _result),
    **dict.fromkeys(_MEDIA, _media),
    "user-prompt": _prompt,
    "retry-prompt": _retry,
    "reasoning_content": _bedrock_thinking,
    "tool_result": _amp_result,
    "tool-invocation": lambda part: _call_with_result("", part),
}
_BY_KEY: dict[str, Callable[[Json], list[Json]]] = {
    **dict.fromkeys(("functionCall", "function_call", "toolUse"), _call),
    **dict.fromkeys(("functionResponse", "function_response"), _gemini_result),
    **dict.fromkeys(("inlineData", "inline_data", "fileData", "file_data", "document"), _media),
    **dict.fromkeys(("executableCode", "executable_code"), lambda code: _call({"input": code}, "code_execution")),
    **dict.fromkeys(("codeExecutionResult", "code_execution_result", "toolResult"), _result),
    **dict.fromkeys(("json", "searchResult"), _text),
    "image": lambda part: _media(part, "image"),
    "audio": lambda part: _media(part, "audio"),
    "video": lambda part: _media(part, "video"),
    "reasoningContent": _bedrock_thinking,
    "citationsContent": _prompt,
    "guardContent": lambda guarded: _text(fields.mapping(guarded.get("text")).get("text")),
}
