"""Qwen Code: Claude Code's envelope around Gemini's messages."""

from ctxprof.model.session import Session
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json, Source


def matches(head: list[Json]) -> bool:
    return any(
        "parentUuid" in record and ("systemPayload" in record or "parts" in fields.mapping(record.get("message")))
        for record in head
    )


def read(source: Source) -> Session:
    from ctxprof.readers.formats.qwen_code import transcript  # every Claude Code session passes through `matches`

    return transcript.read(source)
