"""Prompts on the screen: the dearest in a few lines each, and `--prompt N` in full."""

from rich.console import Console

from ctxprof import units
from ctxprof.model.prompt_cost import PromptCost
from ctxprof.model.samples import Samples, source
from ctxprof.model.totals import Totals
from ctxprof.profiles import Profile
from ctxprof.render import spending, wording
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.profile.vitals import INDENT, print_rows, print_source
from ctxprof.render.terminal.console import SEGMENT_STYLES, is_own_screen, make_console
from ctxprof.render.terminal.lines import Part, block_name, heading, line, print_prose

_DEAREST, _TOOLS_SHOWN, _BLOCKS_SHOWN, _SUBAGENTS_SHOWN = 3, 6, 8, 5
_WORTH_SAYING, _MAIN_CAUSE = 0.05, 0.35  # of a prompt's cost


def print_dearest(console: Console, profile: Profile, *, brief: bool) -> None:
    prompts = sorted(profile.prompts, key=lambda one: (-one.totals.priced_usd, -one.totals.input_tokens))
    if len(prompts) > 1:
        heading(
            console, "Dearest prompts", f"of {len(prompts):,}; +later is what carrying its results cost later prompts"
        )
    else:
        heading(console, "One prompt")
    for one in prompts[: 2 if brief else _DEAREST]:
        lead = f"{_amount(one.totals):>7} {_share(one.totals, profile.totals):>5} "
        later = f" +{_later(one)} later" if _is_carried_on(one) else ""
        number = f"#{one.number} "
        opening = _opening(profile, one, console.width - len(lead + number + later))
        line(console, (lead, "bold"), (number, "cyan"), opening, (later, "yellow"))
        line(console, " " * INDENT, (_work(profile, one, console.width - INDENT), "dim"))
        if not brief and (points := wording.limit_points(one)):
            line(console, " " * INDENT, (points, "dim"))


def _work(profile: Profile, prompt: PromptCost, width: int) -> str:
    """Why it was dear, then as much of what it did as fits."""
    why = ", ".join(_causes(profile, prompt, _MAIN_CAUSE)[:2]) if len(profile.prompts) > 1 else ""
    for most in (3, 2, 1, 0):
        did = ": ".join(filter(None, [_effort(prompt), wording.activities(prompt, most) if most else ""]))
        if len(work := "; ".join(filter(None, [did, why]))) <= width:
            break
    return work


def print_prompt(profile: Profile, prompt: PromptCost) -> None:
    console, weight = make_console(), spending.weight_of(profile)
    print_source(console, profile)
    console.line()
    turns = units.turns(prompt.prompt.start, prompt.prompt.end)
    ref = prompt.prompt.block.ref if prompt.prompt.block else ""
    heading(console, f"Prompt {prompt.number} of {len(profile.prompts)}", ", ".join(filter(None, [turns, ref])))
    print_prose(console, _opening(profile, prompt, 3 * console.width), indent=2)
    console.line()
    rows: list[list[Part]] = [
        [
            (_amount(prompt.totals), "bold"),
            f" while it was answered ({_share(prompt.totals, profile.totals)} of the session)",
        ],
        [", ".join(_causes(profile, prompt, _WORTH_SAYING))],
        [(f"+{_later(prompt)}", "bold"), " for carrying its results through later prompts"],
    ]
    print_rows(console, "Cost", [row for row in rows if row[0]])
    print_rows(console, "Work", [[text] for text in (_effort(prompt), wording.limit_points(prompt)) if text])
    console.line()
    heading(console, "What its requests did", "each one sends the whole window again")
    for activity, totals in prompt.by_activity.items():
        line(
            console,
            f"{_amount(totals):>7} {_share(totals, prompt.totals):>5} {activity} ",
            (f"x{totals.requests}", "dim"),
        )
    brought = Samples(prompt.brought.parts)
    console.line()
    heading(console, "What it brought in", f"{spending.amount(prompt.brought, weight)}, wherever it was carried")
    spending.print_spending(console, brought, weight, _TOOLS_SHOWN)
    _print_subagents(console, profile, brought)
    heading(console, "Biggest blocks")
    for one in brought.where(lambda one: one.block.ref).group(source).ranked(weight)[:_BLOCKS_SHOWN]:
        name = block_name(one.block, console.width - 24)
        copies = f" x{len(one.parts)}" if len(one.parts) > 1 else ""
        style = SEGMENT_STYLES[one.block.segment]
        line(console, f"{spending.amount(one, weight):>7} ", (name, style), (f"{copies} {one.block.ref}", "dim"))


def _print_subagents(console: Console, profile: Profile, brought: Samples) -> None:
    weight, disclosure = spending.weight_of(profile), Disclosure(profile.session, private=is_own_screen())
    if threads := brought.where(lambda one: one.thread.parent).group(lambda one: (one.thread,)).ranked(weight):
        heading(console, "Threads that it started", f"{len(threads):,}")
        for one in threads[:_SUBAGENTS_SHOWN]:
            line(console, f"{spending.amount(one, weight):>7} {disclosure.thread(one.thread)}")


def _opening(profile: Profile, prompt: PromptCost, width: int) -> str:
    if prompt.prompt.block is None:
        return "(before any prompt)"
    if not prompt.prompt.block.text:
        return "(an attachment)"
    return Disclosure(profile.session, private=is_own_screen()).opening(prompt.prompt.block, max(width, 10))


def _effort(prompt: PromptCost) -> str:
    took = f" in {units.duration(prompt.brought.seconds)}" if prompt.brought.seconds >= 1 else ""
    return units.plural(prompt.totals.requests, "turn") + took


def _causes(profile: Profile, prompt: PromptCost, least: float) -> list[str]:
    """The large parts of its cost that its own results do not explain."""
    usd, turns = prompt.totals.priced_usd, set(prompt.turns)
    if not usd:
        return []
    own = {*prompt.thread.turns[prompt.prompt.start : prompt.prompt.end]}
    parts = {
        "in subagents": sum(profile.by_turn[turn].priced_usd for turn in turns - own),
        "on earlier context": usd - (prompt.brought.usd or 0) + (prompt.later_usd or 0),
        "on cache rebuilds": sum(
            miss.cost_usd or 0 for miss in profile.cache_misses if miss.thread.turns[miss.turn] in turns
        ),
    }
    ranked = sorted(parts.items(), key=lambda pair: -pair[1])
    return [f"{part / usd:.0%} {words}" for words, part in ranked if part >= least * usd]


def _amount(totals: Totals) -> str:
    return units.tokens(totals.input_tokens) if totals.cost_usd is None else units.usd(totals.cost_usd)


def _share(part: Totals, whole: Totals) -> str:
    return units.percent(part.priced_usd / whole.priced_usd if whole.priced_usd else whole.share(part.input_tokens))


def _later(prompt: PromptCost) -> str:
    return units.tokens(prompt.later_tokens) if prompt.totals.cost_usd is None else units.usd(prompt.later_usd or 0)


def _is_carried_on(prompt: PromptCost) -> bool:
    return prompt.later_tokens > 0.01 * prompt.totals.input_tokens
