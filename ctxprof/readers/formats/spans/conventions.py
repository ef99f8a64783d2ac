"""What each convention calls the parts of a model call. Content comes out as a Chat Completions request."""

from typing import Literal

from ctxprof.model.session import Turn
from ctxprof.readers.content import fields, usage
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.spans import parts
from ctxprof.readers.formats.spans.envelopes import TracedSpan, first, indexed
from ctxprof.readers.formats.spans.parts import parsed

Kind = Literal["model", "tool", "agent", "other"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("llm", "chat", "generate_content", "text_completion", "completion"), "model"),
    **dict.fromkeys(("tool", "execute_tool"), "tool"),
    **dict.fromkeys(("agent", "invoke_agent", "workflow", "invoke_workflow"), "agent"),
    **dict.fromkeys(("prompt", "embedding", "embeddings", "rerank", "reranker"), "other"),
    **dict.fromkeys(("retriever", "retrieval", "guardrail", "evaluator", "create_agent"), "other"),
}
_STEPS = ("chain", "task")  # they matter only where they hold a sum of usage
_KIND_NAMES = ("openinference.span.kind", "gen_ai.operation.name", "llm.request.type", "traceloop.span.kind")
_USAGE_PREFIXES = ("gen_ai.usage.", "llm.token_count.", "llm.usage.", "ai.usage.")
_PRICED_SETTINGS = ("service_tier", "speed", "inference_geo")
_PROVIDER_NAMES = ("server.address", "llm.provider", "gen_ai.provider.name", "gen_ai.system")
_ADK_REQUEST, _ADK_RESPONSE = "gcp.vertex.agent.llm_request", "gcp.vertex.agent.llm_response"
_EVENT_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
JSON_CONTENT = ("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.tool.definitions", _ADK_REQUEST)


def kind_of(span: TracedSpan, turn: Turn) -> Kind:
    """Tracers make up operation names of their own, so an unknown one goes by what the span records."""
    operation = fields.text(span.first(*_KIND_NAMES)).lower()
    counted = turn.usage and "embed" not in span.name.lower()
    if operation in _STEPS:
        return "agent" if counted else "other"
    if operation in _KINDS:
        return _KINDS[operation]
    return "model" if counted or span.first(_ADK_REQUEST, "gen_ai.output.messages", "gen_ai.prompt.0.role") else "other"


def turn_of(span: TracedSpan) -> Turn:
    model = span.first("gen_ai.response.model", "llm.model_name", "gen_ai.request.model", "ai.model.id")
    turn = Turn(fields.name(span.first("gen_ai.response.id")), fields.name(model), span.at)
    counts = usage.read(_counts(span), "cache")
    counts.modifiers = tuple(dict.fromkeys(counts.modifiers + _settings(span)))
    turn.provider = fields.word(span.first(*_PROVIDER_NAMES)) or None
    reason = parsed(
        span.first("gen_ai.response.finish_reasons", "gen_ai.completion.0.finish_reason", "llm.finish_reason")
    )
    turn.stop_reason = fields.name(reason[0] if type(reason) is list and reason else reason)
    turn.usage, turn.started, turn.ended = counts if counts.prompt else None, span.started, span.ended
    return turn


def _counts(span: TracedSpan) -> Json:
    return {
        key.removeprefix(prefix): value
        for key, value in span.attributes.items()
        if key.startswith(_USAGE_PREFIXES)
        for prefix in _USAGE_PREFIXES
        if key.startswith(prefix)
    }


def _settings(span: TracedSpan) -> tuple[str, ...]:
    """The tier that the response names counts, and the one that was asked for only where there is none."""
    asked = fields.mapping(parsed(span.attributes.get("llm.invocation_parameters")))
    values = {name: asked.get(name) for name in _PRICED_SETTINGS}
    logged = [key for key in span.attributes if key.endswith(_PRICED_SETTINGS)]
    for key in sorted(logged, key=lambda key: "request" not in key):
        values[key.rpartition(".")[2]] = span.attributes[key]
    return tuple([modifier for name in _PRICED_SETTINGS for modifier in usage.setting(values[name])])


def content_of(span: TracedSpan) -> tuple[Json, list[Json]]:
    """The request and the reply. A span may speak several conventions: the first that has a part wins."""
    values = span.attributes
    adk = fields.mapping(parsed(values.get(_ADK_REQUEST)))
    settings = fields.mapping(adk.get("config") or parsed(values.get("llm.invocation_parameters")))
    request = {"messages": _history(span, adk, settings), "tools": _tools(values, settings)}
    return {key: value for key, value in request.items() if value}, _output(span)


def _history(span: TracedSpan, adk: Json, settings: Json) -> list[Json]:
    values = span.attributes
    history = (
        _openinference(values, "llm.input_messages")
        or parts.chat_messages(first(values, "gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages"), "user")
        or _older(values, "gen_ai.prompt")
        or _from_events(span)
        or parts.chat_messages(adk.get("contents"), "user")
    )
    if history and history[0].get("role") == "system":
        return history
    instructions = values.get("gen_ai.system_instructions") or settings.get("system_instruction")
    return parts.chat_messages(instructions, "system") + history


def _output(span: TracedSpan) -> list[Json]:
    values = span.attributes
    output = (
        _openinference(values, "llm.output_messages")
        or parts.chat_messages(first(values, "gen_ai.output.messages", "gen_ai.completion"), "assistant")
        or _older(values, "gen_ai.completion")[:1]  # any others are alternatives
        or _choice_from_events(span)
        or parts.chat_messages(fields.mapping(parsed(values.get(_ADK_RESPONSE))).get("content"), "assistant")
        or _vercel_reply(values)
    )
    return [message if message.get("role", "tool") == "tool" else message | {"role": "assistant"} for message in output]


def _tools(values: Json, settings: Json) -> object:
    return (
        [parsed(tool.get("tool.json_schema")) for tool in indexed(values, "llm.tools")]
        or [parsed(tool) for tool in parts.listed(parsed(first(values, "gen_ai.tool.definitions", "ai.prompt.tools")))]
        or [_older_tool(tool) for tool in indexed(values, "llm.request.functions")]
        or settings.get("tools")
    )


def _vercel_reply(values: Json) -> list[Json]:
    text = [{"text": values["ai.response.text"]}] if values.get("ai.response.text") else []
    return parts.chat_messages(text + parts.listed(parsed(values.get("ai.response.toolCalls"))), "assistant")


def _openinference(values: Json, prefix: str) -> list[Json]:
    found = []
    for logged in indexed(values, prefix):
        contents = [_openinference_part(part) for part in indexed(logged, "message.contents")]
        calls = [
            parts.tool_call(*(call.get(f"tool_call.{name}") for name in ("id", "function.name", "function.arguments")))
            for call in indexed(logged, "message.tool_calls")
        ]
        if name := logged.get("message.function_call_name"):
            calls.append(parts.tool_call(None, name, logged.get("message.function_call_arguments_json")))
        message = {
            "role": parts.role_of(logged.get("message.role"), logged.get("message.tool_call_id")),
            "content": [part for part in contents if part] or logged.get("message.content"),
            "name": logged.get("message.name"),
            "tool_call_id": logged.get("message.tool_call_id"),
            "tool_calls": calls,
        }
        found.append(message)
    return found if any(message["content"] or message["tool_calls"] for message in found) else []


def _openinference_part(part: Json) -> Json:
    kind, text = part.get("message_content.type"), part.get("message_content.text")
    if kind == "image":
        return {"type": "image_url", "image_url": part.get("message_content.image.image.url")}
    if kind == "reasoning":
        return {"type": "thinking", "thinking": text, "signature": part.get("message_content.signature")}
    return {"type": "text", "text": text} if text else {}


def _older(values: Json, prefix: str) -> list[Json]:
    found = []
    for logged in indexed(values, prefix):
        calls = [{"function": call, "id": call.get("id")} for call in indexed(logged, "tool_calls")]
        found += parts.chat_messages(logged | {"tool_calls": calls}, "user")
    return found


def _older_tool(tool: Json) -> Json:
    return tool | {"parameters": parsed(first(tool, "parameters", "input_schema", "arguments"))}


def _from_events(span: TracedSpan) -> list[Json]:
    """For a while the convention had one event a message."""
    found = []
    for name, values in span.events:
        if role := _EVENT_ROLES.get(name):
            body = fields.mapping(parsed(values.get("gen_ai.event.content"))) or values
            found += parts.chat_messages({"role": role, "tool_call_id": body.get("id")} | body, role)
    return found


def _choice_from_events(span: TracedSpan) -> list[Json]:
    values = next((values for name, values in span.events if name == "gen_ai.choice"), {})
    body = fields.mapping(parsed(values.get("gen_ai.event.content"))) or values
    nested = {key.removeprefix("message."): value for key, value in body.items() if key.startswith("message.")}
    return parts.chat_messages(body.get("message") or nested, "assistant")
