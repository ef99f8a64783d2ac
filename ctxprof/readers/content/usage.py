"""Token counts in any spelling. Logs disagree on what the input and output counts hold, so the counts are checked.

One response is checked against its own total. What that leaves open, `settle` decides from the whole session.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, Literal

from ctxprof.model.session import Session, Thread, Usage
from ctxprof.readers.content import fields
from ctxprof.readers.content.usage_names import Count, FieldMeaning, meaning

Held = Literal["cache", "reads", "nothing"]  # what the input count holds beside the fresh tokens

_FROM_MOST: tuple[Held, ...] = ("cache", "reads", "nothing")
_FROM_HABIT = {habit: _FROM_MOST[index:] for index, habit in enumerate(_FROM_MOST)}
_BESIDE_INPUT = frozenset(
    {"cache_read_input_tokens", "cache_creation_input_tokens", "cacheReadInputTokens", "cacheWriteInputTokens"}
)
_WHOLE_INPUT = frozenset({"prompt_tokens", "input_tokens_details", "cached_input_tokens", "totalInputTokens"})
_SETTINGS = frozenset({"service_tier", "serviceTier", "speed", "inference_geo", "trafficType", "traffic_type"})
_USUAL = ("", "standard", "standard_only", "default", "auto", "global", "not_available", "on_demand", "unspecified")
_NO_COUNTS = frozenset({"iterations", "fallback_credit", "request_usage_entries", "raw"})
_DEEPEST = 3
_CLEARLY_BETTER = 3
_NEARLY_NONE = 0.005


def read(logged: dict[str, Any], held: Held | None = None, *, reasoning_apart: bool = False) -> Usage:
    """The two options are the log's habit, for where the counts do not tell. `held` may be left to the spelling."""
    counts: dict[Count, int] = {}
    modifiers: list[str] = []
    _collect(logged, "", counts, modifiers)
    get = counts.get
    sent, long = get("input", 0), get("write_1h")
    written = get("write") or get("write_short", 0) + (long or 0)
    found = Usage(sent, get("read", 0), written, get("output", 0), long and min(long, written), get("reasoning"))
    found.web_searches = get("searches", 0)
    if held is None:
        held = "nothing" if _WHOLE_INPUT.isdisjoint(logged) and not _BESIDE_INPUT.isdisjoint(logged) else "cache"
    total = get("total")
    if not (total and _fit_total(found, total, get("tool_input", 0))):
        _assume(found, counts, held, reasoning_apart)
        if total and (surplus := total - found.prompt - found.output) > 0 and found.prompt:
            _explain(found, surplus, modifiers, reasoning_apart)
    if modifiers:
        found.modifiers = tuple(dict.fromkeys(modifiers))
    return found


def unread_count(logged: object) -> str:
    """The name of a field that holds a count of unknown meaning."""
    counted = [key for key, value in fields.mapping(logged).items() if type(value) is int and value]
    return next((fields.word(key) for key in counted if meaning(key).kind == "nothing" and key != "requests"), "")


def setting(logged: object) -> tuple[str, ...]:
    """A logged tier, speed or region as a modifier, unless it is the usual one."""
    name = fields.text(logged).lower().removeprefix("on_demand_").removeprefix("traffic_type_")
    name = name.removeprefix("service_tier_")
    return () if name in _USUAL else (fields.word(name) or "unknown-tier",)


def _collect(logged: dict[str, Any], prefix: str, counts: dict[Count, int], modifiers: list[str]) -> None:
    """A count may stand under several names. The largest holds, since the others are parts or placeholders."""
    meanings = _meanings(prefix)
    for key, value in logged.items():
        kind = type(value)
        if kind is int or kind is float or (kind is str and value.isdecimal()):
            count, modifier = meanings(key)
            if not value or not (number := fields.count(value)):
                counts.setdefault(count, 0)
                continue
            if number > counts.get(count, 0):
                counts[count] = number
            if modifier:
                modifiers.append(modifier)
        elif kind is str:
            if key in _SETTINGS and value not in _USUAL:
                modifiers += setting(value)
        elif value and key not in _NO_COUNTS and kind in (dict, list) and prefix.count(".") < _DEEPEST:
            _collect(value if kind is dict else _by_name(value), f"{prefix}{key}.", counts, modifiers)


@lru_cache(maxsize=64)
def _meanings(prefix: str) -> Callable[[str], FieldMeaning]:
    """Of the fields of one object. Every response has the same few."""
    return lru_cache(maxsize=256)(lambda key: meaning(prefix + key))


def _by_name(listed: list[Any]) -> dict[str, Any]:
    """Gemini lists counts by modality, and Bedrock writes by lifetime."""
    return {
        fields.text(one.get("modality") or one.get("ttl")): number
        for one in fields.mappings(listed)
        if (number := one.get("tokenCount") or one.get("token_count") or one.get("inputTokens"))
    }


def _fresh(sent: int, usage: Usage, held: Held) -> int:
    """Negative if the count has no room for what it is said to hold."""
    return sent - (usage.cache_read if held != "nothing" else 0) - (usage.cache_write if held == "cache" else 0)


def _fit_total(usage: Usage, total: int, from_tools: int) -> bool:
    """Take the reading that adds up to the logged total, if there is one."""
    reasoning = usage.reasoning or 0
    outputs = [output for output in (usage.output, usage.output + reasoning) if output >= reasoning]
    for held in _FROM_MOST:
        fresh = _fresh(usage.fresh, usage, held)
        for output in outputs:
            rest = total - fresh - usage.cache_read - usage.cache_write - output
            if fresh >= 0 and rest in (0, from_tools):
                usage.fresh, usage.output = fresh + rest, output
                return True
    return False


def _assume(usage: Usage, counts: dict[Count, int], habit: Held, reasoning_apart: bool) -> None:
    if usage.reasoning and (reasoning_apart or usage.reasoning > usage.output):
        usage.output += usage.reasoning
    if not usage.cache_read and not usage.cache_write:
        usage.fresh = usage.fresh or counts.get("fresh", 0)
    elif counts.get("fresh") and not usage.cache_write:
        usage.fresh = counts["fresh"]
    else:
        sent = usage.logged_input = usage.fresh
        for held in _FROM_HABIT[habit]:
            usage.fresh = _fresh(sent, usage, held)
            if usage.fresh >= 0:
                break


def _explain(usage: Usage, surplus: int, modifiers: list[str], reasoning_apart: bool) -> None:
    """The total holds tokens that no other count does. Gemini's OpenAI endpoint shows its thinking only there."""
    if reasoning_apart and not usage.reasoning:
        usage.output, usage.reasoning = usage.output + surplus, surplus
    elif not usage.cache_read and not usage.cache_write:  # with a cache, it is a tracer that added that twice
        modifiers.append("unexplained-total")


def settle(session: Session) -> None:
    """Give all open counts of one model the same reading: one that each has room for, and that follows the text."""
    groups: dict[tuple[str | None, str | None], list[tuple[int, Usage]]] = {}
    for thread in session.threads:
        for turn in thread.turns:
            if turn.usage and turn.usage.logged_input is not None:
                groups.setdefault((turn.provider, turn.model), []).append((turn.usage.logged_input, turn.usage))
    for group in groups.values():
        _settle_model(session, group)


def _settle_model(session: Session, group: list[tuple[int, Usage]]) -> None:
    """`group` holds each usage with its logged count of input."""
    may_hold_reads = any(sent >= usage.cache_read > 0 for sent, usage in group)
    if not may_hold_reads and all(sent == usage.fresh for sent, usage in group):
        return
    readings = {held: {id(usage): _fresh(sent, usage, held) for sent, usage in group} for held in _FROM_MOST}
    possible = [reading for reading in readings.values() if min(reading.values()) >= 0]
    as_read = (one for one in possible if all(one[id(usage)] >= usage.fresh for _, usage in group))
    chosen = next(as_read, readings["nothing"])
    if len(group) > 1 and all(0 <= readings["cache"][id(usage)] <= _NEARLY_NONE * sent for sent, usage in group):
        chosen = readings["cache"]  # fresh tokens do not equal the cached ones time after time
    elif chosen is not readings["cache"] and len(possible) > 1:
        chosen = _closest_to_text(session, possible, chosen)
    for _, usage in group:
        usage.fresh = chosen[id(usage)]


def _closest_to_text(session: Session, readings: list[dict[int, int]], usual: dict[int, int]) -> dict[int, int]:
    """Each reading gives the fresh count of every open usage, by the usage's identity."""
    steps = [step for thread in session.threads for step in _steps(thread) if id(step[1]) in usual]

    def error(reading: dict[int, int]) -> int:
        def size(usage: Usage) -> int:
            return reading.get(id(usage), usage.fresh) + usage.cache_read + usage.cache_write

        return sum(abs(size(after) - size(before) - growth) for before, after, growth in steps)

    best = min(readings, key=error)
    return best if error(best) * _CLEARLY_BETTER < error(usual) else usual


def _steps(thread: Thread) -> Iterator[tuple[Usage, Usage, int]]:
    """Requests that follow each other with more in the cache, and about how many tokens of text came between."""
    changes = [0] * (len(thread.turns) + 1)
    for block in thread.blocks:
        size = len(block.text) // 4 + 1_500 * len(block.images)
        changes[block.start] += size
        changes[block.end] -= size
    for (before, was), (after, now) in pairwise(zip(thread.turns, accumulate(changes), strict=False)):
        one, other = before.usage, after.usage
        if one and other and other.cache_read + other.cache_write > one.cache_read + one.cache_write:
            yield one, other, now - was
