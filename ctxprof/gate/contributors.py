"""Says what is behind a failed check, and what to do about it."""

from collections import defaultdict
from collections.abc import Callable

from ctxprof.gate.verdict import Check, Contributor
from ctxprof.model.audit import Finding
from ctxprof.model.samples import Sample, Samples, Weight, source
from ctxprof.model.session import Activity, Block, Turn
from ctxprof.model.waste import WasteItem
from ctxprof.privacy import excerpt, masked_name
from ctxprof.profiles import Profile
from ctxprof.units import percent, plural, tokens, usd

SHOWN = 5
_WORTH_SHOWING = 0.01  # of the whole
_TURNS: dict[Activity, tuple[str, str]] = {
    "look": ("reads and searches", "Name the files that matter, and ask for independent reads in one request."),
    "edit": ("edits", "Ask for the edits of one change in one request."),
    "check": ("tests, builds and lint", "Check once after a set of edits, with one command for all checks."),
    "run": ("other calls", "Put steps that always go together into one script or tool."),
    "poll": ("polls of a process", "Wait once, for longer."),
    "plan": ("task list updates", "Update the list in the same request as the work."),
    "delegate": ("delegations", "Start independent subagents in one request."),
    "failed": ("calls that failed", "See why with ctxprof audit, and mend the tool or its description."),
    "answer": ("answers", "Give the whole task in the first prompt."),
    "compact": ("compactions", "Keep large results out of the window."),
}


def of_waste(check: Check, profile: Profile, items: list[WasteItem]) -> None:
    def contributor(group: Sample) -> Contributor:
        rule, block = group.stack[0], group.block
        share = percent(profile.totals.share(group.carried))
        return Contributor(share, f"{rule}: {_name(group)}", _fix(profile, group, rule), block.at, block.ref)

    samples = Samples(Sample((item.rule,), item.carried, block=item.block) for item in items)
    _fill(check, samples.group(lambda one: (*one.stack, *source(one))), "carried", contributor)


def of_window(check: Check, profile: Profile, blocks: list[Block]) -> None:
    samples = Samples(Sample(carried=block.tokens, block=block) for block in blocks)
    _fill(check, samples.group(source), "carried", lambda group: _of_blocks(profile, tokens(group.carried), group))


def of_cost(check: Check, profile: Profile) -> None:
    _fill(check, profile.samples.group(source), "usd", lambda group: _of_blocks(profile, usd(group.usd), group))
    if rebuilds := sum(miss.cost_usd or 0 for miss in profile.cache_misses):
        cause = max(profile.cache_misses, key=lambda miss: miss.cost_usd or 0).cause.replace("_", " ")
        check.note = "; ".join(filter(None, [check.note, f"{usd(rebuilds)} of it rebuilt the cache ({cause})"]))


def of_turns(check: Check, profile: Profile) -> None:
    turns: defaultdict[Activity, list[Turn]] = defaultdict(list)
    for turn in profile.by_turn:
        turns[turn.activity].append(turn)
    ranked = sorted(turns.items(), key=lambda pair: -len(pair[1]))
    check.more = len(ranked[SHOWN:])
    check.contributors = [
        Contributor(plural(len(own), "turn"), *_TURNS[activity], own[0].at) for activity, own in ranked[:SHOWN]
    ]


def of_findings(check: Check, findings: list[Finding]) -> None:
    check.more = len(findings[SHOWN:])
    check.contributors = [
        Contributor(one.severity, f"{one.rule}: {excerpt(one.text, 300)}", one.check, one.at, one.block.ref)
        for one in findings[:SHOWN]
    ]


def _name(group: Sample) -> str:
    block = group.block
    name = f"{masked_name(block.label, 40)} {masked_name(block.target, 70)}".strip()
    if (block.segment != "tool_result" or not name) and name != block.segment:
        name = f"{block.segment.replace('_', ' ')}: {name}".removesuffix(": ")
    return name + (f" (x{len(group.parts)})" if len(group.parts) > 1 else "")


def _of_blocks(profile: Profile, amount: str, group: Sample) -> Contributor:
    return Contributor(amount, _name(group), _fix(profile, group), group.block.at, group.block.ref)


def _fix(profile: Profile, group: Sample, waste_rule: str = "") -> str:
    from ctxprof.advice.fixes import Fixes

    return Fixes(profile.session).for_contributor(group.block, waste_rule, profile.advice)


def _fill(check: Check, groups: Samples, weight: Weight, contributor: Callable[[Sample], Contributor]) -> None:
    ranked = groups.where(lambda one: one.weight(weight)).ranked(weight)
    least = _WORTH_SHOWING * ranked.total().weight(weight)
    check.contributors = [
        contributor(one) for rank, one in enumerate(ranked[:SHOWN]) if one.weight(weight) >= least or not rank
    ]
    check.more = len(ranked) - len(check.contributors)
