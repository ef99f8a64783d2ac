"""Adds summaries up into the result of a scan."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nsmallest
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import orjson

from ctxprof.history.days import Days, UsageLimit, add_readings
from ctxprof.history.groups import IN_ORDER_OF_NAME, Group, GroupBy, Grouping
from ctxprof.history.habits import Habit, Habits
from ctxprof.history.policy import Policy
from ctxprof.history.records import SPEND_KINDS, Depth, RunRecord, SpendKind, runs_of
from ctxprof.history.scenarios import Outcomes
from ctxprof.history.selection import Entry, Selection
from ctxprof.model.gaps import Missing
from ctxprof.model.samples import Frame, Row, Samples
from ctxprof.model.session import SEGMENTS, Segment
from ctxprof.model.totals import Totals

Ranking = Literal["cost", "waste", "findings"]

_RANKINGS: dict[Ranking, Callable[[Any], tuple[float, ...]]] = {
    "cost": lambda one: (one.totals.priced_usd, one.totals.input_tokens),
    "waste": lambda one: (one.totals.waste_tokens, one.totals.priced_usd),
    "findings": lambda one: (one.high_findings, one.medium_findings, one.totals.priced_usd),
}


class Spend(NamedTuple):
    """What one file, command, tool or server came to."""

    name: str
    sessions: int
    calls: int
    carried_tokens: int
    cost_usd: float | None
    example: Entry  # the session that carried most of it


class FindingCount(NamedTuple):
    rule: str
    severity: str
    findings: int
    sessions: int
    example: Entry  # the session with most of them


@dataclass(slots=True)
class Scan:
    """What lies beyond the selection's depth is left empty."""

    selection: Selection
    sessions: list[Entry]  # the most worth opening first
    ranking: Ranking
    group_by: GroupBy | None
    totals: Totals
    missing: Missing
    segments: dict[Segment, int] = field(default_factory=dict)
    groups: list[Group] = field(default_factory=list)
    outcomes: Outcomes | None = None  # of all runs, when grouped by scenario
    spend: dict[SpendKind, list[Spend]] = field(default_factory=dict)  # the costliest first
    spend_names: dict[SpendKind, int] = field(default_factory=dict)  # how many there are in all
    habits: list[Habit] = field(default_factory=list)  # the largest saving first
    policies: list[Policy] = field(default_factory=list)  # likewise
    findings: list[FindingCount] = field(default_factory=list)
    limits: list[UsageLimit] = field(default_factory=list)
    days: Days | None = None  # if asked for
    unpriced_models: list[str] = field(default_factory=list)
    sample: list[tuple[Entry, RunRecord]] = field(default_factory=list)
    samples: Samples = field(default_factory=Samples)  # by segment
    is_anonymous: bool = False


def _samples(entries: list[Entry]) -> Samples:
    """Summed as plain tuples, which are quicker to make than frames."""
    samples = Samples.merge(_rows(entry.summary.frames) for entry in entries)
    for one in samples:
        one.stack = tuple(map(Frame._make, one.stack))
    return samples


def _rows(encoded: bytes) -> Iterator[Row]:
    for stack, carried, waste, usd, seconds, calls in orjson.loads(encoded):
        yield tuple(map(tuple, stack)), carried, waste, usd, seconds, calls


def merge(
    selection: Selection,
    *,
    ranking: Ranking = "cost",
    group_by: GroupBy | None = None,
    top: int = 50,
    by_day: bool = False,
) -> Scan:
    """`top` bounds the lists of files, commands, tools and servers."""
    entries = selection.entries
    ranked = sorted(entries, key=lambda entry: _RANKINGS[ranking](entry.summary), reverse=True)
    scan = Scan(selection, ranked, ranking, group_by, selection.totals(), selection.missing())
    scan.unpriced_models = _unpriced_models(entries)
    if selection.sampled_from is not None:
        scan.sample = [(entry, run) for entry in entries for run in runs_of(entry.summary.unpacked_details())]
    if group_by:
        _add_groups(scan, group_by)
    if by_day:
        scan.days = Days()
        for entry in entries:
            scan.days.add(entry.summary, entry.summary.unpacked_details())
    if selection.depth >= Depth.LESSONS:
        _add_lessons(scan, top)
    if selection.depth >= Depth.FRAMES:
        scan.samples = _samples(entries)
    return scan


def _unpriced_models(entries: list[Entry]) -> list[str]:
    summaries = (entry.summary for entry in entries if entry.summary.totals.unpriced_requests)
    slices = (one for summary in summaries for one in summary.unpacked_details()["slices"])
    return sorted({model for _, model, _, totals in slices if Totals(*totals).unpriced_requests})


def _add_groups(scan: Scan, by: GroupBy) -> None:
    summaries = [entry.summary for entry in scan.selection.entries]
    grouping = Grouping(by, summaries)
    for summary in summaries:
        grouping.add(summary, summary.unpacked_details())
    scan.groups, scan.outcomes = grouping.groups(), grouping.outcomes()
    if by not in IN_ORDER_OF_NAME:
        scan.groups.sort(key=_RANKINGS["waste" if scan.ranking == "waste" else "cost"], reverse=True)


def _add_lessons(scan: Scan, top: int) -> None:
    segments = []
    spend: dict[SpendKind, dict[str, list[Any]]] = {kind: {} for kind in SPEND_KINDS}
    habits = Habits()
    findings: defaultdict[tuple[str, str], list[tuple[int, Entry]]] = defaultdict(list)
    limits: dict[tuple[str, int], UsageLimit] = {}
    for entry in scan.selection.entries:
        lessons = entry.summary.unpacked_lessons()
        segments.append(lessons["segments"])
        for kind, rows in lessons["spend"].items():
            _add_spend(spend[kind], rows, entry)
        habits.add(entry, lessons)
        add_readings(limits, entry.summary.agent, lessons)
        for rule, severity, count in lessons["findings"]:
            findings[severity, rule].append((count, entry))
    scan.segments = {segment: sum(carried) for segment, *carried in zip(SEGMENTS, *segments, strict=True)}
    scan.spend = {kind: _costliest(rows, top) for kind, rows in spend.items()}
    scan.spend_names = {kind: len(rows) for kind, rows in spend.items()}
    scan.habits, scan.policies = habits.result()
    counts = [_finding_count(rule, severity, found) for (severity, rule), found in findings.items()]
    scan.findings = sorted(counts, key=lambda one: (one.severity, -one.findings, one.rule))
    scan.limits = [limits[key] for key in sorted(limits)]


def _finding_count(rule: str, severity: str, found: list[tuple[int, Entry]]) -> FindingCount:
    _, example = max(found, key=itemgetter(0))
    return FindingCount(rule, severity, sum(count for count, _ in found), len(found), example)


def _add_spend(sums: dict[str, list[Any]], rows: Sequence[tuple[str, int, int, float | None]], entry: Entry) -> None:
    """A sum is a `Spend` as a list, and then what its example carried."""
    for name, calls, carried, cost in rows:
        if (row := sums.get(name)) is None:
            sums[name] = [name, 1, calls, carried, cost, entry, carried]
            continue
        row[1] += 1
        row[2] += calls
        row[3] += carried
        if cost is not None:
            row[4] = (row[4] or 0) + cost
        if carried > row[6]:
            row[5:] = entry, carried


def _costliest(sums: dict[str, list[Any]], top: int) -> list[Spend]:
    rows = nsmallest(top, sums.values(), key=lambda row: (-(row[4] or 0), -row[3], row[0]))
    return [Spend._make(row[:-1]) for row in rows]
