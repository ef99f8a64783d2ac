"""Whatever is big enough to name, where nothing measures how much of it could go."""

from ctxprof.advice.case import Case
from ctxprof.advice.fixes import most_typical
from ctxprof.advice.needs import reads_text
from ctxprof.advice.proposal import Proposal, Proposals
from ctxprof.advice.wording import carried, family_of, grouped, source, tool_name
from ctxprof.model.kinds import Kind
from ctxprof.model.rule import rule
from ctxprof.model.session import Block
from ctxprof.units import plural

_DOMINANT_SHARE = 0.4  # of all input
_BIGGEST_SHARE = 0.1
_SMALL = 500  # tokens of a block that there is no point in shortening
_MANY_READS = 5  # of one file, from which it would pay to split it


@rule(
    "advice",
    "Shorten the output of the tool that brought most, or move that work to a subagent that returns a summary.",
)
def tool_results_dominate(case: Case) -> Proposals:
    """Tool results were at least 40% of all input."""
    results = [block for block, _ in case.results]
    share = carried(results) / max(case.input_tokens, 1)
    if share < _DOMINANT_SHARE:
        return
    families = grouped((one for one in results if one.tokens > _SMALL and _can_halve(case, one)), family_of)
    name, blocks = next(iter(families.items()), ("", []))
    # One source that makes up most of them is better named by the next rule.
    if 3 * carried(_biggest_source(blocks)) >= 2 * carried(blocks) or _is_mostly_waste(case, blocks):
        return
    worst = most_typical(blocks)
    yield Proposal(
        f"Tool results are {share:.0%} of input, led by one kind",
        case.fixes.to_shorten(worst),
        f"The {plural(len(blocks), 'result')} above {_SMALL} tokens are half as long, and serve as well. "
        "Diffs, and files that were changed or asked for, stay whole.",
        case.halve(blocks),
        names=tool_name(name, 19),
        least_share=0.05,
        supposed=True,
    )


@rule("advice", "Bring in only the part of it that the task needs.")
def biggest_consumer(case: Case) -> Proposals:
    """One file, command or message was at least 10% of all input."""
    blocks = _biggest_source([one for one in case.requests.blocks if one.tokens > _SMALL and _is_optional(case, one)])
    share = carried(blocks) / max(case.input_tokens, 1)
    if share < _BIGGEST_SHARE or _is_mostly_waste(case, blocks):
        return
    block = blocks[0]
    is_file = block.call and block.call.action.kind == "read" and block.segment == "tool_result"
    if case.can_shrink(block):
        action = case.fixes.to_shorten(block)
    elif is_file and len(blocks) >= _MANY_READS:
        reads = sum((one.label, one.target) == (block.label, block.target) for one, _ in case.results)
        action = f"It was read {reads} times. Split it, or name the function that matters, so that less is read."
    else:
        return
    yield Proposal(
        f"One source is {share:.0%} of input",
        action,
        "It is half as long from the start, and serves as well.",
        case.halve(blocks),
        names=source(block, 32),
        least_share=0.04,
        supposed=True,
    )


def _can_halve(case: Case, result: Block) -> bool:
    """Reading code is a coding agent's work, and nothing shows that half of it would do."""
    is_code = result.call is not None and reads_text(result.call)
    return case.can_shrink(result) and (case.fixes.in_own_code or not is_code)


def _biggest_source(blocks: list[Block]) -> list[Block]:
    return next(iter(grouped(blocks, lambda one: (one.segment, one.label, one.target or one.ref)).values()), [])


def _is_optional(case: Case, block: Block) -> bool:
    """The prefix has a rule of its own, and a summary is already what is left of something longer."""
    if block.segment == "system":
        return block.start > 0 and not block.pinned and block.kind is not Kind.SUMMARY and case.fixes.is_users(block)
    if block.segment == "tool_call":
        return not (block.call and block.call.action.kind == "edit")  # edits are the work itself
    return block.segment in ("tool_result", "user")


def _is_mostly_waste(case: Case, blocks: list[Block]) -> bool:
    """Then a rule that measures the cut says more than one that supposes it."""
    chosen = set(blocks)
    wasted = sum(item.carried for item in case.waste if item.block in chosen and item.rule != "stale")
    return 3 * wasted >= carried(blocks)
