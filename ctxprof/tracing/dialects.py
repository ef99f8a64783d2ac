"""Gives a recorded reply the shape, and the SDK type, that the user's loop expects."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal

from ctxprof.model.session import Call, Session, Usage
from ctxprof.readers.files.source import Json
from ctxprof.tracing.script import Step
from ctxprof.tracing.values import to_json

Api = Literal["anthropic", "chat", "responses"]


def as_sdk_object(reply: Any) -> Any:
    """The type is chosen from this list by the reply's shape, never by a name in the file."""
    if not isinstance(reply, dict):
        return reply
    if "choices" in reply:
        module, name = "openai.types.chat", "ChatCompletion"
    elif isinstance(reply.get("output"), list):
        module, name = "openai.types.responses", "Response"
    elif isinstance(reply.get("content"), list):
        module, name = "anthropic.types", "Message"
    elif reply.get("role") == "assistant":
        module, name = "openai.types.chat", "ChatCompletionMessage"
    else:
        return reply
    if not find_spec(module.partition(".")[0]):
        return reply
    return getattr(import_module(module), name).construct(**reply)  # as the SDKs do: nested, without validation


def likeliest_api(session: Session, steps: list[Step]) -> Api:
    fields = [block.at.field or "" for step in steps for block in step.output if block.call]
    if any("tool_calls" in field for field in fields):
        return "chat"
    if any("content[" in field for field in fields) or any("claude" in (step.turn.model or "") for step in steps):
        return "anthropic"
    return "responses" if session.agent == "codex" or (fields and session.format == "message-list") else "chat"


def rebuild(step: Step, number: int, api: Api) -> Json:
    """A response made from a turn's blocks. Thinking is left out, since an API refuses it without its signature."""
    turn = step.turn
    texts = [block.text for block in step.output if block.segment == "assistant"]
    calls = [block.call for block in step.output if block.call and block.segment == "tool_call"]
    build = {"anthropic": _message, "chat": _completion, "responses": _response}[api]
    return {"id": turn.id or f"replay-{number}", "model": turn.model or ""} | build(texts, calls, turn.usage or Usage())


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
        "status": "completed",
        "output": said + [{"type": "function_call", "call_id": call.id, **_function(call)} for call in calls],
        "usage": {
            "input_tokens": usage.prompt,
            "input_tokens_details": {"cached_tokens": usage.cache_read},
            "output_tokens": usage.output,
            "total_tokens": usage.prompt + usage.output,
        },
    }


def _function(call: Call) -> Json:
    return {"name": call.name, "arguments": call.arguments["input"] if call.malformed else to_json(call.arguments)}
