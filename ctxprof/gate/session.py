"""Holds one session to the limits. A figure that may be too low can fail a limit, but never pass it."""

from typing import get_args

from ctxprof.errors import CtxprofError
from ctxprof.gate import contributors
from ctxprof.gate.verdict import Check, Judgement, Problem
from ctxprof.model.gaps import Measure, Missing, changes
from ctxprof.model.limits import Limits
from ctxprof.model.rule import Severity
from ctxprof.model.runs import conversations
from ctxprof.model.session import Gap, Place, Session, Thread
from ctxprof.privacy import excerpt
from ctxprof.profiles import Profile
from ctxprof.units import percent, place, plural

_SEVERITIES: tuple[Severity, ...] = get_args(Severity)
_HIDE_TURNS = ("subagents", "calls", "records")  # an errand that the file omits is no step of the agent's
_REMINDERS = 0.2  # of the input; less that is unlogged is the harness's own text, and no result that a rule would read


def judge(profile: Profile, limits: Limits) -> Judgement:
    """Every limit that is set, but for growth, which needs a baseline."""
    if not (checks := limit_checks(profile, limits)):
        raise CtxprofError("no limit given, so there is nothing to check")
    return Judgement(profile.session.file, checks, crashes(profile.session))


def limit_checks(profile: Profile, limits: Limits) -> list[Check]:
    checks = []
    if limits.max_waste is not None:
        checks.append(_worst_waste(profile, limits.max_waste, redundant_only=False))
    if limits.max_redundant is not None:
        checks.append(_worst_waste(profile, limits.max_redundant, redundant_only=True))
    if limits.max_peak is not None:
        checks.append(_peak(profile, limits.max_peak))
    if limits.max_cost is not None:
        checks.append(_cost(profile, limits.max_cost))
    if limits.max_turns is not None:
        checks.append(_turns(profile, limits.max_turns))
    if limits.max_tool_defs is not None:
        checks.append(_tool_definitions(profile, limits.max_tool_defs))
    if limits.fail_on is not None:
        checks.append(_findings(profile, limits.fail_on))
    return checks


def crashes(session: Session) -> list[Problem]:
    if not session.unstarted:
        return []
    return [
        Problem(f"{plural(len(session.unstarted), 'run')} ended before any request was answered", Place(session.file))
    ]


def gaps_in(profile: Profile, measure: Measure) -> list[Gap]:
    return [gap for gap in profile.gaps if measure in changes(gap)]


def allow_for(check: Check, gaps: list[Gap], ceiling: float | None = None) -> Check:
    """With gaps, a check passes only if the most that its figure can be, the `ceiling`, is within the limit."""
    if gaps:
        check.at_least = True
        where = place(gaps[0].at._replace(field=None)) if gaps[0].kind == "records" else ""
        why = "; ".join(Missing.of(gaps).sentences(remedies=True)) + (f" [{where}]" if where else "")
        if check.status == "passed" and (ceiling is None or ceiling > check.limit):
            check.actual = None
        check.note = why if check.actual is None else "; ".join(filter(None, [check.note, why]))
    return check


def _worst_waste(profile: Profile, limit: float, *, redundant_only: bool) -> Check:
    """A ratio is judged for each conversation, or lean ones would hide a wasteful one that shares their file."""
    groups = conversations(profile.session)
    checks = [_waste(profile.of_threads(threads), limit, redundant_only) for threads in groups]
    check, threads = max(zip(checks, groups, strict=True), key=lambda pair: pair[0].badness)
    if len(groups) > 1:
        check.note = f"in {excerpt(threads[0].id, 40)}, the worst of {len(groups):,} conversations; {check.note}"
    return check


def _waste(profile: Profile, limit: float, redundant_only: bool) -> Check:
    totals = profile.totals
    split = (
        f"redundant {percent(totals.redundant_ratio)}, over budget {percent(totals.over_budget_ratio)}; "
        f"no rule sees the {percent(totals.unlogged_ratio)} that is unlogged"
    )
    name, title = ("max-redundant", "redundant waste") if redundant_only else ("max-waste", "waste")
    ratio = totals.redundant_ratio if redundant_only else totals.waste_ratio
    check = Check(name, title, "ratio", limit, ratio, split)
    if check.status == "failed":
        contributors.of_waste(check, profile, [item for item in profile.waste if item.redundant or not redundant_only])
    gaps = gaps_in(profile, "waste")
    is_all_billed = {gap.kind for gap in gaps} == {"growth"}
    return allow_for(check, gaps, min(ratio + _unseen_share(profile), 1) if is_all_billed else 1)


def _unseen_share(profile: Profile) -> float:
    """The share of the input that came in unlogged. A hidden prefix is no waste, if anything else is logged."""
    totals = profile.totals
    if totals.unlogged_tokens == totals.input_tokens:
        return 1
    blocks = (block for thread in profile.session.threads for block in thread.blocks)
    return totals.share(sum(block.carried for block in blocks if block.segment == "unlogged" and not block.pinned))


def _peak(profile: Profile, limit: int) -> Check:
    thread, index = profile.peak
    turn = thread.turns[index]
    note = _turn_name(profile, thread, index) + ("" if turn.reported else "; estimated, as its size is not reported")
    check = Check("max-peak", "peak window", "tokens", limit, turn.input_tokens, note)
    gaps = gaps_in(profile, "peak")
    if check.status == "failed":
        contributors.of_window(check, profile, thread.window(index))
    elif (refused := max([gap.tokens for gap in gaps if gap.kind == "refused"], default=0)) > limit:
        check.actual, check.note = refused, ""
    return allow_for(check, gaps)


def _cost(profile: Profile, limit: float) -> Check:
    bill, cost = profile.bill, profile.totals.cost_usd
    # Rounding drops the dust of adding floats, so that a cost equal to its limit passes.
    check = Check("max-cost", "cost", "usd", limit, None if cost is None else round(cost, 9))
    if bill.estimated_turns:
        check.note = f"estimated for {plural(bill.estimated_turns, 'request')} with no reported usage"
    if check.status == "failed":
        contributors.of_cost(check, profile)
    gaps = gaps_in(profile, "cost")
    only_errands = gaps and all(gap.kind == "side_calls" for gap in gaps)
    allow_for(check, gaps, cost + profile.side_calls_ceiling if cost is not None and only_errands else None)
    if bill.unpriced_turns:
        check.note += f" ({excerpt(', '.join(bill.unpriced_models), 60)})"
    return check


def _turns(profile: Profile, limit: int) -> Check:
    delegated = sum(len(thread.turns) for thread in profile.session.threads if thread.is_subagent)
    note = f"{delegated:,} of them in subagents" if delegated else ""
    check = Check("max-turns", "turns", "count", limit, profile.totals.requests, note)
    if check.status == "failed":
        contributors.of_turns(check, profile)
    return allow_for(check, [gap for gap in profile.gaps if gap.kind in _HIDE_TURNS])


def _tool_definitions(profile: Profile, limit: int) -> Check:
    sizes = {thread: by_segment["tool_definitions"] for thread, by_segment in profile.sizes.items()}
    thread = max(sizes, key=lambda thread: max(sizes[thread]))
    index = sizes[thread].index(size := max(sizes[thread]))
    check = Check("max-tool-defs", "tool definitions", "tokens", limit, size)
    if check.status == "failed":
        contributors.of_window(
            check, profile, [block for block in thread.window(index) if block.segment == "tool_definitions"]
        )
    elif any(_may_hide_definitions(profile, thread, limit, others_have_some=size > 0) for thread in sizes):
        check.actual, check.note = None, "the transcript does not log the tool definitions; give them with --tools"
    return allow_for(check, gaps_in(profile, "tool_definitions"))


def _may_hide_definitions(profile: Profile, thread: Thread, limit: int, *, others_have_some: bool) -> bool:
    # An agent that hides its tool list may still log the few tools that it loads later, which are not pinned.
    if any(block.pinned and block.segment == "tool_definitions" for block in thread.blocks):
        return False
    if all(turn.reported for turn in thread.turns):
        sizes = profile.sizes[thread]
        return max(map(sum, zip(sizes["unlogged"], sizes["tool_definitions"], strict=True))) > limit
    return bool(thread.calls or thread.tool_names) or not others_have_some


def _findings(profile: Profile, severity: Severity) -> Check:
    severities = _SEVERITIES[: _SEVERITIES.index(severity) + 1]
    findings = [finding for finding in profile.findings if finding.severity in severities]
    title = "high findings" if severity == "high" else f"findings, {severity} or above"
    check = Check("fail-on", title, "count", 0, len(findings))
    contributors.of_findings(check, findings)
    gaps = gaps_in(profile, "findings")
    return allow_for(check, [gap for gap in gaps if gap.kind != "growth" or _unseen_share(profile) > _REMINDERS])


def _turn_name(profile: Profile, thread: Thread, index: int) -> str:
    """By the thread's id: the profile may be of one run, whose threads have other numbers in the file."""
    return f"turn {index + 1}" + ("" if thread is profile.session.threads[0] else f" of {excerpt(thread.id, 40)}")
