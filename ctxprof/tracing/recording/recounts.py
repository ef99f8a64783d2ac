"""A replayed reply holds the usage of the request that was recorded, and the run may have sent another.

Only the recorder knows the whole new request, and any code of the user's may stand between it and the replay. So a
replay leaves a note with every open recorder, which finds it again by the input tokens in the reply.
"""

import re
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

from ctxprof.tracing.recording.values import to_json

# From a request's settings and messages to how it differs from the recorded one, as fields for the trace.
Recount = Callable[[dict[str, Any], list[Any]], dict[str, Any]]

_INPUT_TOKENS = re.compile(r'(?i)"(?:input|prompt)_?tokens?(?:_?count)?":(\d+)')
_CACHED_TOKENS = re.compile(r'"cache_read_input_tokens":(\d+)')  # Anthropic counts these apart
_MOST_NOTES = 1_000  # a recorder never collects those for calls that it does not record


class Notes:
    def __init__(self) -> None:
        self._notes: list[tuple[int, Recount]] = []
        _open.add(self)

    def add(self, size: int, recount: Recount) -> None:
        self._notes.append((size, recount))
        del self._notes[:-_MOST_NOTES]

    def take(self, reply: object) -> Recount | None:
        if not self._notes:
            return None
        size = _input_tokens(reply)
        for index in reversed(range(len(self._notes))):
            if self._notes[index][0] == size:
                return self._notes.pop(index)[1]
        return None

    def close(self) -> None:
        _open.discard(self)
        self._notes.clear()


_open: WeakSet[Notes] = WeakSet()


def leave_note(reply: object, recount: Recount) -> None:
    if _open and (size := _input_tokens(reply)):
        for notes in list(_open):
            notes.add(size, recount)


def _input_tokens(reply: object) -> int:
    text = to_json(reply)
    return sum(max(map(int, pattern.findall(text)), default=0) for pattern in (_INPUT_TOKENS, _CACHED_TOKENS))
