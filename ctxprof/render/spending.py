"""What money or tokens went on, by tool: each with the files or the families of commands that lead it."""

from rich.console import Console

from ctxprof import units
from ctxprof.advice.needs import may_be_history
from ctxprof.model.kinds import Kind
from ctxprof.model.samples import Sample, Samples, Weight
from ctxprof.privacy import masked_name
from ctxprof.profiles import Profile
from ctxprof.render.terminal.console import SEGMENT_STYLES
from ctxprof.render.terminal.lines import fitting, line
from ctxprof.sampling.stacks import family_of

_LEADERS = 3
_WORTH_NAMING = 0.04  # of its tool
_NAME_WIDTH = 30
_PLAIN_WORDS = {
    "hidden prefix": "system prompt and tools (unlogged)",
    "changed file": "notices of changed files",
    "reply": "replies",
    "prompt": "your prompts",
}


def weight_of(profile: Profile) -> Weight:
    return "carried" if profile.totals.cost_usd is None else "usd"


def amount(sample: Sample, weight: Weight) -> str:
    return units.usd(sample.usd or 0) if weight == "usd" else units.tokens(sample.carried)


def by_tool(samples: Samples, weight: Weight) -> Samples:
    """A call and its result count together, and so do all tool definitions."""
    groups = samples.group(lambda one: ("tool definitions" if one.block.definition else _label(one),))
    return groups.where(lambda one: one.weight(weight)).ranked(weight)


def _label(sample: Sample) -> str:
    if sample.block.kind is Kind.HIDDEN_PREFIX and may_be_history(sample.block):
        return "earlier history or prefix (unlogged)"
    label = sample.block.label or sample.block.segment
    return label if sample.block.call else _PLAIN_WORDS.get(label, label)


def leaders(tool: Sample, weight: Weight) -> Samples:
    families = Samples(tool.parts).group(lambda one: (name,) if (name := family_of(one.block)) else None)
    least = _WORTH_NAMING * tool.weight(weight)
    return families.where(lambda one: one.weight(weight) >= least).ranked(weight)


def print_spending(console: Console, samples: Samples, weight: Weight, most: int) -> None:
    whole = samples.total().weight(weight) or 1
    for tool in by_tool(samples, weight)[:most]:
        figures = f"{amount(tool, weight):>7} {units.percent(tool.weight(weight) / whole):>5} "
        name = masked_name(tool.stack[0], 36) + (f" x{tool.calls:.0f}" if tool.calls > 1 else "")
        named = [_leader(one, tool, weight) for one in leaders(tool, weight)[:_LEADERS]]
        details = fitting(named, console.width - len(figures + name) - 2, ", ")
        line(console, figures, (name, SEGMENT_STYLES[tool.block.segment]), ": " * bool(details), details)


def _leader(family: Sample, tool: Sample, weight: Weight) -> str:
    name = masked_name(family.stack[0], _NAME_WIDTH)
    return name if len(family.parts) == len(tool.parts) else f"{name} {amount(family, weight)}"
