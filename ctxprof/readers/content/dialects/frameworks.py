"""Messages as frameworks and agents save them, as chat messages or Responses items. A reply keeps its usage."""

from ctxprof.readers.content import fields
from ctxprof.readers.content.dialects import parts
from ctxprof.readers.content.fields import first
from ctxprof.readers.files.source import Json

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "agent": "assistant", "bot": "assistant"}
_LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "function")
_USAGE = ("usage", "usage_metadata", "usageMetadata", "token_usage", "tokenUsage", "tokens")
_PLAIN_KEYS = frozenset({"role", "content", "type", "id", "status", "name", "tool_calls", "tool_call_id"})
_PLAIN_ROLES = ("user", "assistant", "tool", "system")


def translate(message: Json) -> list[Json]:
    """The message itself if it is native or unknown. One may become several."""
    if message.get("role") in _PLAIN_ROLES and message.keys() <= _PLAIN_KEYS:
        return [message]
    if "toolCalls" in message or "toolCallId" in message:
        message = {"tool_calls": message.get("toolCalls"), "tool_call_id": message.get("toolCallId")} | message
    if message.get("toolInvocations") and "parts" not in message:  # the Vercel AI SDK before version 4.2
        used = [call | {"type": "tool-invocation"} for call in fields.mappings(message["toolInvocations"])]
        message = message | {"parts": [{"type": "text", "text": message.get("content")}, *used]}
    if type(message.get("parts")) is list:
        if message.get("kind") in ("request", "response"):
            return _pydantic_ai(message)
        return _steps(_with_details(message))
    if "callId" in message or "rawContent" in message or message.get("type") == "hosted_tool_call":
        return [_agents_item(message)]
    return [_with_details(_langchain(message) or message)]


def _with_details(message: Json) -> Json:
    """The role, and what a reply says of its request, under their usual names."""
    role = fields.text(message.get("role")).strip().lower()
    if not role:
        return message
    role = _ROLES.get(role, role)
    if role != "assistant":
        return message | {"role": role}
    details = fields.mapping(first(message, "response_metadata", "modelInfo", "metadata"))
    usage = first(message, *_USAGE) or first(details, *_USAGE)
    if any("token" in key.lower() for key in fields.mapping(message.get("metrics"))):
        usage = usage or message["metrics"]
    known = message | details | fields.mapping(usage) | fields.mapping(message.get("state"))
    return message | {
        "role": role,
        "usage": usage,
        "model": first(known, "model_name", "model", "model_id") or fields.mapping(message.get("modelInfo")).get("id"),
        "provider": first(known, "provider_name", "provider"),
        "service_tier": known.get("service_tier"),
        "stop_reason": first(known, "stop_reason", "stopReason", "finish_reason"),
        "timestamp": known.get("timestamp"),
        "context_window": known.get("maxInputTokens"),
    }


def _langchain(message: Json) -> Json | None:
    """The forms of `model_dump`, of `messages_to_dict`, and of `dumpd` and JavaScript's `toJSON`."""
    kind = message.get("type")
    if kind == "constructor" and type(path := message.get("id")) is list and path:
        kind = path[-1]
    own = fields.mapping(first(message, "kwargs", "data")) or message
    if "role" in message or "content" not in own:
        return None
    role = fields.text(kind).removesuffix("Chunk").removesuffix("Message").lower()
    if role not in _LANGCHAIN_TYPES and "role" not in own:
        return None
    extra = fields.mapping(own.get("additional_kwargs"))
    calls = fields.mappings(own.get("tool_calls")) + fields.mappings(own.get("invalid_tool_calls"))
    return own | {
        "type": "message",
        "role": own.get("role") or role,
        "tool_calls": calls or extra.get("tool_calls"),
        "reasoning_content": extra.get("reasoning_content"),
        "is_error": own.get("status") == "error" or None,
    }


def _pydantic_ai(message: Json) -> list[Json]:
    listed = fields.mappings(message["parts"])
    if message["kind"] == "response":
        reply = message | {"role": "assistant", "content": listed, "id": message.get("provider_response_id")}
        return [_with_details(reply | {"metadata": message.get("provider_details")})]
    system = [part for part in listed if part.get("part_kind") == "system-prompt"]
    own = [part for part in listed if part.get("part_kind") != "system-prompt"]
    # The instructions are repeated in every request, and sent once.
    user = {"role": "user", "content": own, "instructions": message.get("instructions") or ""}
    user["timestamp"] = message.get("timestamp")
    return [{"role": "system", "content": system}, user] if system else [user]


def _steps(message: Json) -> list[Json]:
    """Gemini's content is one message. A reply in the Vercel AI SDK's UI holds several requests, and their results."""
    plain = {key: value for key, value in message.items() if key != "parts"} | {"role": message.get("role") or "user"}
    listed = fields.mappings(message["parts"])
    if plain["role"] != "assistant" or not any("type" in part for part in listed):
        return [plain | {"content": message["parts"]}]
    steps: list[list[Json]] = [[]]
    for part in listed:
        if part.get("type") == "step-start":
            steps.append([])
        steps[-1] += parts.translate([part])
    steps = [step for step in steps if step]
    if len(steps) > 1:
        plain["usage"] = None  # an app may have saved the sum or the last step's
    found = []
    for step in steps:
        found.append(plain | {"content": [part for part in step if part.get("type") != "tool_result"]})
        if results := [part for part in step if part.get("type") == "tool_result"]:
            found.append({"role": "user", "content": results})
    return found


def _agents_item(item: Json) -> Json:
    """OpenAI Agents for JavaScript spells the Responses items in camel case."""
    kind = fields.text(item.get("type"))
    found = item | {"call_id": item.get("callId")}
    if kind.endswith("_call_result"):
        return found | {"type": kind.replace("_result", "_output"), "output": _agents_output(item.get("output"))}
    return found | {"content": item["rawContent"]} if item.get("rawContent") else found


def _agents_output(output: object) -> object:
    own = fields.mapping(output)
    if own.get("type") == "computer_screenshot":
        return own | {"image_url": own.get("data")}
    return parts.output_parts(own) if own else output
