"""Tells whether a run still sends what the recording did. Only the user's and the tools' words are compared, so that
a changed system prompt or tool list can be tried against old replies."""

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from ctxprof.model.session import Block, Place
from ctxprof.privacy import excerpt, mask, mask_json
from ctxprof.readers.content import messages
from ctxprof.tracing.recording.values import plain

_CONTEXT = 20  # characters shown before the first difference


def departure(expected: list[str], actual: list[str], *, whole: bool, first: bool) -> str | None:
    """How a request's newest texts differ from the recorded ones, which may be mere previews unless `whole`."""
    if not expected or not actual:
        return None
    if whole:
        missing, extra = list(Counter(expected) - Counter(actual)), list(Counter(actual) - Counter(expected))
        # A first request may open with earlier dialogue, of which only the end is compared.
        if not extra and (not missing or first):
            return None
    else:
        missing = [text for text in expected if not any(_bare(text) in _bare(other) for other in actual)]
        extra = actual
        if not missing:
            return None
    had, has = next(iter(missing), ""), next(iter(extra), "")
    same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(had, has, strict=False)))
    start = max(same - _CONTEXT, 0)
    return f"the recording has {_quote(had, start)}, but the run sent {_quote(has, start)}"


def newest_texts(latest_first: Iterable[Any]) -> list[str]:
    """What the user and the tools added to a history since the model last spoke."""
    decoded = (one for logged in latest_first for one in reversed(messages.native(mask_json(plain(logged)))))
    tail = list(takewhile(lambda message: not messages.is_output(message), decoded))
    return texts([block for message in reversed(tail) for block in messages.message_blocks(message, Place(""), {})])


def texts(blocks: list[Block]) -> list[str]:
    return [mask(block.text).strip() for block in blocks if block.segment in ("user", "tool_result")]


def _bare(text: str) -> str:
    """A hand-made trace logs a value, which the loop may send as JSON or as Python prints it."""
    return "".join(filter(str.isalnum, text)).lower()


def _quote(text: str, start: int) -> str:
    return repr("…" * bool(start) + excerpt(text[start:], 80)) if text else "nothing"
