"""Gives every block its size, so that each turn's blocks add up to what the API reported."""

from itertools import groupby
from typing import TYPE_CHECKING

from ctxprof.ledger.output import size_output
from ctxprof.ledger.reconcile import Reconciler
from ctxprof.model.session import Block, Session, Thread
from ctxprof.tokens import Counter, counter_for

if TYPE_CHECKING:
    from ctxprof.model.startup import Startup


def settle(session: Session, *, exact: bool = False, startup: "Startup | None" = None) -> str:
    """Fill in the sizes and add the `unlogged` blocks. Returns how text was counted."""
    names: dict[str, None] = {}
    for number, thread in enumerate(session.threads, 1):
        counters = _counters(thread, exact)
        names.update(dict.fromkeys(counter.name for counter in counters))
        _estimate(thread, counters)
        size_output(thread)
        unlogged = Reconciler(thread, counters, session.diagnostics).run()
        if startup:
            from ctxprof.ledger.measured import name_prefix

            unlogged = name_prefix(thread, unlogged, startup)
        prefix = f"t{number}." if number > 1 else ""
        # Numbered apart, so that a logged block keeps its name whichever way tokens are counted.
        for letter, blocks in (("b", thread.blocks), ("u", unlogged)):
            for index, block in enumerate(blocks, 1):
                block.ref = f"{prefix}{letter}{index}"
        thread.blocks = sorted(thread.blocks + unlogged, key=_prompt_order)
    return ", ".join(names)


def _counters(thread: Thread, exact: bool) -> list[Counter]:
    """One for each turn. A turn that names no model goes by the one before it."""
    model = next((turn.model for turn in thread.turns if turn.model), None)
    return [counter_for(model := turn.model or model, exact) for turn in thread.turns]


def _estimate(thread: Thread, counters: list[Counter]) -> None:
    last = len(counters) - 1
    for counter, group in groupby(thread.blocks, lambda block: counters[min(block.start, last)]):
        blocks = list(group)
        for block, tokens in zip(blocks, counter.size_blocks(blocks), strict=True):
            block.tokens = tokens


def _prompt_order(block: Block) -> int:
    if block.pinned:
        return {"tool_definitions": -3, "unlogged": -2}.get(block.segment, -1)
    return block.start
