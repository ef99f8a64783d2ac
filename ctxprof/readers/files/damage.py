"""The slow path for what orjson refuses: keep every whole record, and say what was lost."""

import json
import re
from collections.abc import Callable
from typing import Any

import orjson

from ctxprof.errors import NotATranscriptError
from ctxprof.model.session import Diagnostic, Place

_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_OBJECT_START = re.compile(r'\{\s*"')
_RECORD_END = re.compile(r'\s*\{\s*"|[^,}\]"]*\Z')  # an object inside a record is followed by , } or ]
_VALUE_START = re.compile(r"[{\[]")
# A key, the start of an indented document, a whole value with no key, or zero bytes.
_MAY_BE_JSON = re.compile(rb'\{\s*"|"\s*(?:[:}\]]|,\s*")|^\W*[\[{][\s{\[]*$|^\s*(?:\{\s*\}|\[[\d\s,.]*\])\s*$|\0')
_SHORTEST_RECORD = 128  # bytes, of one that could hold a request
_MAX_ATTEMPTS = 64  # each failure reads the rest of the line, so more would be quadratic


def opens_document(lines: list[bytes]) -> bool:
    """Whether the first lines begin one JSON value laid out over many, as opposed to one record a line."""
    if not lines or not lines[0].rstrip().endswith((b"{", b"[", b",", b":")):
        return False
    whole_records = [line for line in lines[1:] if line.startswith(b"{") and line.rstrip().endswith(b"}")]
    return len(whole_records) < 2


def is_preamble(line: bytes) -> bool:
    """Whether a line is stray bytes or a program's own output, with no part of a record in it."""
    return not _MAY_BE_JSON.search(line)


def recover_line(line: bytes, at: Place) -> tuple[list[Any], Diagnostic | None]:
    # Files that were joined keep a byte-order mark each.
    text = line.decode("utf-8-sig", errors="replace").replace("\0", "").strip()
    values, leftover, position, attempts = [], "", 0, 0
    unread = 0  # where the text that is in no record begins
    start = _VALUE_START.match(text) or _OBJECT_START.search(text)
    while start and attempts < _MAX_ATTEMPTS:
        try:
            value, position = _decode(text, start.start())
        except (ValueError, RecursionError):
            position, attempts = start.start() + 1, attempts + 1
        else:
            # After a cut, an object that ends the line may be a mere part of the record that was cut.
            if start.start() == unread or (_RECORD_END.match(text, position) and _is_record(value, text, unread)):
                values.append(value)
                leftover += text[unread : start.start()]
                unread = position
        start = _OBJECT_START.search(text, position)
    leftover += text[unread:]
    if _overwritten(line, bool(values)):
        return values, Diagnostic("zeroed", "zero bytes stand where records were", at, lost=True)
    if '"' in leftover or leftover.startswith("{"):
        return values, Diagnostic("damaged", "a record is cut short or is not valid JSON; skipped", at, lost=True)
    if b"\0" in line:
        return values, Diagnostic("repaired", "zero bytes were removed", at)
    if leftover.strip() or text.count("\ufffd") > line.count("\ufffd".encode()):
        return values, Diagnostic("repaired", "stray bytes were skipped or replaced", at)
    if len(values) > 1:
        return values, Diagnostic("repaired", "several records share one line; all were read", at)
    if re.search(rb"\\u[dD][89a-fA-F]", line):
        return values, Diagnostic("repaired", "half of a surrogate pair was replaced", at)
    return values, None


def _overwritten(line: bytes, has_records: bool) -> bool:
    """After a crash, blocks that never reached the disk read as zeros. A run too short for a record is only padding."""
    return line.count(0) >= _SHORTEST_RECORD or (b"\0" in line.strip(b"\0 \r\n") and not has_records)


def _is_record(value: Any, text: str, cut_start: int) -> bool:
    """Whether an object found after a cut can be a record: it has the key that the cut one opens with, or a type."""
    first_key = re.compile(r'\{\s*"([^"]{1,80})"').match(text, cut_start)
    return not first_key or first_key[1] in value or ("type" in value and "message" in value)


def recover_document(data: bytes, name: str, report: Callable[[Diagnostic], None]) -> list[tuple[Place, Any]]:
    """The values of an indented file: one with odd characters in it, or several in a row as `jq .` writes them."""
    text = data.decode(errors="replace").replace("\0", "")
    if data.count(0) >= _SHORTEST_RECORD and b"\0" in data.rstrip(b"\0 \r\n"):
        report(Diagnostic("zeroed", "zero bytes stand where records were", Place(name), lost=True))
    elif b"\0" in data or text.count("\ufffd") > data.count("\ufffd".encode()):
        report(Diagnostic("repaired", "stray bytes were skipped or replaced", Place(name)))
    values: list[tuple[Place, Any]] = []
    position, line, counted = 0, 1, 0
    while start := _VALUE_START.search(text, position):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, position = _decode(text, counted)
        except (ValueError, RecursionError) as error:
            where = f"line {error.lineno}: {error.msg}" if isinstance(error, json.JSONDecodeError) else "too deep"
            if not values:
                raise NotATranscriptError(f"{name}: not valid JSON ({where})") from error
            report(Diagnostic("damaged", f"the rest is not valid JSON ({where})", Place(name, line), lost=True))
            break
        values.append((Place(name, line), value))
    return values if len(values) > 1 else [(Place(name), value) for _, value in values]


def _decode(text: str, start: int) -> tuple[Any, int]:
    value, end = _DECODER.raw_decode(text, start)
    # The round trip replaces lone surrogates, which nothing downstream could encode.
    return orjson.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace")), end


def excuse_torn_end(diagnostics: list[Diagnostic], last_line: Place, line: bytes) -> None:
    """A file that is still being written ends mid-record: that loses nothing which was finished."""
    is_finished = line.endswith(b"\n") and line.rstrip().endswith(b"}")
    if not is_finished and diagnostics and diagnostics[-1].at == last_line and diagnostics[-1].kind == "damaged":
        diagnostics[-1] = Diagnostic("torn", "the last line is unfinished; skipped", last_line)
