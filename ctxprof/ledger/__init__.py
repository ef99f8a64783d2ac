"""Gives every block its size, so that each turn's blocks add up to what the API reported."""

from typing import TYPE_CHECKING

from ctxprof.ledger.counters import count
from ctxprof.ledger.output import size_output
from ctxprof.ledger.reconcile import Reconciler
from ctxprof.model.session import Block, Session

if TYPE_CHECKING:
    from ctxprof.model.startup import Startup


def settle(session: Session, *, exact: bool = False, startup: "Startup | None" = None) -> str:
    """Fill in the sizes and add the `unlogged` blocks. Returns how text was counted."""
    names: dict[str, None] = {}
    for number, (thread, counters) in enumerate(count(session, exact=exact).items(), 1):
        names.update(dict.fromkeys(counter.name for counter in counters))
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


def _prompt_order(block: Block) -> int:
    if block.pinned:
        return {"tool_definitions": -3, "unlogged": -2}.get(block.segment, -1)
    return block.start
