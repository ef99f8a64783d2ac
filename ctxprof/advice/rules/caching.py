"""How the prompt cache is set up: whether it is used at all, and how long it keeps a prompt."""

from collections.abc import Iterable
from itertools import pairwise

from ctxprof.advice.case import Case
from ctxprof.advice.change import Change
from ctxprof.advice.models import smallest_cached
from ctxprof.advice.proposal import NEVER_SHOWN, Proposal, Proposals
from ctxprof.agents.remedies import SettingName
from ctxprof.cost.cache import idle_seconds
from ctxprof.cost.rebuild_causes import FIVE_MINUTES, ONE_HOUR
from ctxprof.model.rule import rule
from ctxprof.model.session import Thread, Turn
from ctxprof.model.vendors import is_claude
from ctxprof.units import plural

_FEWEST_TURNS = 10  # from which to say that a user makes no long pauses
_WHOSE: dict[SettingName, str] = {"lifetime": "", "subagent_lifetime": " for subagents"}


@rule("advice", "Choose an hour if you often pause for 5 to 60 minutes, and five minutes for runs without pauses.")
def cache_lifetime(case: Case) -> Proposals:
    """The other cache lifetime would have been cheaper: an hour outlasts pauses, five minutes costs less to write."""
    _, _, write, write_1h, _, _ = case.requests.rates.T
    # An hour always costs more, so otherwise its price is not known.
    if _is_on_a_plan(case) or not (write_1h > write).any():
        return
    for name in _WHOSE:
        threads = [one for one in case.session.threads if one.turns and bool(one.parent) == (name != "lifetime")]
        if threads and name in case.agent.settings:
            yield from _longer(case, threads, name)
            yield from _shorter(case, threads, name)


def _is_on_a_plan(case: Case) -> bool:
    """A subscription sets the lifetime itself, and is not billed at these prices."""
    if case.session.paid_by or not case.agent.hour_means_a_plan:
        return case.session.paid_by == "subscription"
    return any(turn.usage and turn.usage.cache_write_1h for turn in case.session.threads[0].turns)


def _longer(case: Case, threads: list[Thread], name: SettingName) -> Proposals:
    long_share = case.requests.long_share
    short = {turn: 1.0 for turn, one in _numbered(case, threads) if one.usage and long_share[turn] < 1}
    if not case.requests.written[list(short)].any():
        return
    chosen = set(threads)
    misses = [miss for miss in case.expiries if miss.thread in chosen and 0 < (miss.idle_seconds or 0) <= ONE_HOUR]
    pauses, cache = plural(len(misses), "pause"), f"A 1-hour cache{_WHOSE[name]}"
    dearer = f"{cache} would have cost more", f"Keep the 5-minute cache: dearer writes cost more than the {pauses} did."
    yield Proposal(
        f"{cache} would have outlasted {pauses}",
        f"{case.fixes.to_set(name, '1h')}. Writes cost more, but pauses of under an hour are free.",
        "Every write is kept for an hour at that price, and pauses of up to an hour lose nothing.",
        Change(reads=case.kept_warm(misses), long_share=short),
        if_dearer=dearer if misses else None,
        least_share=0.05,
        setting=name,
        values={"1h": 1},
    )


def _shorter(case: Case, threads: list[Thread], name: SettingName) -> Proposals:
    long = {index: 0.0 for index, turn in _numbered(case, threads) if turn.usage and turn.usage.cache_write_1h}
    if not long:
        return
    cold: dict[int, float] = {}
    for thread in threads:
        first = case.requests.first_turn[thread]
        cold[first] = 0  # what an earlier session left in the cache may not have lasted
        for index, (before, turn) in enumerate(pairwise(thread.turns), first + 1):
            idle = idle_seconds(before, turn)
            if idle is None:
                return
            if idle > FIVE_MINUTES:
                cold[index] = 0
    pauses = len(cold) - len(threads)
    yield Proposal(
        f"A 5-minute cache{_WHOSE[name]} would have been cheaper",
        f"{case.fixes.to_set(name, '5m')}, if you seldom pause for longer.",
        f"Every write is at the 5-minute price; the cache is cold at the start and after {plural(pauses, 'pause')}.",
        Change(reads=cold, long_share=long | dict.fromkeys(cold, 0.0)),
        least_share=0.05 if len(long) >= _FEWEST_TURNS else NEVER_SHOWN,
        setting=name,
        values={"5m": 1},
    )


@rule("advice", "Turn prompt caching on, and keep the start of the prompt the same from one request to the next.")
def cache_unused(case: Case) -> Proposals:
    """The API reported no use of the prompt cache, though each request repeated the one before it."""
    requests = case.requests
    if not case.bill.total or requests.read.any() or requests.written.any():
        return
    change = Change()
    changed = False
    for thread in case.session.threads:
        edits = {block.end for block in thread.blocks} | {mark.turn for mark in thread.compactions}
        for index, (before, turn) in enumerate(pairwise(thread.turns), 1):
            if not _reports_caching(turn) or before.model != turn.model:
                continue
            if min(before.input_tokens, turn.input_tokens) < smallest_cached(turn.model):
                continue
            # A system prompt that changes is the usual reason why a cache that needs no set-up is never read.
            unstable = turn.cache_cause in ("system_changed", "tools_changed")
            if (unstable or index not in edits) and (idle_seconds(before, turn) or 0) <= FIVE_MINUTES:
                at = requests.first_turn[thread] + index
                change.reads[at] = min(before.input_tokens, turn.input_tokens)
                change.cached += [at - 1, at]
                changed |= unstable
    if len(change.reads) < 2:
        return
    if changed or not is_claude(requests.turns[change.cached[0]].model):
        action = "Keep the tools and the system prompt the same in every request, and put changing text last."
    else:
        action = f"{case.agent.start_caching}."
    yield Proposal(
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
