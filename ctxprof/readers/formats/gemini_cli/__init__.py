"""Gemini CLI sessions: one document in older versions, and since then a log of changes to it."""

import re
from pathlib import Path

from ctxprof.model.kinds import Kind
from ctxprof.model.prose import Prose
from ctxprof.model.session import Delegation, Place, Session
from ctxprof.readers import losses
from ctxprof.readers.content import fields
from ctxprof.readers.files import peek, related
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.gemini_cli.chat import GeminiChat

_PROJECT = re.compile(r"\*\*Workspace Directories:\*\*\s+- (.+)")
_SUCCEEDED = "Termination Reason: GOAL"


def matches(head: list[Json]) -> bool:
    return any(("sessionId" in record and "projectHash" in record) or record.get("type") == "gemini" for record in head)


def subagent_files(path: Path) -> list[Path]:
    """They are in a folder beside the session, named by their parent's id."""
    found = [path]
    folders = {folder.name: folder for folder in peek.subfolders(path.parent)}
    for parent in found:
        if folders and (folder := folders.pop(peek.first_value(parent, "sessionId") or "", None)):
            found += peek.listing(folder)[1]
    return found[1:]


def read(source: Source) -> Session:
    session = Session(source.name, agent="gemini-cli")
    chats: list[GeminiChat] = []

    def take(record: Json, at: Place) -> None:
        id = fields.name(record.get("sessionId"))
        if not chats or (id and id != chats[-1].id):
            chats.append(GeminiChat(id, is_subagent=record.get("kind") == "subagent" or at.file != source.name))
        chats[-1].take(record, at)

    source.feed(take)
    for path in related.paths(source, subagent_files):
        related.feed(source, path, take)
    session.id, session.title = chats[0].id, Prose(chats[0].document.summary)
    launches: dict[str | None, tuple[Delegation, GeminiChat]] = {}
    for chat in chats:
        chat.flush()
        thread = chat.builder.finish()
        session.skipped += chat.skipped
        session.diagnostics += losses.lost("a message is not in the file", chat.losses)
        session.gaps += chat.gaps
        if chat.id in launches:
            run, parent = launches[chat.id]
            run.thread, thread.parent, thread.name = thread, parent.builder.thread, run.description
            handed_back = any(call.name == "complete_task" for call in thread.calls)
            if thread.turns and _SUCCEEDED in (run.answer or "") and not handed_back:
                session.diagnostics += losses.cut_short(thread.turns[-1].at)
        elif chat.is_subagent and session.threads:
            thread.parent = session.threads[0]
        launches |= {id: (run, chat) for id, run in chat.launches.items()}
        session.threads.append(thread)
    opening = next((block.text for block in session.threads[0].blocks if block.kind is Kind.ENVIRONMENT), "")
    session.project = found[1].strip() if (found := _PROJECT.search(opening)) else None
    return session
