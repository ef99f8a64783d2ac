"""Blocks that every format has: text, calls and results."""

import re
from typing import Any

import orjson

from ctxprof.model.session import Block, Call, Place, Segment
from ctxprof.readers.content import fields

Calls = dict[str, Call]
Images = tuple[tuple[int, int], ...]

_REMINDER_OPEN, _REMINDER_CLOSE = "<system-reminder>", "</system-reminder>"
# How harnesses open the text that they send in the user's name, and what to call it.
_INJECTED = {
    "<task-notification>": "task notification",
    "<subagent_notification>": "task notification",
    "<teammate-message": "teammate message",
    "<local-command-caveat>": "command output",
    "<local-command-stdout>": "command output",
    "<local-command-stderr>": "command output",
    "<bash-stdout>": "command output",
    "<user_shell_command>": "command output",
    "<user-prompt-submit-hook>": "hook context",
    "<ide_opened_file>": "editor context",
    "<ide_selection>": "editor context",
    "<environment_context>": "environment",
    "<session_context>": "environment",
    "<user_instructions>": "project instructions",
    "# AGENTS.md instructions": "project instructions",
    "<skill>": "skill",
    "Base directory for this skill:": "skill",
    "<recommended_plugins>": "plugin list",
    "<turn_aborted>": "interruption",
    "[Request interrupted by user": "interruption",
    "This session is being continued from a previous conversation": "compaction summary",
}
_INJECTED_START = re.compile(r"\s{0,20}(" + "|".join(map(re.escape, _INJECTED)) + ")")


def user_text(text: str, at: Place, images: Images = ()) -> list[Block]:
    """Text in a user message: what a person wrote, apart from what the harness put there."""
    before, body, after = _split_reminders(text, at)
    if injected := _INJECTED_START.match(body):
        before.append(Block("system", body, at, _INJECTED[injected[1]], images=images))
    elif body or images:
        before.append(Block("user", body, at, "prompt" if body else "image", images=images))
    return before + after


def plain_text(segment: Segment, text: str, at: Place, label: str) -> list[Block]:
    return [Block(segment, text, at, label)] if text else []


def tool_call(id: str, name: str, arguments: object, at: Place, calls: Calls, *, free_form: bool = False) -> Block:
    """`arguments` is an object, JSON in a string, or with `free_form` any text."""
    call = Call(id, name or "unknown tool", {})
    if type(arguments) is str:
        text = arguments
        try:
            parsed: Any = {"input": text} if free_form else orjson.loads(text or "{}")
        except orjson.JSONDecodeError:
            parsed, call.malformed = None, True
        call.arguments = parsed if type(parsed) is dict else {"input": text}
    else:
        call.arguments = fields.mapping(arguments)
        text = arguments_text(call.arguments)
    call.block = Block("tool_call", text, at, call.name, call=call)
    calls[id] = call
    return call.block


def arguments_text(arguments: dict[str, Any]) -> str:
    return "\n".join([f"{key}: {fields.as_text(value)}" for key, value in arguments.items()])


def tool_result(
    id: str, text: str, at: Place, calls: Calls, *, images: Images = (), is_error: object = None, name: str = ""
) -> list[Block]:
    """The result of call `id`, and any reminders that ride on its edges."""
    call = calls.get(id) or calls.setdefault(id, Call(id, name or "unknown tool", {}))
    before, body, after = _split_reminders(text, at)
    result = Block("tool_result", body, at, call.name, call=call, images=images)
    call.result = result
    if type(is_error) is bool:
        call.is_error = is_error
    return [*before, result, *after]


def as_message(blocks: list[Block]) -> list[Block]:
    """Mark the blocks as one message, which has framing tokens of its own."""
    if blocks:
        blocks[0].opens_message = True
    return blocks


def _split_reminders(text: str, at: Place) -> tuple[list[Block], str, list[Block]]:
    """Only the edges count: the same tag inside the text is a file that mentions it."""
    before: list[Block] = []
    after: list[Block] = []
    start, end = 0, len(text)
    while (opening := text.find(_REMINDER_OPEN, start, start + 24)) >= 0 and not text[start:opening].strip():
        closing = text.find(_REMINDER_CLOSE, opening)
        if closing < 0:
            break
        closing += len(_REMINDER_CLOSE)
        before.append(Block("system", text[start:closing], at, "reminder"))
        start = closing
    while (closing := text.rfind(_REMINDER_CLOSE, max(start, end - 24), end)) >= 0:
        opening = text.rfind(_REMINDER_OPEN, start, closing)
        if opening < 0 or text[closing + len(_REMINDER_CLOSE) : end].strip():
            break
        after.append(Block("system", text[opening:end], at, "reminder"))
        end = opening
    if not before and not after:
        return before, text, after
    body = text[start:end]
    return before, "" if body.isspace() else body, after[::-1]
