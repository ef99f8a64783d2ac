"""Replays every rule's proposals, and keeps those that matter."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ctxprof.advice.case import Case, Saving
from ctxprof.advice.change import combine
from ctxprof.advice.proposal import Proposal
from ctxprof.advice.replay import most_saved
from ctxprof.advice.rules import RULES
from ctxprof.advice.rules.unused import in_use
from ctxprof.model.advice import INSTRUCTION, Advice, Recommendation, Trial
from ctxprof.model.rule import chosen

# Besides its rule's share, a saving must reach one of these.
_LEAST_TOKENS, _LEAST_USD, _LEAST_TOKENS_IF_HIGH = 5_000, 0.02, 1_000
_LEAST_USD_FOR_A_HABIT = 0.05  # an agent that its user wrote may run all day, so there a cent counts
_HIGH_SHARE, _MEDIUM_SHARE = 0.2, 0.07
_NEARLY_AS_GOOD = 0.7  # a milder proposal is shown if it saves this much of what its rule's best one does
_NO_USAGE = " With no usage in the file, nothing is taken to be cached."


class _Priced(NamedTuple):
    rule: str
    proposal: Proposal
    saving: Saving


def advise(case: Case) -> Advice:
    advice = Advice(trials=list(in_use(case)))
    kept: list[_Priced] = []
    for rule in chosen(RULES, case.options):
        priced = [_Priced(rule.name, one, case.saving(one.change)) for one in rule.find(case) if _may_matter(case, one)]
        advice.trials += [trial for one in priced if one.proposal.setting for trial in _trials(one)]
        if best := _mildest([one for one in priced if _is_worth_it(case, one.proposal, one.saving)]):
            kept.append(best)
        elif loss := next((one for one in priced if _is_tempting(case, one.proposal, one.saving)), None):
            advice.not_worth_it.append(_recommendation(case, _as_warning(loss)))

    kept = _ranked(kept)
    lists = {"saving": advice.recommendations, "trade_off": advice.trade_offs, "time": advice.time_savers}
    for one in kept:
        lists[one.proposal.kind].append(_recommendation(case, one))
        if one.proposal.instruction and not one.proposal.setting:
            advice.trials.append(Trial(one.rule, INSTRUCTION, one.proposal.instruction, *one.saving[:2]))
    if savings := [one for one in kept if one.proposal.kind == "saving"]:
        together = _together(case, savings)
        advice.combined_tokens, advice.combined_usd = max(together.tokens, 0), together.usd
    return advice


def _ranked(kept: list[_Priced]) -> list[_Priced]:
    # Where two rules come to the same action, the one that measures its cut says more.
    measured = {one.proposal.action for one in kept if not one.proposal.supposed}
    kept = [one for one in kept if not (one.proposal.supposed and one.proposal.action in measured)]
    return sorted(kept, key=lambda one: (*_rank(one.saving), one.proposal.seconds or 0), reverse=True)


def _together(case: Case, ranked: list[_Priced]) -> Saving:
    """Changes can undo each other, and then the best one alone is the thing to do."""
    if len(ranked) == 1:
        return ranked[0].saving
    change = combine([one.proposal.change for one in ranked], len(case.requests.turns))
    return max(case.saving(change), ranked[0].saving, key=_rank)


def _rank(saving: Saving) -> tuple[float, int]:
    return saving.usd or 0, saving.tokens


def _may_matter(case: Case, proposal: Proposal) -> bool:
    """A setting is always replayed, since its small gains and its losses count over a history."""
    if proposal.setting or proposal.if_dearer or proposal.seconds or case.bill.unpriced_turns or not case.bill.total:
        return True
    return most_saved(case.requests, proposal.change) >= proposal.least_share * case.bill.total


def _is_worth_it(case: Case, proposal: Proposal, saving: Saving) -> bool:
    if proposal.seconds:
        return True
    if saving.share < proposal.least_share:
        return False
    if proposal.supposed and not case.fixes.in_own_code and saving.usd is not None:
        return saving.usd >= _LEAST_USD_FOR_A_HABIT
    least_tokens = _LEAST_TOKENS_IF_HIGH if saving.share >= _HIGH_SHARE and not proposal.supposed else _LEAST_TOKENS
    return saving.tokens >= least_tokens or (saving.usd or 0) >= _LEAST_USD


def _mildest(options: list[_Priced]) -> _Priced | None:
    best = max((one.saving.share for one in options), default=0)
    return next((one for one in options if one.proposal.seconds or one.saving.share >= _NEARLY_AS_GOOD * best), None)


def _is_tempting(case: Case, proposal: Proposal, saving: Saving) -> bool:
    if not proposal.if_dearer or (saving.usd or 0) >= 0:
        return False
    return not saving.tokens or saving.tokens >= max(_LEAST_TOKENS, proposal.least_share * case.input_tokens)


def _as_warning(loss: _Priced) -> _Priced:
    assert loss.proposal.if_dearer
    headline, action = loss.proposal.if_dearer
    return loss._replace(proposal=loss.proposal._replace(headline=headline, action=action, names=""))


def _trials(priced: _Priced) -> Iterator[Trial]:
    rule, proposal, (tokens, usd, _) = priced
    assert proposal.setting
    whole = sum(proposal.values.values())
    for value, weight in proposal.values.items():
        yield Trial(rule, proposal.setting, value, round(tokens * weight / whole), usd and usd * weight / whole)


def _recommendation(case: Case, priced: _Priced) -> Recommendation:
    rule, proposal, saving = priced
    requests, cuts = case.requests, proposal.change.cuts
    carried = np.bincount(cuts.place, cuts.tokens * (cuts.end - cuts.start), len(requests.blocks))
    places = np.argsort(-carried, kind="stable")[: np.count_nonzero(carried)].tolist()
    lead = sorted((case.place[block] for block in proposal.lead), key=lambda place: -carried[place])
    places = list(dict.fromkeys(lead + places))
    cut_from = dict(zip(cuts.place.tolist()[::-1], cuts.start.tolist()[::-1], strict=True))
    turns: Iterable[int] = (
        proposal.turns or [cut_from[one] for one in places if one in cut_from] or proposal.change.reads
    )
    thread, first = case.thread_of(next(iter(turns), 0))
    return Recommendation(
        rule,
        "high" if saving.share >= _HIGH_SHARE else "medium" if saving.share >= _MEDIUM_SHARE else "low",
        proposal.headline,
        proposal.names,
        proposal.action,
        max(saving.tokens, 0),
        None if proposal.seconds else saving.usd,
        proposal.assumption + (_NO_USAGE if case.bill.estimated_turns == len(requests.turns) else ""),
        thread,
        [turn - first for turn in dict.fromkeys(turns) if first <= turn < first + len(thread.turns)],
        [requests.blocks[place] for place in places],
        proposal.seconds,
        is_setting=proposal.setting is not None,
    )
