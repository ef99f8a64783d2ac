"""OpenCode's exports. `tables` makes the same of its database."""

from ctxprof.errors import MalformedRecordError
from ctxprof.model.prose import Prose
from ctxprof.model.session import Place, Session
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.opencode.export import Export
from ctxprof.readers.formats.opencode.parts import MessagesWithParts
from ctxprof.readers.formats.opencode.typed import TypedMessages


def matches(head: list[Json]) -> bool:
    return any(_has_parts(record) or _is_session(record) for record in head)


def _has_parts(record: Json) -> bool:
    return any("info" in message and "parts" in message for message in fields.mappings(record.get("messages"))[:3])


def _is_session(record: Json) -> bool:
    return "messages" in record and fields.text(fields.mapping(record.get("info")).get("id")).startswith("ses_")


def read(source: Source) -> Session:
    latest: dict[object, Export] = {}  # if one was appended twice

    def take(record: Json, at: Place) -> None:
        if type(record.get("messages")) is not list:
            raise MalformedRecordError
        export = (MessagesWithParts if _has_parts(record) else TypedMessages)(fields.mapping(record.get("info")), at)
        export.read(fields.mappings(record["messages"]))
        latest[fields.name(export.info.get("id")) or export] = export

    source.feed(take)
    session = Session(source.name, agent="opencode")
    # A subagent has an export of its own, which may have been joined to its parent's.
    exports = sorted(latest.values(), key=lambda export: export.created)
    earlier: dict[str, Export] = {}
    for export in exports:
        thread = export.builder.finish()
        if parent := earlier.get(fields.text(export.info.get("parentID"))):
            thread.parent = parent.builder.thread
            for run in parent.launches.get(thread.id, ()):
                run.thread, thread.task = thread, thread.task or Prose(run.description)
        earlier[thread.id] = export
        session.threads += [thread, *export.summaries]
        session.gaps += export.gaps()
        session.diagnostics += export.chain.breaks()
        session.skipped += export.skipped
    if exports:
        _describe(session, exports[0].info)
    return session


def _describe(session: Session, info: Json) -> None:
    session.id, session.version = fields.name(info.get("id")), fields.name(info.get("version"))
    session.project = fields.name(info.get("directory") or fields.mapping(info.get("location")).get("directory"))
    session.title = Prose(fields.text(info.get("title")))
