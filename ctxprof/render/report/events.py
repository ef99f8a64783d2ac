"""What happened to a thread's window, turn by turn: falls, cache rebuilds and findings."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ctxprof import units
from ctxprof.model.cost import CacheMiss
from ctxprof.model.session import Thread
from ctxprof.profiles import Profile
from ctxprof.render.report.links import Link

# Of several in one turn, the first tells the most.
_COMPACTIONS = {
    "full": "Compaction",
    "rewind": "Rewind",
    "partial": "Partial compaction",
    "thinking": "Thinking dropped",
}
_LARGE_FALL_SHARE, _LARGE_FALL_TOKENS = 0.05, 2_000  # it takes both


class Event(NamedTuple):
    kind: Literal["compaction", "rebuild", "finding"]
    text: str
    link: Link


def events(profile: Profile) -> Iterator[Event]:
    for thread in profile.session.threads:
        yield from _falls(thread)
    for miss in profile.cache_misses:
        extra = f", {units.usd(miss.cost_usd)} extra" if miss.cost_usd else ""
        text = f"Cache rebuild of {units.tokens(miss.tokens)} tokens{extra} ({rebuild_cause(miss)})"
        yield Event("rebuild", text, Link(miss.thread, miss.turn))
    for one in profile.audit.findings:
        if one.severity != "low":
            yield Event("finding", f"Finding ({one.severity}): {one.rule}", Link(one.thread, one.turn, one.block))


def rebuild_cause(miss: CacheMiss) -> str:
    return miss.detail if miss.cause.endswith("_changed") else f"{miss.cause}: {miss.detail}"


def _falls(thread: Thread) -> Iterator[Event]:
    """One for each turn with a compaction, or with a much smaller window than the turn before."""
    left: Counter[int] = Counter()
    guessed: Counter[int] = Counter()
    for block in thread.blocks:
        if block.start < block.end:
            left[block.end] += block.tokens
            guessed[block.end] += block.tokens * block.end_guessed
    logged = {(one.turn, one.kind) for one in thread.compactions}
    for turn in range(1, len(thread.turns)):
        before, now = thread.turns[turn - 1].input_tokens, thread.turns[turn].input_tokens
        name = next((name for kind, name in _COMPACTIONS.items() if (turn, kind) in logged), None)
        if name or before - now >= max(_LARGE_FALL_SHARE * before, _LARGE_FALL_TOKENS):
            sizes = f"{units.tokens(left[turn])} tokens left the window, {units.tokens(before)} → {units.tokens(now)}"
            inferred = " (which ones is inferred)" if guessed[turn] > left[turn] / 2 else ""
            yield Event("compaction", f"{name or 'Fall'}: {sizes}{inferred}", Link(thread, turn))
