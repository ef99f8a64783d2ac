"""Replays every rule's proposal, and keeps those that matter."""

import numpy as np

from ctxprof.advice.case import Case, Proposal, Saving
from ctxprof.advice.change import Change, combine
from ctxprof.advice.rules import RULES
from ctxprof.cost import Requests
from ctxprof.model.advice import Advice, Recommendation
from ctxprof.model.cost import Bill, CacheMiss
from ctxprof.model.rule import chosen
from ctxprof.model.waste import WasteItem

# Besides its rule's share, a saving must reach one of these.
_LEAST_TOKENS, _LEAST_USD, _LEAST_TOKENS_IF_HIGH = 5_000, 0.02, 1_000
_LEAST_USD_FOR_A_HABIT = 0.05  # an agent that its user wrote may run all day, so there a cent counts
_HIGH_SHARE, _MEDIUM_SHARE = 0.2, 0.07
_NO_USAGE = " With no usage in the file, nothing is taken to be cached."


def advise(requests: Requests, waste: list[WasteItem], bill: Bill, cache_misses: list[CacheMiss]) -> Advice:
    case = Case(requests, waste, bill, cache_misses)
    advice = Advice()
    kept: list[tuple[Saving, Change, Recommendation]] = []
    for rule in chosen(RULES, case.options):
        proposal = rule.find(case)
        if proposal is None:
            continue
        saving = case.saving(proposal.change)
        if saving.share >= proposal.least_share and _is_sizeable(case, proposal, saving):
            kept.append((saving, proposal.change, _recommendation(case, rule.name, proposal, saving)))
        elif saving.usd and saving.usd < 0 and proposal.if_dearer and _is_tempting(case, proposal, saving):
            warning = proposal._replace(names="", headline=proposal.if_dearer[0], action=proposal.if_dearer[1])
            advice.not_worth_it.append(_recommendation(case, rule.name, warning, saving))
    if kept:
        kept.sort(key=lambda entry: _rank(entry[0]), reverse=True)
        advice.recommendations = [recommendation for _, _, recommendation in kept]
        best = kept[0][0]
        if len(kept) > 1:  # changes can undo each other, and then the best one alone is the thing to do
            together = case.saving(combine([change for _, change, _ in kept], len(case.requests.turns)))
            best = max(together, best, key=_rank)
        advice.combined_tokens, advice.combined_usd = max(best.tokens, 0), best.usd
    return advice


def _rank(saving: Saving) -> tuple[float, int]:
    return saving.usd or 0, saving.tokens


def _is_sizeable(case: Case, proposal: Proposal, saving: Saving) -> bool:
    if proposal.supposed and case.agent.compact and saving.usd is not None:
        return saving.usd >= _LEAST_USD_FOR_A_HABIT
    least_tokens = _LEAST_TOKENS_IF_HIGH if saving.share >= _HIGH_SHARE and not proposal.supposed else _LEAST_TOKENS
    return saving.tokens >= least_tokens or (saving.usd or 0) >= _LEAST_USD


def _is_tempting(case: Case, proposal: Proposal, saving: Saving) -> bool:
    return not saving.tokens or saving.tokens >= max(_LEAST_TOKENS, proposal.least_share * case.input_tokens)


def _recommendation(case: Case, rule: str, proposal: Proposal, saving: Saving) -> Recommendation:
    requests, cuts = case.requests, proposal.change.cuts
    carried = np.bincount(cuts.place, cuts.tokens * (cuts.end - cuts.start))
    places = np.argsort(-carried, kind="stable")[: np.count_nonzero(carried)]
    blocks = sorted((requests.blocks[place] for place in places.tolist()), key=lambda block: block is not proposal.lead)
    starts = dict(zip(cuts.place.tolist()[::-1], cuts.start.tolist()[::-1], strict=True))
    turns = [starts[case.place[block]] for block in blocks] or list(proposal.change.reads)
    main = turns[0]
    thread, first = next((one, at) for one, at in requests.first_turn.items() if main < at + len(one.turns))
    return Recommendation(
        rule,
        "high" if saving.share >= _HIGH_SHARE else "medium" if saving.share >= _MEDIUM_SHARE else "low",
        proposal.headline,
        proposal.names,
        proposal.action,
        max(saving.tokens, 0),
        saving.usd,
        proposal.assumption + (_NO_USAGE if case.bill.estimated_turns == len(requests.turns) else ""),
        thread,
        [turn - first for turn in dict.fromkeys(turns) if first <= turn < first + len(thread.turns)],
        blocks,
    )
