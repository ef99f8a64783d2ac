"""Cheaper ways to run the model. What they do to the quality of the work is not modelled."""

from dataclasses import replace

from ctxprof import units
from ctxprof.advice.case import Case
from ctxprof.advice.change import Change
from ctxprof.advice.models import next_down
from ctxprof.advice.proposal import Proposal, Proposals
from ctxprof.advice.wording import heaviest
from ctxprof.cost.prices import Tariff, listed_window, tariff_for
from ctxprof.model.rule import rule
from ctxprof.model.session import Block, Usage

_LEAST_BILL = 1  # dollars
_LOWER = {"max": "high", "xhigh": "high", "high": "medium", "medium": "low"}
_NOT_MODELLED = "Quality is not modelled"


@rule("advice", "Lower the reasoning effort for routine work, at the start of a session.")
def lower_effort(case: Case) -> Proposals:
    """Thinking was a large part of the bill. It is paid for as output, and then again wherever it is carried.

    This is a trade-off: quality is not modelled, and it is not part of the combined saving.
    """
    requests = case.requests
    blocks = [block for block in requests.blocks if block.segment == "thinking" and block.tokens]
    written = _thought_by_turn(case, blocks)
    if not written or (case.bill.total or 0) < _LEAST_BILL:
        return
    effort = heaviest((requests.turns[turn].effort, tokens) for turn, tokens in written.items())[0]
    if effort and effort not in _LOWER:
        return
    setting = case.fixes.setting("effort")
    lower = _LOWER.get(effort or "high")
    how = setting.action(lower) if setting and effort else "Lower the reasoning effort or the thinking budget a step"
    change = case.halve([block for block in blocks if block.carried])
    change.unwritten = {turn: tokens // 2 for turn, tokens in written.items()}
    yield Proposal(
        f"The model thought for {units.tokens(sum(written.values()))} tokens"
        + (f" at {effort} effort" if effort else ""),
        f"{how} for routine work, between sessions: a change rebuilds the cache. {_NOT_MODELLED}.",
        f"It thinks half as much, and does the same work. {_NOT_MODELLED}, so this is not in the combined saving.",
        change,
        turns=sorted(written, key=lambda turn: -written[turn]),
        kind="trade_off",
        least_share=0.04,
        supposed=True,
    )


@rule("advice", "Try routine work on the vendor's next model down.")
def cheaper_model(case: Case) -> Proposals:
    """The same tokens would have cost much less on the vendor's next model down.

    This is a trade-off: quality is not modelled, and it is not part of the combined saving.
    """
    requests = case.requests
    if (case.bill.total or 0) < _LEAST_BILL or case.options.prices:
        return
    model = heaviest((turn.model, cost) for turn, cost in case.bill.by_turn.items())[0]
    lower = next_down(model)
    limit = lower and listed_window(lower)
    if not lower or not limit:
        return
    turns = [turn for turn, one in enumerate(requests.turns) if one.model == model and requests.priced[turn]]
    # The other model may be newer than the session, so it has today's price.
    tariff: Tariff = tariff_for(
        replace(requests.turns[turns[0]], model=lower, started=None, ended=None), Usage(), case.options
    )
    if tariff and requests.window[turns].max() <= limit:
        yield Proposal(
            "The same tokens cost less on the next model down",
            f"Try {lower} on routine tasks, from the start of a session. {_NOT_MODELLED}: it may need more turns.",
            f"It makes the same requests at today's price. {_NOT_MODELLED}, so this is not in the combined saving.",
            Change(tariffs=dict.fromkeys(turns, tariff)),
            names=lower,
            turns=turns[:1],
            kind="trade_off",
            least_share=0.1,
            supposed=True,
        )


def _thought_by_turn(case: Case, blocks: list[Block]) -> dict[int, int]:
    """As the usage reports it, or by the size of the thinking block where that is more."""
    requests = case.requests
    written = {
        turn: one.usage.reasoning for turn, one in enumerate(requests.turns) if one.usage and one.usage.reasoning
    }
    for block in blocks:
        if block.turn is not None and not block.copied:
            turn = int(requests.shift[case.place[block]]) + block.turn
            written[turn] = min(max(written.get(turn, 0), block.tokens), requests.turns[turn].output_tokens)
    return written
