"""Why a cached prefix was paid for again: what the file proves, and otherwise what usually does it."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from ctxprof.agents import TOOL_SEARCHES
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, CacheCause, Thread, Turn
from ctxprof.model.vendors import is_claude

FIVE_MINUTES, ONE_HOUR, ONE_DAY = 300, 3_600, 86_400
Explanation = tuple[CacheCause, str]

_CHANGES = {
    "model_changed": "the model changed",
    "tools_changed": "the tool definitions changed",
    "system_changed": "the system prompt changed",
    "history_changed": "an earlier message changed",
    "effort_changed": "the reasoning effort changed",
    "settings_changed": "a setting of the request changed, such as its tier, output format or cache key",
    "expired": "the cache had expired",
}
_COMMANDS: dict[str, CacheCause] = {
    "/effort": "effort_changed",
    "/model": "effort_changed",  # the model is the same, or that would be the cause
    "/fast": "settings_changed",
    "/mcp": "tools_changed",
    "/reload-plugins": "tools_changed",
}
_LOOK_BACK = 20  # blocks before a breakpoint in which Anthropic's API looks for a cached prefix


class Rebuild(NamedTuple):
    before: Turn
    turn: Turn
    idle: float | None
    lifetime: int | None  # None if it is not logged


def logged_cause(evidence: Rebuild) -> Explanation:
    """Expiry comes first: whatever else changed, the cache was gone anyway."""
    before, turn, idle, lifetime = evidence
    longest = ONE_HOUR if is_claude(before.model) else ONE_DAY
    if idle and idle > (lifetime or longest):
        kept = f"lasts {_rounded(lifetime)}" if lifetime else f"lasts {_rounded(longest)} at most"
        return "expired", f"idle for {_rounded(idle)}; the cache {kept}"
    if before.model and turn.model and before.model != turn.model:
        return "model_changed", _CHANGES["model_changed"]
    if turn.cache_cause in _CHANGES:
        return turn.cache_cause, _CHANGES[turn.cache_cause]
    if before.effort and turn.effort and before.effort != turn.effort:
        return "effort_changed", _CHANGES["effort_changed"]
    if before.usage and turn.usage and before.usage.modifiers != turn.usage.modifiers:
        return "settings_changed", _CHANGES["settings_changed"]
    if idle and idle > FIVE_MINUTES and not lifetime:
        return "unknown", f"idle for {_rounded(idle)}; the cache's lifetime is not logged"
    return "unknown", "the file shows no cause"


class Likely:
    """Guesses from what came just before a rebuild. Nothing that the file contradicts is guessed."""

    def __init__(self, thread: Thread, *, logs_writes: bool, is_coding_agent: bool) -> None:
        self._thread = thread
        self._logs_writes = logs_writes
        self._is_coding_agent = is_coding_agent
        self._survived = 0.0  # the longest pause so far after which the cache was read

    def note_hit(self, idle: float | None) -> None:
        self._survived = max(self._survived, idle or 0)

    def cause(self, evidence: Rebuild, index: int, read: int) -> Explanation | None:
        if expiry := self._expiry(evidence):
            return expiry
        if not self._is_coding_agent:
            return None
        new = self._arrivals[index]
        if change := _change_with(new, effort_is_logged=bool(evidence.before.effort and evidence.turn.effort)):
            return change
        # Only this cache promises a hit on an unchanged prefix, so only here does the end of a read show a change.
        if not read or not is_claude(evidence.turn.model):
            return None
        if len(new) >= _LOOK_BACK:
            return "history_changed", f"{len(new)} blocks came at once, and the API looks back only {_LOOK_BACK}"
        for what, kind in (("a prompt", Kind.PROMPT), ("a notification", Kind.NOTIFICATION)):
            if any(block.kind is kind for block in new):
                prefix = sum(block.tokens for block in self._prefix if block.start <= index < block.end)
                if read < prefix:
                    return "system_changed", f"the agent changed its prefix when {what} came"
                return "history_changed", f"the agent changed an earlier message when {what} came"
        return None

    def _expiry(self, evidence: Rebuild) -> Explanation | None:
        before, _, idle, lifetime = evidence
        # A cache that needs no writes has no fixed lifetime, so a longer pause that it survived proves nothing.
        if not idle or lifetime or (self._logs_writes and idle <= self._survived):
            return None
        of_others = ONE_HOUR // 2 if self._logs_writes else 2 * FIVE_MINUTES
        shortest = FIVE_MINUTES if is_claude(before.model) else of_others
        if idle <= shortest:
            return None
        return "expired", f"idle for {_rounded(idle)}, and the cache may last only {_rounded(shortest)}"

    @cached_property
    def _arrivals(self) -> dict[int, list[Block]]:
        arrivals = defaultdict(list)
        for block in self._thread.blocks:
            if block.segment != "unlogged" and not block.pinned and not block.copied:
                arrivals[block.start].append(block)
        return arrivals

    @cached_property
    def _prefix(self) -> list[Block]:
        return [block for block in self._thread.blocks if block.pinned]


def _change_with(new: list[Block], *, effort_is_logged: bool) -> Explanation | None:
    for block in new:
        cause = _COMMANDS.get(block.subject) if block.segment == "user" else None
        if cause and not (cause == "effort_changed" and effort_is_logged):
            return cause, f"it followed {block.subject}"
    if any(block.name in TOOL_SEARCHES for block in new):
        return "tools_changed", "a tool search changed the tool definitions"
    if not effort_is_logged and any(block.kind is Kind.SKILL for block in new):
        return "effort_changed", "a skill was loaded, and a skill can set its own effort"
    return None


def _rounded(seconds: float) -> str:
    if seconds >= 2 * ONE_DAY:
        return f"{seconds / ONE_DAY:.0f} days"
    return f"{round(seconds / ONE_HOUR, 1):g} h" if seconds >= 2 * ONE_HOUR else f"{round(seconds / 60, 1):g} min"
