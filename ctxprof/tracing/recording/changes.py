"""Says each thing once: a request repeats nearly all of the one before, and the trace must not."""

import hashlib
from collections import Counter
from typing import Any

from ctxprof.tracing.recording.values import to_json


class Fields:
    def __init__(self) -> None:
        self._last: dict[str, Any] = {}

    def changes(self, now: dict[str, Any]) -> dict[str, Any]:
        """Those that differ from the last time, with None for one that is gone."""
        last, self._last = self._last, now
        return {name: now.get(name) for name in last | now if now.get(name) != last.get(name)}

    def forget(self) -> None:
        """The reader may have missed a change, so the next time every field is one."""
        self._last = dict.fromkeys(self._last, object())


class History:
    def __init__(self) -> None:
        self._messages: list[Any] = []  # of the last step
        self._digests: list[bytes] = []
        self._last_sent: dict[tuple[bytes, int], tuple[int, int]] = {}  # each message's latest step and position

    def changes(self, step: int, messages: list[Any]) -> list[dict[str, Any]]:
        """The history as new messages, and slices `[step, start, end]` of what earlier steps sent."""
        parts: list[dict[str, Any]] = []
        kept = [0, 0, 0]
        seen: Counter[bytes] = Counter()
        for position, digest in enumerate(self._digest(messages)):
            seen[digest] += 1
            key = (digest, seen[digest])  # repeats are told apart, or each would split a slice
            earlier = self._last_sent.get(key)
            self._last_sent[key] = (step, position)
            if not earlier:
                parts.append({"new": messages[position]})
                kept = [0, 0, 0]
            elif earlier == (kept[0], kept[2]):
                kept[2] += 1
            else:
                kept = [earlier[0], earlier[1], earlier[1] + 1]
                parts.append({"kept": kept})
        return parts

    def _digest(self, messages: list[Any]) -> list[bytes]:
        """Comparing is much quicker than hashing, so a message that has not moved keeps its digest."""
        known = zip(messages, self._messages, self._digests, strict=False)
        digests = [digest if message == old else _digest(message) for message, old, digest in known]
        digests += map(_digest, messages[len(digests) :])
        self._messages, self._digests = messages, digests
        return digests


def _digest(message: object) -> bytes:
    return hashlib.blake2b(to_json(message).encode(errors="replace"), digest_size=16).digest()
