"""What a scan can be narrowed to."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from pathlib import Path

from ctxprof.errors import CtxprofError
from ctxprof.readers import projects


@dataclass(frozen=True, slots=True)
class Filters:
    since: float | None = None
    until: float | None = None  # exclusive
    projects: tuple[str, ...] = ()
    sample: int | None = None
    seed: int = 0


def day_start(text: str | None, flag: str, *, next_day: bool = False) -> float | None:
    """The local midnight that opens, or closes, a day given as a date or as `7d`: the first of the last seven."""
    if text is None:
        return None
    try:
        if recent := re.fullmatch(r"([1-9]\d*)d", text):
            day = date.today() - timedelta(int(recent[1]) - 1)
        else:
            day = date.fromisoformat(text)
        return datetime.combine(day + timedelta(next_day), time()).timestamp()
    except (ValueError, OverflowError, OSError) as error:
        raise CtxprofError(f"{flag}: expected a day such as 2027-01-31 or 7d, not {text!r}") from error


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
