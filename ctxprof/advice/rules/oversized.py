"""Results above the cap, and what the agent's own caps would do to them."""

from ctxprof import units
from ctxprof.advice.case import Case
from ctxprof.advice.change import Extra
from ctxprof.advice.fixes import habit, most_typical
from ctxprof.advice.needs import reads_text
from ctxprof.advice.proposal import Proposal, Proposals
from ctxprof.advice.wording import source, tool_name
from ctxprof.agents.remedies import Setting, SettingName
from ctxprof.model.rule import rule
from ctxprof.model.session import Block, Call

_CALL = 100  # tokens that the model writes to ask for the rest of a result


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

    items = [item for item in case.waste if item.rule == "bloat" and case.can_shrink(item.block)]
    if not items:
        return
    worst = most_typical([item.block for item in items])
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
        if reads_text(call) or case.needs.is_needed_whole(block) or (call.failure and setting.preview):
            turn = int(case.requests.start[case.place[block]])
            fetches += [Extra(turn, _CALL)] if block.start else []
        else:
            cuts[block] = block.tokens - kept
    change = case.shrink(cuts)
    change.extras = list(dict.fromkeys(fetches))
    worst = most_typical(list(cuts) or [over[0][0]])
    becomes = f"a {units.tokens(setting.preview)}-token preview" if setting.preview else "its start and its end"
    yield Proposal(
        _over(len(cuts), worst, limit),
        f"{setting.action(limit)}. {case.agent.to_instruct(habit(worst))}",
        f"Longer output becomes {becomes}. The agent fetches again, with one more request, "
        f"the {units.plural(len(over) - len(cuts), 'result')} that it needed whole.",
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
        f"One result took {units.tokens(worst.tokens)} tokens"
        if count == 1
        else f"{count} results over {units.tokens(limit)} tokens"
    )
