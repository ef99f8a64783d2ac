"""Sums a history by one of its labels."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Any, Literal

from ctxprof.history.records import SLICE_SECONDS, Details, RunRecord, Summary, runs_of
from ctxprof.history.scenarios import Outcomes, outcomes_of
from ctxprof.model.gaps import Missing
from ctxprof.model.totals import Totals
from ctxprof.readers import projects

GroupBy = Literal["project", "repository", "branch", "model", "day", "week", "agent", "scenario"]
IN_ORDER_OF_NAME = ("day", "week", "scenario")
_Key = tuple[str | None, str | None]  # a name, and for a branch its repository


@dataclass(slots=True)
class Group:
    name: str | None
    sessions: int
    totals: Totals
    missing: Missing
    outcomes: Outcomes | None = None  # of a scenario
    repository: str | None = None  # of a branch


def day_of(time_slice: int) -> date:
    return date.fromtimestamp(time_slice * SLICE_SECONDS)


def project_namer() -> Callable[[str | None], str | None]:
    """Gives every spelling of a folder the first that was seen."""
    first_spellings: dict[str, str] = {}
    return cache(lambda path: path and first_spellings.setdefault(projects.identity(path), path))


class Grouping:
    def __init__(self, by: GroupBy, summaries: Sequence[Summary]) -> None:
        self._by = by
        self._totals: defaultdict[_Key, list[Sequence[Any]]] = defaultdict(list)
        self._sessions: defaultdict[_Key, list[Missing]] = defaultdict(list)
        self._runs: defaultdict[str | None, list[RunRecord]] = defaultdict(list)
        self._project = project_namer()
        self._date = cache(self._first_day)
        if by in ("repository", "branch"):
            from ctxprof.history.repositories import Repositories

            self._repositories = Repositories(summaries)

    def add(self, summary: Summary, details: Details) -> None:
        repository = self._repositories.of(summary) if self._by == "branch" else None
        parts = [((name or None, repository), totals) for name, totals in self._parts(summary, details)]
        for key, totals in parts:
            self._totals[key].append(totals)
        for key in {key for key, _ in parts}:
            self._sessions[key].append(summary.missing)

    def _parts(self, summary: Summary, details: Details) -> list[tuple[str | None, Sequence[Any]]]:
        match self._by:
            case "scenario":
                runs = runs_of(details)
                for run in runs:
                    self._runs[run.scenario or None].append(run)
                return [(run.scenario, run.totals) for run in runs]
            case "day" | "week":
                return [(self._date(time), totals) for time, _, _, totals in details["slices"]]
            case "model":
                return [(model, totals) for _, model, _, totals in details["slices"]]
            case "branch":
                return [(branch, totals) for _, _, branch, totals in details["slices"]]
            case "project":
                return [(self._project(summary.project), summary.totals)]
            case "repository":
                return [(self._repositories.of(summary), summary.totals)]
            case "agent":
                return [(summary.agent, summary.totals)]

    def _first_day(self, time_slice: int | None) -> str | None:
        """A week is named by its Monday."""
        if time_slice is None:
            return None
        day = day_of(time_slice)
        return (day - timedelta(day.weekday() if self._by == "week" else 0)).isoformat()

    def outcomes(self) -> Outcomes | None:
        return outcomes_of([run for runs in self._runs.values() for run in runs]) if self._runs else None

    def groups(self) -> list[Group]:
        """In order of name."""
        groups = [
            Group(
                name,
                len(self._sessions[name, repository]),
                Totals.sum(parts),
                Missing.sum(self._sessions[name, repository]),
                outcomes_of(runs) if (runs := self._runs.get(name)) else None,
                repository,
            )
            for (name, repository), parts in self._totals.items()
        ]
        return sorted(groups, key=lambda group: (group.name is None, group.name or "", group.repository or ""))
