"""Requests that paid again for a prefix that was cached."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from ctxprof.cost.prices import rates_at, tariff_for
from ctxprof.cost.rebuild_causes import FIVE_MINUTES, ONE_HOUR, Likely, Rebuild, logged_cause
from ctxprof.model.cost import CacheMiss
from ctxprof.model.options import Options
from ctxprof.model.session import Block, CacheCause, Session, Thread, Turn, Usage

SMALLEST_PREFIX = 1_024  # less is not cached, and a smaller miss is only the step in which vendors cache


def find_cache_misses(session: Session, options: Options) -> list[CacheMiss]:
    return [miss for thread in session.threads for miss in _misses(thread, session, options)]


def idle_seconds(before: Turn, turn: Turn) -> float | None:
    """A cache's clock runs from the start of the request that last used it."""
    first, second = before.started or before.ended, turn.started or turn.ended
    return second - first if first and second else None


def _misses(thread: Thread, session: Session, options: Options) -> Iterator[CacheMiss]:
    reported = [turn.usage for turn in thread.turns if turn.usage]
    logs_writes = any(usage.cache_write for usage in reported)
    if not logs_writes and not any(usage.cache_read for usage in reported):
        return
    history = _Carryover(thread)
    likely = Likely(thread, logs_writes=logs_writes, is_coding_agent=session.agent is not None)
    for index, before, earlier, usage, lifetime in _successions(thread, history):
        turn = thread.turns[index]
        # A cache that needs no writes is meant to keep the whole prompt, but promises nothing.
        proven = earlier.cache_read + earlier.cache_write
        cached = min(proven if logs_writes else earlier.prompt, usage.prompt)
        idle = idle_seconds(thread.turns[index - 1], turn)
        if cached - usage.cache_read < SMALLEST_PREFIX:
            likely.note_hit(idle)
            continue

        evidence = Rebuild(before, turn, idle, lifetime)
        cause, detail = logged_cause(evidence)
        tokens = min(cached, history.reusable(index, cause)) - usage.cache_read
        if tokens < SMALLEST_PREFIX or (cause == "unknown" and proven - usage.cache_read < SMALLEST_PREFIX):
            continue
        miss = CacheMiss(thread, index, tokens, _extra_cost(turn, usage, tokens, options), cause, detail, idle)
        if cause == "unknown" and (guess := likely.cause(evidence, index, usage.cache_read)):
            miss.cause, miss.detail, miss.likely = guess[0], f"likely: {guess[1]}", True
        yield miss


def _successions(thread: Thread, history: "_Carryover") -> Iterator[tuple[int, Turn, Usage, Usage, int | None]]:
    """Each turn that could read what an earlier one sent: its index, that one, both usages and the cache's lifetime."""
    lifetime: int | None = None
    with_usage = [(index, turn) for index, turn in enumerate(thread.turns) if turn.usage or turn.passes]
    for (earlier, before), (index, turn) in pairwise(with_usage):
        if before.usage is None or not history.only_grew(earlier + 1, index):
            continue
        lifetime = _logged_lifetime(before.usage) or lifetime
        if turn.usage and not turn.compacts:  # a compaction may be sent without tools, and its prefix is not reused
            own_passes = [one for one in turn.passes if one.model in (None, turn.model)]
            yield index, before, before.usage, own_passes[0] if own_passes else turn.usage, lifetime


def _logged_lifetime(usage: Usage) -> int | None:
    if not usage.cache_write or usage.cache_write_1h is None:
        return None
    return ONE_HOUR if usage.cache_write_1h == usage.cache_write else FIVE_MINUTES


class _Carryover:
    """What became of one turn's prompt in the next."""

    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._marks = {(compaction.turn, compaction.kind) for compaction in thread.compactions}

    @cached_property
    def _moves(self) -> tuple[dict[int, list[Block]], Counter[int]]:
        """By turn, the blocks that leave and the unlogged tokens that arrive."""
        leaving, unlogged = defaultdict(list), Counter[int]()
        for block in self._thread.blocks:
            if block.start < block.end < len(self._thread.turns):
                leaving[block.end].append(block)
            if block.segment == "unlogged":
                unlogged[block.start] += block.tokens
        return leaving, unlogged

    def only_grew(self, start: int, end: int) -> bool:
        return start == end or not any(self._moves[0].get(turn) for turn in range(start, end))

    @cached_property
    def _new_prefix(self) -> dict[tuple[int, str, str], Block]:
        return {(one.start, one.label, one.subject): one for one in self._thread.blocks if one.pinned and one.start}

    def _still_sent(self, block: Block) -> int:
        """Of a system prompt or a tool that was edited, the tokens before and after the edit."""
        successor = self._new_prefix.get((block.end, block.label, block.subject))
        if not successor or not block.text:
            return 0
        same = _common_start(block.text, successor.text) + _common_start(block.text[::-1], successor.text[::-1])
        return block.tokens * min(same, len(block.text), len(successor.text)) // len(block.text)

    def reusable(self, turn: int, cause: CacheCause) -> int:
        """The tokens of the prompt before that this turn could have read."""
        if (turn, "full") in self._marks:
            return 0
        if (turn, "rewind") in self._marks and cause in ("unknown", "history_changed"):
            return 0
        if (turn, "partial") in self._marks and cause == "unknown":
            return 0
        leaving, unlogged = self._moves
        turns, gone = self._thread.turns, leaving.get(turn, [])
        # An unlogged block that shrinks leaves whole, and its rest comes back as a new one.
        returned = min(unlogged[turn], sum(block.tokens for block in gone if block.segment == "unlogged"))
        kept = turns[turn - 1].input_tokens - sum(block.tokens for block in gone) + returned
        kept += sum(self._still_sent(block) for block in gone if block.pinned)
        thinking = [block.start for block in gone if block.segment == "thinking"]
        if thinking and cause in ("unknown", "history_changed"):
            # Some APIs drop earlier thinking by design, and what stood behind it has to be sent anew.
            return min(kept, turns[min(thinking) - 1].input_tokens) if min(thinking) else 0
        return kept


def _common_start(one: str, other: str) -> int:
    return bisect_left(range(len(one)), True, key=lambda length: one[: length + 1] != other[: length + 1])


def _extra_cost(turn: Turn, usage: Usage, tokens: int, options: Options) -> float | None:
    """The lost tokens come straight after those that were read, so they are the first to be written."""
    tariff = tariff_for(turn, usage, options)
    if not tariff:
        return None
    rates = rates_at(tariff, usage.prompt)
    written = min(tokens, usage.cache_write)
    return written * rates.write_rate(usage) + (tokens - written) * rates.fresh - tokens * rates.read
