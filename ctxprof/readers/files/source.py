"""A file as a stream of JSON records, each with its place."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import orjson

from ctxprof.errors import CtxprofError, MalformedRecordError, NotATranscriptError
from ctxprof.model.session import Diagnostic, Place
from ctxprof.readers.files import damage

Json = dict[str, Any]
Record = tuple[Place, Json]

MAX_RECORD_BYTES = 256 << 20
MAX_FILE_BYTES = 8 << 30
MAX_LINES = 10_000_000
MAX_DAMAGED_RECORDS = 10_000
HEAD_RECORDS = 30
# What code raises when it takes a value's shape for granted. In a reader that is a bug: see `own_fault`.
WRONG_SHAPE = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)


class Source:
    """Records to be read once. A JSON array gives one record per element, any other document a single record."""

    def __init__(
        self, name: str, path: Path | None = None, value: object = None, records: list[Record] | None = None
    ) -> None:
        self.name = name
        self.path = path  # None for standard input and for values in memory
        self.diagnostics: list[Diagnostic] = []
        self.files = [name]
        if records:
            self._rest = iter(records)
        else:
            self._rest = self._read() if value is None else _records_of(value, Place(name))
        self._head = list(islice(self._rest, HEAD_RECORDS))

    @classmethod
    def open(cls, path: str | Path) -> "Source":
        return cls("<stdin>") if path == "-" else cls(str(path), Path(path))

    def open_related(self, path: Path) -> "Source":
        """Another file of the same session. Its damage is reported with this one's."""
        other = Source.open(path)
        self.diagnostics += other.diagnostics
        self.files.append(other.name)
        other.diagnostics, other.files = self.diagnostics, self.files
        return other

    @property
    def head(self) -> list[Json]:
        """The first records, by which a format is recognised."""
        return [record for _, record in self._head]

    def feed(self, handle: Callable[[Json, Place], object]) -> None:
        """Give each record to `handle`. One that it refuses or fails on is reported, and costs nothing else."""
        for at, record in chain(self._head, self._rest):
            try:
                handle(record, at)
            except (MalformedRecordError, RecursionError):
                self.report(Diagnostic("malformed", "a record has missing or wrong fields; skipped", at, lost=True))
            except WRONG_SHAPE as error:
                self.report(Diagnostic("reader_fault", f"{own_fault(error)}; the record is skipped", at, lost=True))

    def report(self, diagnostic: Diagnostic) -> None:
        self.diagnostics.append(diagnostic)
        if len(self.diagnostics) > MAX_DAMAGED_RECORDS:
            raise NotATranscriptError(f"{self.name}: more than {MAX_DAMAGED_RECORDS:,} damaged records")

    def _read(self) -> Iterator[Record]:
        try:
            if self.path and self.path.stat().st_size > MAX_FILE_BYTES:
                raise self._too_big(f"{MAX_FILE_BYTES >> 30} GB")
            with opened(self.path, buffer_size=1 << 17) as (stream, encoding):
                yield from self._parse(self._lines(stream, encoding))
        except CtxprofError:
            raise
        except Exception as error:  # each decompressor has an error class of its own
            raise CtxprofError(f"{self.name}: cannot read: {getattr(error, 'strerror', None) or error}") from error

    def _lines(self, stream: IO[bytes], encoding: str) -> Iterator[tuple[int, bytes]]:
        """The lines that are not blank, in UTF-8, with their numbers."""
        lines: Iterable[bytes] = iter(partial(stream.readline, MAX_RECORD_BYTES), b"")
        if encoding != "utf-8":
            text = io.TextIOWrapper(stream, encoding, errors="replace", newline="\n")
            lines = map(str.encode, iter(partial(text.readline, MAX_RECORD_BYTES), ""))
        total = 0
        for number, line in enumerate(lines, 1):
            size = len(line)
            total += size
            if size >= MAX_RECORD_BYTES:
                raise self._too_big(f"{MAX_RECORD_BYTES >> 20} MB for one line (line {number})")
            if total > MAX_FILE_BYTES or number > MAX_LINES:
                raise self._too_big(f"{MAX_FILE_BYTES >> 30} GB or {MAX_LINES:,} lines")
            if not line.isspace():
                yield number, line

    def _parse(self, lines: Iterator[tuple[int, bytes]]) -> Iterator[Record]:
        opening = self._skip_preamble(lines) + list(islice(lines, 2))
        if damage.opens_document([line for _, line in opening]):
            yield from self._parse_document(chain(opening, lines))
            return
        name, number, line = self.name, 0, b""
        for number, line in chain(opening, lines):
            try:
                value = orjson.loads(line)
            except orjson.JSONDecodeError:
                values, diagnostic = damage.recover_line(line, Place(name, number))
                if diagnostic:
                    self.report(diagnostic)
                for value in values:
                    yield from _records_of(value, Place(name, number))
                continue
            if type(value) is dict:
                yield Place(name, number), value
            else:
                yield from _records_of(value, Place(name, number))
        damage.excuse_torn_end(self.diagnostics, Place(name, number), line)

    def _skip_preamble(self, lines: Iterator[tuple[int, bytes]]) -> list[tuple[int, bytes]]:
        """Returns the first line after it, if there is one."""
        for number, line in lines:
            if not damage.is_preamble(line):
                return [(number, line)]
            self.report(Diagnostic("repaired", "stray bytes were skipped or replaced", Place(self.name, number)))
        return []

    def _parse_document(self, lines: Iterator[tuple[int, bytes]]) -> Iterator[Record]:
        data, previous = bytearray(), 0
        for number, line in lines:
            data += b"\n" * (number - previous - 1) + line
            previous = number
            if len(data) > MAX_RECORD_BYTES:
                raise self._too_big(f"{MAX_RECORD_BYTES >> 20} MB for one JSON document")
        try:
            values = [(Place(self.name), orjson.loads(data))]
        except orjson.JSONDecodeError:
            values = damage.recover_document(bytes(data), self.name, self.report)
        del data
        for at, value in values:
            yield from _records_of(value, at)

    def _too_big(self, limit: str) -> CtxprofError:
        return CtxprofError(f"{self.name}: past the limit of {limit}")


def own_fault(error: Exception) -> str:
    """Says where a reader failed. The error's own message is left out, since it may quote the transcript."""
    from traceback import extract_tb

    last = [frame for frame in extract_tb(error.__traceback__) if "ctxprof" in frame.filename][-1]
    where = "/".join(Path(last.filename).parts[-2:])
    return f"a bug in ctxprof, not in the file ({type(error).__name__} at {where}:{last.lineno}); please report it"


@contextmanager
def opened(path: Path | None, buffer_size: int = io.DEFAULT_BUFFER_SIZE) -> Iterator[tuple[IO[bytes], str]]:
    """The decompressed bytes of a file, or of standard input for None, and their encoding."""
    raw: Any = io.FileIO(path) if path else sys.stdin.buffer
    if path:
        raw.name = ""  # so that compression is told from content, and a renamed file still opens
    with io.BufferedReader(raw, buffer_size) as file:
        if (start := file.peek(4)[:4]).startswith((b"{", b"[")):  # no compressed file does, and xopen is slow to import
            yield file, _encoding(start)
            return
        from xopen import xopen

        with xopen(file, "rb", threads=0) as stream:
            yield stream, _encoding(stream.peek(4)[:4])  # type: ignore[attr-defined]


def _encoding(start: bytes) -> str:
    return json.detect_encoding(start.replace(b"\0\0\0\0", b""))


def _records_of(value: object, at: Place) -> Iterator[Record]:
    if isinstance(value, dict):
        yield at, value
    elif isinstance(value, list):
        for index, element in enumerate(value):
            if isinstance(element, dict):
                yield Place(at.file, at.line, index), element
