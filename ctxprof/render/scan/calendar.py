"""The data of the chart over time, which scripts/draw/calendar.js draws. Days count from 1970."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date

from ctxprof import units
from ctxprof.history.merge import Scan
from ctxprof.privacy import masked_name
from ctxprof.render.document import Json

_COLOURS = 6
_EPOCH = date(1970, 1, 1)


def calendar(scan: Scan, project_labels: dict[str | None, str]) -> Json | None:
    """None if no session has times."""
    if not scan.days or not scan.days.sums["agent"]:
        return None
    splits: Json = {
        split: _series(sums, split, project_labels.__getitem__ if split == "project" else masked_name)
        for split, sums in scan.days.sums.items()
    }
    if scan.limits:
        splits["limit"] = [
            {
                "name": f"{one.agent}, {units.period(one.minutes)} limit",
                "days": [[_number(day), peak] for day, peak in one.peaks.items()],
            }
            for one in scan.limits
        ]
    return {"splits": splits}


def _series(sums: dict[tuple[str, date], list[float]], noun: str, label: Callable[[str], str]) -> list[Json]:
    """The largest, and the others as one. A day has its number, and then its sums with dollars as microdollars."""
    days: defaultdict[str, list[list[float]]] = defaultdict(list)
    for (name, day), (usd, *rest) in sums.items():
        days[name].append([_number(day), round(usd * 1e6), *rest])
    ranked = sorted(days, key=lambda name: [sum(row[column] for row in days[name]) for column in (1, 2)], reverse=True)
    series: list[Json] = [{"name": label(name) or "(unknown)", "days": days[name]} for name in ranked[:_COLOURS]]
    if others := ranked[_COLOURS:]:
        rows = [row for name in others for row in days[name]]
        series.append({"name": units.plural(len(others), f"other {noun}"), "days": rows})
    return series


def _number(day: date) -> int:
    return (day - _EPOCH).days
