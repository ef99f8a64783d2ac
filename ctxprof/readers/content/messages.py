"""Requests, responses and messages of Anthropic and OpenAI, and in the dialects that are translated into theirs."""

from typing import Any

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Place, Turn
from ctxprof.readers.content import anthropic, blocks, fields, openai, tools
from ctxprof.readers.content.blocks import Calls
from ctxprof.readers.content.dialects import bodies, frameworks
from ctxprof.readers.files.source import Json

SYSTEM_ROLES = ("system", "developer")
ROLES = (*SYSTEM_ROLES, "user", "assistant", "tool", "function")
_HOSTED_CALLS = ("web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call", "mcp_call")
_OUTPUT_FORMATS = ("output_config", "output_format", "response_format", "text")


def is_message(value: Json) -> bool:
    kind = fields.text(value.get("type"))
    if value.get("role") in ROLES:
        return "content" in value or "tool_calls" in value or "function_call" in value or kind == "additional_tools"
    return kind.endswith(("_call", "_call_output")) and "call_id" in value


def is_item(message: Json) -> bool:
    """Whether it is a Responses item other than a message. Several of those make up one response."""
    kind = message.get("type") or "message"
    return kind == "additional_tools" or (kind != "message" and message.get("role") not in ROLES)


def is_output(message: Json) -> bool:
    return openai.is_model_output(message) if is_item(message) else message.get("role") == "assistant"


def message_blocks(message: Json, at: Place, calls: Calls, *, agents_own: bool = False) -> list[Block]:
    """The blocks of one message or item. `at.field`, if set, is where it stands in its record."""
    if is_item(message):
        found = openai.item_blocks(message, at, calls, agents_own=agents_own)
        if not found and not openai.is_known_item(message):
            found = [blocks.unknown_part("user", message, at)]
        return blocks.as_message(found)
    return blocks.as_message(openai.chat_blocks(message, at, calls))


def request_messages(request: Json) -> list[Any]:
    """The history that a request body sends, as logged, with every element in its place."""
    sent = fields.first(request, "messages", "input", "contents")
    if type(sent) is str:
        return [{"role": "user", "content": sent}]
    if "contents" in request and type(sent) is dict:
        return [sent]
    return sent if type(sent) is list else []


def native(logged: object) -> list[Json]:
    """An element of a history as the messages or items that the functions here take."""
    if type(logged) is str:
        logged = {"role": "user", "content": logged}
    elif type(logged) is list and len(logged) == 2:  # LangChain's shorthand
        logged = {"role": logged[0], "content": logged[1]}
    return frameworks.translate(fields.mapping(logged))


def system_blocks(request: Json, at: Place) -> list[Block]:
    """The system prompt of a request body that keeps it apart from the messages, and the reply's schema."""
    request = bodies.request(request)
    field = "system" if request.get("system") else "instructions"
    where = fields.inside(at, field).field or field
    found = blocks.as_message(
        anthropic.message_blocks("system", bodies.system_parts(request.get(field)), at, {}, where)
    )
    return found + blocks.plain_text(
        "system", fields.as_text(output_schema(request)), at, Kind.INJECTED, "output schema"
    )


def output_schema(request: Json) -> object:
    """The schema that the reply must follow, which the server writes into the prompt."""
    for key in _OUTPUT_FORMATS:
        if setting := fields.mapping(request.get(key)):
            setting = fields.mapping(setting.get("format") or setting.get("json_schema")) or setting
            if schema := setting.get("schema"):
                return schema
    return None


def response_messages(response: Json) -> list[Json]:
    """What a response adds to the history."""
    response = bodies.response(response)
    if choices := fields.mappings(response.get("choices")):
        return [fields.mapping(choices[0].get("message")) | {"role": "assistant"}]
    if "output" in response:
        return fields.mappings(response["output"])
    return [response | {"role": "assistant"}] if "content" in response or "tool_calls" in response else []


def is_response(body: Json) -> bool:
    body = bodies.response(body)
    holds_list = any(type(body.get(key)) is list for key in ("choices", "output", "content"))
    return holds_list or body.get("role") == "assistant"


def response_turn(response: Json, at: Place) -> Turn:
    response = bodies.response(response)
    if "choices" in response or "output" in response:
        turn = openai.response_turn(response, at)
    else:
        turn = anthropic.response_turn(response, at)
    turn.provider = fields.word(response.get("provider")) or None
    made = fields.mappings(response.get("output") or response.get("content"))
    if turn.usage and not turn.passes and any(map(_ran_on_server, made)):
        turn.passes, turn.usage = [turn.usage], None  # the model ran again after the tool, and usage is the sum
    return turn


def _ran_on_server(part: Json) -> bool:
    kind = fields.text(part.get("type"))
    return kind in _HOSTED_CALLS or kind.endswith("_tool_result") or part.get("execution") == "server"


def tool_blocks(request: Json, at: Place, *, agents_own: bool = False) -> list[Block]:
    """The tool definitions of a request body."""
    request = bodies.request(request)
    field = "tools" if request.get("tools") else "functions"
    return tools.definitions(
        openai.qualified_tools(request.get(field)), fields.inside(at, field), agents_own=agents_own
    )
