"""Says what is behind a failed check, and what to do about it."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ctxprof import waste
from ctxprof.gate.verdict import Check, Contributor
from ctxprof.model.audit import Finding
from ctxprof.model.profile import Profile
from ctxprof.model.session import Block, Segment
from ctxprof.model.waste import WasteItem
from ctxprof.privacy import excerpt
from ctxprof.units import percent, tokens, usd

Item = TypeVar("Item")

SHOWN = 5
_WORTH_SHOWING = 0.01  # of the whole
SEGMENT_FIXES: dict[Segment, str] = {
    "system": "Shorten the system prompt and injected text.",
    "tool_definitions": "Drop unneeded tools, or shorten their descriptions.",
    "user": "Paste less; let the agent read what it needs.",
    "assistant": "Ask for shorter replies, or compact sooner.",
    "thinking": "Lower the reasoning effort, or clear old thinking.",
    "tool_call": "Edit files instead of rewriting them, or compact sooner.",
    "tool_result": "Read ranges, filter output, or clear old results.",
    "unlogged": "Trim the system prompt and tools, which are not logged.",
}
_WASTE_FIXES = {rule.name: rule.fix for rule in waste.RULES}


def of_waste(check: Check, profile: Profile, items: list[WasteItem]) -> None:
    def contributor(group: list[WasteItem], carried: float) -> Contributor:
        rule, block = group[0].rule, group[0].block
        share = percent(carried / profile.totals.input_tokens)
        return Contributor(share, f"{rule}: {_name(block, len(group))}", _WASTE_FIXES[rule], block.at, block.ref)

    groups = _grouped(items, lambda item: (item.rule, *_source(item.block)), lambda item: item.carried)
    _fill(check, groups, contributor)


def of_window(check: Check, blocks: list[Block]) -> None:
    groups = _grouped(blocks, _source, lambda block: block.tokens)
    _fill(check, groups, lambda group, size: _of_blocks(tokens(size), group))


def of_cost(check: Check, profile: Profile) -> None:
    costs = profile.bill.by_block
    _fill(check, _grouped(costs, _source, costs.__getitem__), lambda group, cost: _of_blocks(usd(cost), group))
    if rebuilds := sum(miss.cost_usd or 0 for miss in profile.cache_misses):
        cause = max(profile.cache_misses, key=lambda miss: miss.cost_usd or 0).cause.replace("_", " ")
        check.note = "; ".join(filter(None, [check.note, f"{usd(rebuilds)} of it rebuilt the cache ({cause})"]))


def of_findings(check: Check, findings: list[Finding]) -> None:
    check.more = len(findings[SHOWN:])
    check.contributors = [
        Contributor(one.severity, f"{one.rule}: {excerpt(one.text, 300)}", one.check, one.at, one.block.ref)
        for one in findings[:SHOWN]
    ]


def _source(block: Block) -> tuple[str, str, str]:
    return block.segment, block.label, block.target


def _name(block: Block, count: int) -> str:
    name = f"{excerpt(block.label, 40)} {excerpt(block.target, 70)}".strip()
    if (block.segment != "tool_result" or not name) and name != block.segment:
        name = f"{block.segment.replace('_', ' ')}: {name}".removesuffix(": ")
    return name + (f" (x{count})" if count > 1 else "")


def _of_blocks(amount: str, blocks: list[Block]) -> Contributor:
    block = blocks[0]
    return Contributor(amount, _name(block, len(blocks)), SEGMENT_FIXES[block.segment], block.at, block.ref)


def _grouped(
    items: Iterable[Item], key: Callable[[Item], object], weight: Callable[[Item], float]
) -> list[tuple[list[Item], float]]:
    """Groups and their weights, the heaviest first; so too inside each group."""
    groups: dict[object, list[Item]] = {}
    for item in sorted(items, key=weight, reverse=True):
        if weight(item):
            groups.setdefault(key(item), []).append(item)
    return sorted(((group, sum(map(weight, group))) for group in groups.values()), key=lambda pair: -pair[1])


def _fill(
    check: Check, groups: list[tuple[list[Item], float]], contributor: Callable[[list[Item], float], Contributor]
) -> None:
    least = _WORTH_SHOWING * sum(weight for _, weight in groups)
    check.contributors = [
        contributor(group, weight) for rank, (group, weight) in enumerate(groups[:SHOWN]) if weight >= least or not rank
    ]
    check.more = len(groups) - len(check.contributors)
