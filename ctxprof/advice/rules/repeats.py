"""Text that the model already had."""

from ctxprof.advice.case import Case, Proposal
from ctxprof.advice.wording import heaviest, size, source
from ctxprof.model.rule import rule
from ctxprof.model.session import Block
from ctxprof.model.waste import WasteItem
from ctxprof.units import plural

_DEARER = "Leave them until you compact: each removal rewrites the cache behind it, which costs more than they do."


@rule(
    "advice",
    "Have the agent use what it has already read, and have tools answer an unchanged re-read with a short note.",
)
def repeated_content(case: Case) -> Proposal | None:
    """Text came into the window again while an earlier copy was still there."""
    items = [item for item in case.waste if item.rule == "duplicate"]
    if not items:
        return None
    worst, lead = _worst(items, 26)
    if worst.segment == "user":
        action = "Refer back to text that you already pasted instead of pasting it again."
    elif worst.segment != "tool_result":
        action = "Find the hook, skill or template that injects this text, and have it send the text once."
    elif case.agent.compact:
        action = (
            f"Add to {case.agent.instructions}: do not re-read or re-run what is already in context; "
            "after an edit, read only the changed lines."
        )
    else:
        action = "Have the tool answer a repeated call with a short note, such as 'unchanged since the last call'."
    return Proposal(
        f"{size(sum(item.tokens for item in items))} tokens came again",
        action,
        "The later copies are never added.",
        case.remove(items),
        names=lead,
        lead=worst,
    )


@rule(
    "advice", "Clear superseded results, at best when the cache is cold anyway: a removal rewrites the cache behind it."
)
def stale_outputs(case: Case) -> Proposal | None:
    """Old reads and command outputs stayed in the window after newer ones replaced them."""
    items = [item for item in case.waste if item.rule == "stale"]
    if not items:
        return None
    agent = case.agent
    if agent.prune:
        action = f"{agent.prune}."
    elif agent.compact:
        action = f"Only {agent.compact} clears them: run it after a round of fixes, and keep repeated checks quiet."
    else:
        action = "When a newer result for a target arrives, replace the older one in your messages with a short note."
    outputs = plural(len(items), "stale output")
    return Proposal(
        f"{outputs} stayed",
        action,
        "Each is removed as the newer result arrives, and the cache behind it is written again.",
        case.remove(items),
        if_dearer=(f"Removing {outputs} would cost more than it saves", _DEARER),
        names=_worst(items, 26)[1],
        lead=_worst(items, 26)[0],
    )


def _worst(items: list[WasteItem], width: int) -> tuple[Block, str]:
    """A block of the source that wastes most, and a phrase that names it."""
    sources = heaviest(((item.block.label, item.block.target), item.carried) for item in items)
    block = next(item.block for item in items if (item.block.label, item.block.target) == sources[0])
    return block, source(block, width) + (" and more" if sources[1:] else "")
