"""Langfuse's observations, as spans in the GenAI convention."""

from collections.abc import Iterator

from ctxprof.readers.content import fields
from ctxprof.readers.content.usage_names import meaning
from ctxprof.readers.files.source import Json

_OPERATIONS = {"GENERATION": "chat", "TOOL": "execute_tool", "AGENT": "invoke_agent"}
_PLAIN_ROLES = ("system", "developer", "user", "human", "assistant", "ai", "model", "tool", "function")


def observations(record: Json) -> list[Json]:
    """Those of a trace's download, of a page of the API, or of an export with one a line."""
    listed = record.get("observations") or fields.mapping(record.get("trace")).get("observations") or record.get("data")
    return [one for one in fields.mappings(listed) or [record] if "parentObservationId" in one and "traceId" in one]


def as_span(observation: Json) -> Json:
    get = observation.get
    metadata = fields.mapping(fields.decoded(get("metadata")))
    attributes: Json = {"gen_ai.operation.name": _OPERATIONS.get(fields.text(get("type")), "task")}
    own = fields.mapping(fields.decoded(metadata.get("attributes")))  # as an OpenTelemetry tracer sent them
    if get("type") == "GENERATION":
        attributes |= _generation(observation, metadata)
        if not any("usage." in key or "token_count." in key for key in own):
            attributes |= {f"gen_ai.usage.{key}": count for key, count in _usage(observation).items()}
    return {
        "traceId": get("traceId"),
        "spanId": get("id"),
        "parentId": get("parentObservationId"),
        "name": get("name"),
        "startTime": get("startTime"),
        "endTime": get("endTime"),
        "status": {"code": get("level"), "message": get("statusMessage")},
        "attributes": own | {key: value for key, value in attributes.items() if value},
    }


def _generation(observation: Json, metadata: Json) -> Json:
    sent, reply = fields.decoded(observation.get("input")), fields.decoded(observation.get("output"))
    settings = fields.mapping(observation.get("modelParameters")) | fields.mapping(reply) | fields.mapping(sent)
    history = fields.first(fields.mapping(sent), "messages", "contents", "input", "prompt") or sent
    tools = fields.decoded(settings.get("tools") or metadata.get("tools"))
    if type(history) is list:
        tools = tools or [one["content"] for one in history if _is_tool_definition(one)]
        history = list(_with_tool_roles([one for one in history if not _is_tool_definition(one)]))
    return {
        "gen_ai.request.model": observation.get("model") or observation.get("providedModelName"),
        "gen_ai.provider.name": metadata.get("ls_provider"),
        "gen_ai.input.messages": history,
        "gen_ai.output.messages": reply,
        "gen_ai.system_instructions": fields.first(settings, "instructions", "system_instruction")
        or fields.mapping(sent).get("system"),
        "gen_ai.tool.definitions": tools,
        "openai.response.service_tier": fields.mapping(reply).get("service_tier"),
    }


def _is_tool_definition(message: object) -> bool:
    """The LangChain integration appends the tools on offer to the messages."""
    own = fields.mapping(message)
    content = fields.mapping(own.get("content"))
    return own.get("role") == "tool" and not own.get("tool_call_id") and bool({"function", "name"} & content.keys())


def _with_tool_roles(history: list[object]) -> Iterator[object]:
    """It also puts a tool's name in the place of its result's role."""
    called = set()
    for message in history:
        own = fields.mapping(message)
        for call in fields.mappings(own.get("tool_calls")):
            called.add(fields.text((fields.mapping(call.get("function")) or call).get("name")))
        role = fields.text(own.get("role"))
        yield own | {"role": "tool", "name": role} if role in called and role not in _PLAIN_ROLES else message


def _usage(observation: Json) -> dict[str, int]:
    """Langfuse takes each detail out of its count. Those that the decoder takes to be inside are put back."""
    logged = fields.mapping(observation.get("usageDetails") or observation.get("usage"))
    counts = {key: fields.count(value) for key, value in logged.items()}
    for key, count in list(counts.items()):
        side, _, detail = key.partition("_")
        if side in ("input", "output") and detail and meaning(key).kind == "nothing":
            counts[side] = counts.get(side, 0) + count
    return counts
