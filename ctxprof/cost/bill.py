"""The total, and each block's share of it."""

import numpy as np

from ctxprof.cost.charges import KINDS
from ctxprof.cost.prompts import Prompts, part_rates
from ctxprof.cost.spans import Floats, SpanTree, running
from ctxprof.model.cost import Bill


def price_session(prompts: Prompts) -> Bill:
    unpriced = [charge.unpriced for charge in prompts.charges if charge.unpriced]
    bill = Bill(unpriced_turns=len(unpriced), unpriced_models=list(dict.fromkeys(unpriced)))
    if prompts.priced.any():
        costs = zip(prompts.turns, prompts.dollars.sum(axis=1).tolist(), prompts.charges, strict=True)
        bill.by_turn = {turn: cost for turn, cost, charge in costs if charge.tariff}
        bill.total = float(prompts.dollars.sum())
        if (own := prompts.session.own_cost_usd) and not prompts.options.prices and own > bill.total:
            bill.unrequested = own - bill.total
        bill.estimated_turns = sum(not turn.billed for turn in bill.by_turn)
        bill.by_kind = dict(zip(KINDS, prompts.dollars.sum(axis=0).tolist(), strict=True))
        bill.by_block = dict(zip(prompts.blocks, _block_costs(prompts).tolist(), strict=True))
    return bill


def _block_costs(prompts: Prompts) -> Floats:
    count = len(prompts.turns)
    maker = np.array([-1 if block.turn is None else block.turn for block in prompts.blocks], np.int64)
    made = np.flatnonzero(maker >= 0)
    turn = maker[made] + prompts.shift[made]
    weight = np.maximum(prompts.tokens[made], 1e-6)  # empty blocks share an output that has no others
    output_size = np.bincount(turn, weight, count)

    # Output that left no block in the file is spread over the prompt that asked for it.
    spread = np.where(output_size > 0, 0, prompts.fixed) / np.maximum(prompts.window, 1)
    costs = _carrying_costs(prompts, spread)
    costs[made] += prompts.fixed[turn] * weight / output_size[turn]
    return costs


def _carrying_costs(prompts: Prompts, surcharge: Floats) -> Floats:
    """Every token pays the fresh price, corrected once if it is before the end of the writes and again of the reads."""
    turns, places = len(prompts.turns), len(prompts.blocks)
    read, write, fresh = (rate * prompts.passes for rate in part_rates(prompts.rates, prompts.long_share))
    correction = np.concatenate((read - write, write - fresh))
    boundary, tokens_before = prompts.boundaries

    # Places are mirrored, so that "the boundaries behind this block" is a sum over what comes before it.
    # A boundary counts from the turn after its own to the end, which makes each sum a running one.
    since = np.tile(np.arange(1, turns + 1), 2)
    behind = SpanTree(places - boundary, since, np.full(2 * turns, turns + 1), correction, places, turns + 1)
    mirrored = places - np.arange(places)
    so_far = running(fresh + surcharge)
    at_end = so_far[prompts.end] + behind.before(mirrored, prompts.end)
    at_start = so_far[prompts.start] + behind.before(mirrored, prompts.start)
    straddling = np.bincount(boundary, correction * tokens_before, places + 1)[:places]
    costs: Floats = np.maximum(prompts.tokens * (at_end - at_start) + straddling, 0)
    return costs
