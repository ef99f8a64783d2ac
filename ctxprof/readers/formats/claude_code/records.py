"""What one record says, across the ways in which versions and the stream write it."""

import re

from ctxprof.errors import MalformedRecordError
from ctxprof.model.session import Block
from ctxprof.readers.content import blocks, fields
from ctxprof.readers.files.source import Json

_PLAN_IN_THE_CALL = re.compile(r"1\..*|2\.0\.([0-4]?\d|50)")  # versions


def message_of(record: Json) -> Json:
    message = record.get("message")
    if type(message) is not dict or "content" not in message:
        raise MalformedRecordError
    return message


def answered_id(message: Json) -> str:
    content = message["content"]
    return fields.text(fields.mapping(content[0]).get("tool_use_id")) if type(content) is list and content else ""


def names(value: object) -> list[str]:
    return [one for one in value if type(one) is str] if type(value) is list else []


def either(details: Json, key: str) -> object:
    """The stream spells keys in snake case, and the session file in camel case."""
    first, _, second = key.partition("_")
    return details.get(key) or details.get(first + second.title())


def is_from_parent_session(record: Json) -> bool:
    return "forkedFrom" in record or record.get("requestSessionId") not in (None, record.get("sessionId"))


def is_final(message: Json, record: Json) -> bool:
    """Many versions log a response before it ends, and the stream output always does."""
    return bool(message.get("stop_reason")) and "parent_tool_use_id" not in record


def leave_out_plan(block: Block, version: str) -> None:
    """Since plans are kept in files, the client copies the plan into the logged call. The model never sees that."""
    if block.call and not _PLAN_IN_THE_CALL.fullmatch(version):
        sent = {key: value for key, value in block.call.arguments.items() if key not in ("plan", "planFilePath")}
        block.call.arguments, block.text = sent, blocks.arguments_text(sent)
