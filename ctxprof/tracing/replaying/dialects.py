"""Gives a recorded reply the shape, and the SDK type, that the user's loop expects."""

from importlib import import_module
from typing import Any

from ctxprof.agents import agent_named
from ctxprof.model.session import Call, Session, Usage
from ctxprof.model.vendors import is_claude
from ctxprof.readers.files.source import Json
from ctxprof.tracing.http.calls import Api
from ctxprof.tracing.recording.values import to_json
from ctxprof.tracing.replaying.script import ReplayStep

_SDK_TYPES: dict[Api | None, tuple[str, str]] = {
    "anthropic": ("anthropic.types", "Message"),
    "chat": ("openai.types.chat", "ChatCompletion"),
    "responses": ("openai.types.responses", "Response"),
    "gemini": ("google.genai.types", "GenerateContentResponse"),
    None: ("openai.types.chat", "ChatCompletionMessage"),
}


def api_of(reply: Any) -> Api | None:
    """The API that a response has the shape of."""
    if not isinstance(reply, dict):
        return None
    if "choices" in reply:
        return "chat"
    if "candidates" in reply or "promptFeedback" in reply:
        return "gemini"
    if isinstance(reply.get("output"), list):
        return "responses"
    return "anthropic" if isinstance(reply.get("content"), list) else None


def as_sdk_object(reply: Any) -> Any:
    """The type is chosen from a list by the reply's shape, never by a name in the file."""
    api = api_of(reply)
    if not api and not (isinstance(reply, dict) and reply.get("role") == "assistant"):
        return reply
    module, name = _SDK_TYPES[api]
    try:
        kind = getattr(import_module(module), name)
    except ModuleNotFoundError:
        return reply
    # As the SDKs do: nested, and with no complaint about a field that they do not know.
    return kind._from_response(response=reply, kwargs={}) if api == "gemini" else kind.construct(**reply)


def likeliest_api(session: Session, steps: list[ReplayStep]) -> Api:
    fields = [block.at.field or "" for step in steps for block in step.output if block.call]
    if any("tool_calls" in field for field in fields):
        return "chat"
    if any("content[" in field for field in fields) or any(is_claude(step.model) for step in steps):
        return "anthropic"
    has_items = bool(fields) and session.format == "message-list"
    return "responses" if has_items or agent_named(session.agent).speaks_responses else "chat"


def rebuild(step: ReplayStep, api: Api) -> Json:
    """A response made from a turn's blocks. Thinking is left out, since an API refuses it without its signature."""
    turn = step.attempt.turn
    texts = [block.text for block in step.output if block.segment == "assistant"]
    calls = [block.call for block in step.output if block.call and block.segment == "tool_call"]
    id, usage = (turn and turn.id) or f"replay-{step.number}", (turn and turn.usage) or Usage()
    if api == "gemini":
        return {"responseId": id, "modelVersion": step.model} | _candidates(texts, calls, usage)
    build = {"anthropic": _message, "chat": _completion, "responses": _response}[api]
    return {"id": id, "model": step.model} | build(texts, calls, usage)


def _message(texts: list[str], calls: list[Call], usage: Usage) -> Json:
    uses = [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments} for call in calls]
    return {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "text", "text": text} for text in texts] + uses,
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {
            "input_tokens": usage.fresh,
            "cache_read_input_tokens": usage.cache_read,
            "cache_creation_input_tokens": usage.cache_write,
            "output_tokens": usage.output,
        },
    }


def _completion(texts: list[str], calls: list[Call], usage: Usage) -> Json:
    message: Json = {"role": "assistant", "content": "\n".join(texts) or None}
    if calls:
        message["tool_calls"] = [{"type": "function", "id": call.id, "function": _function(call)} for call in calls]
    return {
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": {
            "prompt_tokens": usage.prompt,
            "prompt_tokens_details": {"cached_tokens": usage.cache_read},
            "completion_tokens": usage.output,
            "total_tokens": usage.prompt + usage.output,
        },
    }


def _response(texts: list[str], calls: list[Call], usage: Usage) -> Json:
    said = [
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text, "annotations": []}]}
        for text in texts
    ]
    return {
        "object": "response",
        "created_at": 0,
        "status": "completed",
        "output": said + [{"type": "function_call", "call_id": call.id, **_function(call)} for call in calls],
        "usage": {
            "input_tokens": usage.prompt,
            "input_tokens_details": {"cached_tokens": usage.cache_read},
            "output_tokens": usage.output,
            "output_tokens_details": {"reasoning_tokens": usage.reasoning or 0},
            "total_tokens": usage.prompt + usage.output,
        },
    }


def _candidates(texts: list[str], calls: list[Call], usage: Usage) -> Json:
    asked = [{"functionCall": {"id": call.id, "name": call.name, "args": call.arguments}} for call in calls]
    content = {"role": "model", "parts": [{"text": text} for text in texts] + asked}
    return {
        "candidates": [{"index": 0, "content": content, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": usage.prompt,
            "cachedContentTokenCount": usage.cache_read,
            "candidatesTokenCount": usage.output,
            "totalTokenCount": usage.prompt + usage.output,
        },
    }


def _function(call: Call) -> Json:
    return {"name": call.name, "arguments": call.arguments["input"] if call.malformed else to_json(call.arguments)}
