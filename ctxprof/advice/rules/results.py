"""Tool results, and whatever else is big enough to name."""

from collections import defaultdict

from ctxprof.advice.case import Case, Proposal
from ctxprof.advice.wording import heaviest, size, source, tool_name
from ctxprof.model.kinds import Kind
from ctxprof.model.rule import rule
from ctxprof.model.session import Block
from ctxprof.units import plural

_DOMINANT_SHARE = 0.4  # of all input
_BIGGEST_SHARE = 0.1
_SMALL = 500  # tokens of a block that there is no point in shortening
_CHARACTERS_A_TOKEN = 3
_HABITS = {
    "read": "search first and read only the lines needed",
    "search": "narrow searches by path and list file names first",
    "list": "list one folder at a time, without build and dependency folders",
    "check": "run tests and builds quietly, showing only failures",
    "fetch": "fetch only the part of a page that is needed",
    "delegate": "ask subagents for short reports",
    "poll": "wait longer between polls and print only new output",
}
_SHELL_HABITS = ("read", "search", "check", "poll")  # the others' wording does not fit every command of their kind


@rule(
    "advice",
    "Cap tool output in the agent's settings or in the tool, and let the agent ask for the part that it needs.",
)
def oversized_results(case: Case) -> Proposal | None:
    """Tool results were larger than --tool-result-cap, and every later request carried them."""
    items = [item for item in case.waste if item.rule == "bloat"]
    if not items:
        return None
    cap = case.options.tool_result_cap
    tool = heaviest((item.block.label, item.carried) for item in items)[0]
    worst = max((item for item in items if item.block.label == tool), key=lambda item: item.carried).block
    if len(items) == 1:
        title = f"One result took {size(worst.tokens)} tokens"
    else:
        title = f"{len(items)} results over {size(cap)} tokens"
    if setting := _cap_setting(case, worst):
        action = f"Set {setting.format(tokens=cap, characters=cap * _CHARACTERS_A_TOKEN)}; {_habit(worst)}."
    elif case.agent.compact:
        action = f"Add to {case.agent.instructions}: {_habit(worst)}."
    else:
        action = f"Make {tool_name(tool)} return at most {cap:,} tokens, with a way to filter or page through the rest."
    assumption = f"Each is cut to {cap:,} tokens as it arrives, and the agent does not fetch the rest."
    return Proposal(title, action, assumption, case.remove(items), names=source(worst, 32), lead=worst)


@rule(
    "advice",
    "Shorten the output of the tool that brought most, or move that work to a subagent that returns a summary.",
)
def tool_results_dominate(case: Case) -> Proposal | None:
    """Tool results were at least 40% of all input."""
    results = [block for block in case.requests.blocks if block.segment == "tool_result"]
    carried = [block.carried for block in results]
    if not results or sum(carried) < _DOMINANT_SHARE * case.input_tokens:
        return None
    tool = heaviest(zip([block.label for block in results], carried, strict=True))[0]
    blocks = [block for block in results if block.label == tool and block.tokens > _SMALL]
    # One source that makes up most of them is better named by the next rule.
    if 3 * _carried(_biggest_source(blocks)) >= 2 * _carried(blocks) or _is_mostly_waste(case, blocks):
        return None
    kind = heaviest((block.call and block.call.action.kind, block.carried) for block in blocks)[0]
    typical = next(block for block in blocks if (block.call and block.call.action.kind) == kind)
    return Proposal(
        f"Tool results are {sum(carried) / case.input_tokens:.0%} of input; halve one tool's",
        _shorten(case, typical),
        f"The {plural(len(blocks), 'result')} of this tool above {_SMALL} tokens are half as long, and serve as well.",
        case.shrink(blocks, [block.tokens // 2 for block in blocks]),
        least_share=0.05,
        names=tool_name(tool, 19),
        supposed=True,
    )


@rule("advice", "Bring in only the part of it that the task needs.")
def biggest_consumer(case: Case) -> Proposal | None:
    """One file, command or message was at least 10% of all input."""
    blocks = _biggest_source([block for block in case.requests.blocks if block.tokens > _SMALL and _is_optional(block)])
    share = _carried(blocks) / max(case.input_tokens, 1)
    if share < _BIGGEST_SHARE or _is_mostly_waste(case, blocks):
        return None
    block = blocks[0]
    if block.segment == "tool_result":
        action = _shorten_one(case, block)
    elif block.segment == "user":
        action = "Put long material in a file and name the part that matters, instead of pasting all of it."
    elif block.segment == "tool_call":
        action = "Ask for small edits in place of whole files, and for scripts that generate long content."
    else:
        action = (
            "Shorten the skill, hook or file behind this text, and move its detail to files that are read on demand."
        )
    return Proposal(
        f"Halve what is {share:.0%} of input",
        action,
        "It is half as long from the start, and serves as well.",
        case.shrink(blocks, [block.tokens // 2 for block in blocks]),
        least_share=0.04,
        names=source(block, 32),
        supposed=True,
    )


def _biggest_source(blocks: list[Block]) -> list[Block]:
    groups: dict[tuple[str, str, str], list[Block]] = defaultdict(list)
    for block in blocks:
        groups[block.segment, block.label, block.target or block.ref].append(block)
    return max(groups.values(), key=_carried, default=[])


def _carried(blocks: list[Block]) -> int:
    return sum(block.carried for block in blocks)


def _is_optional(block: Block) -> bool:
    """The prefix has a rule of its own, and a summary is already what is left of something longer."""
    if block.segment == "system":
        return block.start > 0 and not block.pinned and block.kind is not Kind.SUMMARY
    return block.segment in ("tool_result", "tool_call", "user")


def _is_mostly_waste(case: Case, blocks: list[Block]) -> bool:
    """Then a rule that measures the cut says more than one that supposes it."""
    chosen = set(blocks)
    wasted = sum(item.carried for item in case.waste if item.block in chosen and item.rule != "stale")
    return 3 * wasted >= _carried(blocks)


def _cap_setting(case: Case, result: Block) -> str | None:
    action = result.call.action if result.call else None
    if result.images or action is None:
        return None
    if result.label.startswith("mcp__"):
        return case.agent.cap_mcp
    if action.command or action.kind == "poll":
        return case.agent.cap_shell
    return case.agent.cap_read if action.kind == "read" else None


def _habit(result: Block) -> str:
    if result.images:
        return "take fewer and smaller screenshots"
    action = result.call.action if result.call else None
    if action and action.command and action.kind not in _SHELL_HABITS:
        return "filter long output with grep, head or tail"
    return _HABITS.get(action.kind if action else "", "ask tools for less at a time")


def _shorten_one(case: Case, result: Block) -> str:
    action = result.call.action if result.call else None
    if case.agent.compact and action and not result.images:
        if action.kind == "read":
            return "Name the function or the lines that matter in your prompt, or split the file, so that less is read."
        if action.command:
            return f"Note in {case.agent.instructions} how to make this command print less: a flag, grep or tail."
    return _shorten(case, result)


def _shorten(case: Case, result: Block) -> str:
    agent = case.agent
    if not agent.compact:
        return f"Make {tool_name(result.label)} return only what the task needs, with a way to ask for more."
    return f"Add to {agent.instructions}: {_habit(result)}{f'; {agent.delegate}' if agent.delegate else ''}."
