"""A scan as JSON and as CSV."""

import csv
import io
from dataclasses import asdict
from operator import attrgetter
from time import gmtime, strftime

from ctxprof.history.days import UsageLimit
from ctxprof.history.groups import Group
from ctxprof.history.merge import Scan
from ctxprof.history.policy import Policy
from ctxprof.history.records import PATH_WIDTH, RunRecord
from ctxprof.history.selection import Entry, Period
from ctxprof.model.totals import Totals
from ctxprof.privacy import excerpt
from ctxprof.render.document import FORMAT_VERSION, Json, made_safe, missing_dict, totals_dict, unread_dict

_COLUMNS = """requests reported_requests input_tokens billed_input_tokens output_tokens redundant_tokens
over_budget_tokens unlogged_tokens unpriced_requests peak_tokens waste_tokens""".split()  # noqa: SIM905
_columns_of = attrgetter(*_COLUMNS)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def scan_dict(scan: Scan) -> Json:
    selection = scan.selection
    sample = [_run(entry, run) for entry, run in scan.sample]
    document: Json = {
        "format_version": FORMAT_VERSION,
        "totals": totals_dict(scan.totals),
        "missing": missing_dict(scan.missing),
        "before": _period(selection.before) if selection.before else None,
        "limits": list(map(_limit, scan.limits)),
        "segments": scan.segments,
        "repeated_requests": selection.repeated_requests,
        "undated_sessions": selection.undated,
        "unpriced_models": scan.unpriced_models,
        "group_by": scan.group_by,
        "groups": [_group(scan, group) for group in scan.groups],
        "outcomes": asdict(scan.outcomes) if scan.outcomes else None,
        "sample": {"seed": selection.seed, "out_of": selection.sampled_from, "runs": sample} if sample else None,
        "habits": [
            {
                "rule": one.rule,
                "agent": one.agent,
                "sessions": one.sessions,
                "saved_tokens": one.saved_tokens,
                "saved_usd": one.saved_usd,
                "action": one.action,
                "example": one.example and one.example.path,
            }
            for one in scan.habits
        ],
        "policies": list(map(_policy, scan.policies)),
        **{kind: [one._asdict() | {"example": one.example.path} for one in rows] for kind, rows in scan.spend.items()},
        "findings": [
            {"rule": rule, "severity": severity, "count": count, "sessions": sessions, "example": example.path}
            for rule, severity, count, sessions, example in scan.findings
        ],
        "unread": [unread_dict(path, why) for path, why in selection.unread],
    }
    # The sessions' text was masked as it was summarised, and there may be thousands.
    return made_safe(document) | {"sessions": [_session(entry) for entry in scan.sessions]}


def _period(period: Period) -> Json:
    return {
        "since": _time(period.span.since),
        "until": _time(period.span.until),
        "is_covered": period.is_covered,
        "totals": totals_dict(period.totals),
        "missing": missing_dict(period.missing),
    }


def _limit(limit: UsageLimit) -> Json:
    return {
        "agent": limit.agent,
        "minutes": limit.minutes,
        "highest_percent": max(limit.peaks.values()),
        "latest_percent": limit.percent,
        "as_of": _time(limit.time),
        "resets": _time(limit.resets),
    }


def _policy(policy: Policy) -> dict[str, object]:
    figures = ("rule", "where", "text", "sessions", "losing_sessions", "saved_tokens", "saved_usd")
    lines = [{name: getattr(line, name) for name in figures} for line in policy.available]
    return policy._asdict() | {"lines": lines}


def scan_csv(scan: Scan) -> str:
    """A row for each session, or for each group."""
    rows = [_flat(made_safe(_group(scan, group))) for group in scan.groups] or [
        _session(entry) for entry in scan.sessions
    ]
    text = io.StringIO()
    # Quoted, so that no spreadsheet splits a text at a semicolon and finds a formula behind it.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(map(_cell, row.values()) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, list):
        return " ".join(value)
    if not isinstance(value, str):
        return value
    return f"'{value}" if value.startswith(_FORMULA_STARTS) else value


def _flat(group: Json) -> Json:
    if outcomes := group.pop("outcomes"):
        low, high = outcomes.pop("success_interval") or (None, None)
        reasons = ", ".join(f"{reason} {count}" for reason, count in outcomes["stop_reasons"].items())
        group |= outcomes | {"success_low": low, "success_high": high, "stop_reasons": reasons}
    group["at_least"] = group.pop("at_least")  # last, so that the columns before it keep their places
    return group


def _session(entry: Entry) -> Json:
    summary = entry.summary
    return {
        "file": summary.file if summary.file == entry.path else excerpt(entry.path, PATH_WIDTH),
        "agent": summary.agent,
        "session_id": summary.id,
        "project": summary.project,
        "started": _time(summary.started),
        "ended": _time(summary.ended),
        **_figures(summary.totals),
        "high_findings": summary.high_findings,
        "medium_findings": summary.medium_findings,
        "repeated_requests": len(entry.cut.billed_elsewhere),
        "lost_records": summary.missing.counts.get("records", 0),
        "missing_subagents": summary.missing.counts.get("subagents", 0),
        "at_least": list(summary.missing.measures),
    }


def _run(entry: Entry, run: RunRecord) -> Json:
    fields = run._asdict()
    totals = fields.pop("totals")
    return {"file": entry.path, **fields, **_figures(totals)}


def _group(scan: Scan, group: Group) -> Json:
    outcomes = asdict(group.outcomes) if group.outcomes else None
    return {
        "name": group.name,
        **({"repository": group.repository} if scan.group_by == "branch" else {}),
        "sessions": group.sessions,
        **_figures(group.totals),
        "outcomes": outcomes,
        "at_least": list(group.missing.measures),
    }


def _figures(totals: Totals) -> Json:
    figures, cost = dict(zip(_COLUMNS, _columns_of(totals), strict=True)), totals.cost_usd
    figures["waste_ratio"], figures["cost_usd"] = round(totals.waste_ratio, 8), cost and round(cost, 8)
    return figures


def _time(seconds: float | None) -> str | None:
    return strftime("%Y-%m-%dT%H:%M:%S+00:00", gmtime(int(seconds))) if seconds else None
