"""A folder with one file a request: LiteLLM completion logs, or the raw API bodies that Claude Code can write."""

from functools import partial
from pathlib import Path, PureWindowsPath

from ctxprof.model.session import Diagnostic, Place, Session
from ctxprof.readers.content import fields
from ctxprof.readers.exchanges import Log
from ctxprof.readers.files import related
from ctxprof.readers.files.requests import DOCUMENTS, REQUEST, file_names
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats import request_log
from ctxprof.readers.formats.request_log.containers import Pair

INDEX = "index.jsonl"
_MAIN, _SUBAGENT = ("repl_main_thread", "sdk"), "agent:"  # any other `query_source` is a side call


def read(source: Source) -> Session:
    """`source` stands for the folder, and has no records of its own."""
    folder, log = Path(source.name), Log(source.name)
    names = file_names(folder)
    requests = [folder / name for name in names if name.endswith(REQUEST)]
    if requests and INDEX in names:
        _read_indexed(source, folder, set(names), log)
    elif requests:
        text = f"without {INDEX} the responses cannot be paired with their requests; sizes are estimates"
        source.report(Diagnostic("unpaired", text, Place(source.name)))
        # A request is longer than the one that it continues, and a retry is the same file again.
        add = partial(_add_once, log, set())
        for path in sorted(requests, key=lambda path: path.stat().st_size):
            related.feed(source, path, add)
    else:
        for name in names:
            if name.endswith(DOCUMENTS):
                related.feed(source, folder / name, partial(request_log.add_record, log))
    return log.finish()


def _read_indexed(source: Source, folder: Path, names: set[str], log: Log) -> None:
    def body(logged_path: object, at: Place) -> tuple[Json, Place]:
        name = PureWindowsPath(fields.text(logged_path)).name  # whatever the path says, only this folder is read
        found: list[tuple[Json, Place]] = []
        if name in names:
            related.feed(source, folder / name, lambda record, place: found.append((record, place)))
        else:
            source.report(Diagnostic("missing", "a file named here is not in the folder", at, lost=True))
        return found[0] if found else ({}, at)

    def handle(entry: Json, at: Place) -> None:
        request, request_at = body(entry.get("request_file"), at)
        response, response_at = body(entry.get("response_file"), at)
        pair = Pair(request, response, ended=fields.seconds(entry.get("timestamp")))
        if exchange := request_log.take(log, pair, response_at):
            origin = fields.word(entry.get("query_source"))
            exchange.at, exchange.turn.at = request_at, response_at
            exchange.label = "" if origin.startswith(_MAIN) else origin
            exchange.aside = bool(exchange.label) and not origin.startswith(_SUBAGENT)
            log.add(exchange)
            log.session.id = log.session.id or fields.name(entry.get("session_id"))

    related.feed(source, folder / INDEX, handle)


def _add_once(log: Log, seen: set[int], request: Json, at: Place) -> None:
    if (digest := hash(fields.as_text(request))) not in seen:
        seen.add(digest)
        request_log.add_record(log, request, at)
