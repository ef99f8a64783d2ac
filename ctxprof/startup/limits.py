"""Holds a measurement to a limit and to a baseline."""

from collections import Counter

from ctxprof.agents import agent_named
from ctxprof.gate.baseline import DEFAULT_GROWTH
from ctxprof.gate.contributors import SHOWN
from ctxprof.gate.verdict import Check, Contributor
from ctxprof.model.startup import YOURS, PartGroup, Startup
from ctxprof.startup.remedies import remedy
from ctxprof.units import tokens

_NOTABLE_TOKENS = 200  # so that a new skill or a line in a short file passes


def size_check(startup: Startup, limit: int) -> Check:
    check = Check("max-tokens", "first request", "tokens", limit, startup.tokens)
    if check.status == "failed":
        yours = [group for group in startup.groups() if group.origin in YOURS]
        _blame(check, startup, [(tokens(group.tokens), group) for group in yours])
    return check


def growth_checks(now: Startup, before: Startup, limit: float | None) -> list[Check]:
    """Only the user's parts count, each by itself, then by kind, then together: a large one cannot hide a small one."""
    limit = DEFAULT_GROWTH if limit is None else limit
    if (now.agent, now.counter) != (before.agent, before.counter):
        sides = [f"{agent_named(one.agent).title or 'a program'}, counted by {one.counter}" for one in (now, before)]
        note = f"this is {sides[0]}, but the baseline is {sides[1]}; make it again with --save-baseline"
        return [Check("max-growth", "growth of your parts", "growth", limit, None, note)]

    old = Counter({group.title: group.tokens for group in before.groups()})
    yours = [group for group in now.groups() if group.origin in YOURS]
    scopes = [(group.title, old[group.title], [group]) for group in yours if old[group.title]]
    for origin in YOURS:
        groups = [group for group in yours if group.origin == origin]
        scopes.append((f"all {origin.removesuffix('s')}s", before.tokens_of([origin]), groups))
    scopes.append(("your parts", before.tokens_of(YOURS), yours))

    failed: list[Check] = []
    blamed: set[str] = set()
    for title, was, groups in scopes:
        size = sum(group.tokens for group in groups)
        allowed = max(limit * was, _NOTABLE_TOKENS)
        check = Check("max-growth", f"growth of {title}", "tokens", int(allowed), size - was)
        check.note = f"from {was:,} to {size:,} tokens"
        grown = Counter({group.title: group.tokens - old[group.title] for group in groups})
        # A wider scope fails only for growth that no narrower one has reported.
        if size - was - sum(grown[name] for name in blamed) > allowed:
            ranked = sorted((group for group in groups if grown[group.title] > 0), key=lambda one: -grown[one.title])
            _blame(check, now, [(f"+{tokens(grown[group.title])}", group) for group in ranked])
            blamed.update(group.title for group in ranked)
            failed.append(check)
    return failed or [check]


def _blame(check: Check, startup: Startup, causes: list[tuple[str, PartGroup]]) -> None:
    check.contributors = [Contributor(amount, one.title, remedy(startup, one)) for amount, one in causes[:SHOWN]]
    check.more = len(causes[SHOWN:])
