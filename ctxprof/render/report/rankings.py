"""The three short lists that say at a glance what the money went on."""

from typing import NamedTuple

from ctxprof import units
from ctxprof.model.prompt_cost import PromptCost
from ctxprof.model.samples import Frame, Sample, Samples, Weight
from ctxprof.model.totals import Totals
from ctxprof.profiles import Profile
from ctxprof.render import spending, wording
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.report import prompts
from ctxprof.render.report.links import Link, Pick, to_parts
from ctxprof.sampling.stacks import family_of

_PLACES = 5
_LEAST_SHARE = 0.002
_MUCH = 0.3  # of a prompt's cost


class Ranked(NamedTuple):
    name: str
    detail: str
    figure: str
    share: float  # of the session
    colour: str  # a segment, or "prompt"
    link: Link


class Ranking(NamedTuple):
    title: str
    note: str
    places: list[Ranked]


def rankings(profile: Profile, disclosure: Disclosure) -> list[Ranking]:
    made = [make(profile, disclosure) for make in (_spending, _consumers, _prompts)]
    cut = [one._replace(places=[place for place in one.places if place.share >= _LEAST_SHARE]) for one in made]
    return [one for one in cut if one.places]


def _spending(profile: Profile, disclosure: Disclosure) -> Ranking:
    weight, places = spending.weight_of(profile), list[Ranked]()
    for tool in spending.by_tool(profile.samples, weight)[:_PLACES]:
        calls = units.plural(int(tool.calls), "call") if tool.calls else ""
        places.append(_place(_tool_name(tool, disclosure), calls, tool, weight, profile))
    if weight == "usd":
        return Ranking("What the money went on", profile.missing.hedge("cost"), places)
    return Ranking("What the input went on", profile.missing.hedge("tokens"), places)


def _tool_name(tool: Sample, disclosure: Disclosure) -> str:
    name: str = tool.stack[0]
    return disclosure.name(name) if name == tool.block.name else name


def _consumers(profile: Profile, disclosure: Disclosure) -> Ranking:
    """A file, or a family of commands, counts as one."""
    families = profile.samples.group(_family)
    places = []
    for family in families.where(lambda one: one.carried).ranked()[:_PLACES]:
        _, label, name = family.stack
        if name and name != label:
            is_target = name == family.block.target
            name = disclosure.target(family.block) if is_target else disclosure.frame(Frame("program", name))
            detail = disclosure.name(label)
            if family.block.segment == "unlogged":  # its subject means little by itself
                name, detail = f"{detail}: {name}", ""
        elif family.block.definition:
            name, detail = disclosure.name(label), "definition"
        else:
            name, detail = _tool_name(spending.by_tool(Samples(family.parts), "carried")[0], disclosure), ""
        calls = f" ×{family.calls:.0f}" if family.calls > 1 else ""
        places.append(_place(name, detail + calls, family, "carried", profile))
    return Ranking("Biggest consumers", "carried tokens" + ", at least" * bool(profile.missing.hedge("tokens")), places)


def _family(sample: Sample) -> tuple[bool, str, str]:
    block = sample.block
    return block.definition is None, block.label or block.segment, family_of(block)


def _place(name: str, detail: str, group: Sample, weight: Weight, profile: Profile) -> Ranked:
    whole = profile.totals.priced_usd if weight == "usd" else profile.totals.input_tokens
    [heaviest, *_] = Samples(group.parts).group(lambda one: (one.block.segment,)).ranked(weight)
    share = group.weight(weight) / whole
    return Ranked(name, detail, spending.amount(group, weight), share, heaviest.stack[0], to_parts(name, group, weight))


def _prompts(profile: Profile, disclosure: Disclosure) -> Ranking:
    if len(profile.prompts) == 1:
        return _activities(profile.prompts[0], profile)
    places = []
    for one in prompts.dearest(profile, _PLACES):
        turns = units.plural(one.totals.requests, "turn")
        if opening := prompts.opening(one, disclosure):
            name, detail = f"#{one.number} {opening}", turns
        else:
            name, detail = f"#{one.number} {disclosure.time(one.time)}", f"{turns}: {_spent_on(one, profile)}"
        figure, share = _figure_and_share(one.totals, profile)
        places.append(Ranked(name, detail, figure, share, "prompt", prompts.to_prompt(one)))
    return Ranking("Dearest prompts", f"of {len(profile.prompts):,}, while answered", places)


def _spent_on(prompt: PromptCost, profile: Profile) -> str:
    """What its requests did, unless a cold cache explains its cost better."""
    turns = set(prompt.turns)
    rebuilds = sum(miss.cost_usd or 0 for miss in profile.cache_misses if miss.thread.turns[miss.turn] in turns)
    if rebuilds > _MUCH * prompt.totals.priced_usd:
        return f"cache rebuilds {rebuilds / prompt.totals.priced_usd:.0%}"
    return wording.activities(prompt, 2)


def _activities(prompt: PromptCost, profile: Profile) -> Ranking:
    """With one prompt there are none to compare, so its requests are."""
    places, weight = [], spending.weight_of(profile)
    for activity, totals in prompt.by_activity.items():
        turns = [
            (thread, index)
            for thread in profile.session.threads
            for index, turn in enumerate(thread.turns)
            if turn.activity == activity
        ]
        turns.sort(key=lambda one: -profile.by_turn[one[0].turns[one[1]]].priced_usd)
        link = Link(*turns[0], pick=Pick(f"{activity} turns", turns=turns), weight=weight)
        figure, share = _figure_and_share(totals, profile)
        places.append(Ranked(activity, units.plural(totals.requests, "turn"), figure, share, "prompt", link))
    return Ranking("What the requests did", "of the one prompt", places[:_PLACES])


def _figure_and_share(totals: Totals, profile: Profile) -> tuple[str, float]:
    if whole := profile.totals.priced_usd:
        return units.usd(totals.cost_usd), totals.priced_usd / whole
    return units.tokens(totals.input_tokens), profile.totals.share(totals.input_tokens)
