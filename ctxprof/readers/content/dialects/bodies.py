"""Requests and responses of Gemini and of Bedrock's Converse API, with the field names of Anthropic's."""

from ctxprof.readers.content import fields
from ctxprof.readers.content.dialects import frameworks, parts
from ctxprof.readers.content.fields import first
from ctxprof.readers.files.source import Json

_FOREIGN_FIELDS = frozenset(
    {"contents", "config", "systemInstruction", "system_instruction", "modelId", "toolConfig", "system_prompt"}
)
_SCHEMAS = ("responseJsonSchema", "responseSchema", "response_json_schema", "response_schema")


def request(body: Json) -> Json:
    """The messages stay as logged."""
    if _FOREIGN_FIELDS.isdisjoint(body):
        return body
    config = fields.mapping(first(body, "config", "generationConfig", "generation_config"))
    known = config | body  # Google's clients take in `config` what the API takes beside the contents
    system = first(known, "systemInstruction", "system_instruction", "system_prompt", "system")
    schema = first(config, *_SCHEMAS)
    translated = {
        "model": fields.text(first(body, "model", "modelId")).removeprefix("models/"),
        "system": first(system, "parts", "text") if type(system) is dict else system,
        "tools": known.get("tools") or fields.mapping(body.get("toolConfig")).get("tools"),
        "output_format": {"schema": schema} if schema else None,
    }
    return body | {key: value for key, value in translated.items() if value}


def system_parts(system: object) -> object:
    return parts.translate(system) if type(system) is list else system


def response(body: Json) -> Json:
    if "choices" in body or body.get("type") == "message":
        return body
    if type(body.get("candidates")) is list or "usageMetadata" in body or "promptFeedback" in body:
        return _gemini(body)
    if message := fields.mapping(fields.mapping(body.get("output")).get("message")):
        return _converse(body, message)
    made = frameworks.translate(body)  # a program may log the message that its framework gave it
    if len(made) == 1 and made[0].get("role") == "assistant":
        return made[0]
    return {"output": made} if len(made) > 1 or "callId" in body else body


def _gemini(body: Json) -> Json:
    candidate = next(iter(fields.mappings(body.get("candidates"))), {})
    usage = fields.mapping(first(body, "usageMetadata", "usage_metadata"))
    grounding = fields.mapping(first(candidate, "groundingMetadata", "grounding_metadata"))
    if type(queries := first(grounding, "webSearchQueries", "web_search_queries")) is list:
        usage = usage | {"web_search_requests": len(queries)}
    return {
        "id": first(body, "responseId", "response_id"),
        "model": fields.text(first(body, "modelVersion", "model_version")).removeprefix("models/"),
        "created": first(body, "createTime", "create_time"),
        "content": fields.mappings(fields.mapping(candidate.get("content")).get("parts")),
        "stop_reason": first(candidate, "finishReason", "finish_reason"),
        "usage": usage,
    }


def _converse(body: Json, message: Json) -> Json:
    speed = fields.mapping(body.get("performanceConfig")).get("latency")
    return {
        "content": fields.mappings(message.get("content")),
        "stop_reason": body.get("stopReason"),
        "service_tier": fields.mapping(body.get("serviceTier")).get("type"),
        "usage": fields.mapping(body.get("usage")) | {"speed": speed},
    }


def has_prefix_on_server(body: Json) -> bool:
    return bool(body.get("cachedContent") or fields.mapping(body.get("prompt")).get("id"))


def has_part_on_server(body: Json) -> bool:
    """For a request that stands alone, whose earlier responses are not in the file."""
    return has_prefix_on_server(body) or bool(body.get("previous_response_id"))
