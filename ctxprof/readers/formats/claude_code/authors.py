"""Tells what a person sent from what the harness sent in their name, and names the skill or hook behind it."""

import re

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json

_COMMAND = re.compile(r"<command-name>/?([\w:.-]{1,100})</command-name>")
_SKILL_FOLDER = re.compile(r"Base directory for this skill: [^\n]{0,500}[/\\]([\w:.-]{1,100})")
_HOOK = re.compile(r"(\w{1,40}) hook (?:feedback|blocking error)")
_FROM_AGENTS = ("peer", "coordinator")


def command_in(block: Block) -> str:
    """The slash command that a person typed."""
    found = _COMMAND.search(block.text, 0, 400) if block.text.startswith("<command-") else None
    return found[1] if found else ""


def attribute(block: Block, record: Json, skill: str = "") -> None:
    """`record` is a user record or a queued command. `skill` is the one that it follows from, if any."""
    if block.segment == "user" and (kind := _injected_kind(record)):
        block.segment, block.kind = "system", kind
    if block.kind is Kind.INJECTED and not block.name:
        if hook := _HOOK.match(block.text):
            block.kind, block.subject = Kind.HOOK, hook[1]
        elif skill and not block.images:
            block.kind = Kind.SKILL
    if block.kind is Kind.SKILL:
        folder = _SKILL_FOLDER.match(block.text)
        block.subject = skill or (folder[1] if folder else "")
    elif block.kind is Kind.HOOK:
        block.subject = block.subject or "UserPromptSubmit"


def _injected_kind(record: Json) -> Kind | None:
    if record.get("isCompactSummary"):
        return Kind.SUMMARY
    origin = fields.mapping(record.get("origin")).get("kind")
    if origin in _FROM_AGENTS:
        return Kind.AGENT_MESSAGE
    if origin not in (None, "human") or record.get("commandMode") == "task-notification":
        return Kind.NOTIFICATION
    is_injected = record.get("isMeta") or record.get("isSynthetic") or record.get("promptSource") == "system"
    return Kind.INJECTED if is_injected else None
