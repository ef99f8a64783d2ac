"""Each turn's figures. A block adds its size where it arrives and takes it off where it leaves."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from ctxprof.model.cost import Bill
from ctxprof.model.session import SEGMENTS, Segment, Thread, Turn
from ctxprof.model.totals import Totals
from ctxprof.model.waste import WasteItem

Sizes = dict[Segment, list[int]]  # one number for each turn


class Growth(NamedTuple):
    """By turn, what entered the window between compactions."""

    logged: list[int]
    hidden: list[int]


def segment_sizes(thread: Thread) -> Sizes:
    changes = {segment: [0] * (len(thread.turns) + 1) for segment in SEGMENTS}
    for block in thread.blocks:
        steps = changes[block.segment]
        steps[block.start] += block.tokens
        steps[block.end] -= block.tokens
    return {segment: list(accumulate(steps[:-1])) for segment, steps in changes.items()}


def turn_totals(
    sizes: dict[Thread, Sizes], grown: dict[Thread, Growth], waste: list[WasteItem], bill: Bill
) -> dict[Turn, Totals]:
    items: dict[Thread, list[WasteItem]] = {thread: [] for thread in sizes}
    for item in waste:
        items[item.thread].append(item)
    totals: dict[Turn, Totals] = {}
    for thread, own in items.items():
        totals.update(zip(thread.turns, _totals(thread, sizes[thread], grown[thread], own, bill), strict=True))
    return totals


def _totals(thread: Thread, sizes: Sizes, grown: Growth, waste: list[WasteItem], bill: Bill) -> Iterator[Totals]:
    redundant = _per_turn(thread, (item for item in waste if item.redundant))
    over_budget = _per_turn(thread, (item for item in waste if not item.redundant))
    for index, turn in enumerate(thread.turns):
        usd = bill.by_turn.get(turn)
        yield Totals(
            1,
            int(turn.reported),
            turn.input_tokens,
            turn.billed_input_tokens,
            turn.output_tokens,
            redundant[index],
            over_budget[index],
            sizes["unlogged"][index],
            grown.logged[index] + grown.hidden[index],
            grown.hidden[index],
            1 if usd is None else 0,
            0 if usd is None else usd,
            turn.input_tokens,
        )


def _per_turn(thread: Thread, waste: Iterable[WasteItem]) -> list[int]:
    changes = [0] * (len(thread.turns) + 1)
    for item in waste:
        for start, end, tokens in item.spans:
            changes[start] += tokens
            changes[end] -= tokens
    return list(accumulate(changes))


def growth(thread: Thread, unlogged: list[int]) -> Growth:
    first = next((index for index, turn in enumerate(thread.turns) if turn.reported), 0)
    restarts = {first, 0} | {one.turn for one in thread.compactions if one.kind in ("full", "rewind")}
    logged, hidden = [0] * len(thread.turns), [0] * len(thread.turns)
    for block in thread.blocks:
        if block.segment != "unlogged" and block.start < block.end and block.start not in restarts:
            logged[block.start] += block.tokens
    for start, end in pairwise(sorted({*restarts, len(thread.turns)})):
        # Net, since a reminder that comes and goes does not grow the window.
        hidden[end - 1] = max(unlogged[end - 1] - unlogged[start], 0)
    return Growth(logged, hidden)
