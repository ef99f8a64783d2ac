"""When a window shrinks and the file does not say what left, these are the likeliest blocks."""

from bisect import bisect_right
from collections.abc import Iterator
from heapq import nsmallest
from typing import NamedTuple

from ctxprof.ledger.window import Window
from ctxprof.model.session import Block, Turn

_NOISE = 200  # tokens; a fall this small is framing or a reminder, whatever the cache shows
_SMALL_FALL = 2_000  # harnesses clear old results in far larger batches than this
_CACHE_STEP = 1_200  # a cache may stop this far short of what it could have kept


class Clues(NamedTuple):
    prefix_changed: bool  # the file says so, or the model changed
    unchanged_until: int | None  # the cache read shows that all which this turn sent is still there


def old_content_is_intact(before: Turn, turn: Turn) -> bool:
    """Whether the request read from the cache all that the one before it sent."""
    read = turn.usage.cache_read if turn.usage else 0
    return read > 0 and read >= before.input_tokens - _CACHE_STEP


def is_a_miscount(window: Window, tokens: int) -> bool:
    """Whether a fall is too small for a cleared result, and there is no framing or reminder that could have left."""
    if tokens > _NOISE or window.unlogged_tokens >= tokens:
        return False
    return all(block.pinned for block in window.by_segment["system"])


def unchanged_until(turns: list[Turn], index: int, since: int, new_tokens: int) -> int | None:
    """The last turn from `since` on whose whole prompt turn `index` read from the cache."""
    usage = turns[index].usage
    # If nothing old was sent anew, some request that is not in the file warmed the cache, and the read shows nothing.
    if not usage or not usage.cache_read or usage.prompt - usage.cache_read <= new_tokens:
        return None
    found = bisect_right(turns, usage.cache_read + _NOISE, since, index, key=lambda turn: turn.input_tokens) - 1
    return found if found >= since else None


def take(window: Window, tokens: int, slack: int, clues: Clues) -> None:
    """Remove `tokens` from the window, or about `slack` fewer. An unlogged block shrinks; others go whole."""
    if tokens <= 0:
        return
    leaving: dict[Block, None] = {}
    for block in _suspects(window, tokens, clues):
        if block not in leaving:
            leaving[block] = None
            tokens -= block.tokens
            if tokens <= slack + (min(_NOISE, block.tokens // 20) if slack else 0):  # its size is not exact either
                break
    window.remove_as_a_guess(leaving)
    last = next(reversed(leaving), None)
    if last and last.segment == "unlogged":
        window.add_unlogged(-tokens, last.kind, subject=last.subject, pinned=last.pinned)


def _suspects(window: Window, tokens: int, clues: Clues) -> Iterator[Block]:
    unlogged = window.by_segment["unlogged"]
    passing = (block for block in reversed(unlogged) if not block.pinned)  # reminders, which all go on resuming
    prefix = (block for block in reversed(unlogged) if block.pinned)

    def results(after: int = -1) -> Iterator[Block]:
        return (block for block in window.by_segment["tool_result"] if after < block.start < window.turn)

    if clues.prefix_changed:
        yield from prefix
    elif clues.unchanged_until is not None and tokens > _NOISE:
        if tokens <= sum(one.tokens for one in unlogged if not one.pinned and one.start > clues.unchanged_until):
            yield from passing
        yield from results(after=clues.unchanged_until)
    if tokens < _SMALL_FALL or tokens <= sum(one.tokens for one in unlogged if not one.pinned):
        yield from passing
        yield from prefix
    if tokens <= _NOISE:  # far too little to be a cleared result
        enough = (block for block in window.live if block.tokens >= tokens and block.start < window.turn)
        yield from nsmallest(1, enough, key=lambda block: block.tokens)
    yield from results()
    yield from passing
    yield from window.by_segment["thinking"]
    yield from (block for block in window.live if not block.pinned and block.start < window.turn)
    yield from prefix
    yield from window.live
