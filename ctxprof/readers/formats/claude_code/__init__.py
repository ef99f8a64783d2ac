"""Claude Code: session files, the `stream-json` output, and the GitHub Action's execution file."""

from ctxprof.model.session import Session
from ctxprof.readers.content import fields
from ctxprof.readers.files import related
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.claude_code import files
from ctxprof.readers.formats.claude_code.transcript import BOOKKEEPING, Transcript


def matches(head: list[Json]) -> bool:
    return any(map(_is_own_record, head)) or all(fields.text(record.get("type")) in BOOKKEEPING for record in head)


def _is_own_record(record: Json) -> bool:
    if "parentUuid" in record or "parent_tool_use_id" in record:
        return "type" in record
    if record.get("type") in ("user", "assistant"):
        return type(record.get("message")) is dict
    return record.get("subtype") == "init" and "session_id" in record


def read(source: Source) -> Session:
    transcript = Transcript(Session(source.name, agent="claude-code"))
    id = next(filter(None, (fields.name(record.get("sessionId")) for record in source.head)), None)
    if source.path and not source.path.name.startswith("agent-"):
        for path in files.errand_logs(source.path, id):  # first, since a compaction is a turn of its thread
            related.feed(source, path, transcript.errands.take)
    source.feed(transcript.take)
    if source.path and transcript.has_main_thread:
        for path in files.subagents(source.path, transcript.session.id, transcript.session.version):
            transcript.begin_subagent(path)
            related.feed(source, path, transcript.take)
    return transcript.finish()
