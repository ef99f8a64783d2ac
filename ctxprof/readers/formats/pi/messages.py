"""pi's messages, which have one form whichever provider answered."""

from ctxprof.agents.pi import AGENT
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Place, Usage
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import blocks, fields, images, tools
from ctxprof.readers.content.blocks import Calls, Images
from ctxprof.readers.files.source import Json


def input_blocks(message: Json, at: Place, calls: Calls) -> list[Block]:
    role, (text, pictures) = message.get("role"), flatten(message.get("content"))
    if role == "user":
        return blocks.user_text(text, at, pictures)
    if role == "toolResult":
        id, name = fields.text(message.get("toolCallId")), fields.text(message.get("toolName"))
        return blocks.tool_result(id, text, at, calls, images=pictures, is_error=message.get("isError"), name=name)
    if role == "bashExecution":
        text = f"Ran `{fields.text(message.get('command'))}`\n{fields.text(message.get('output'))}"
        return [] if message.get("excludeFromContext") else [Block("system", text, at, Kind.COMMAND_OUTPUT)]
    if role == "branch_summary":
        return blocks.plain_text("system", fields.text(message.get("summary")), at, Kind.SUMMARY, "branch summary")
    return [
        Block("system", text, at, Kind.INJECTED, fields.text(message.get("customType")), "extension", images=pictures)
    ]


def output_blocks(content: object, at: Place, calls: Calls) -> list[Block]:
    found: list[Block] = []
    for index, part in enumerate(fields.mappings(content)):
        where = Place(at.file, at.line, at.message, f"message.content[{index}]")
        if part.get("type") == "toolCall":
            id, name = fields.text(part.get("id")), fields.text(part.get("name"))
            found.append(blocks.tool_call(id, name, part.get("arguments"), where, calls))
        elif part.get("type") == "thinking":
            sealed = len(fields.text(part.get("thinkingSignature")))
            found.append(Block("thinking", fields.text(part.get("thinking")), where, Kind.THINKING, opaque=sealed))
        else:
            found += blocks.plain_text("assistant", fields.text(part.get("text")), where, Kind.REPLY)
    return found


def flatten(content: object) -> tuple[str, Images]:
    parts = fields.mappings(content)
    text = fields.text(content) or "\n".join([fields.text(part["text"]) for part in parts if "text" in part])
    return text, tuple([images.dimensions(part.get("data")) for part in parts if part.get("type") == "image"])


def usage(holder: Json) -> Usage | None:
    get, count = fields.mapping(holder.get("usage")).get, fields.count
    found = Usage(count(get("input")), count(get("cacheRead")), count(get("cacheWrite")), count(get("output")))
    found.reasoning = count(get("reasoning")) or None
    if get("cacheWrite1h") is not None:
        found.cache_write_1h = min(count(get("cacheWrite1h")), found.cache_write)
    return found if found.prompt else None


class PiPrefix:
    """Recent versions log the system prompt and the tools, and then each change to them, as system messages."""

    def __init__(self) -> None:
        self._sections: dict[str, list[Block]] = {}
        self._tools: dict[str, Block] = {}

    def update(self, message: Json, at: Place, builder: ThreadBuilder) -> None:
        if text := flatten(message.get("content"))[0]:
            self._sections[""] = blocks.plain_text("system", text, at, Kind.SYSTEM_PROMPT)
        for name, section in fields.mapping(message.get("sections")).items():
            self._sections[name] = (
                [Block("system", section, at, Kind.SYSTEM_PROMPT, name)] if fields.name(section) else []
            )
        for tool in fields.mappings(message.get("toolsRemoved")):
            self._tools.pop(fields.text(tool.get("name")), None)
        for tool in fields.mappings(message.get("toolsAdded")):
            name = fields.text(tool.get("name"))
            for block in tools.definitions([tool], at, agents_own=AGENT.has_tool(name)):
                self._tools[name] = block
        builder.pin("system", [block for section in self._sections.values() for block in section])
        builder.pin("tool_definitions", list(self._tools.values()))
