"""What Codex adds to the items of the Responses API: the kinds of injected text, and how its calls ended."""

import re

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Call, Place
from ctxprof.readers.content import blocks, fields, openai, tools
from ctxprof.readers.content.blocks import Calls
from ctxprof.readers.files.source import Json

_OPENING_TAG = re.compile(r"<([a-z][a-z_ -]{2,40})>")
# Older versions mark what they send in the user's name only by an element around it.
_WRAPPED = re.compile(r"<((?:user|hook|goal|codex|subagent|turn)_[a-z_]{2,30})\b.*</\1>", re.DOTALL)
_SKILL_NAME = re.compile(r"<name>([\w:.-]{1,100})</name>")
_ENCRYPTED = re.compile(r"gAAAAA[\w=-]{60,}")  # how a message to another agent is logged
_WALL_TIME = re.compile(r"^Wall time:? (\d{1,9}(?:\.\d+)?) seconds$", re.MULTILINE)
_HEADER_CHARACTERS = 300
_PLAN_SECTION = re.compile(r"^## (?:Planning|`update_plan`|Plan tool)$(?:\n(?!##? ).*)*\n?", re.MULTILINE)


def decode(item: Json, at: Place, calls: Calls) -> list[Block]:
    found = blocks.as_message(openai.item_blocks(item, at, calls, agents_own=True))
    kind, role = item.get("type"), item.get("role")
    if role in ("user", "developer"):
        _name_injected_text(found, item)
    elif kind == "function_call":
        _hide_encrypted_message(found[0])
    elif found and found[0].call and (wall_time := _WALL_TIME.search(found[0].text, 0, _HEADER_CHARACTERS)):
        found[0].call.seconds = float(wall_time[1])  # the timestamps include any wait for the user's approval
    return found


def _hide_encrypted_message(block: Block) -> None:
    if block.call and _ENCRYPTED.fullmatch(sealed := fields.text(block.call.arguments.get("message"))):
        block.text, block.opaque = block.text.replace(sealed, ""), len(sealed)
        block.call.arguments["message"] = ""


def kinds_of(item: Json) -> list[str]:
    """What newer versions say that each part of a message is."""
    kinds = fields.mapping(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
    return [fields.text(kind) for kind in kinds] if type(kinds) is list else []


def _name_injected_text(found: list[Block], item: Json) -> None:
    kinds = kinds_of(item)
    for index, block in enumerate(found):
        kind = kinds[index] if len(kinds) == len(found) else ""
        if block.kind is Kind.SYSTEM_PROMPT:
            tag = _OPENING_TAG.match(block.text)
            block.name = re.sub("[_-]", " ", tag[1]) if tag else "developer message"
            block.kind = Kind.SKILL_LIST if block.name.startswith("skills") else Kind.INJECTED
        elif block.kind is Kind.PROMPT and "." in kind and not kind.startswith("user."):
            block.segment, block.kind, block.name = "system", Kind.INJECTED, kind.partition(".")[0].replace("_", " ")
        elif block.kind is Kind.PROMPT and not kind and (wrapped := _WRAPPED.fullmatch(block.text.rstrip())):
            block.segment, block.kind, block.name = "system", Kind.INJECTED, wrapped[1].replace("_", " ")
        if block.kind is Kind.INJECTED and (kind.startswith("hook") or block.name.startswith("hook")):
            block.kind, block.name = Kind.HOOK, ""
        elif block.kind is Kind.SKILL and (skill := _SKILL_NAME.search(block.text, 0, _HEADER_CHARACTERS)):
            block.subject = skill[1]


def extra_tools(meta: Json, at: Place) -> list[Block]:
    """The tools that an app gave Codex. Codex's own are not logged."""
    listed = [
        tool
        for group in fields.mappings(meta.get("dynamic_tools"))
        for tool in fields.mappings(group.get("tools")) or [group]
    ]
    return tools.definitions([tool for tool in listed if not tool.get("deferLoading")], at, agents_own=True)


def note_outcome(event: Json, calls: Calls) -> None:
    """Take a call's exit code or failure from an event that is meant for the screen."""
    call = calls.get(fields.text(event.get("call_id") or event.get("id"))) or _script_that_ran(event, calls)
    # A process that outlives its call ends later, and the model learns of that from another call.
    if not call or call.result:
        return
    if type(event.get("exit_code")) is int:
        call.exit_code = event["exit_code"]
    elif event.get("status") in ("failed", "declined") or event.get("success") is False:
        call.is_error = True
    elif result := fields.mapping(event.get("result")):
        call.is_error = "Err" in result or fields.mapping(result.get("Ok", result)).get("isError") is True


def _script_that_ran(event: Json, calls: Calls) -> Call | None:
    """Newer models call tools from a script. One that runs a single command ends as that command does."""
    command, latest = event.get("command"), next(reversed(calls.values()), None)
    if not latest or type(command) is not list or not command:
        return None
    script = fields.text(latest.arguments.get("input"))
    return latest if script.count("tools.") == 1 and fields.as_text([command[-1]])[2:-2] in script else None


def system_prompt(meta: Json) -> str:
    """As it is sent. Recent versions have the plan tool off by default, and then cut its sections from the prompt."""
    logged = fields.mapping(meta.get("base_instructions"))
    version = [fields.count(part) for part in fields.text(meta.get("cli_version")).split(".")[:2]]
    is_cut = version >= [0, 163] and fields.mapping(logged.get("provenance")).get("type") == "model"
    return _PLAN_SECTION.sub("", fields.text(logged.get("text"))) if is_cut else fields.text(logged.get("text"))
