"""Messages and usage of OpenAI's Chat Completions, and items and usage of its Responses API."""

from itertools import islice
from typing import Any

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Place, Turn, Usage
from ctxprof.readers.content import anthropic, blocks, fields, images, tools
from ctxprof.readers.content.blocks import Calls, Images

_TEXT_PARTS = frozenset({"text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal"})
_IMAGE_PARTS = frozenset({"image_url", "input_image", "computer_screenshot"})
_SEALED_PARTS = frozenset({"file", "input_file", "input_audio", "audio", "encrypted_content"})
_SEALED_FIELDS = ("file", "file_id", "file_data", "file_url", "input_audio", "encrypted_content")
_TOOL_LIST_EDITS = ("tool_addition", "tool_removal")
_SUMMARY_ITEMS = ("compaction", "compaction_summary", "context_compaction")
_PRICED_TIERS = ("priority", "flex", "batch")
_MAX_PARALLEL_CALLS = 128
_MADE_UP = "#"  # opens the id of a call that was logged without one


def chat_blocks(message: dict[str, Any], at: Place, calls: Calls) -> list[Block]:
    """The blocks of a Chat Completions message."""
    role, content = fields.text(message.get("role")), message.get("content")
    if role in ("tool", "function"):
        name = fields.text(message.get("name"))
        id = _answered_call(fields.as_text(message.get("tool_call_id")), name, calls)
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
    for index, call in enumerate(fields.mappings(message.get("tool_calls"))):
        if call:
            found.append(_chat_call(call, fields.inside(at, f"tool_calls[{index}]"), calls))
    if call := fields.mapping(message.get("function_call")):
        found.append(_chat_call(call, fields.inside(at, "function_call"), calls))
    return found


def _chat_call(call: dict[str, Any], at: Place, calls: Calls) -> Block:
    id = fields.as_text(call.get("id")) or _made_up_id(calls)
    if custom := fields.mapping(call.get("custom")):
        return blocks.tool_call(id, fields.text(custom.get("name")), custom.get("input"), at, calls, free_form=True)
    function = fields.mapping(call.get("function")) or call
    arguments = function.get("arguments", function.get("args"))
    return blocks.tool_call(id, fields.text(function.get("name")), arguments, at, calls)


def _made_up_id(calls: Calls) -> str:
    return f"{_MADE_UP}{len(calls) + 1}"


def _answered_call(id: str, name: str, calls: Calls) -> str:
    """Where the call or its result has no id, a result answers the first call of the last turn that still waits."""
    if id in calls:
        return id
    recent = [call for call in islice(reversed(calls.values()), _MAX_PARALLEL_CALLS) if call.block]
    for call in reversed(recent):
        waits = not call.result and call.turn == recent[0].turn
        if waits and name in ("", call.name) and (not id or call.id.startswith(_MADE_UP)):
            return call.id
    return id or _made_up_id(calls)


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
        id = _answered_call(fields.text(item.get("call_id")), "tool_search", calls)
        return blocks.tool_result(id, "", at, calls, name="tool_search") + loaded
    if kind.endswith("_output"):
        text, pictures = flatten(item.get("output"))
        return blocks.tool_result(id, text, at, calls, images=pictures, name=fields.text(item.get("name")))
    if kind.endswith("_call"):
        return _call_blocks(kind, id or _made_up_id(calls), item, at, calls)
    return []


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
    return kind == "reasoning" or kind.endswith("_call") or item.get("execution") == "server"


def _content_blocks(role: str, content: object, at: Place, calls: Calls) -> list[Block]:
    field = f"{at.field}.content" if at.field else "content"
    if type(content) is not list:
        return anthropic.message_blocks(role, fields.as_text(content), at, calls, field)
    found: list[Block] = []
    for index, part in enumerate(content):
        where = Place(at.file, at.line, at.message, f"{field}[{index}]")
        kind = fields.text(part.get("type")) if type(part) is dict else "text"
        if kind in _TEXT_PARTS or (not kind and "text" in part):
            text = fields.text(part.get("text") or part.get("refusal") if type(part) is dict else part)
            found += anthropic.message_blocks(role, text, at, calls, where.field or field)
        elif kind in _IMAGE_PARTS:
            found += blocks.user_text("", where, flatten([part])[1])
        elif kind in _SEALED_PARTS:
            name, size = kind.removeprefix("input_"), len(fields.as_text(part))
            found.append(Block("user", "", where, Kind.DOCUMENT, name=name, opaque=size))
        elif kind not in _TOOL_LIST_EDITS:  # Anthropic's parts, which gateways also let through
            for block in anthropic.message_blocks(role, [part], at, calls):
                block.at = where
                if role == "assistant" and block.segment == "user":  # a part of unknown kind
                    block.segment = "assistant"
                found.append(block)
    return found


def flatten(content: object) -> tuple[str, Images]:
    """The text and the images in a message's content or a tool's output."""
    if type(content) is str:
        return content, ()
    texts: list[str] = []
    pictures: list[tuple[int, int]] = []
    parts: list[Any] = content if type(content) is list else [content]
    for part in parts:
        kind = fields.text(fields.mapping(part).get("type"))
        if kind in _TEXT_PARTS:
            texts.append(fields.text(part.get("text") or part.get("refusal")))
        elif kind in _IMAGE_PARTS:
            url = part.get("image_url")
            pictures.append(images.dimensions(url.get("url") if type(url) is dict else url))
        elif kind in ("image", "document") and ("source" in part or "data" in part):
            text, more = anthropic.flatten([part])
            texts.append(text)
            pictures += more
        elif kind not in _SEALED_PARTS or not any(key in part for key in _SEALED_FIELDS):
            return fields.as_text(content), ()  # a tool's own JSON, whose shape is part of its text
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
    total = usage(fields.mapping(response.get("usage")))
    if not total.prompt:
        return turn
    if (tier := response.get("service_tier")) in _PRICED_TIERS:
        total.modifiers = (tier,)
    total.web_searches = sum(map(_is_web_search, fields.mappings(response.get("output"))))
    turn.usage = total
    return turn


def _is_web_search(item: dict[str, Any]) -> bool:
    """Opening a page and looking inside it are not billed as searches."""
    return item.get("type") == "web_search_call" and fields.mapping(item.get("action")).get("type") in (None, "search")


def usage(logged: dict[str, Any]) -> Usage:
    """Usage whose prompt count includes the cached tokens: both of OpenAI's APIs, Codex, LiteLLM and DeepSeek."""
    get, count = logged.get, fields.count
    prompt = count(get("prompt_tokens") or get("input_tokens"))
    details = fields.mapping(get("prompt_tokens_details") or get("input_tokens_details"))
    read = count(
        details.get("cached_tokens")
        or get("cached_input_tokens")
        or get("cache_read_input_tokens")
        or get("prompt_cache_hit_tokens")
    )
    written = count(
        details.get("cache_write_tokens")
        or details.get("cache_creation_tokens")
        or get("cache_write_input_tokens")
        or get("cache_creation_input_tokens")
    )
    # A count that has no room for the cached tokens does not include them: some gateways fold in none, or only reads.
    fresh = next(rest for rest in (prompt - read - written, prompt - read, prompt) if rest >= 0)
    found = Usage(fresh, read, written, count(get("completion_tokens") or get("output_tokens")))
    if lifetimes := fields.mapping(details.get("cache_creation_token_details")):
        found.cache_write_1h = min(count(lifetimes.get("ephemeral_1h_input_tokens")), found.cache_write)
    output_details = fields.mapping(get("completion_tokens_details") or get("output_tokens_details"))
    if (reasoning := output_details.get("reasoning_tokens", get("reasoning_output_tokens"))) is not None:
        found.reasoning = count(reasoning)
    return found
