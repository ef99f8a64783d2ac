"""Says each thing once: a request repeats nearly all of the one before, and the trace must not."""

import hashlib
import operator
from collections import Counter
from itertools import takewhile
from typing import Any

from ctxprof.tracing.recording.values import to_json


class FieldChanges:
    def __init__(self) -> None:
        self._last: dict[str, Any] = {}

    def changes(self, now: dict[str, Any]) -> dict[str, Any]:
        """Those that differ from the last time, with None for one that is gone."""
        last, self._last = self._last, now
        return {name: now.get(name) for name in last | now if now.get(name) != last.get(name)}

    def forget(self) -> None:
        """The reader may have missed a change, so the next time every field is one."""
        self._last = dict.fromkeys(self._last, object())


class MessageChanges:
    def __init__(self) -> None:
        self._step = 0  # the last, with its messages and their digests
        self._messages: list[Any] = []
        self._digests: list[bytes] = []
        self._places: dict[tuple[bytes, int], tuple[int, int]] = {}  # a step that sent each message, and its position

    def changes(self, step: int, messages: list[Any]) -> list[dict[str, Any]]:
        """The history as new messages, and slices `[step, start, end]` of what earlier steps sent."""
        # Comparing is much quicker than hashing, and most requests begin as the last one did.
        same = sum(takewhile(bool, map(operator.eq, messages, self._messages)))
        kept = [self._step, 0, same] if same else [0, 0, 0]
        parts: list[dict[str, Any]] = [{"kept": kept}] if same else []
        seen = Counter(self._digests[:same])
        self._digests[same:] = map(_digest, messages[same:])
        self._step, self._messages = step, messages
        for position, digest in enumerate(self._digests[same:], same):
            seen[digest] += 1
            key = (digest, seen[digest])  # repeats are told apart, or each would split a slice
            earlier = self._places.get(key)
            self._places[key] = (step, position)
            if not earlier:
                parts.append({"new": messages[position]})
                kept = [0, 0, 0]
            elif earlier == (kept[0], kept[2]):
                kept[2] += 1
            else:
                kept = [earlier[0], earlier[1], earlier[1] + 1]
                parts.append({"kept": kept})
        return parts


def _digest(message: object) -> bytes:
    return hashlib.blake2b(to_json(message).encode(errors="replace"), digest_size=16).digest()
