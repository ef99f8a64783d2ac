"""Phrases that the screens and the pages share."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ctxprof import units
from ctxprof.model.audit import VERDICTS, Claim
from ctxprof.model.gaps import Missing
from ctxprof.model.kinds import Kind
from ctxprof.model.options import Options
from ctxprof.model.prompt_cost import PromptCost
from ctxprof.model.session import Session, Thread
from ctxprof.model.totals import Totals
from ctxprof.render.disclosure import Disclosure

if TYPE_CHECKING:  # a warm scan never loads the pipeline
    from ctxprof.profiles import Profile


def description(profile: "Profile", disclosure: Disclosure) -> list[str]:
    """The session in a few facts: its format, size, threads and models."""
    session = profile.session
    models = Counter(turn.model for thread in session.threads for turn in thread.turns if turn.model)
    facts = [
        session.format,
        units.plural(profile.totals.requests, "turn"),
        *_threads(session.threads),
        *(units.shortened(disclosure.name(model), 40) for model, _ in models.most_common(1)),
        units.plural(len(models) - 1, "other model") if len(models) > 1 else "",
    ]
    return list(filter(None, facts))


def _threads(threads: list[Thread]) -> list[str]:
    conversations = sum(not thread.parent and thread.kind != "side call" for thread in threads)
    subagents = sum(thread.is_subagent for thread in threads)
    others = max(len(threads) - max(conversations, 1) - subagents, 0)  # a subagent's own file has no conversation
    return [
        units.plural(conversations, "thread") if conversations > 1 else "",
        units.plural(subagents, "subagent") if subagents else "",
        units.plural(others, "other thread") if others else "",
    ]


def turn_name(session: Session, thread: Thread, turn: int) -> str:
    return units.turn(turn, session.threads.index(thread) + 1)


def cost(totals: Totals, missing: Missing, *, estimated: bool = False) -> str:
    hedge = "" if totals.cost_usd is None else missing.hedge("cost") or "about " * estimated
    return hedge + units.usd(totals.cost_usd)


def session_cost(profile: "Profile") -> str:
    return cost(profile.totals, profile.missing, estimated=bool(profile.bill.estimated_turns))


def input_tokens(totals: Totals, missing: Missing) -> str:
    hedge = missing.hedge("tokens") or "about " * (totals.reported_requests < totals.requests)
    return hedge + units.tokens(totals.input_tokens)


def waste_ratio(totals: Totals, missing: Missing) -> str:
    return missing.hedge("waste") + units.percent(totals.waste_ratio)


def gaps(missing: Missing) -> list[str]:
    """Why some figures read "at least", in a sentence for each cause."""
    return [f"{text[0].upper()}{text[1:]}." for text in missing.sentences(remedies=True)]


def price_basis(options: Options, lists: Sequence[str] = ()) -> str:
    if options.prices:
        return "your price"
    return f"{' and '.join(lists[:2])} API list price".strip()


def saving(tokens: int, usd: float | None) -> str:
    return f"{units.tokens(tokens)} tokens" if usd is None else units.usd(usd)


def activities(prompt: PromptCost, most: int = 3) -> str:
    """What its requests did, by their share of its cost, or of its input where no price is known."""
    usd, tokens = prompt.totals.priced_usd, prompt.totals.input_tokens or 1
    shares = [
        (name, one.priced_usd / usd if usd else one.input_tokens / tokens) for name, one in prompt.by_activity.items()
    ]
    if len(shares) == 1:
        return shares[0][0]
    return ", ".join(f"{name} {share:.0%}" for name, share in shares[:most] if share >= 0.005)


def limit_points(prompt: PromptCost) -> str:
    """Empty where the plan's usage limits are not logged."""
    rises = sorted(prompt.limit_points.items())
    return ", ".join(
        f"{points:.0f}% of the {units.period(minutes)} limit" for minutes, points in rises if points >= 0.5
    )


def peak(profile: "Profile") -> tuple[str, str]:
    """The size of the largest window; and its share of the limit, and its turn."""
    thread, index = profile.peak
    turn, limit = thread.turns[index], profile.window_limit(thread)
    size = (profile.missing.hedge("peak") or "about " * (not turn.reported)) + units.tokens(turn.input_tokens)
    where = turn_name(profile.session, thread, index)
    if not limit:
        return size, f"at {where}; limit unknown"
    whole = units.tokens(limit.tokens) + " (inferred)" * limit.inferred
    return size, f"at {where}, {units.percent(turn.input_tokens / limit.tokens)} of {whole}"


def estimates(profile: "Profile") -> list[str]:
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
        lines.append(f"Summed usage in {turns}: {billed} input billed; windows are estimates")
    if measured := sum(block.tokens for block in profile.session.threads[0].blocks if block.kind is Kind.MEASURED):
        lines.append(f"{units.tokens(measured)} of the prefix is not in the file, but measured by ctxprof startup")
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
