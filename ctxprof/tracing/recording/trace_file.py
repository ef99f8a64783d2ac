"""Appends a run's lines to its trace file."""

import contextlib
import os
import re
import sys
import time
from pathlib import Path
from typing import Any

from ctxprof.errors import CtxprofError
from ctxprof.model import TRACE_VERSION
from ctxprof.privacy import MASK
from ctxprof.tracing.recording.masking import masked
from ctxprof.tracing.recording.values import to_json

_SIGNATURE = b'{"ctxprof_trace":'


class TraceFile:
    """Opening it may raise, since nothing is paid for yet. Writing never does."""

    def __init__(self, path: Path, run_id: str, *, mask: bool) -> None:
        self.path, self._mask = path, mask
        self.owner: dict[str, str] = {"run": run_id}  # the fields that say whose each line is
        self.is_incomplete = False
        self._lost_lately = False  # later lines must not refer to earlier ones
        self._owes_gap = False
        self._create()
        with path.open("rb") as file:
            if not _SIGNATURE.startswith(file.read(len(_SIGNATURE))):
                raise CtxprofError(f"{path}: exists and is not a ctxprof trace; choose another file")
        path.chmod(0o600)
        self.offset = path.stat().st_size  # what is before it belongs to other runs

    def write(self, kind: str, **content: Any) -> None:
        line = masked(content) if self._mask else content
        text = self._line(kind, line)
        if MASK in text and line == content:  # a replay must tell our mask from the same word in real text
            text = self._line(kind, line | {"verbatim": True})
        try:
            self._restore()
            if self._owes_gap:
                text = "\n" + self._line("gap", {"lacks": "records"}) + text  # a failed write may have left half a line
            self._append(text.encode(errors="replace"))
            self._owes_gap = False
        except OSError as error:
            self._lose(error.strerror or "cannot write")

    def has_lost_lines(self) -> bool:
        """Whether any were lost since this was last asked."""
        with contextlib.suppress(OSError):
            self._restore()
        lost, self._lost_lately = self._lost_lately, False
        return lost

    def _line(self, kind: str, content: dict[str, Any]) -> str:
        head = {"ctxprof_trace": TRACE_VERSION, **self.owner, "kind": kind, "time": round(time.time(), 4)}
        return to_json(head | content) + "\n"

    def _create(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(mode=0o600)

    def _restore(self) -> None:
        if not self.path.exists():
            self._lose("the file was removed")
            self._create()

    def _append(self, data: bytes) -> None:
        """One write to a file opened for appending: a crash keeps what came before, and parallel runs do not mix."""
        with open(self.path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            while data:
                data = data[file.write(data) :]

    def _lose(self, reason: str) -> None:
        self._lost_lately = self._owes_gap = True
        if not self.is_incomplete:
            self.is_incomplete = True
            tell(f"{self.path}: {reason}; the program goes on, and its trace is incomplete")


def count_calls(path: Path, run_id: str, offset: int) -> tuple[int, int]:
    """How many of a run's model calls are recorded and how many are gaps. Other processes may have made them."""
    run = re.escape(to_json(run_id).encode(errors="replace"))
    head = re.compile(rb'[^,]+,"run":%b,(?:"process":"\w+",)?"kind":"(request|gap)"' % run)
    recorded = missed = 0
    with path.open("rb") as file:
        file.seek(offset)
        for found in filter(None, map(head.match, file)):
            if found[1] == b"request":
                recorded += 1
            elif b'"lacks":"calls"' in found.string:
                missed += 1
                recorded -= b'"step":' in found.string
    return recorded, missed


def tell(message: str) -> None:
    """Not a warning or a log record, which a program may have turned into an exception or sent to its output."""
    if sys.stderr:
        with contextlib.suppress(OSError, ValueError):
            print(f"ctxprof: {message}", file=sys.stderr)
