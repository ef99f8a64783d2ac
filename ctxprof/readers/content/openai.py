"""Messages and usage of OpenAI's Chat Completions, and items and usage of its Responses API."""

from typing import Any

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Image, Place, Turn, Usage
from ctxprof.readers.content import anthropic, billing, blocks, fields, images, tools
from ctxprof.readers.content import usage as counts
from ctxprof.readers.content.blocks import Calls, Images
from ctxprof.readers.content.dialects import parts as foreign

_TEXT_PARTS = frozenset({"text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal"})
_IMAGE_PARTS = frozenset({"image_url", "input_image", "computer_screenshot"})
_FILE_PARTS = frozenset({"file", "input_file", "input_audio"})
_FILE_FIELDS = ("file", "file_id", "file_data", "file_url", "input_audio")
_SUMMARY_ITEMS = ("compaction", "compaction_summary", "context_compaction")
_INJECTED_ITEMS = ("mcp_approval_request", "mcp_approval_response", "current_time_reminder", "reasoning_deadline")
_EMPTY_ITEMS = ("item_reference", "compaction_trigger", "configuration_update")


def chat_blocks(message: dict[str, Any], at: Place, calls: Calls) -> list[Block]:
    """The blocks of a Chat Completions message."""
    role, content = fields.text(message.get("role")), message.get("content")
    if role in ("tool", "function") and not _holds_results(message):
        name = fields.text(message.get("name"))
        id = blocks.answered_call(fields.as_text(message.get("tool_call_id")), name, calls)
        text, pictures = flatten(content)
        failed = message.get("is_error")
        return blocks.tool_result(
            id, text, fields.inside(at, "content"), calls, images=pictures, is_error=failed, name=name
        )
    found = _content_blocks(role, content, at, calls)
    if role != "assistant":
        return found
    if thought := fields.text(message.get("reasoning_content") or message.get("reasoning")):
        found.insert(0, Block("thinking", thought, fields.inside(at, "reasoning_content"), Kind.THINKING))
    if refusal := fields.text(message.get("refusal")):
        found.append(Block("assistant", refusal, fields.inside(at, "refusal"), Kind.REPLY))
    among_parts = [block.call.id for block in found if block.call]  # LangChain keeps a call in both places
    for index, call in enumerate(fields.mappings(message.get("tool_calls"))):
        if call and call.get("id") not in among_parts:
            found.append(_chat_call(call, fields.inside(at, f"tool_calls[{index}]"), calls))
    if call := fields.mapping(message.get("function_call")):
        found.append(_chat_call(call, fields.inside(at, "function_call"), calls))
    return found


def _holds_results(message: dict[str, Any]) -> bool:
    """Some dialects put results that name their own calls in a tool message."""
    if message.get("tool_call_id") or not (content := fields.mappings(message.get("content"))):
        return False
    return all(part.get("type") == "tool_result" for part in foreign.translate(content))


def _chat_call(call: dict[str, Any], at: Place, calls: Calls) -> Block:
    id = fields.as_text(call.get("id")) or blocks.made_up_id(calls)
    if custom := fields.mapping(call.get("custom")):
        return blocks.tool_call(id, fields.text(custom.get("name")), custom.get("input"), at, calls, free_form=True)
    function = fields.mapping(call.get("function")) or call
    arguments = function.get("arguments", function.get("args"))
    return blocks.tool_call(id, fields.text(function.get("name")), arguments, at, calls)


def item_blocks(item: dict[str, Any], at: Place, calls: Calls, *, agents_own: bool = False) -> list[Block]:
    """The blocks of a Responses item. `agents_own` is for the tool definitions that some items carry."""
    kind = fields.text(item.get("type")) or "message"
    if kind == "message":
        return _content_blocks(fields.text(item.get("role")), item.get("content"), at, calls)
    if kind == "reasoning":
        text = flatten(item.get("content"))[0] or flatten(item.get("summary"))[0]
        # Even without its encrypted copy, the server holds reasoning that is longer than the summary.
        sealed = len(fields.text(item.get("encrypted_content"))) or int(not item.get("content"))
        return [Block("thinking", text, at, Kind.THINKING, opaque=sealed)]
    if kind in _SUMMARY_ITEMS:
        return [Block("system", "", at, Kind.SUMMARY, opaque=len(fields.text(item.get("encrypted_content"))))]
    if kind == "agent_message":
        return [Block("system", flatten(item.get("content"))[0], at, Kind.AGENT_MESSAGE, opaque=_sealed_size(item))]
    if kind in ("additional_tools", "mcp_list_tools"):
        return tools.definitions(qualified_tools(item.get("tools")), at, agents_own=agents_own, deferred=True)
    id = fields.text(item.get("call_id") or item.get("id"))
    if kind == "tool_search_output":
        loaded = tools.definitions(qualified_tools(item.get("tools")), at, agents_own=agents_own, deferred=True)
        id = blocks.answered_call(fields.text(item.get("call_id")), "tool_search", calls)
        return blocks.tool_result(id, "", at, calls, name="tool_search") + loaded
    if kind == "program":
        return [blocks.tool_call(id, "program", fields.text(item.get("code")), at, calls, free_form=True)]
    if kind.endswith("_output"):
        text, pictures = flatten(item.get("output", item.get("result")))
        return blocks.tool_result(id, text, at, calls, images=pictures, name=fields.text(item.get("name")))
    if kind.endswith("_call"):
        return _call_blocks(kind, id or blocks.made_up_id(calls), item, at, calls)
    if kind in _INJECTED_ITEMS:
        return [Block("system", fields.as_text(item), at, Kind.INJECTED, name=kind)]
    return []


def is_known_item(item: dict[str, Any]) -> bool:
    """Whether an item that gave no blocks is one that sends nothing."""
    return item.get("type") in (*_EMPTY_ITEMS, "additional_tools", "mcp_list_tools")


def _call_blocks(kind: str, id: str, item: dict[str, Any], at: Place, calls: Calls) -> list[Block]:
    name = _qualified_name(item.get("namespace"), item.get("name")) or kind.removesuffix("_call")
    if kind == "custom_tool_call":
        return [blocks.tool_call(id, name, fields.text(item.get("input")), at, calls, free_form=True)]
    arguments = item.get("arguments", item.get("action") or item.get("operation"))
    if arguments is None:
        arguments = {key: item[key] for key in ("queries", "code", "revised_prompt") if item.get(key)}
    found = [blocks.tool_call(id, name, arguments, at, calls)]
    # A tool that the server ran holds its result, if the API shows it at all.
    if kind == "image_generation_call" and item.get("result"):
        found += blocks.tool_result(id, "", at, calls, images=(images.dimensions(item["result"]),))
    elif result := item.get("error") or item.get("output") or item.get("outputs") or item.get("results"):
        text, pictures = flatten(result)
        found += blocks.tool_result(id, text, at, calls, images=pictures, is_error=bool(item.get("error")))
    return found


def qualified_tools(listed: object) -> list[dict[str, Any]]:
    """A tool list in which the members of an MCP server's namespace have the names that their calls get."""
    found = []
    for tool in fields.mappings(listed):
        if tool.get("type") == "namespace":
            members = fields.mappings(tool.get("tools"))
            found += [member | {"name": _qualified_name(tool.get("name"), member.get("name"))} for member in members]
        else:
            found.append(tool)
    return found


def _qualified_name(namespace: object, name: object) -> str:
    prefix, own = fields.text(namespace), fields.text(name)
    return f"{prefix.rstrip('_')}__{own.lstrip('_')}" if prefix.startswith("mcp__") else own


def is_model_output(item: dict[str, Any]) -> bool:
    """Whether a message or an item came in a response, as opposed to being added by the client."""
    kind = fields.text(item.get("type"))
    if kind in ("", "message"):
        return item.get("role") == "assistant"
    own = ("reasoning", "program", "program_output", "mcp_approval_request")
    return kind in own or kind.endswith("_call") or item.get("execution") == "server"


def _content_blocks(role: str, content: object, at: Place, calls: Calls) -> list[Block]:
    field = f"{at.field}.content" if at.field else "content"
    if type(content) is not list:
        return anthropic.message_blocks(role, fields.as_text(content), at, calls, field)
    found: list[Block] = []
    for index, logged in enumerate(content):
        where = Place(at.file, at.line, at.message, f"{field}[{index}]")
        for part in foreign.translate([logged]):
            found += _part_blocks(role, part, where, calls)
    return found


def _part_blocks(role: str, part: dict[str, Any], at: Place, calls: Calls) -> list[Block]:
    kind = fields.text(part.get("type"))
    if kind in _TEXT_PARTS:
        text = fields.text(part.get("text") or part.get("refusal"))
        return anthropic.message_blocks(role, text, at, calls, at.field or "")
    if image := _attachment(part):
        return [blocks.attached(role, image, at)]
    if kind == "encrypted_content":
        return [Block("user", "", at, Kind.DOCUMENT, name=kind, opaque=len(fields.as_text(part)))]
    if kind == "reasoning" or kind.endswith(("_call", "_call_output")):  # LangChain keeps items as parts
        return item_blocks(part, at, calls)
    return anthropic.part_blocks(role, part, at, calls)  # gateways also let these through


def _attachment(part: dict[str, Any]) -> Image | None:
    kind = fields.text(part.get("type"))
    if kind in _IMAGE_PARTS:
        url = part.get("image_url") or part.get("file_id") or part.get("image")
        return images.dimensions(url.get("url") if type(url) is dict else url)
    if kind in _FILE_PARTS and (data := next((part[key] for key in _FILE_FIELDS if key in part), None)):
        return images.attachment("audio" if kind == "input_audio" else None, data)
    return None


def flatten(content: object) -> tuple[str, Images]:
    """The text and the images in a message's content or a tool's output."""
    if type(content) is str:
        return content, ()
    texts: list[str] = []
    pictures: list[Image] = []
    parts: list[Any] = content if type(content) is list else [content]
    for part in parts:
        kind = fields.text(fields.mapping(part).get("type"))
        if kind in _TEXT_PARTS:
            texts.append(fields.text(part.get("text") or part.get("refusal")))
        elif kind and (image := _attachment(part)):
            pictures.append(image)
        elif kind in ("image", "document") and ("source" in part or "data" in part):
            text, more = anthropic.flatten([part])
            texts.append(text)
            pictures += more
        elif kind != "encrypted_content":
            return anthropic.flatten(foreign.output_parts(content))
    return "\n".join(texts), tuple(pictures)


def _sealed_size(item: dict[str, Any]) -> int:
    return sum(
        len(fields.text(part.get("encrypted_content"))) for part in [item, *fields.mappings(item.get("content"))]
    )


def response_turn(response: dict[str, Any], at: Place) -> Turn:
    """The turn of a chat completion or of a Responses object."""
    turn = Turn(fields.name(response.get("id")), fields.name(response.get("model")), at)
    if choices := fields.mappings(response.get("choices")):
        turn.stop_reason = fields.name(choices[0].get("finish_reason"))
    else:
        reason = fields.mapping(response.get("incomplete_details")).get("reason")
        turn.stop_reason = fields.name(reason or response.get("status"))
    billing.read(turn, response, "cache")
    if turn.usage:
        items = fields.mappings(response.get("output"))
        turn.usage.web_searches = sum(map(_is_web_search, items)) or turn.usage.web_searches
        if any(item.get("type") == "image_generation_call" for item in items):  # billed apart from usage
            turn.usage.modifiers += ("image-output",)
    return turn


def usage(logged: dict[str, Any]) -> Usage:
    return counts.read(logged, "cache")


def _is_web_search(item: dict[str, Any]) -> bool:
    """Opening a page and looking inside it are not billed as searches."""
    return item.get("type") == "web_search_call" and fields.mapping(item.get("action")).get("type") in (None, "search")
