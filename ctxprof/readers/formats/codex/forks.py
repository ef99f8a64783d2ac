"""A fork's file opens with a replay of its parent's, usage included and under new times. That is context, not spend."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ctxprof.errors import CtxprofError
from ctxprof.model.session import Diagnostic, Place
from ctxprof.readers.content import fields
from ctxprof.readers.files import peek
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.codex import files

_TIME_ORDERED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}(?=-7)")  # the milliseconds of a version 7 UUID
_REPLAY_SECONDS = 1.0


def reading_key(info: Json) -> str:
    """What tells one `token_count` from another: a repeat has the same running total."""
    total = fields.mapping(info.get("total_token_usage") or info.get("last_token_usage"))
    return "-".join([str(fields.count(total.get(key), fields.MAX_TOTAL)) for key in ("input_tokens", "output_tokens")])


class Replay:
    """Finds the end of the replay by the best evidence there is: an ordinal, turn ids, or the parent's own usage."""

    def __init__(self, meta: Json, written: float | None, path: Path | None, diagnostics: list[Diagnostic]) -> None:
        self._parent = fields.text(meta.get("forked_from_id"))
        self._first_own = fields.count(meta.get("subagent_history_start_ordinal"))
        self._forked_at = _TIME_ORDERED_ID.match(fields.text(meta.get("id")))
        self._written, self._path, self._diagnostics = written, path, diagnostics
        self._in_older_turn = False
        self._flagged = False
        self.ancestors = {self._parent}
        # A fork that points into its parent's file copies nothing.
        self.running = bool(self._first_own or (self._parent and not meta.get("history_base")))

    def follow(self, record: Json, payload: Json, at: Place) -> None:
        if self._first_own:
            self.running = files.ordinal(record, at.line) < self._first_own
        elif self._forked_at and (turn := _TIME_ORDERED_ID.match(fields.text(payload.get("turn_id")))):
            self.running = self._in_older_turn = turn[0] < self._forked_at[0]
        elif payload.get("type") == "token_count" and payload.get("info") and not self._in_older_turn:
            self.running = self._is_copy(fields.mapping(payload["info"]), fields.seconds(record.get("timestamp")), at)

    def _is_copy(self, info: Json, time: float | None, at: Place) -> bool:
        if self._parents_readings:
            return reading_key(info) in self._parents_readings
        if not self._flagged:
            text = "a fork whose parent was not found: its own requests were told from copied ones by their times"
            self._diagnostics.append(Diagnostic("missing", text, at))
            self._flagged = True
        return time is not None and self._written is not None and time < self._written + _REPLAY_SECONDS

    @cached_property
    def _parents_readings(self) -> set[str]:
        parent = files.beside(self._path, self._parent) if self._path else None
        return _readings_in(parent) if parent else set()


@peek.until_changed
def _readings_in(path: Path) -> set[str]:
    found: set[str] = set()

    def take(record: Json, at: Place) -> None:
        if info := fields.mapping(fields.mapping(record.get("payload")).get("info")):
            found.add(reading_key(info))

    with suppress(CtxprofError):
        Source.open(path).feed(take)
    return found
