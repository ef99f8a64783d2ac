"""How a report names a prompt, and its table of them."""

from heapq import nlargest

from ctxprof import units
from ctxprof.model.prompt_cost import PromptCost
from ctxprof.model.samples import Weight
from ctxprof.profiles import Profile
from ctxprof.render import cells, wording
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.layout import Number
from ctxprof.render.report.links import Link

_OPENING_WIDTH = 120
_NONE = Number("", None)


def dearest(profile: Profile, most: int) -> list[PromptCost]:
    return nlargest(most, profile.prompts, key=lambda one: (one.totals.priced_usd, one.totals.input_tokens))


def opening(prompt: PromptCost, disclosure: Disclosure) -> str:
    """Empty unless the report may hold free text."""
    return disclosure.opening(prompt.prompt.block, _OPENING_WIDTH)


def to_prompt(prompt: PromptCost) -> Link:
    weight: Weight = "usd" if prompt.totals.cost_usd else "carried"
    return Link(prompt.thread, prompt.prompt.start, prompt=prompt.number, weight=weight)


def prompt_columns(
    prompts: list[PromptCost], profile: Profile, disclosure: Disclosure
) -> dict[str, list[str | Number]]:
    """By title, without the columns that the file has nothing for."""
    few_tokens, low_cost = (bool(profile.missing.hedge(measure)) for measure in ("tokens", "cost"))
    columns: dict[str, list[str | Number]] = {
        "Prompt": [f"prompt {one.number} {opening(one, disclosure)}".strip() for one in prompts],
        "Sent": [Number(disclosure.time(one.time), one.number) for one in prompts],
        "What was done": [wording.activities(one) for one in prompts],
        "Requests": [cells.count(one.totals.requests) for one in prompts],
        "Input": [cells.tokens(one.totals.input_tokens, partial=few_tokens) for one in prompts],
    }
    if profile.timing:
        columns["Time"] = [Number(units.duration(one.brought.seconds), one.brought.seconds) for one in prompts]
    if profile.totals.cost_usd is None:
        columns["Later"] = [cells.tokens(one.later_tokens) for one in prompts]
    else:
        columns["Cost"] = [cells.usd(one.totals.cost_usd, partial=low_cost) for one in prompts]
        columns["Later"] = [cells.usd(one.later_usd) for one in prompts]
    for minutes in sorted({minutes for one in prompts for minutes in one.limit_points}):
        rises = [one.limit_points.get(minutes) for one in prompts]
        columns[f"{units.period(minutes)} limit"] = [
            _NONE if rise is None else Number(f"{rise:.0f}%", rise) for rise in rises
        ]
    return {title: column for title, column in columns.items() if any(map(cells.text, column))}
