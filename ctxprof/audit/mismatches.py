"""Calls whose data is about another period, record or place than the one that was wanted."""

from collections.abc import Iterator

from ctxprof.actions.arguments import identifiers, is_custom, near_miss, values
from ctxprof.actions.wording import Lazy
from ctxprof.audit.evidence.dates import dates
from ctxprof.audit.evidence.figures import figures, stands_alone
from ctxprof.audit.periods import wrong_periods
from ctxprof.audit.run import NEARBY, Exchange, Run
from ctxprof.audit.text import unaccented
from ctxprof.model.session import Call

_ONE_RECORD = 2_000  # characters
_PERIOD_OF_DATA = Lazy(
    r'(?:"(?:\w{1,20}_)?(?:year|period|month|quarter)": ?"?|\b(?:FY|Q[1-4]|for) ?|^\w{3,9} )((?:19|20)\d\d)\b'
)
_NAME = Lazy(r"[A-ZÀ-Þ][a-zß-ÿ]{2,20}(?: [A-ZÀ-Þ][a-zß-ÿ]{2,20}){0,2}|Q[1-4]")
_SUBJECT = Lazy(rf"\b(?:in|for|of|at) ({_NAME.source})\b")
_HOLDS_A_SUBJECT = Lazy(r"(?i)city|town|location|place|country|company|customer|^name$")
_SMALL_NUMBER = Lazy(r"(?<![\w.,-])\d{1,3}(?:\.\d)?(?![\w-]|[.,]\d)")
_ALIKE = 3  # first letters, as in "Lisbon" and "Lisboa"


def mismatches(run: Run, exchange: Exchange) -> Iterator[tuple[Call, str, str]]:
    """A call, what the task wanted, and what the call's data is for."""
    for wrong in wrong_periods(run, exchange):
        if wrong.wanted.year and wrong.used.year != wrong.wanted.year:
            yield wrong.call, str(wrong.wanted.year), str(wrong.used.year)
        elif not wrong.used.month or not any(date[2:] == wrong.used[2:] for date in dates(exchange.answer_text)):
            yield wrong.call, wrong.wanted.text, wrong.used.text
    for call in exchange.calls[-10:]:
        if call.action.kind in ("fetch", "unknown") and is_custom(call) and call.result and run.worked(call):
            result = call.result.text if len(call.result.text) < _ONE_RECORD else ""
            for wanted, got in (*_answered_otherwise(call, result), *_asked_otherwise(run, exchange, call)):
                yield call, wanted, got


def _answered_otherwise(call: Call, result: str) -> Iterator[tuple[str, str]]:
    """The result gives another year than the call did, or another value under the name of a parameter."""
    asked = {str(date.year) for date in dates(call.block.text[:500]) if date.year} if call.block else set()
    given = set(_PERIOD_OF_DATA.re.findall(result))
    if len(asked) == len(given) == 1 and not any(year in result for year in asked):
        yield asked.pop(), given.pop()
    names = _names_in(call)
    for parameter, value in identifiers(call)[:1] + names:
        other = result.partition(f'"{parameter}":')[2].split(",")[0].strip(' "}]\n')
        if other and value.lower() not in result.lower() and ((parameter, value) not in names or _differ(value, other)):
            yield value, other


def _asked_otherwise(run: Run, exchange: Exchange, call: Call) -> Iterator[tuple[str, str]]:
    """The call has an id or a name that came from nowhere, in place of the task's own."""
    turn = call.turn or 0
    for _, value in identifiers(call)[:1]:
        if run.sources.lacks(turn, value) and (near := near_miss(value, exchange.prompts)):
            yield near[0], value
    for parameter, value in _names_in(call):
        subjects = _SUBJECT.re.findall(exchange.task[:_ONE_RECORD]) if _HOLDS_A_SUBJECT.re.search(parameter) else []
        # A name with more words may be that of a sight in the city that was asked for.
        if len(subjects) != 1 or subjects[0].count(" ") != value.count(" ") or not _differ(subjects[0], value):
            continue
        blocks = (block for one in exchange.calls[-NEARBY:] for block in (one.block, one.result) if block)
        is_unused = not dates(f"1 {subjects[0]}") and not any(subjects[0] in block.text for block in blocks)
        if is_unused and run.sources.complete(turn) and run.sources.lacks(turn, value):
            yield subjects[0], value


def _names_in(call: Call) -> list[tuple[str, str]]:
    return [(key, value) for key, value in values(call.arguments) if type(value) is str and _NAME.re.fullmatch(value)][
        :3
    ]


def _differ(name: str, other: str) -> bool:
    """Both are names, and neither is a spelling, a part or the code of the other."""
    if not _NAME.re.fullmatch(other) or name in other or other in name:
        return False
    return unaccented(name)[:_ALIKE] != unaccented(other)[:_ALIKE]


def taken_from(exchange: Exchange, call: Call) -> str | None:
    """A number of the answer that this call's result holds, and no other result or prompt of the exchange."""
    own = call.result.text if call.result else ""
    others = [exchange.task, *(one.result.text for one in exchange.calls[-NEARBY:] if one.result and one is not call)]
    stated = [(figure.text, figure.spellings) for figure in figures(exchange.answer_text)[:12]]
    if len(exchange.calls) == 1:  # among more results, a small number would match by chance
        stated += [(digits, {digits}) for digits in _SMALL_NUMBER.re.findall(exchange.answer_text)[:12]]
    for written, spellings in stated:
        held = any(stands_alone(one, own) for one in spellings)
        if held and not any(one in text for text in others for one in spellings):
            return written
    return None
