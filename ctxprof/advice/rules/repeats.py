"""Text that the model already had."""

from ctxprof import units
from ctxprof.advice.case import Case
from ctxprof.advice.fixes import NO_REPEATS
from ctxprof.advice.proposal import Proposal, Proposals
from ctxprof.advice.wording import heaviest, source
from ctxprof.model.rule import rule
from ctxprof.model.session import Block
from ctxprof.model.waste import WasteItem

_DEARER = "Leave them until you compact: each removal rewrites the cache behind it, which costs more than they do."


@rule(
    "advice",
    "Have the agent use what it has already read, and have tools answer an unchanged re-read with a short note.",
)
def repeated_content(case: Case) -> Proposals:
    """Text came into the window again while an earlier copy was still there."""
    items = [item for item in case.waste if item.rule == "duplicate" and case.fixes.can_stop_repeat(item.block)]
    if not items:
        return
    lead, named = _worst(items)
    yield Proposal(
        f"{units.tokens(sum(item.tokens for item in items))} tokens came again",
        case.fixes.for_repeat(lead[0]),
        "The later copies are never added.",
        case.remove(items),
        names=named,
        lead=lead,
        instruction=NO_REPEATS if lead[0].segment == "tool_result" and not case.fixes.in_own_code else "",
    )


@rule(
    "advice", "Clear superseded results, at best when the cache is cold anyway: a removal rewrites the cache behind it."
)
def stale_outputs(case: Case) -> Proposals:
    """Old reads and command outputs stayed in the window after newer ones replaced them."""
    items = [item for item in case.waste if item.rule == "stale"]
    # In a coding agent only a compaction removes them, and that has its own rule.
    if not items or not case.fixes.in_own_code:
        return
    outputs = units.plural(len(items), "stale output")
    lead, named = _worst(items)
    yield Proposal(
        f"{outputs} stayed",
        case.fixes.for_stale(),
        "Each is removed as the newer result arrives, and the cache behind it is written again.",
        case.remove(items),
        names=named,
        lead=lead,
        if_dearer=(f"Removing {outputs} would cost more than it saves", _DEARER),
    )


def _worst(items: list[WasteItem]) -> tuple[list[Block], str]:
    """The blocks of the source that wastes most, and its name."""
    sources = heaviest(((item.block.label, item.block.target), item.carried) for item in items)
    blocks = [item.block for item in items if (item.block.label, item.block.target) == sources[0]]
    return blocks, source(blocks[0], 26) + (" and more" if sources[1:] else "")
