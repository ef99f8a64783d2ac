"""The total, and each block's share of it."""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from ctxprof.cost.charges import KINDS
from ctxprof.cost.requests import Requests, part_rates
from ctxprof.cost.spans import Floats, Ints, SpanTree, running
from ctxprof.model.cost import Bill
from ctxprof.model.session import Block, Turn

_LONGEST_SUMMARY = 32_000  # tokens that a side call may write


def price_session(requests: Requests) -> Bill:
    unpriced = [charge.unpriced for charge in requests.charges if charge.unpriced]
    bill = Bill(unpriced_turns=len(unpriced), unpriced_models=list(dict.fromkeys(unpriced)))
    if requests.priced.any():
        costs = zip(requests.turns, requests.dollars.sum(axis=1).tolist(), requests.charges, strict=True)
        bill.by_turn = {turn: cost for turn, cost, charge in costs if charge.tariff}
        bill.total = float(requests.dollars.sum())
        if (own := requests.session.own_cost_usd) and not requests.options.prices and own > bill.total:
            bill.unrequested = own - bill.total
        used = Counter(charge.price_list for charge in requests.charges if charge.price_list)
        bill.price_lists = [name for name, _ in used.most_common()]
        bill.estimated_turns = sum(not turn.billed for turn in bill.by_turn)
        bill.by_kind = dict(zip(KINDS, requests.dollars.sum(axis=0).tolist(), strict=True))
    return bill


def side_calls_ceiling(requests: Requests) -> float:
    """The most that the side calls with no request in the file can have cost."""
    peak = int(requests.window.max())
    calls = [gap for gap in requests.session.gaps if gap.kind == "side_calls"]
    sent = sum(max(gap.tokens, gap.count * peak) + gap.count * _LONGEST_SUMMARY for gap in calls)
    return requests.dearest(sent, _LONGEST_SUMMARY * sum(gap.count for gap in calls))


def block_costs(
    requests: Requests, *, left_out: Collection[Turn] = (), since: Mapping[Block, int] | None = None
) -> dict[Block, float]:
    """Each block's share of what the turns cost, but for those `left_out`. Empty when no turn has a price.

    With `since`, it is what carrying each of those blocks cost from that turn of its thread on.
    """
    if not requests.priced.any():
        return {}
    counted = np.array([turn not in left_out for turn in requests.turns], np.float64)
    fixed = requests.fixed * counted
    made, turn = requests.outputs
    weight = np.maximum(requests.tokens[made], 1e-6)  # empty blocks share an output that has no others
    output_size = np.bincount(turn, weight, len(requests.turns))

    # Output that left no block in the file is spread over the prompt that asked for it.
    spread = np.where(output_size > 0, 0, fixed) / np.maximum(requests.window, 1)
    if since is None:
        costs = _carrying_costs(requests, requests.start, counted, spread)
        costs[made] += fixed[turn] * weight / output_size[turn]
    else:
        start = np.array([since.get(block, block.end) for block in requests.blocks], np.int64) + requests.shift
        costs = _carrying_costs(requests, start, counted, spread)
    return dict(zip(requests.blocks, costs.tolist(), strict=True))


def _carrying_costs(requests: Requests, start: Ints, counted: Floats, surcharge: Floats) -> Floats:
    """Every token pays the fresh price, corrected once if it is before the end of the writes and again of the reads."""
    turns, places = len(requests.turns), len(requests.blocks)
    read, write, fresh = (rate * requests.passes * counted for rate in part_rates(requests.rates, requests.long_share))
    correction = np.concatenate((read - write, write - fresh))
    boundary, tokens_before = requests.boundaries.place, requests.boundaries.into

    # Places are mirrored, so that "the boundaries behind this block" is a sum over what comes before it.
    # A boundary counts from the turn after its own to the end, which makes each sum a running one.
    after = requests.boundaries.turn + 1
    behind = SpanTree(places - boundary, after, np.full(2 * turns, turns + 1), correction, places, turns + 1)
    mirrored, moments = places - np.arange(2 * places) % places, np.concatenate((start, requests.end))
    at_start, at_end = (running(fresh + surcharge)[moments] + behind.before(mirrored, moments)).reshape(2, places)
    is_in_span = after > np.append(start, turns)[boundary]
    straddling = np.bincount(boundary, correction * tokens_before * is_in_span, places + 1)[:places]
    costs: Floats = np.maximum(requests.tokens * (at_end - at_start) + straddling, 0)
    return costs
