"""How the prompt cache is set up: whether it is used at all, and how long it keeps a prompt."""

from collections.abc import Iterable
from itertools import pairwise

from ctxprof.advice.case import Case, Proposal
from ctxprof.advice.change import Change
from ctxprof.cost.cache import FIVE_MINUTES, ONE_HOUR, SMALLEST_PREFIX, idle_seconds
from ctxprof.model.rule import rule
from ctxprof.model.session import Thread, Turn
from ctxprof.units import plural

_FEWEST_TURNS = 10  # from which to say that a user makes no long pauses


@rule("advice", "Choose an hour if you often pause for 5 to 60 minutes, and five minutes for runs without pauses.")
def cache_lifetime(case: Case) -> Proposal | None:
    """The other cache lifetime would have been cheaper: an hour outlasts pauses, five minutes costs less to write."""
    threads = case.session.threads
    groups = (
        ([thread for thread in threads if not thread.parent], case.agent.lifetime, ""),
        ([thread for thread in threads if thread.parent], case.agent.subagent_lifetime, " for subagents"),
    )
    proposals = [
        proposal
        for group, setting, whose in groups
        if setting and (proposal := _longer(case, group, setting, whose) or _shorter(case, group, setting, whose))
    ]
    if len(proposals) > 1:
        return max(proposals, key=lambda proposal: case.saving(proposal.change).share)
    return proposals[0] if proposals else None


def _longer(case: Case, threads: list[Thread], setting: str, whose: str) -> Proposal | None:
    chosen = set(threads)
    misses = [
        miss
        for miss in case.cache_misses
        if miss.thread in chosen and miss.cause == "expired" and 0 < (miss.idle_seconds or 0) <= ONE_HOUR
    ]
    _, _, write, write_1h, _, _ = case.requests.rates.T
    if not misses or not (write_1h > write).any():  # an hour always costs more, so otherwise its price is not known
        return None
    pauses = plural(len(misses), "pause")
    return Proposal(
        f"A 1-hour cache{whose} would have outlasted {pauses}",
        f"{setting.format(ttl='1h', retention='long')}. Writes cost more, but pauses of under an hour are free.",
        "Every write is kept for an hour at that price, and pauses of up to an hour lose nothing.",
        Change(reads=case.kept_warm(misses), long_share={turn: 1 for turn, _ in _numbered(case, threads)}),
        (
            f"A 1-hour cache{whose} would have cost more",
            f"Keep the 5-minute cache: dearer writes would cost more than the {pauses} did.",
        ),
        least_share=0.05,
    )


def _shorter(case: Case, threads: list[Thread], setting: str, whose: str) -> Proposal | None:
    long = {index: 0.0 for index, turn in _numbered(case, threads) if turn.usage and turn.usage.cache_write_1h}
    if len(long) < _FEWEST_TURNS:
        return None
    cold: dict[int, float] = {}
    for thread in threads:
        first = case.requests.first_turn[thread]
        cold[first] = 0  # what an earlier session left in the cache may not have lasted
        for index, (before, turn) in enumerate(pairwise(thread.turns), first + 1):
            idle = idle_seconds(before, turn)
            if idle is None:
                return None
            if idle > FIVE_MINUTES:
                cold[index] = 0
    pauses = len(cold) - len(threads)
    return Proposal(
        f"A 5-minute cache{whose} would have been cheaper",
        f"{setting.format(ttl='5m', retention='short')}, if you pay by the token and seldom pause for longer.",
        f"Every write is at the 5-minute price; the cache is cold at the start and after {plural(pauses, 'pause')}.",
        Change(reads=cold, long_share=long | dict.fromkeys(cold, 0.0)),
        least_share=0.05,
    )


@rule("advice", "Turn prompt caching on, and keep the start of the prompt the same from one request to the next.")
def cache_unused(case: Case) -> Proposal | None:
    """The API reported no use of the prompt cache, though each request repeated the one before it."""
    requests = case.requests
    if not case.bill.total or requests.read.any() or requests.written.any():
        return None
    change = Change()
    changed = False
    for thread in case.session.threads:
        edits = {block.end for block in thread.blocks} | {mark.turn for mark in thread.compactions}
        for index, (before, turn) in enumerate(pairwise(thread.turns), 1):
            if not _reports_caching(turn) or before.input_tokens < SMALLEST_PREFIX or before.model != turn.model:
                continue
            # A system prompt that changes is the usual reason why a cache that needs no set-up is never read.
            unstable = turn.cache_cause in ("system_changed", "tools_changed")
            if (unstable or index not in edits) and (idle_seconds(before, turn) or 0) <= FIVE_MINUTES:
                at = requests.first_turn[thread] + index
                change.reads[at] = min(before.input_tokens, turn.input_tokens)
                change.cached += [at - 1, at]
                changed |= unstable
    if len(change.reads) < 2:
        return None
    if changed or "claude" not in (requests.turns[change.cached[0]].model or ""):
        action = "Keep the tools and the system prompt the same in every request, and put changing text last."
    else:
        action = f"{case.agent.start_caching}."
    return Proposal(
        f"None of {len(requests.turns)} requests used the prompt cache",
        action,
        "Each request writes its prompt to a 5-minute cache, and the next one reads it.",
        change,
        least_share=0.05,
    )


def _reports_caching(turn: Turn) -> bool:
    """Many logs keep only a prompt's size, and then a zero says nothing about the cache."""
    return turn.usage is not None and (turn.usage.cache_write_1h is not None or turn.reply is not None)


def _numbered(case: Case, threads: list[Thread]) -> Iterable[tuple[int, Turn]]:
    return (pair for thread in threads for pair in enumerate(thread.turns, case.requests.first_turn[thread]))
