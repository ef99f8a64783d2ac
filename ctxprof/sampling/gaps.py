"""The gaps that show only once a session is sized and priced."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from ctxprof.model.cost import Bill
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Gap, Session, Thread
from ctxprof.sampling.turns import Growth

# An agent's errands, such as titles and permission checks, stay below one of these. More than that is work unseen.
_ERRAND_SHARE, _ERRAND_USD = 0.15, 0.05
_LONG_OUTPUT_USD = 1.0  # what hidden thinking may add to a request whose output is not logged
_MAY_BE_REMOTE = ("search", "fetch", "delegate")
_DUST = 0.01  # of the cost
_NOTABLE_TOKENS = 200


def find_gaps(
    session: Session, grown: Collection[Growth], bill: Bill, listed: Bill, side_calls_usd: float
) -> list[Gap]:
    """With those that the reader found. `listed` is the bill at list prices, whatever the user's own are."""
    found = [*session.gaps, *unlogged_gaps(session, grown)]
    if session.own_cost_usd is not None:
        if listed.total and not listed.unpriced_turns:
            found += spend_gaps(session, listed.total, side_calls_usd)
        if bill.unrequested:
            found = [replace(gap, paid=gap.kind != "records") for gap in found]
    if bill.unpriced_turns:
        found.append(Gap("prices", session.threads[0].turns[0].at, bill.unpriced_turns))
    return found


def unlogged_gaps(session: Session, grown: Collection[Growth]) -> Iterator[Gap]:
    logged, hidden = sum(sum(one.logged) for one in grown), sum(sum(one.hidden) for one in grown)
    has_content = any(block.segment != "unlogged" and block.carried for one in session.threads for block in one.blocks)
    if hidden > logged or not has_content:
        yield Gap("growth", session.threads[0].turns[0].at)
    for thread in session.threads:
        yield from _lost_results(thread)


def _lost_results(thread: Thread) -> Iterator[Gap]:
    """A call has no result in the file, yet the window grew as if it had one."""
    # A vendor runs web searches itself, and some agents never log what they found.
    unanswered = {call.turn for call in thread.calls if not call.result and call.action.kind not in _MAY_BE_REMOTE}
    if unanswered:
        for block in thread.blocks:
            if block.kind is Kind.HIDDEN_GROWTH and block.start - 1 in unanswered and block.tokens > _NOTABLE_TOKENS:
                yield Gap("records", block.at, tokens=block.tokens, thread=thread)


def spend_gaps(session: Session, listed_usd: float, side_calls_usd: float) -> Iterator[Gap]:
    """What the agent's own total shows beyond the file's requests at list prices, and beyond its other gaps."""
    excess = (session.own_cost_usd or 0) - listed_usd
    kinds = {gap.kind for gap in session.gaps}
    if excess <= _DUST * listed_usd or "subagents" in kinds:
        return
    at = session.threads[0].turns[-1].at
    unknown_outputs = sum(not turn.output_reported for thread in session.threads for turn in thread.turns)
    if excess - side_calls_usd - unknown_outputs * _LONG_OUTPUT_USD > max(_ERRAND_SHARE * listed_usd, _ERRAND_USD):
        yield Gap("calls", at)
    elif "side_calls" not in kinds:
        yield Gap("side_calls", at)
