"""What each prompt cost."""

from collections import defaultdict

from ctxprof.model.prompt_cost import PromptCost
from ctxprof.model.samples import Sample, Samples
from ctxprof.model.session import Activity, Allowance, Block, Prompt, Thread, Turn
from ctxprof.model.totals import Totals
from ctxprof.sampling.causes import Causes

_JITTER = 300  # seconds by which the logged end of one period varies


def later_turns(samples: Samples, causes: Causes) -> dict[Block, int]:
    """For each block that outlasts its prompt, the first turn that carries it for another."""
    return {
        one.block: max(one.prompt.end, one.block.start)
        for one in samples
        if one.prompt and one.block.end > one.prompt.end and causes.leads[one.prompt] is one.thread
    }


def prompt_costs(
    causes: Causes, totals: dict[Turn, Totals], samples: Samples, later: dict[Block, int], later_usd: dict[Block, float]
) -> list[PromptCost]:
    turns: dict[Prompt, list[Turn]] = {prompt: [] for prompt in causes.leads}
    for thread, prompts in causes.by_turn.items():
        for turn, prompt in zip(thread.turns, prompts, strict=True):
            turns[prompt].append(turn)
    brought = {one.prompt: one for one in samples.group(lambda one: (one.prompt,))}
    points = {prompt: rises for lead in set(causes.leads.values()) for prompt, rises in _limit_points(lead).items()}
    costs = []
    for number, (prompt, lead) in enumerate(causes.leads.items(), 1):
        own = brought.get(prompt) or Sample()
        outlasting = [one.block for one in own.parts if one.block in later]
        costs.append(
            PromptCost(
                number,
                lead,
                prompt,
                turns[prompt],
                Totals.sum(totals[turn] for turn in turns[prompt]),
                _by_activity(turns[prompt], totals),
                own,
                sum(block.tokens * (block.end - later[block]) for block in outlasting),
                None if own.usd is None else sum(later_usd.get(block, 0) for block in outlasting),
                points[prompt],
            )
        )
    return costs


def _by_activity(turns: list[Turn], totals: dict[Turn, Totals]) -> dict[Activity, Totals]:
    groups: defaultdict[Activity, list[Totals]] = defaultdict(list)
    for turn in turns:
        groups[turn.activity].append(totals[turn])
    sums = [(activity, Totals.sum(group)) for activity, group in groups.items()]
    return dict(sorted(sums, key=lambda pair: (-pair[1].priced_usd, -pair[1].input_tokens)))


def _limit_points(thread: Thread) -> dict[Prompt, dict[int, float]]:
    """A limit's first reading has nothing to rise from, so the session's first request is in no rise."""
    highest: dict[int, Allowance] = {}
    points: dict[Prompt, dict[int, float]] = {}
    for prompt in thread.prompts:
        rises = points[prompt] = {}
        for turn in thread.turns[prompt.start : prompt.end]:
            for now in turn.allowances:
                before = highest.setdefault(now.minutes, now)
                if before is now:
                    continue
                start = 0 if _was_reset(before, now) else before.percent
                rises[now.minutes] = rises.get(now.minutes, 0) + max(now.percent - start, 0)
                if now.percent >= start:
                    highest[now.minutes] = now
    return points


def _was_reset(before: Allowance, now: Allowance) -> bool:
    if before.resets and now.resets:
        return now.resets - before.resets > _JITTER
    return now.percent < before.percent / 2
