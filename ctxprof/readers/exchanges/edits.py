"""Context editing: the server clears old content that the logged request still holds."""

from ctxprof.readers.content import fields
from ctxprof.readers.exchanges.pool import Message
from ctxprof.readers.files.source import Json


def applied(request: Json, response: Json) -> list[Json]:
    """The edits that a response reports, each with the settings that the request gave it."""
    done = fields.mappings(fields.mapping(response.get("context_management")).get("applied_edits"))
    asked = fields.mappings(fields.mapping(request.get("context_management")).get("edits"))
    settings = {fields.text(edit.get("type")): edit for edit in asked}
    return [settings.get(fields.text(edit.get("type")), {}) | edit for edit in done]


def cleared_positions(history: list[Message], edits: list[Json]) -> set[int]:
    """Which blocks of the history, counted from 0, the model did not see. The server clears the oldest."""
    cleared: set[int] = set()
    for edit in edits:
        cleared.update(_tool_uses(history, edit), _thinking(history, edit))
    return cleared


def _tool_uses(history: list[Message], edit: Json) -> list[int]:
    excluded, with_inputs = _names(edit.get("exclude_tools")), edit.get("clear_tool_inputs")
    calls: dict[str, tuple[int, str]] = {}
    uses = []
    for position, block in enumerate(block for message in history for block in message.blocks):
        if block.call and block.segment == "tool_call":
            calls[block.call.id] = position, block.call.name
        elif block.call:
            call_position, name = calls.get(block.call.id, (position, ""))
            if name not in excluded:
                both = with_inputs is True or name in _names(with_inputs)
                uses.append([position, call_position] if both else [position])
    return [position for use in uses[: fields.count(edit.get("cleared_tool_uses"))] for position in use]


def _thinking(history: list[Message], edit: Json) -> list[int]:
    """A turn here is the assistant's: all that it thought between two prompts."""
    turns: list[list[int]] = [[]]
    for position, block in enumerate(block for message in history for block in message.blocks):
        if block.segment == "thinking":
            turns[-1].append(position)
        elif block.segment == "user" and turns[-1]:
            turns.append([])
    return [position for turn in turns[: fields.count(edit.get("cleared_thinking_turns"))] for position in turn]


def _names(value: object) -> list[object]:
    return value if type(value) is list else []
