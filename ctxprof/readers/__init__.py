"""Turns a file into a Session. Readers know no analysis.

A format is a module with `matches(head) -> bool` and `read(source) -> Session`, and one line in FORMATS.
"""

import os
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from ctxprof.errors import NotATranscriptError, OtherDocumentError, UnusedSessionError
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Gap, Session, Thread
from ctxprof.readers import projects
from ctxprof.readers.content import unsized, usage
from ctxprof.readers.files import database, peek
from ctxprof.readers.files.requests import is_request_folder
from ctxprof.readers.files.source import WRONG_SHAPE, Json, Source, own_fault
from ctxprof.readers.losses import missing_subagents

# Tried in this order. Each is imported only when its turn comes.
FORMATS = (
    "unusable",
    "qwen_code",
    "claude_code",
    "traces.recorded",
    "traces.events",
    "traces.steps",
    "codex",
    "gemini_cli",
    "pi",
    "opencode",
    "copilot_cli",
    "atif",
    "mini_swe_agent",
    "spans",
    "request_log",
    "message_list",  # the most general, so the last
)
# Keys of documents that lie beside transcripts and only sum their tokens: ctxprof's own, and Harbor's results.
_REPORTS = (
    {"ctxprof_baseline"},
    {"format_version", "totals"},
    {"format_version", "sessions"},
    {"trial_name", "agent_result"},
    {"n_total_trials", "stats"},
)


class UnansweredSessionError(NotATranscriptError):
    """No request was answered, though there is a prompt or the file is empty. The runs are in `session.unstarted`."""

    session: Session


class Reader(Protocol):
    def matches(self, head: list[Json]) -> bool: ...

    def read(self, source: Source) -> Session: ...


def read_path(path: str | Path) -> Session:
    file, id = database.split(path)
    if path != "-" and database.is_database(file):
        from ctxprof.readers.formats import opencode
        from ctxprof.readers.formats.opencode import tables

        source = tables.open_session(file, id)
        return _complete(opencode.read(source), source, "opencode")
    is_folder = os.path.isdir(path)  # noqa: PTH112  (Path's own raises where it may not look)
    if path == "-" or not (is_folder or Path(path).name == "index.jsonl"):
        return read(Source.open(path))
    from ctxprof.readers.formats import request_folder

    folder = Path(path) if is_folder else Path(path).parent
    if is_request_folder(folder):
        source = Source(str(folder), folder, [])
        return _complete(request_folder.read(source), source, "request_folder")
    if folder == Path(path):
        raise NotATranscriptError(f"{path}: a folder, but not one with a file a request; try `ctxprof scan {path}`")
    return read(Source.open(path))


def read(source: Source) -> Session:
    name, reader = _recognise(source)
    return _complete(reader.read(source), source, name)


def _complete(session: Session, source: Source, name: str) -> Session:
    session.format = session.format or name.replace("_", "-")
    session.diagnostics = source.diagnostics + session.diagnostics
    session.files = source.files
    session.project = session.project and projects.spelling(session.project)
    logged = session.threads
    _keep_threads_with_turns(session)
    if any(diagnostic.lost for diagnostic in session.diagnostics):
        _forget_half_read_records(session)
    session.gaps += [Gap("records", one.at) for one in session.diagnostics if one.lost]
    session.gaps += missing_subagents(session) + unsized.gaps(session)
    usage.settle(session)
    if not session.threads:
        raise _without_requests(session, logged)
    return session


def _without_requests(session: Session, threads: list[Thread]) -> NotATranscriptError:
    message = f"{session.file}: no model request in this {session.format} transcript"
    if session.skipped or any(gap.kind != "refused" for gap in session.gaps):  # what was not read may have been one
        return NotATranscriptError(message)
    if threads and all(thread.kind == "fork" and not _ends_with_prompt(thread) for thread in threads):
        return UnusedSessionError(f"{message}: it is a fork, and holds only a copy of its parent's history")
    session.unstarted = [thread for thread in threads if thread in session.unstarted or _was_asked(thread)]
    if not session.unstarted:
        return (
            UnusedSessionError(f"{message}: it was closed before any prompt")
            if session.agent
            else NotATranscriptError(message)
        )
    return _unanswered(message, session)


def _unanswered(message: str, session: Session) -> UnansweredSessionError:
    error = UnansweredSessionError(message)
    error.session = session
    return error


def _ends_with_prompt(thread: Thread) -> bool:
    return any(block.kind is Kind.PROMPT for block in thread.blocks[-1:])


def _was_asked(thread: Thread) -> bool:
    """A command for the agent itself, such as /exit, is followed by its output and not by a request."""
    return any(
        block.kind in (Kind.PROMPT, Kind.IMAGE, Kind.TOOL, Kind.REPLY)
        and not block.pinned
        and not block.text.startswith("<command-")
        for block in thread.blocks
    )


def _recognise(source: Source) -> tuple[str, Reader]:
    head = source.head
    if not head and source.diagnostics:
        raise NotATranscriptError(f"{source.name}: not JSON or JSON Lines")
    if not head:
        raise _unanswered(f"{source.name}: no records", Session(source.name))
    fault = None
    for name in FORMATS:
        reader = cast(Reader, import_module(f"{__name__}.formats.{name}"))
        try:
            if reader.matches(head):
                return name, reader
        except WRONG_SHAPE as error:
            fault = own_fault(error)
    if fault:
        raise NotATranscriptError(f"{source.name}: its format could not be told: {fault}")
    refusal = OtherDocumentError if _is_other_document(source) else NotATranscriptError
    raise refusal(f"{source.name}: not a transcript in a known format (see docs/formats.md)")


def _is_other_document(source: Source) -> bool:
    """A `.jsonl` file may be a run that crashed, and a damaged file may have lost its conversation."""
    if not source.path or ".jsonl" in source.path.name.lower():
        return False
    if any(keys <= source.head[0].keys() for keys in _REPORTS):
        return True
    source.feed(lambda record, at: None)
    return not any(one.lost or one.kind == "torn" for one in source.diagnostics) and not peek.holds_conversation(
        source.path
    )


def _keep_threads_with_turns(session: Session) -> None:
    session.unstarted = [
        thread
        for thread in session.threads
        if not thread.turns
        and not thread.parent
        and (thread.scenario or thread.passed is not None or thread.stop_reason)
    ]
    session.threads = [thread for thread in session.threads if thread.turns]
    taken: set[str] = set()
    for number, thread in enumerate(session.threads, 1):
        if thread.id in taken:
            thread.id += f"-{number}"
        taken.add(thread.id)
        while thread.parent and not thread.parent.turns:
            thread.parent = thread.parent.parent
        for call in thread.calls:
            if call.delegation and call.delegation.thread and not call.delegation.thread.turns:
                call.delegation.thread = None


def _forget_half_read_records(session: Session) -> None:
    """A record that failed partway may have tied a block to its call without adding it to a thread."""
    kept = {block for thread in session.threads for block in thread.blocks}
    for call in {block.call for block in kept if block.call}:
        if call.block not in kept:
            call.block = None
        if call.result not in kept:
            call.result = None
        if call.delegation and call.delegation.answer_block not in kept:
            call.delegation.answer_block = None
