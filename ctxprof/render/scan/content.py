"""The words and tables of a scan, for the terminal and the page alike."""

from collections.abc import Sequence
from datetime import date, datetime

from ctxprof import units
from ctxprof.agents import agent_named
from ctxprof.history.groups import Group
from ctxprof.history.habits import Habit
from ctxprof.history.merge import Scan
from ctxprof.history.policy import Policy
from ctxprof.history.records import SpendKind
from ctxprof.history.selection import Entry, Period
from ctxprof.model.gaps import Missing
from ctxprof.model.totals import Totals
from ctxprof.render import cells, wording
from ctxprof.render.layout import Figure, Number, Overview, Table, cut_note

_SPEND_TITLES: dict[SpendKind, tuple[str, str]] = {
    "files": ("Files", "file"),
    "commands": ("Commands", "command"),
    "tools": ("Tools", "tool"),
    "servers": ("MCP servers", "server"),
}
_OUTCOMES = {True: "passed", False: "failed", None: ""}


def overview(scan: Scan, folders: Sequence[str]) -> Overview:
    """Without tables."""
    totals, earlier = scan.totals, comparison(scan)
    requests, output = units.plural(totals.requests, "request"), units.tokens(totals.output_tokens)
    figures = [
        Figure("Cost", cost(scan), price_basis(scan)),
        *([earlier] if earlier else []),
        Figure("Input tokens", wording.input_tokens(totals, scan.missing), f"in {requests}; {output} of output"),
        Figure("Waste", wording.waste_ratio(totals, scan.missing), wording.waste_split(totals)),
    ]
    caveats = [" ".join(found)] if (found := notes(scan)) else []
    where = f"{folders[0]} and {len(folders) - 1} more" if folders[2:] else ", ".join(folders)
    return Overview(title(scan), "" if scan.is_anonymous else where, figures, caveats)


def tables(scan: Scan, top: int) -> list[Table]:
    found = [
        groups_table(scan),
        sample_table(scan),
        sessions_table(scan, top),
        limits_table(scan),
        habits_table(scan, top),
        policies_table(scan),
        *spend_tables(scan, top),
        findings_table(scan, top),
        unread_table(scan, top),
    ]
    return [table for table in found if table.rows]


def comparison(scan: Scan) -> Figure | None:
    """What the period before came to, and the change since."""
    if not (before := scan.selection.before):
        return None
    in_dollars = bool(scan.totals.priced_usd)
    since, until = before.span
    hours = ((until or 0) - (since or 0)) / 3_600
    length = units.plural(round(hours / 24), "day") if hours > 22.5 else units.plural(round(hours), "hour")
    change = _change(before, scan.totals, scan.missing, in_dollars)
    return Figure(f"The {length.removeprefix('1 ')} before", _amount(before, in_dollars), change)


def week_figure(week: Period, before: Period) -> Figure:
    in_dollars = bool(week.totals.priced_usd or before.totals.priced_usd or not week.totals.requests)
    change = _change(before, week.totals, week.missing, in_dollars) if before.totals.requests else ""
    note = "; ".join(filter(None, [f"{_amount(before, in_dollars)} in the 7 before", change]))
    return Figure("Last 7 days", _amount(week, in_dollars), note)


def _amount(period: Period, in_dollars: bool) -> str:
    if not period.totals.requests:
        return units.usd(0) if in_dollars else "0 tokens"
    if in_dollars:
        return wording.cost(period.totals, period.missing)
    return f"{wording.input_tokens(period.totals, period.missing)} tokens"


def _change(before: Period, totals: Totals, missing: Missing, in_dollars: bool) -> str:
    if not before.is_covered:
        return "the files do not go back that far"
    old, new = (one.priced_usd if in_dollars else one.input_tokens for one in (before.totals, totals))
    if not old:
        return ""
    change = "no change" if new == old else f"{'up' if new > old else 'down'} {units.percent(abs(new / old - 1))}"
    is_partial = any(one.hedge("cost" if in_dollars else "tokens") for one in (before.missing, missing))
    return f"{change} since" + ", as far as known" * is_partial


def title(scan: Scan) -> str:
    times = [time for entry in scan.sessions for time in (entry.summary.started, entry.summary.ended) if time]
    days = " to ".join(dict.fromkeys([day(min(times)), day(max(times))])) if times else ""
    return ", ".join(filter(None, [units.plural(len(scan.sessions), "session"), days]))


def price_basis(scan: Scan) -> str:
    return f"at {wording.price_basis(scan.selection.options)}"


def cost(scan: Scan) -> str:
    return wording.cost(scan.totals, scan.missing)


def notes(scan: Scan) -> list[str]:
    totals, selection = scan.totals, scan.selection
    estimated = totals.requests - totals.reported_requests
    others = sum(not why.may_hold_requests for _, why in selection.unread)
    models = ", ".join(model or "unnamed model" for model in scan.unpriced_models[:3])
    models += ", ..." if len(scan.unpriced_models) > 3 else ""
    found = [
        (
            selection.sampled_from,
            f"All figures are of the sample, picked from {units.plural(selection.sampled_from or 0, 'run')}.",
        ),
        *((True, sentence) for sentence in wording.gaps(scan.missing)),
        (totals.unpriced_requests, f"No price is known for {models}."),
        (estimated, f"No window size is reported for {units.plural(estimated, 'request')}; theirs are estimates."),
        (
            totals.billed_input_tokens > totals.input_tokens,
            f"With server-side passes, {units.tokens(totals.billed_input_tokens)} input tokens were billed.",
        ),
        (
            selection.repeated_requests,
            f"Left out {units.plural(selection.repeated_requests, 'request')} copied from another file.",
        ),
        (selection.undated, f"Left out {units.plural(selection.undated, 'session')} with no date."),
        (others, f"Skipped {units.plural(others, 'file')} with no session in {'it' if others == 1 else 'them'}."),
    ]
    return [text for applies, text in found if applies]


def sessions_table(scan: Scan, top: int) -> Table:
    rows = [[entry.path, entry.summary.project or "", *session_cells(entry)] for entry in scan.sessions[:top]]
    columns = ["session", "project", "last day", "cost", "input", "wasted", "high", "medium"]
    return Table(
        "Worth opening",
        columns,
        rows,
        cut_note(f"by {scan.ranking}; high and medium count findings", top, len(scan.sessions)),
    )


def session_cells(entry: Entry) -> list[str | Number]:
    summary, totals = entry.summary, entry.summary.totals
    return [
        day(summary.ended) if summary.ended else "",
        cells.usd(totals.cost_usd, partial="cost" in summary.missing.measures),
        cells.tokens(totals.input_tokens, partial="tokens" in summary.missing.measures),
        cells.tokens(totals.waste_tokens, partial="waste" in summary.missing.measures),
        cells.count(summary.high_findings),
        cells.count(summary.medium_findings),
    ]


def groups_table(scan: Scan) -> Table:
    if scan.outcomes:
        groups = (
            [*scan.groups, Group("all", 0, scan.totals, scan.missing, scan.outcomes)]
            if scan.groups[1:]
            else scan.groups
        )
        columns = ["scenario", "runs", "passed", "95% interval", "steps", "cost", "stop reasons"]
        return Table(
            "By scenario", columns, [_scenario_row(one) for one in groups], "steps and cost are means of a run"
        )
    rows: list[list[str | Number]] = [
        [
            (group.name or "(unknown)") + (f" in {group.repository}" if group.repository else ""),
            cells.count(group.sessions),
            cells.count(group.totals.requests),
            cells.tokens(group.totals.input_tokens, partial="tokens" in group.missing.measures),
            cells.tokens(group.totals.output_tokens),
            cells.tokens(group.totals.waste_tokens, partial="waste" in group.missing.measures),
            cells.usd(group.totals.cost_usd, partial="cost" in group.missing.measures),
        ]
        for group in scan.groups
    ]
    columns = [scan.group_by or "", "sessions", "requests", "input", "output", "wasted", "cost"]
    return Table(f"By {scan.group_by}", columns, rows, "each from its Monday" if scan.group_by == "week" else "")


def _scenario_row(group: Group) -> list[str | Number]:
    outcomes = group.outcomes
    assert outcomes
    rate, interval = outcomes.success_rate, outcomes.success_interval
    return [
        group.name or "(no scenario)",
        cells.count(outcomes.runs),
        Number("unknown" if rate is None else f"{outcomes.passed}/{outcomes.judged} {units.percent(rate):>4}", rate),
        Number(" to ".join(map(units.percent, interval)), interval[0]) if interval else Number("", None),
        Number(f"{outcomes.mean_steps:.1f}", outcomes.mean_steps),
        cells.usd(outcomes.mean_cost_usd),
        "stopped by " + ", ".join(f"{reason} ({count})" for reason, count in outcomes.stop_reasons.items()),
    ]


def sample_table(scan: Scan) -> Table:
    rows: list[list[str | Number]] = [
        [entry.path, run.id, run.scenario or "", _OUTCOMES[run.passed], run.stop_reason or "", cells.count(run.steps)]
        for entry, run in scan.sample
    ]
    return Table("Sample", ["session", "run", "scenario", "outcome", "stop reason", "steps"], rows)


def habits_table(scan: Scan, top: int) -> Table:
    rows: list[list[str | Number]] = [
        [
            one.rule,
            one.agent,
            cells.count(one.sessions),
            cells.tokens(one.saved_tokens),
            cells.usd(one.saved_usd),
            habit_action(one),
        ]
        for one in scan.habits[:top]
    ]
    columns = ["habit", "agent", "sessions", "tokens", "saving", "what to do"]
    return Table(
        "What to change",
        columns,
        rows,
        cut_note("estimated savings; they overlap, so do not add them", top, len(scan.habits)),
    )


def habit_action(habit: Habit) -> str:
    return habit.action if habit.is_policy else f"e.g. {habit.action}"


def limits_table(scan: Scan) -> Table:
    when = day if scan.is_anonymous else moment
    rows: list[list[str | Number]] = [
        [
            f"{one.agent}, {units.period(one.minutes)}",
            Number(f"{max(one.peaks.values()):.0f}%", max(one.peaks.values())),
            Number(f"{one.percent:.0f}%", one.percent),
            Number(when(one.time), one.time),
            Number(when(one.resets) if one.resets else "", one.resets),
        ]
        for one in scan.limits
    ]
    return Table("Usage limits", ["limit", "highest", "latest", "as of", "reset at"], rows, "as the agent logged them")


def unread_table(scan: Scan, top: int) -> Table:
    unread = sorted(scan.selection.unread, key=lambda pair: not pair[1].may_hold_requests)
    rows = [[path, why.reason] for path, why in unread[:top]]
    return Table("Files not read", ["file", "reason"], rows, cut_note("", top, len(unread)))


def policy_heading(policy: Policy) -> tuple[str, str]:
    saved = wording.saving(policy.saved_tokens, policy.saved_usd)
    title = f"Lines to add for {agent_title(policy.agent)}"
    return title, f"together {saved} net, over {units.plural(policy.sessions, 'session')}"


def policies_table(scan: Scan) -> Table:
    rows: list[list[str | Number]] = [
        [
            one.text,
            agent_title(policy.agent),
            one.where,
            *map(cells.count, (one.sessions, one.losing_sessions)),
            cells.usd(one.saved_usd),
        ]
        for policy in scan.policies
        for one in policy.available
    ]
    savings = [
        f"{wording.saving(one.saved_tokens, one.saved_usd)} for {agent_title(one.agent)}" for one in scan.policies
    ]
    columns = ["line", "for", "in", "sessions that gain", "that lose", "saving"]
    return Table("Lines to add", columns, rows, f"together and net of losses, {', '.join(savings)}")


def agent_title(agent: str) -> str:
    return agent_named(agent).title or agent


def spend_tables(scan: Scan, top: int) -> list[Table]:
    return [
        Table(
            f"{title} that cost most",
            [column, "sessions", "calls", "carried", "cost"],
            [
                [
                    one.name,
                    cells.count(one.sessions),
                    cells.count(one.calls),
                    cells.tokens(one.carried_tokens),
                    cells.usd(one.cost_usd),
                ]
                for one in scan.spend[kind][:top]
            ],
            cut_note("", top, scan.spend_names[kind]),
        )
        for kind, (title, column) in _SPEND_TITLES.items()
    ]


def findings_table(scan: Scan, top: int) -> Table:
    rows: list[list[str | Number]] = [
        [rule, severity, cells.count(sessions), cells.count(count)]
        for rule, severity, count, sessions, _ in scan.findings[:top]
    ]
    return Table(
        "What to distrust", ["rule", "severity", "sessions", "findings"], rows, cut_note("", top, len(scan.findings))
    )


def day(seconds: float) -> str:
    return date.fromtimestamp(seconds).isoformat()


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).isoformat(" ", "minutes")
