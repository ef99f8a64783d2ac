"""The parts of a Gemini message."""

from typing import Any

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Place
from ctxprof.readers.content import blocks, fields, images
from ctxprof.readers.content.blocks import Calls, Images


def parts(content: object) -> list[dict[str, Any]]:
    """Content is a string, a part, or a list of either."""
    listed: list[Any] = content if type(content) is list else [content]
    return [{"text": part} if type(part) is str else part for part in listed if type(part) in (str, dict)]


def part_blocks(role: str, content: object, at: Place, calls: Calls) -> list[Block]:
    found: list[Block] = []
    for part in parts(content):
        text = fields.text(part.get("text"))
        if call := fields.mapping(part.get("functionCall")):
            name = fields.text(call.get("name"))
            found.append(blocks.tool_call(fields.text(call.get("id")) or name, name, call.get("args"), at, calls))
        elif result := fields.mapping(part.get("functionResponse")):
            found += _result(result, at, calls)
        elif part.get("thought"):
            found.append(Block("thinking", text, at, Kind.THINKING, opaque=1))  # the text is only a summary
        elif role == "model":
            found += blocks.plain_text("assistant", text, at, Kind.REPLY)
        elif found and found[-1].segment == "tool_result":  # a tool's further output follows its response
            found[-1].text += f"\n{text}" if text else ""
            found[-1].images += _images([part])
        else:
            found += blocks.user_text(text, at, _images([part]))
    return found


def _result(result: dict[str, Any], at: Place, calls: Calls) -> list[Block]:
    name, response = fields.text(result.get("name")), result.get("response")
    values = list(fields.mapping(response).values())
    return blocks.tool_result(
        fields.text(result.get("id")) or name,
        fields.as_text(values[0] if len(values) == 1 else response),
        at,
        calls,
        images=_images(fields.mappings(result.get("parts"))),
        is_error=True if fields.mapping(response).get("error") else None,
        name=name,
    )


def _images(listed: list[dict[str, Any]]) -> Images:
    attached = [fields.mapping(part.get("inlineData") or part.get("fileData")) for part in listed]
    return tuple(
        [images.attachment(one.get("mimeType"), one.get("data") or one.get("fileUri")) for one in attached if one]
    )
