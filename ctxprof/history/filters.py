"""What a scan can be narrowed to."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ctxprof.errors import CtxprofError
from ctxprof.readers import projects


class TimeRange(NamedTuple):
    since: float | None = None
    until: float | None = None  # exclusive


@dataclass(frozen=True, slots=True)
class Filters:
    span: TimeRange = TimeRange()  # noqa: RUF009
    before: TimeRange | None = None  # as long, and just before it
    projects: tuple[str, ...] = ()
    sample: int | None = None
    seed: int = 0


def spans(since: str | None, until: str | None) -> tuple[TimeRange, TimeRange | None]:
    """What `--since` and `--until` select, and the period before that."""
    start = _moment(since, "--since") if since is not None else None
    end = _moment(until, "--until", closing=True) if until is not None else None
    span = TimeRange(*(None if one is None else _seconds(one) for one in (start, end)))
    if start is None:
        return span, None
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(start, date) and not isinstance(end, float):  # in days, since not all of them have 24 hours
            before = midnight(start - ((end or date.today() + timedelta(1)) - start))
        else:
            before = 2 * _seconds(start) - (span.until or _this_minute())
        return span, TimeRange(before, span.since) if 0 < before < _seconds(start) else None
    return span, None


def midnight(day: date) -> float:
    return datetime.combine(day, datetime.min.time()).timestamp()


def _moment(text: str, flag: str, *, closing: bool = False) -> date | float:
    """`5h` is five hours ago. `7d` is the first of the last seven days, which ends when the next one starts."""
    try:
        recent = re.fullmatch(r"([1-9]\d{0,5})([hdw])", text)
        if recent and recent[2] == "h":
            return max(_this_minute() - 3_600 * int(recent[1]), 1.0)
        if recent:
            day = date.today() - timedelta(int(recent[1]) * (7 if recent[2] == "w" else 1) - 1)
        else:
            day = date.fromisoformat(text)
        midnight(day := day + timedelta(closing))  # raises if no clock can show it
    except (ValueError, OverflowError, OSError) as error:
        raise CtxprofError(
            f"{flag}: expected a day such as 2027-01-31 or 7d, or hours such as 5h, not {text!r}"
        ) from error
    return day


def _seconds(moment: date | float) -> float:
    return midnight(moment) if isinstance(moment, date) else moment


def _this_minute() -> float:
    return time.time() // 60 * 60


def project_test(wanted: tuple[str, ...]) -> Callable[[str | None], bool]:
    """`.` or `../app` means that folder and those under it; anything else is a part of the path."""
    relative = [one for one in wanted if _plain(one).partition("/")[0] in (".", "..")]
    folders = tuple(_plain(str(Path(one).resolve())) + "/" for one in relative)
    parts = [_plain(one) for one in wanted if one not in relative]

    def matches(project: str | None) -> bool:
        paths = [_plain(one) + "/" for one in (project, projects.identity(project))] if project else []
        return any(path.startswith(folders) or any(part in path for part in parts) for path in paths)

    return cache(matches) if wanted else lambda project: True


def _plain(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").casefold()
