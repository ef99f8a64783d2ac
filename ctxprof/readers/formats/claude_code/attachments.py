"""What an attachment record sends to the model. Only recent versions log the wording around its fields."""

from collections.abc import Callable

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Place
from ctxprof.readers.content import anthropic, blocks, fields
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.claude_code import authors

_NEVER_SENT = frozenset(
    """async_hook_response command_permissions credential_org goal_status hook_cancelled hook_non_blocking_error
    hook_system_message model_call output_style structured_output""".split()  # noqa: SIM905
)


def _field(*path: str) -> Callable[[Json], str]:
    def read(attachment: Json) -> str:
        value: object = attachment
        for key in path:
            value = fields.mapping(value).get(key)
        return anthropic.flatten(value)[0]

    return read


def _hook_output(attachment: Json) -> str:
    adds_context = attachment.get("hookEvent") in ("SessionStart", "UserPromptSubmit")
    return fields.text(attachment.get("content")) if adds_context else ""


def _tasks(attachment: Json) -> str:
    tasks = fields.mappings(attachment.get("content"))
    return "\n".join(
        f"#{task.get('id')}. [{task.get('status')}] {task.get('subject') or task.get('content')}" for task in tasks
    )


def _diagnostics(attachment: Json) -> str:
    lines = []
    for file in fields.mappings(attachment.get("files")):
        lines.append(fields.text(file.get("uri")).rpartition("/")[2] + ":")
        for problem in fields.mappings(file.get("diagnostics")):
            start = fields.mapping(fields.mapping(problem.get("range")).get("start"))
            where = f"[Line {start.get('line')}:{start.get('character')}]"
            lines.append(
                f"  {where} {problem.get('message')} [{problem.get('code', '')}] ({problem.get('source', '')})"
            )
    return "\n".join(lines)


def _numbered_file(attachment: Json) -> str:
    """An attached file goes out as the result of a read, with line numbers."""
    file = fields.mapping(fields.mapping(attachment.get("content")).get("file"))
    lines = fields.text(file.get("content")).split("\n")
    return "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, fields.count(file.get("startLine")) or 1))


# By type: its kind, its name, and how to find its text in a record without `rendered`.
_SENT: dict[str, tuple[Kind, str, Callable[[Json], str]]] = {
    "agent_listing_delta": (Kind.AGENT_LIST, "", _field("addedLines")),
    "auto_mode": (Kind.REMINDER, "", _field("text")),
    "companion_intro": (Kind.REMINDER, "", _field("text")),
    "date": (Kind.ENVIRONMENT, "", _field("date")),
    "date_change": (Kind.ENVIRONMENT, "", _field("newDate")),
    "deferred_tools_delta": (Kind.INJECTED, "deferred tool names", _field("addedLines")),
    "diagnostics": (Kind.INJECTED, "editor diagnostics", _diagnostics),
    "directory": (Kind.INJECTED, "attached file", _field("content")),
    "edited_text_file": (Kind.INJECTED, "changed file", _field("snippet")),
    "environment": (Kind.ENVIRONMENT, "", _field("snapshot")),
    "file": (Kind.INJECTED, "attached file", _numbered_file),
    "hook_additional_context": (Kind.HOOK, "", _field("content")),
    "hook_success": (Kind.HOOK, "", _hook_output),
    "mcp_instructions_delta": (Kind.INJECTED, "MCP instructions", _field("addedBlocks")),
    "model": (Kind.ENVIRONMENT, "", _field("text")),
    "nested_memory": (Kind.INSTRUCTIONS, "", _field("content", "content")),
    "opened_file_in_ide": (Kind.INJECTED, "editor context", _field("filename")),
    "plan_mode": (Kind.REMINDER, "", _field("planFilePath")),
    "plan_mode_exit": (Kind.REMINDER, "", _field("planFilePath")),
    "selected_lines_in_ide": (Kind.INJECTED, "editor context", _field("content")),
    "session_context": (Kind.INJECTED, "personal details", _field("context")),
    "skill_listing": (Kind.SKILL_LIST, "", _field("content")),
    "task_reminder": (Kind.REMINDER, "task reminder", _tasks),
    "todo_reminder": (Kind.REMINDER, "task reminder", _tasks),
    "total_tokens_reminder": (Kind.REMINDER, "", _field("text")),
    "ultra_effort_enter": (Kind.REMINDER, "", _field("text")),
}
_SUBJECTS = ("displayPath", "filename", "path", "hookName", "hookEvent")
# Those that hold several texts: their kind, the list, and the key that names each.
_LISTS = {"instructions": (Kind.INSTRUCTIONS, "files", "path"), "invoked_skills": (Kind.SKILL, "skills", "name")}


def sent_blocks(kind: str, attachment: Json, record: Json, at: Place) -> list[Block] | None:
    """None for an unknown type that does not say what it sent."""
    rendered = "\n".join(anthropic.flatten(one.get("content"))[0] for one in fields.mappings(record.get("rendered")))
    at = Place(at.file, at.line, at.message, "rendered" if rendered else "attachment")
    if kind == "queued_command":
        return _queued_command(attachment, rendered, at)
    if kind in _LISTS:
        return _listed(kind, attachment, rendered, at)
    if kind not in _SENT and not rendered:
        return [] if kind in _NEVER_SENT else None
    return _injected(kind, attachment, rendered, at)


def _queued_command(attachment: Json, rendered: str, at: Place) -> list[Block]:
    text, images = anthropic.flatten(attachment.get("prompt"))
    found = blocks.user_text(text, at, images)
    for block in found:
        authors.attribute(block, attachment)
    return found + _wrapper(rendered, [text], at, Kind.REMINDER)


def _listed(kind: str, attachment: Json, rendered: str, at: Place) -> list[Block]:
    sent_as, key, named_by = _LISTS[kind]
    found = [
        Block("system", fields.text(one.get("content")), at, sent_as, fields.text(one.get(named_by)))
        for one in fields.mappings(attachment.get(key))
    ]
    if all(block.text.strip() in rendered for block in found) or not rendered:
        return found + _wrapper(rendered, [block.text for block in found], at, sent_as)
    return [Block("system", rendered, at, sent_as, found[0].subject if len(found) == 1 else "")]


def _injected(kind: str, attachment: Json, rendered: str, at: Place) -> list[Block]:
    sent_as, name, read = _SENT.get(kind, (Kind.INJECTED, kind.replace("_", " "), _field()))
    text = rendered or read(attachment)
    if kind == "session_context":
        text = "\n".join("x" * len(line) if "@" in line else line for line in text.split("\n"))  # an e-mail address
    if kind.startswith("hook_"):
        sent_as, name = Kind.HOOK, ""
    subject = next(filter(fields.name, map(attachment.get, _SUBJECTS)), None) or ""
    return [Block("system", text, at, sent_as, subject, name)] if text or kind != "hook_success" else []


def _wrapper(rendered: str, parts: list[str], at: Place, kind: Kind) -> list[Block]:
    """What `rendered` holds besides the parts, which are blocks of their own."""
    for part in map(str.strip, parts):
        if part not in rendered:
            return []
        rendered = rendered.replace(part, "", 1)
    return blocks.plain_text("system", rendered, at, kind)
