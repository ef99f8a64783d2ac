"""Sums over the ledger: each turn's segments, the totals, and the biggest consumers."""

from collections import defaultdict
from itertools import accumulate, pairwise

from ctxprof.model.cost import Bill
from ctxprof.model.profile import Consumer, Totals, Windows
from ctxprof.model.session import SEGMENTS, Block, Segment, Session, Thread
from ctxprof.model.waste import WasteItem


def windows(session: Session, waste: list[WasteItem]) -> dict[Thread, Windows]:
    """Each block adds its size where it arrives and takes it off where it leaves; running sums give the turns."""
    wasted = {thread: [0] * (len(thread.turns) + 1) for thread in session.threads}
    for item in waste:
        for start, end, tokens in item.spans:
            wasted[item.thread][start] += tokens
            wasted[item.thread][end] -= tokens
    found = {}
    for thread in session.threads:
        changes = {segment: [0] * (len(thread.turns) + 1) for segment in SEGMENTS}
        for block in thread.blocks:
            changes[block.segment][block.start] += block.tokens
            changes[block.segment][block.end] -= block.tokens
        segments = {segment: list(accumulate(steps[:-1])) for segment, steps in changes.items()}
        found[thread] = Windows(segments, list(accumulate(wasted[thread][:-1])))
    return found


def totals(session: Session, by_thread: dict[Thread, Windows], waste: list[WasteItem], bill: Bill) -> Totals:
    turns = [turn for thread in session.threads for turn in thread.turns]
    sent = sum(turn.input_tokens for turn in turns)
    wasted = sum(item.carried for item in waste)
    redundant = sum(item.carried for item in waste if item.redundant)
    unlogged = sum(sum(one.segments["unlogged"]) for one in by_thread.values())
    growth = [_growth(thread, by_thread[thread]) for thread in session.threads]
    return Totals(
        requests=len(turns),
        reported_requests=sum(turn.reported for turn in turns),
        input_tokens=sent,
        billed_input_tokens=sum(turn.billed_input_tokens for turn in turns),
        output_tokens=sum(turn.output_tokens for turn in turns),
        peak_tokens=max(turn.input_tokens for turn in turns),
        waste_tokens=wasted,
        redundant_tokens=redundant,
        over_budget_tokens=wasted - redundant,
        unlogged_tokens=unlogged,
        waste_ratio=wasted / (sent or 1),
        redundant_ratio=redundant / (sent or 1),
        over_budget_ratio=(wasted - redundant) / (sent or 1),
        unlogged_ratio=unlogged / (sent or 1),
        growth_tokens=sum(whole for whole, _ in growth),
        unlogged_growth_tokens=sum(hidden for _, hidden in growth),
        cost_usd=bill.total and bill.total + bill.unrequested,
        unpriced_requests=bill.unpriced_turns,
    )


def _growth(thread: Thread, window: Windows) -> tuple[int, int]:
    """What entered the window between compactions, and the unlogged part of that."""
    first = next((index for index, turn in enumerate(thread.turns) if turn.reported), 0)
    restarts = {first, 0} | {one.turn for one in thread.compactions if one.kind in ("full", "rewind")}
    logged = sum(
        block.tokens
        for block in thread.blocks
        if block.segment != "unlogged" and block.start < block.end and block.start not in restarts
    )
    # Net, since a reminder that comes and goes does not grow the window.
    unlogged, edges = window.segments["unlogged"], sorted({*restarts, len(thread.turns)})
    hidden = sum(max(unlogged[end - 1] - unlogged[start], 0) for start, end in pairwise(edges))
    return logged + hidden, hidden


def consumers(session: Session, waste: list[WasteItem], bill: Bill) -> list[Consumer]:
    groups: defaultdict[tuple[Segment, str, str], list[Block]] = defaultdict(list)
    for thread in session.threads:
        for block in thread.blocks:
            if block.start < block.end or block in bill.by_block:
                groups[block.segment, block.label, block.target].append(block)
    wasted: defaultdict[Block, int] = defaultdict(int)
    for item in waste:
        wasted[item.block] += item.carried
    found = []
    for (segment, label, target), blocks in groups.items():
        consumer = Consumer(segment, label, target, blocks, 0, 0, 0, None)
        for block in blocks:
            consumer.tokens += block.tokens
            consumer.carried_tokens += block.carried
            consumer.waste_tokens += wasted.get(block, 0)
            if block in bill.by_block:
                consumer.cost_usd = (consumer.cost_usd or 0) + bill.by_block[block]
        if len(blocks) > 1:
            blocks.sort(key=lambda block: -block.carried)
        found.append(consumer)
    return sorted(found, key=lambda consumer: -consumer.carried_tokens)
