"""Calls that ask about another period than their task does."""

from collections.abc import Iterator
from typing import NamedTuple

from ctxprof.actions.arguments import is_custom, strings, values
from ctxprof.actions.wording import Lazy, stem, words
from ctxprof.audit.evidence.dates import MONTH_NAMES, RELATIVE, Date, dates
from ctxprof.audit.run import Exchange, Run
from ctxprof.audit.text import FILLER
from ctxprof.model.session import Call

_ONLY_A_DATE = Lazy(r"(?:19|20)\d\d(?:[-/]\d\d(?:[-/]\d\d)?(?:[T ][\d:.+Z-]{0,24})?|[- ]?Q[1-4])")
_NAMES_A_PERIOD = Lazy(r"(?i)year|date|period|^fy$|season")
_PART = Lazy(rf"\b(Q[1-4]|{'|'.join(MONTH_NAMES).title()})\b")
_ONLY_A_PART = Lazy(rf"(?:\d{{4}}[- ])?{_PART.source}")
_BIRTH = Lazy(r"(?i)birth|dob")
_YEAR = Lazy(r"(?:19|20)\d\d")
_FILTER = Lazy(r"(?i)(?:year|date|month|period)\w{0,20}\)? ?= ?['\"]?((?:19|20)\d\d[-\d]{0,6})")  # in SQL and the like
_LONGEST_TASK, _LONGEST_VALUE = 4_000, 600


class WrongPeriod(NamedTuple):
    call: Call
    used: Date
    wanted: Date
    corrected: bool


def wrong_periods(run: Run, exchange: Exchange) -> Iterator[WrongPeriod]:
    asking = [call for call in exchange.calls if is_custom(call) or "query" in call.arguments]
    if not asking:
        return
    yield from _wrong_parts(run, exchange, asking)
    used = {call: found for call in asking if (found := _dates_in(call, exchange))}
    task = exchange.task[:_LONGEST_TASK] if used else ""
    wanted = dates(task)[:10]
    if not wanted:
        return
    relative = bool(RELATIVE.re.search(task.lower()))
    # One date that fits is enough: a range may start or end where the task says.
    fitting = {call for call, own in used.items() if any(_fits(date, wanted) for date in own)}
    got_right = {call.name for call in fitting if run.worked(call)}
    for call, own in used.items():
        if call in fitting:
            continue
        date = own[0]
        goal = max(wanted, key=lambda one: sum(mine == theirs for mine, theirs in zip(one[1:], date[1:], strict=True)))
        if _is_contradiction(run, call, date, goal, relative):
            yield WrongPeriod(call, date, goal, call.name in got_right)


def _wrong_parts(run: Run, exchange: Exchange, asking: list[Call]) -> Iterator[WrongPeriod]:
    """The task names one quarter or month, and an argument is another one."""
    parts = [(call, part[1]) for call in asking for one in strings(call) if (part := _ONLY_A_PART.re.fullmatch(one))]
    task = exchange.task[:_LONGEST_TASK] if parts else ""
    named = set(_PART.re.findall(task)) if task else set()
    if len(named) != 1 or RELATIVE.re.search(task.lower()):
        return
    wanted = named.pop()
    corrected = any(call.block and wanted in call.block.text for call in asking)
    for call, used in parts:
        if (used[0] == "Q") == (wanted[0] == "Q") and run.sources.lacks(call.turn or 0, used):
            yield WrongPeriod(call, Date(used, None), Date(wanted, None), corrected)


def _fits(date: Date, wanted: list[Date]) -> bool:
    return not all(date.differs_from(one) for one in wanted)


def _is_contradiction(run: Run, call: Call, date: Date, goal: Date, relative: bool) -> bool:
    turn = call.turn or 0
    if date.year and goal.year and date.year != goal.year:
        if relative and (abs(date.year - goal.year) == 1 or not goal.month):
            return False
        return run.sources.lacks(turn, str(date.year))
    if (
        relative
        or not date.month
        or (date.day and goal.day and date.month == goal.month and abs(date.day - goal.day) < 2)
    ):
        return False
    month = f"{date.month:02}"
    spellings = [f"{month}-{date.day:02}", *date.names()] if date.day else [f"{date.year}-{month}", *date.names()]
    return run.sources.lacks_whole(turn, *spellings)


def _dates_in(call: Call, exchange: Exchange) -> list[Date]:
    if not call.block or not _YEAR.re.search(call.block.text, 0, _LONGEST_TASK):
        return []
    found = []
    for name, value in values(call.arguments):
        text = str(value) if type(value) in (str, int) else ""
        if len(text) > _LONGEST_VALUE or not _YEAR.re.search(text) or _BIRTH.re.search(name):
            continue
        if _ONLY_A_DATE.re.fullmatch(text) or (len(text) < 20 and _NAMES_A_PERIOD.re.search(name)):
            found += dates(text.replace("Q", " Q"))
        elif call.action.kind in ("search", "fetch"):
            # A search may well be for something else of another year, unless it only restates the task.
            found += [date for date in dates(text) if date.year and (date.month or _restates(text, exchange))]
        elif call.action.kind == "unknown":
            found += [date for literal in _FILTER.re.findall(text) for date in dates(literal)]
    return found


def _restates(query: str, exchange: Exchange) -> bool:
    task = exchange.task[:_LONGEST_TASK].lower()
    return all(stem(word) in task for word in words(query) if word.isalpha() and word not in FILLER)
