"""Blocks that every format has: text, calls and results."""

import re
from itertools import islice
from typing import Any

import orjson

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Call, Image, Place, Segment, Usage
from ctxprof.readers.content import fields

Calls = dict[str, Call]
Images = tuple[Image, ...]

_MAX_PARALLEL_CALLS = 128
_TOOL_NAME = re.compile(r"[\w.:/\\@~-]{1,200}(?: [\w-]{1,30}){0,5}")  # some frameworks allow a few words
_MADE_UP = "#"  # opens the id of a call that was logged without one
_REMINDER_OPEN, _REMINDER_CLOSE = "<system-reminder>", "</system-reminder>"
_EDGE = 24  # characters, which leave room for a few blanks beside either tag
# How harnesses open the text that they send in the user's name, its kind and its name.
_INJECTED = {
    "<task-notification>": (Kind.NOTIFICATION, ""),
    "<subagent_notification>": (Kind.NOTIFICATION, ""),
    "<teammate-message": (Kind.AGENT_MESSAGE, "teammate message"),
    "<local-command-caveat>": (Kind.COMMAND_OUTPUT, ""),
    "<local-command-stdout>": (Kind.COMMAND_OUTPUT, ""),
    "<local-command-stderr>": (Kind.COMMAND_OUTPUT, ""),
    "<bash-stdout>": (Kind.COMMAND_OUTPUT, ""),
    "<user_shell_command>": (Kind.COMMAND_OUTPUT, ""),
    "<user-prompt-submit-hook>": (Kind.HOOK, ""),
    "<ide_opened_file>": (Kind.INJECTED, "editor context"),
    "<ide_selection>": (Kind.INJECTED, "editor context"),
    "<environment_context>": (Kind.ENVIRONMENT, ""),
    "<session_context>": (Kind.ENVIRONMENT, ""),
    "<user_instructions>": (Kind.INSTRUCTIONS, ""),
    "# AGENTS.md instructions": (Kind.INSTRUCTIONS, ""),
    "<skill>": (Kind.SKILL, ""),
    "Base directory for this skill:": (Kind.SKILL, ""),
    "<recommended_plugins>": (Kind.INJECTED, "plugin list"),
    "<turn_aborted>": (Kind.INTERRUPTION, ""),
    "[Request interrupted by user": (Kind.INTERRUPTION, ""),
    "This session is being continued from a previous conversation": (Kind.SUMMARY, ""),
}
_INJECTED_START = re.compile(r"\s{0,20}(" + "|".join(map(re.escape, _INJECTED)) + ")")


def user_text(text: str, at: Place, images: Images = ()) -> list[Block]:
    """Text in a user message: what a person wrote, apart from what the harness put there."""
    before, body, after = _split_reminders(text, at)
    if injected := _INJECTED_START.match(body):
        kind, name = _INJECTED[injected[1]]
        before.append(Block("system", body, at, kind, name=name, images=images))
    elif body or images:
        before.append(Block("user", body, at, Kind.PROMPT if body else Kind.IMAGE, images=images))
    return before + after


def attached(role: str, image: Image, at: Place) -> Block:
    kind = Kind.DOCUMENT if image.stands_for else Kind.IMAGE
    return Block("assistant" if role == "assistant" else "user", "", at, kind, name=image.stands_for, images=(image,))


def unknown_part(role: str, part: dict[str, Any], at: Place) -> Block:
    """Its JSON stands in for it, which only usage can show to be right."""
    name = fields.word(part.get("type") or next(iter(part), ""))
    text = fields.as_text({key: value for key, value in part.items() if "encrypted" not in key})
    return Block("assistant" if role == "assistant" else "user", text, at, Kind.UNKNOWN, name=name)


def plain_text(segment: Segment, text: str, at: Place, kind: Kind, name: str = "") -> list[Block]:
    return [Block(segment, text, at, kind, "", name)] if text else []


def tool_call(id: str, name: str, arguments: object, at: Place, calls: Calls, *, free_form: bool = False) -> Block:
    """`arguments` is an object, JSON in a string, or with `free_form` any text."""
    call = Call(id, _tool_name(name), fields.mapping(arguments))
    if type(arguments) is str:
        text = arguments
        try:
            parsed: Any = {"input": text} if free_form else orjson.loads(text or "{}")
        except orjson.JSONDecodeError:
            parsed, call.malformed = None, True
        call.arguments = parsed if type(parsed) is dict else {"input": text}
    else:
        text = arguments_text(call.arguments)
    call.block = Block("tool_call", text, at, Kind.TOOL, "", call.name, call)
    calls[id] = call
    return call.block


def _tool_name(logged: str) -> str:
    """A model that garbles a call may put arguments or prose where the name belongs."""
    if logged.isidentifier() or _TOOL_NAME.fullmatch(logged):
        return logged
    return re.split(r"[^\w.-]", logged, maxsplit=1)[0][:64] + "…" if logged else "unknown tool"


def made_up_id(calls: Calls) -> str:
    return f"{_MADE_UP}{len(calls) + 1}"


def answered_call(id: str, name: str, calls: Calls) -> str:
    """Where the call or its result has no id, a result answers the first call of the last turn that still waits."""
    if id in calls:
        return id
    recent = [call for call in islice(reversed(calls.values()), _MAX_PARALLEL_CALLS) if call.block]
    for call in reversed(recent):
        waits = not call.result and call.turn == recent[0].turn
        if waits and name in ("", call.name) and (not id or call.id.startswith(_MADE_UP)):
            return call.id
    return id or made_up_id(calls)


def arguments_text(arguments: dict[str, Any]) -> str:
    return "\n".join([f"{key}: {fields.as_text(value)}" for key, value in arguments.items()])


def tool_result(
    id: str, text: str, at: Place, calls: Calls, *, images: Images = (), is_error: object = None, name: str = ""
) -> list[Block]:
    """The result of call `id`, and any reminders that ride on its edges."""
    call = calls.get(id) or calls.setdefault(id, Call(id, _tool_name(name), {}))
    before, body, after = _split_reminders(text, at)
    result = call.result = Block("tool_result", body, at, Kind.TOOL, "", call.name, call)
    result.images = images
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
    if _REMINDER_OPEN not in text[:_EDGE] and _REMINDER_CLOSE not in text[-_EDGE:]:
        return before, text, after
    start, end = 0, len(text)
    while (opening := text.find(_REMINDER_OPEN, start, start + _EDGE)) >= 0 and not text[start:opening].strip():
        closing = text.find(_REMINDER_CLOSE, opening)
        if closing < 0:
            break
        closing += len(_REMINDER_CLOSE)
        before.append(Block("system", text[start:closing], at, Kind.REMINDER))
        start = closing
    while (closing := text.rfind(_REMINDER_CLOSE, max(start, end - _EDGE), end)) >= 0:
        opening = text.rfind(_REMINDER_OPEN, start, closing)
        if opening < 0 or text[closing + len(_REMINDER_CLOSE) : end].strip():
            break
        after.append(Block("system", text[opening:end], at, Kind.REMINDER))
        end = opening
    if not before and not after:
        return before, text, after
    body = text[start:end]
    return before, "" if body.isspace() else body, after[::-1]


def keep_reasoning_size(output: list[Block], usage: Usage | None) -> None:
    """For a reply that a fork inherits. It is no turn, so the ledger will not see its usage."""
    thinking = [block for block in output if block.segment == "thinking"]
    if usage and usage.reasoning:
        for block in thinking:
            block.logged_tokens = usage.reasoning // len(thinking)
