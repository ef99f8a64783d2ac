"""A history over time: what each day cost, this week against the last, and how full the usage limits were."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from typing import Any, Literal, get_args

from ctxprof.history.filters import TimeRange, midnight
from ctxprof.history.groups import day_of, project_namer
from ctxprof.history.records import SLICE_SECONDS, Details, Lessons, Summary
from ctxprof.history.selection import Period
from ctxprof.model.gaps import Missing
from ctxprof.model.totals import Totals

Split = Literal["agent", "model", "project"]
_USD, _TOKENS = (Totals._fields.index(name) for name in ("priced_usd", "input_tokens"))


@dataclass(slots=True)
class Days:
    # Of each name on each day: dollars, input tokens, and for each of the two whether it may be too low.
    sums: dict[Split, dict[tuple[str, date], list[float]]] = field(
        default_factory=lambda: {split: {} for split in get_args(Split)}
    )
    _gaps: defaultdict[date, list[Missing]] = field(default_factory=lambda: defaultdict(list))
    _totals: defaultdict[date, list[Sequence[Any]]] = field(default_factory=lambda: defaultdict(list))
    _day: Callable[[int], date] = field(default_factory=lambda: cache(day_of))
    _project: Callable[[str | None], str | None] = field(default_factory=project_namer)

    def add(self, summary: Summary, details: Details) -> None:
        project, days = self._project(summary.project) or "", set()
        low_cost, low_tokens = (measure in summary.missing.measures for measure in ("cost", "tokens"))
        for time, model, _, totals in details["slices"]:
            if time is None:
                continue
            days.add(day := self._day(time))
            self._totals[day].append(totals)
            for sums, name in zip(self.sums.values(), (summary.agent, model, project), strict=True):
                row = sums.setdefault((name, day), [0, 0, 0, 0])
                row[0] += totals[_USD]
                row[1] += totals[_TOKENS]
                row[2] += low_cost
                row[3] += low_tokens
        if summary.missing.counts:
            for day in days:
                self._gaps[day].append(summary.missing)

    def week(self, weeks_ago: int) -> Period:
        """Seven days, of which today is the last if `weeks_ago` is 0."""
        days = [date.today() - timedelta(7 * weeks_ago + ago) for ago in range(7)]
        return Period(
            TimeRange(midnight(days[-1]), midnight(days[0] + timedelta(1))),
            Totals.sum(totals for day in days for totals in self._totals.get(day, ())),
            Missing.sum(missing for day in days for missing in self._gaps.get(day, ())),
            is_covered=any(day <= days[-1] for day in self._totals),
        )


@dataclass(slots=True)
class UsageLimit:
    """One of a plan's limits, as an agent logged it. All that the account does counts, here or elsewhere."""

    agent: str
    minutes: int
    time: float = 0  # of the latest reading
    percent: float = 0
    resets: float | None = None
    peaks: dict[date, float] = field(default_factory=dict)  # of each day


def add_readings(limits: dict[tuple[str, int], UsageLimit], agent: str, lessons: Lessons) -> None:
    for minutes, time, percent, resets, peak in lessons["allowances"]:
        limit = limits.setdefault((agent, minutes), UsageLimit(agent, minutes))
        day = day_of(int(time // SLICE_SECONDS))
        limit.peaks[day] = max(peak, limit.peaks.get(day, 0))
        if time >= limit.time:
            limit.time, limit.percent, limit.resets = time, percent, resets
