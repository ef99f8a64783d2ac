"""Calls that ask about another period, record or place than the task does, or are answered about another."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ctxprof.actions.arguments import identifiers, is_custom, near_miss, values
from ctxprof.actions.wording import Lazy
from ctxprof.audit.evidence.figures import stands_alone
from ctxprof.audit.evidence.values import MONTH, values_in
from ctxprof.audit.run import SHORT_RUN, Exchange, Run, worked
from ctxprof.audit.text import terms, unaccented
from ctxprof.model.session import Call

_YEAR = Lazy(r"(?<![\w.,])(?:FY)?((?:19|20)\d\d)(?![^\WQ]|[.,]\d)")
_PART = Lazy(rf"(Q[1-4])\b|\b(?!May \D)({MONTH})\b|\b\d{{4}}-(0[1-9]|1[0-2])(?!\d)")
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_HOLDS_A_DATE = Lazy(r"(?i)year|date|day|month|period|quarter|^fy$|season")
_ONLY_A_DATE = Lazy(r"(?:19|20)\d\d(?:[-/][\d/T :.+Z-]{2,32}|[- ]?Q[1-4])|\d\d/\d\d/\d{4}")
_FILTER = Lazy(r"(?i)(?:year|date|month|period)\w{0,20}\)? ?= ?['\"]?((?:19|20)\d\d[-\d]{0,6})")  # in SQL and the like
# With these, the date that is wanted need not be one that is written.
_RELATIVE = Lazy(
    r"\b(?:last|next|previous|prior|past|ago|since|before|after|earlier|later|until|between|through|following|around"
    r"|compar\w+|growth|gr[eo]w|chang\w+|trend|versus|vs|yoy|today|tomorrow|yesterday|current|latest|fiscal"
    r"|days?|nights?|weeks?|weekend|months|years|decade)\b"
)
_PERIOD_OF_DATA = Lazy(r'(?:(?:year|period|month|quarter)": ?"?|\b(?:FY|Q[1-4]|for) ?|^\w{3,9} )((?:19|20)\d\d)\b')
_NAME = Lazy(r"[A-ZÀ-Þ][a-zß-ÿ]{2,20}(?: [A-ZÀ-Þ][a-zß-ÿ]{2,20}){0,2}|Q[1-4]")
_SUBJECT = Lazy(rf"\b(?:in|for|of|at) ({_NAME.source})\b")
_HOLDS_A_SUBJECT = Lazy(r"(?i)city|town|location|place|country|company|customer|^name$")
_LONGEST = 2_000  # characters of a task, or of one record


class Mismatch(NamedTuple):
    call: Call
    wanted: str
    got: str


def wrong_periods(run: Run, exchange: Exchange) -> Iterator[Mismatch]:
    """No year, month, quarter or day of the call is the task's, and the context does not have its own."""
    asking = [call for call in exchange.calls if is_custom(call) or "query" in call.arguments]
    task = exchange.task[:_LONGEST]
    wanted = _periods(task) if asking else {}
    if not wanted:
        return
    is_relative = _RELATIVE.re.search(task.lower())
    for call in asking:
        for unit, used in _periods(" ".join(_dates_among(call, exchange))).items():
            if unit not in wanted or used.keys() & wanted[unit].keys():
                continue
            (key, got), (goal_key, goal) = next(iter(used.items())), next(iter(wanted[unit].items()))
            is_near = unit in ("year", "day") and abs(int(key.replace("-", "")) - int(goal_key.replace("-", ""))) < 2
            is_far_year = unit == "year" and not is_near and len(wanted) > 1
            may_be_meant = (is_near and unit == "day") or (is_relative and not is_far_year)
            if not may_be_meant and not _was_given(run, call, unit, key):
                yield Mismatch(call, goal, got)
                break


def _periods(text: str) -> dict[str, dict[str, str]]:
    """By unit, the coarsest first: each as it compares, and as it is written."""
    found = {"year": {year: year for year in _YEAR.re.findall(text)}, "quarter": {}, "month": {}}
    for match in _PART.re.finditer(text):
        quarter, name, number = match.groups()
        month = name[:3] if name else number and _MONTHS[3 * int(number) - 3 :][:3]
        found["quarter" if quarter else "month"][quarter or month] = match[0]
    found["day"] = {one.key: one.text for one in values_in(text) if one.shape == "day"} if found["month"] else {}
    return {unit: periods for unit, periods in found.items() if periods}


def _was_given(run: Run, call: Call, unit: str, key: str) -> bool:
    given = (block.text[:20_000] for block in islice(run.sources.newest_first(call.turn or 0), SHORT_RUN))
    if unit in ("month", "day"):
        return any(key in _periods(text).get(unit, ()) for text in given)
    return not run.sources.lacks(call.turn or 0, key)


def _dates_among(call: Call, exchange: Exchange) -> Iterator[str]:
    for name, value in values(call.arguments):
        text = str(value)[:600] if type(value) in (str, int) else ""
        if _ONLY_A_DATE.re.fullmatch(text) or (len(text) < 20 and _HOLDS_A_DATE.re.search(name)):
            yield text
        elif call.action.kind == "unknown":
            yield from _FILTER.re.findall(text)
        elif call.action.kind in ("search", "fetch") and _YEAR.re.search(text):
            # A search may well be for something else of another year, unless it only restates the task.
            yield text if terms(text) <= exchange.task_terms or _PART.re.search(text) else ""


def mismatches(run: Run, exchange: Exchange) -> Iterator[Mismatch]:
    yield from wrong_periods(run, exchange)
    for call in exchange.calls[-SHORT_RUN:]:
        if call.action.kind not in ("fetch", "unknown") or not is_custom(call) or not call.result or not worked(call):
            continue
        result, turn = call.result.text if len(call.result.text) < _LONGEST else "", call.turn or 0
        asked, given = _YEAR.re.findall(str(call.arguments)[:500]), set(_PERIOD_OF_DATA.re.findall(result))
        if len(set(asked)) == len(given) == 1 and asked[0] not in result:
            yield Mismatch(call, asked[0], given.pop())
        names = [(key, one) for key, one in values(call.arguments) if type(one) is str and _NAME.re.fullmatch(one)][:3]
        for parameter, value in identifiers(call)[:1] + names:
            other = result.partition(f'"{parameter}":')[2].split(",")[0].strip(' "}]\n')
            if other and value.lower() not in result.lower() and _differ(value, other):
                yield Mismatch(call, value, other)
            subjects = _SUBJECT.re.findall(exchange.task[:_LONGEST]) if _HOLDS_A_SUBJECT.re.search(parameter) else []
            is_rival = len(subjects) == 1 and subjects[0].count(" ") == value.count(" ") and _differ(subjects[0], value)
            near = near_miss(value, exchange.prompts)
            if (near or (is_rival and run.sources.complete(turn))) and run.sources.lacks(turn, value):
                yield Mismatch(call, near[0] if near else subjects[0], value)


def _differ(one: str, other: str) -> bool:
    """Of two names, neither is a spelling, a part or the code of the other, as "Lisboa" is of "Lisbon"."""
    if not _NAME.re.fullmatch(one):
        return True
    is_akin = one in other or other in one or unaccented(one)[:3] == unaccented(other)[:3]
    return bool(_NAME.re.fullmatch(other)) and not is_akin


def taken_from(exchange: Exchange, call: Call) -> str | None:
    """A number of the answer that this call's result holds, and no other result or prompt of the exchange."""
    results = (one.result.text for one in exchange.calls[-SHORT_RUN:] if one.result and one is not call)
    others = [exchange.task, *results]
    for value in values_in(exchange.answer_text[:_LONGEST]):
        spellings = {value.key, value.text.strip("$€£%")}
        is_telling = value.is_number and not _YEAR.re.fullmatch(value.text) and (len(value.key) > 2 or not others[1:])
        is_held = is_telling and call.result and any(stands_alone(one, call.result.text) for one in spellings)
        if is_held and not any(one in text for text in others for one in spellings):
            return value.text
    return None
