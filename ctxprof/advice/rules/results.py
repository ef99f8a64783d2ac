"""Tool results, and whatever else is big enough to name."""

from ctxprof.advice.case import Case
from ctxprof.advice.change import Extra
from ctxprof.advice.fixes import habit
from ctxprof.advice.needs import reads_data
from ctxprof.advice.proposal import Proposal, Proposals
from ctxprof.advice.quieting import unneeded_tokens
from ctxprof.advice.wording import carried, family, grouped, heaviest, size, source, tool_name
from ctxprof.agents.remedies import Setting, SettingName
from ctxprof.model.kinds import Kind
from ctxprof.model.rule import rule
from ctxprof.model.session import Block, Call
from ctxprof.units import plural

_DOMINANT_SHARE = 0.4  # of all input
_BIGGEST_SHARE = 0.1
_SMALL = 500  # tokens of a block that there is no point in shortening
_CALL = 100  # tokens that the model writes to ask for the rest of a result
_MANY_READS = 5  # of one file, from which it would pay to split it


@rule(
    "advice",
    "Cap tool output in the agent's settings or in the tool, and let the agent ask for the part that it needs.",
)
def oversized_results(case: Case) -> Proposals:
    """Tool results were larger than --tool-result-cap, and every later request carried them."""
    cap = case.options.tool_result_cap
    large = [(block, call) for block, call in case.results if 2 * block.tokens > cap and not block.images]
    shell = [(block, call) for block, call in large if call.action.command or call.action.follows]
    served = [(block, call) for block, call in large if call.name.startswith("mcp__")]
    for limit in (2 * cap, cap):
        yield from _capped(case, "cap_shell", shell, limit)
        yield from _capped(case, "cap_mcp", served, limit)

    items = [item for item in case.waste if item.rule == "bloat" and _can_shrink(case, item.block)]
    if not items:
        return
    worst = _most_typical([item.block for item in items])
    is_own_tool = case.fixes.in_own_code and not (worst.call and worst.call.action.command)
    yield Proposal(
        _over(len(items), worst, cap),
        f"Make {tool_name(worst.label)} return at most {cap:,} tokens, with a way to filter or page through the rest."
        if is_own_tool
        else case.fixes.to_shorten(worst),
        f"Each is cut to {cap:,} tokens as it arrives, and the agent does not fetch the rest. "
        "Diffs, and files that were changed or asked for, stay whole.",
        case.remove(items),
        names=source(worst, 32),
        lead=[worst],
        instruction="" if is_own_tool else habit(worst),
    )


def _capped(case: Case, name: SettingName, results: list[tuple[Block, Call]], limit: int) -> Proposals:
    """A cap is blind: what the task needed is cut too, and takes one more request to fetch."""
    setting = case.fixes.setting(name)
    if not setting:
        return
    over = [(block, call, kept) for block, call in results if (kept := _kept(setting, block, limit)) < block.tokens]
    if not over:
        return
    cuts, fetches = {}, []
    for block, call, kept in over:
        # Only a preview loses the end of an output, where a failure is told.
        if _reads_text(call) or case.needs.is_needed_whole(block) or (call.failure and setting.preview):
            turn = int(case.requests.start[case.place[block]])
            fetches += [Extra(turn, _CALL)] if block.start else []
        else:
            cuts[block] = block.tokens - kept
    change = case.shrink(cuts)
    change.extras = list(dict.fromkeys(fetches))
    worst = _most_typical(list(cuts) or [over[0][0]])
    becomes = f"a {size(setting.preview)}-token preview" if setting.preview else "its start and its end"
    yield Proposal(
        _over(len(cuts), worst, limit),
        f"{setting.action(limit)}. {case.agent.to_instruct(habit(worst))}",
        f"Longer output becomes {becomes}. The agent fetches again, with one more request, "
        f"the {plural(len(over) - len(cuts), 'result')} that it needed whole.",
        change,
        names=source(worst, 32),
        lead=[worst],
        setting=name,
        values={limit: 1},
    )


def _kept(setting: Setting, block: Block, limit: int) -> int:
    characters = len(block.text) or block.tokens * setting.characters_a_token
    allowed = limit * setting.characters_a_token
    return block.tokens if characters <= allowed else setting.preview or block.tokens * allowed // characters


def _over(count: int, worst: Block, limit: int) -> str:
    return (
        f"One result took {size(worst.tokens)} tokens" if count == 1 else f"{count} results over {size(limit)} tokens"
    )


def _most_typical(blocks: list[Block]) -> Block:
    """The most carried result of those that one habit would shorten most."""
    return max(next(iter(grouped(blocks, habit).values())), key=lambda block: block.carried)


@rule("advice", "Give the command its quiet flag, or list file names before searching inside them.")
def noisy_calls(case: Case) -> Proposals:
    """One family of calls printed much that nobody needed.

    That is the log of a check or an install that succeeded, or the hits of a search in files that were never opened.
    """
    opened = case.needs.opened
    if not opened:  # then what was searched for was the answer itself
        results = [(block, call) for block, call in case.results if call.action.kind not in ("search", "list")]
    else:
        results = case.results
    cuts = {
        block: tokens
        for block, call in results
        if block.tokens > _SMALL and (tokens := unneeded_tokens(block, call, opened))
    }
    if not cuts:
        return
    name = heaviest((_family(block), tokens * (block.end - block.start)) for block, tokens in cuts.items())[0]
    cuts = {block: tokens for block, tokens in cuts.items() if _family(block) == name}
    worst = _most_typical(list(cuts))
    is_search = worst.call and worst.call.action.kind in ("search", "list")
    yield Proposal(
        f"{plural(len(cuts), 'call')} printed {size(sum(cuts.values()))} tokens that nobody needed",
        case.fixes.to_shorten(worst),
        "Hits in files that were never opened come as file names only."
        if is_search
        else "A run that succeeded prints only its verdict. One that failed prints all that it did.",
        case.shrink(cuts),
        names=tool_name(name),
        lead=[worst],
        instruction="" if case.fixes.in_own_code else habit(worst),
    )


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
    families = grouped((one for one in results if one.tokens > _SMALL and _can_halve(case, one)), _family)
    name, blocks = next(iter(families.items()), ("", []))
    # One source that makes up most of them is better named by the next rule.
    if 3 * carried(_biggest_source(blocks)) >= 2 * carried(blocks) or _is_mostly_waste(case, blocks):
        return
    worst = _most_typical(blocks)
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
    if _can_shrink(case, block):
        action = case.fixes.to_shorten(block)
    elif is_file and len(blocks) >= _MANY_READS:
        action = f"It was read {len(blocks)} times. Split it, or name the function that matters, so that less is read."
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


def _can_shrink(case: Case, block: Block) -> bool:
    """A coding agent's echo of an edit is its own doing."""
    is_echo = block.segment == "tool_result" and block.call and block.call.action.kind in ("edit", "write")
    return not case.needs.is_needed_whole(block) and (case.fixes.in_own_code or not is_echo)


def _can_halve(case: Case, result: Block) -> bool:
    """Reading code is a coding agent's work, and nothing shows that half of it would do."""
    reads_text = result.call is not None and _reads_text(result.call)
    return _can_shrink(case, result) and (case.fixes.in_own_code or not reads_text)


def _reads_text(call: Call) -> bool:
    return call.action.kind == "read" and not reads_data(call.action)


def _family(result: Block) -> str:
    return family(result.call) if result.call else result.label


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
