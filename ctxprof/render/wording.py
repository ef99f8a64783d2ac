"""Phrases that the screens and the pages share."""

from collections import Counter

from ctxprof import units
from ctxprof.model.audit import VERDICTS, Claim
from ctxprof.model.gaps import count
from ctxprof.model.options import Options
from ctxprof.model.profile import Profile, Totals
from ctxprof.model.session import Session, Thread
from ctxprof.privacy import excerpt


def description(profile: Profile) -> list[str]:
    """The session in a few facts: its format, size, threads and models."""
    session = profile.session
    models = Counter(turn.model for thread in session.threads for turn in thread.turns if turn.model)
    facts = [
        session.format,
        units.plural(profile.totals.requests, "turn"),
        *_threads(session.threads),
        *(excerpt(model, 40) for model, _ in models.most_common(1)),
        units.plural(len(models) - 1, "other model") if len(models) > 1 else "",
    ]
    return list(filter(None, facts))


def _threads(threads: list[Thread]) -> list[str]:
    conversations = sum(not thread.parent and thread.kind != "side call" for thread in threads)
    subagents = sum(thread.is_subagent for thread in threads)
    others = len(threads) - max(conversations, 1) - subagents
    return [
        units.plural(conversations, "thread") if conversations > 1 else "",
        units.plural(subagents, "subagent") if subagents else "",
        units.plural(others, "other thread") if others else "",
    ]


def turn_name(session: Session, thread: Thread, turn: int) -> str:
    number = session.threads.index(thread) + 1
    return f"turn {turn + 1}" + (f" of t{number}" if number > 1 else "")


def cost(total: float | None, *, left_out: int, estimated: int = 0) -> str:
    """Hedged by how many turns or subagents are not in it, and how many turns have no usage."""
    hedge = "" if total is None else "at least " if left_out else "about " if estimated else ""
    return hedge + units.usd(total)


def session_cost(profile: Profile) -> str:
    bill = profile.bill
    left_out = bill.unpriced_turns + count(profile.session.gaps, "subagents")
    return cost(bill.total, left_out=left_out, estimated=bill.estimated_turns)


def price_basis(options: Options) -> str:
    return "your price" if options.prices else "API list price"


def missing_subagents(count: int) -> str:
    return f"without {units.plural(count, 'subagent run')} whose transcript{' is' if count == 1 else 's are'} missing"


def peak(profile: Profile) -> tuple[str, str]:
    """The size of the largest window; and its share of the limit, and its turn."""
    thread, index = profile.peak
    turn, limit = thread.turns[index], profile.limits[thread]
    size = ("" if turn.reported else "about ") + units.tokens(turn.input_tokens)
    where = turn_name(profile.session, thread, index)
    if not limit:
        return size, f"at {where}; limit unknown"
    return size, f"of {units.tokens(limit)} ({units.percent(turn.input_tokens / limit)}) at {where}"


def estimates(profile: Profile) -> list[str]:
    """Why some windows are estimates, in a line for each cause."""
    unreported = [turn for thread in profile.session.threads for turn in thread.turns if not turn.reported]
    summed = [turn for turn in unreported if turn.billed]
    lines = []
    if missing := len(unreported) - len(summed):
        lines.append(f"No usage for {units.plural(missing, 'turn')}; counted by {profile.counter}")
    if summed:
        turns, billed = (
            units.plural(len(summed), "turn"),
            units.tokens(sum(turn.billed_input_tokens for turn in summed)),
        )
        lines.append(f"Server-side passes in {turns}: {billed} input billed; windows are estimates")
    return lines


def verdict_counts(claims: list[Claim]) -> str:
    """The gravest first. Empty for no claims."""
    counts = Counter(claim.verdict for claim in claims)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])


def waste_split(totals: Totals) -> str:
    return (
        f"{units.percent(totals.redundant_ratio)} redundant, {units.percent(totals.over_budget_ratio)} over budget; "
        f"{units.percent(totals.unlogged_ratio)} of input is unlogged"
    )
