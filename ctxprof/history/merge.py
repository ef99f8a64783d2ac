"""Adds summaries up into the result of a scan."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from heapq import nsmallest
from operator import add
from typing import Any, Literal, NamedTuple

import orjson

from ctxprof.history.habits import Habit, Habits
from ctxprof.history.policy import Policy
from ctxprof.history.records import SLICE_SECONDS, SPEND_KINDS, Details, Run, SpendKind
from ctxprof.history.scenarios import Outcomes, outcomes_of
from ctxprof.history.selection import Entry, Selection
from ctxprof.model.gaps import Missing
from ctxprof.model.samples import Frame, Row, Samples
from ctxprof.model.session import SEGMENTS, Gap, Place, Segment
from ctxprof.model.totals import Totals
from ctxprof.readers import projects

GroupBy = Literal["project", "model", "day", "agent", "scenario"]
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


@dataclass(slots=True)
class Group:
    name: str | None
    sessions: int
    totals: Totals
    missing: Missing
    outcomes: Outcomes | None = None  # of a scenario


@dataclass(slots=True)
class Scan:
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
    habits: list[Habit] = field(default_factory=list)  # the largest saving first
    policies: list[Policy] = field(default_factory=list)  # likewise
    findings: list[tuple[str, str, int, int]] = field(default_factory=list)  # rule, severity, count, sessions
    unpriced_models: list[str] = field(default_factory=list)
    sample: list[tuple[Entry, Run]] = field(default_factory=list)

    def samples(self) -> Samples:
        return Samples.merge(_rows(entry.summary.frames) for entry in self.selection.entries)


def _rows(encoded: bytes) -> Iterator[Row]:
    for stack, carried, waste, usd, seconds, calls in orjson.loads(encoded):
        yield tuple(map(Frame._make, stack)), carried, waste, usd, seconds, calls


def merge(selection: Selection, *, ranking: Ranking = "cost", group_by: GroupBy | None = None, top: int = 50) -> Scan:
    """`top` bounds the lists of files, commands, tools and servers."""
    entries = selection.entries
    summaries = [entry.summary for entry in entries]
    ranked = sorted(entries, key=lambda entry: _RANKINGS[ranking](entry.summary), reverse=True)
    totals = Totals.sum(one.totals for one in summaries)
    unread = Missing.of(Gap("files", Place(path)) for path, why in selection.unread if why.may_hold_requests)
    missing = Missing.sum([unread, *(one.missing for one in summaries)])
    scan = Scan(selection, ranked, ranking, group_by, totals, missing)
    segments = [0] * len(SEGMENTS)
    spend: dict[SpendKind, dict[str, list[Any]]] = {kind: {} for kind in SPEND_KINDS}
    habits = Habits()
    findings: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    unpriced: set[str] = set()
    grouping = _Grouping(group_by)
    for entry in entries:
        details = entry.summary.unpacked()
        segments = list(map(add, segments, details["segments"]))
        for kind, rows in details["spend"].items():
            _add_spend(spend[kind], rows)
        habits.add(entry, details)
        for rule, severity, count in details["findings"]:
            findings[severity, rule].append(count)
        if entry.summary.totals.unpriced_requests:
            unpriced.update(model for _, model, totals in details["slices"] if Totals(*totals).unpriced_requests)
        if group_by:
            grouping.add(entry, details)
        if selection.sampled_from is not None:
            scan.sample += [(entry, run) for run in _runs(details)]
    scan.segments = dict(zip(SEGMENTS, segments, strict=True))
    scan.spend = {kind: _costliest(rows, top) for kind, rows in spend.items()}
    scan.habits, scan.policies = habits.result()
    rules = [(rule, severity, sum(counts), len(counts)) for (severity, rule), counts in findings.items()]
    scan.findings = sorted(rules, key=lambda row: (row[1], -row[2], row[0]))
    scan.unpriced_models = sorted(unpriced)
    scan.groups = grouping.groups(ranking)
    if group_by == "scenario":
        scan.outcomes = outcomes_of([run for runs in grouping.runs.values() for run in runs])
    return scan


def _add_spend(sums: dict[str, list[Any]], rows: Sequence[tuple[str, int, int, float | None]]) -> None:
    for name, calls, carried, cost in rows:
        if (row := sums.get(name)) is None:
            sums[name] = [name, 1, calls, carried, cost]
            continue
        row[1] += 1
        row[2] += calls
        row[3] += carried
        if cost is not None:
            row[4] = (row[4] or 0) + cost


def _costliest(sums: dict[str, list[Any]], top: int) -> list[Spend]:
    return list(map(Spend._make, nsmallest(top, sums.values(), key=lambda row: (-(row[4] or 0), -row[3], row[0]))))


def _runs(details: Details) -> list[Run]:
    return [Run._make([*row[:-1], Totals._make(row[-1])]) for row in details["runs"]]


class _Grouping:
    def __init__(self, by: GroupBy | None) -> None:
        self.by = by
        self.totals: defaultdict[str | None, list[Sequence[Any]]] = defaultdict(list)
        self.sessions: defaultdict[str | None, list[Missing]] = defaultdict(list)
        self.runs: defaultdict[str | None, list[Run]] = defaultdict(list)
        self.day_of = cache(lambda time: time and date.fromtimestamp(time * SLICE_SECONDS).isoformat())
        first_spellings: dict[str, str] = {}
        self.name_of_project = cache(lambda path: first_spellings.setdefault(projects.identity(path), path))

    def add(self, entry: Entry, details: Details) -> None:
        summary = entry.summary
        parts: list[tuple[str | None, Sequence[Any]]]
        if self.by == "scenario":
            runs = _runs(details)
            for run in runs:
                self.runs[run.scenario or None].append(run)
            parts = [(run.scenario, run.totals) for run in runs]
        elif self.by == "day":
            parts = [(self.day_of(time), totals) for time, _, totals in details["slices"]]
        elif self.by == "model":
            parts = [(model, totals) for _, model, totals in details["slices"]]
        elif self.by == "project":
            parts = [(summary.project and self.name_of_project(summary.project), summary.totals)]
        else:
            parts = [(summary.agent, summary.totals)]
        for name, totals in parts:
            self.totals[name or None].append(totals)
        for name in {name or None for name, _ in parts}:
            self.sessions[name].append(summary.missing)

    def groups(self, ranking: Ranking) -> list[Group]:
        groups = [
            Group(
                name,
                len(self.sessions[name]),
                Totals.sum(group),
                Missing.sum(self.sessions[name]),
                outcomes_of(runs) if (runs := self.runs.get(name)) else None,
            )
            for name, group in self.totals.items()
        ]
        groups.sort(key=lambda group: (group.name is None, group.name))
        if self.by not in ("day", "scenario"):
            groups.sort(key=_RANKINGS["waste" if ranking == "waste" else "cost"], reverse=True)
        return groups
