"""Holds one session to the limits. A figure that may be too low can fail a limit, but never pass it."""

from typing import get_args

from ctxprof.errors import CtxprofError
from ctxprof.gate import contributors
from ctxprof.gate.verdict import Check, Judgement, Problem
from ctxprof.model.cost import Severity
from ctxprof.model.gaps import count
from ctxprof.model.limits import Limits
from ctxprof.model.profile import Profile
from ctxprof.model.session import Thread
from ctxprof.privacy import excerpt
from ctxprof.units import percent, plural

_SEVERITIES: tuple[Severity, ...] = get_args(Severity)
_MOST_CONTENT_MISSING = "most of what entered the window is not in the transcript"


def judge(profile: Profile, limits: Limits) -> Judgement:
    """Every limit that is set, but for growth, which needs a baseline."""
    if not (checks := limit_checks(profile, limits)):
        raise CtxprofError("no limit given, so there is nothing to check")
    return Judgement(profile.session.file, checks, lost_records(profile))


def limit_checks(profile: Profile, limits: Limits) -> list[Check]:
    checks = []
    if limits.max_waste is not None:
        checks.append(_waste(profile, limits.max_waste, redundant_only=False))
    if limits.max_redundant is not None:
        checks.append(_waste(profile, limits.max_redundant, redundant_only=True))
    if limits.max_peak is not None:
        checks.append(_peak(profile, limits.max_peak))
    if limits.max_cost is not None:
        checks.append(_cost(profile, limits.max_cost))
    if limits.max_tool_defs is not None:
        checks.append(_tool_definitions(profile, limits.max_tool_defs))
    if limits.fail_on is not None:
        checks.append(_findings(profile, limits.fail_on))
    return checks


def lost_records(profile: Profile) -> list[Problem]:
    lost = [diagnostic for diagnostic in profile.session.diagnostics if diagnostic.lost]
    if not lost:
        return []
    others = f" (and {len(lost) - 1:,} more)" if len(lost) > 1 else ""
    return [Problem(f"records were lost, so the figures may be too low: {excerpt(lost[0].text)}{others}", lost[0].at)]


def _waste(profile: Profile, limit: float, *, redundant_only: bool) -> Check:
    totals = profile.totals
    split = (
        f"redundant {percent(totals.redundant_ratio)}, over budget {percent(totals.over_budget_ratio)}; "
        f"no rule sees the {percent(totals.unlogged_ratio)} that is unlogged"
    )
    if redundant_only:
        check = Check("max-redundant", "redundant waste", "ratio", limit, totals.redundant_ratio, split)
    else:
        check = Check("max-waste", "waste", "ratio", limit, totals.waste_ratio, split)
    if not totals.waste_is_knowable:
        check.actual, check.note = None, _MOST_CONTENT_MISSING
    if check.status == "failed":
        items = [item for item in profile.waste if item.redundant or not redundant_only]
        contributors.of_waste(check, profile, items)
    return check


def _peak(profile: Profile, limit: int) -> Check:
    thread, index = profile.peak
    turn = thread.turns[index]
    note = _turn_name(profile, thread, index) + ("" if turn.reported else "; estimated, as its size is not reported")
    check = Check("max-peak", "peak window", "tokens", limit, turn.input_tokens, note)
    if check.status == "failed":
        contributors.of_window(check, thread.window(index))
    elif (size := max([gap.tokens for gap in profile.session.gaps], default=0)) > limit:
        check.actual, check.note = None, f"a subagent whose transcript is missing ended at {size:,} tokens"
    return check


def _cost(profile: Profile, limit: float) -> Check:
    bill = profile.bill
    # Rounding drops the dust of adding floats, so that a cost equal to its limit passes.
    check = Check("max-cost", "cost", "usd", limit, None if bill.total is None else round(bill.total, 9))
    if bill.estimated_turns:
        check.note = f"estimated for {plural(bill.estimated_turns, 'request')} with no reported usage"
    if bill.unpriced_turns or bill.total is None:
        models = excerpt(", ".join(bill.unpriced_models), 60) or "an unnamed model"
        check.note = f"no price for {plural(bill.unpriced_turns, 'request')} to {models}; give one with --price"
        if check.status == "passed":
            check.actual = None
    if check.status == "passed" and (missing := count(profile.session.gaps, "subagents")):
        check.actual = None
        check.note = f"no transcript for {plural(missing, 'subagent run')}; keep the session's folder beside its file"
    if check.status == "failed":
        contributors.of_cost(check, profile)
    return check


def _tool_definitions(profile: Profile, limit: int) -> Check:
    sizes = {thread: windows.segments["tool_definitions"] for thread, windows in profile.windows.items()}
    thread = max(sizes, key=lambda thread: max(sizes[thread]))
    index = sizes[thread].index(size := max(sizes[thread]))
    check = Check("max-tool-defs", "tool definitions", "tokens", limit, size)
    if check.status == "failed":
        contributors.of_window(check, [block for block in thread.window(index) if block.segment == "tool_definitions"])
    elif any(_may_hide_definitions(profile, thread, limit, others_have_some=size > 0) for thread in sizes):
        check.actual, check.note = None, "the transcript does not log the tool definitions; give them with --tools"
    return check


def _may_hide_definitions(profile: Profile, thread: Thread, limit: int, *, others_have_some: bool) -> bool:
    # An agent that hides its tool list may still log the few tools that it loads later, which are not pinned.
    if any(block.pinned and block.segment == "tool_definitions" for block in thread.blocks):
        return False
    if thread.calls or thread.tool_names:
        return True
    if all(turn.reported for turn in thread.turns):
        return max(profile.windows[thread].segments["unlogged"]) > limit
    return not others_have_some


def _findings(profile: Profile, severity: Severity) -> Check:
    severities = _SEVERITIES[: _SEVERITIES.index(severity) + 1]
    findings = [finding for finding in profile.audit.findings if finding.severity in severities]
    title = "high findings" if severity == "high" else f"findings, {severity} or above"
    check = Check("fail-on", title, "count", 0, len(findings))
    if findings:
        contributors.of_findings(check, findings)
    elif not profile.totals.waste_is_knowable:
        check.actual, check.note = None, _MOST_CONTENT_MISSING
    return check


def _turn_name(profile: Profile, thread: Thread, index: int) -> str:
    return f"turn {index + 1}" + ("" if thread is profile.session.threads[0] else f" of {excerpt(thread.id, 40)}")
