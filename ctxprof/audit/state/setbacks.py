"""Results that carry no error, and yet say that the call did not do its job."""

from typing import NamedTuple

from ctxprof.actions.summaries import tells_of_success
from ctxprof.actions.wording import Lazy, stem
from ctxprof.audit.text import terms
from ctxprof.audit.trouble import news_of_trouble
from ctxprof.model.session import ActionKind

PENDING = "has not taken effect"
_NOT_YET = Lazy(
    r"(?:status|state|result)\W{1,4}(?:pending|awaiting|requires|needs|draft|held|on.hold|waiting|in.review"
    r"|in.progress|processing)|(?:completed?|done|finished)\W{1,4}false|\bdry.run\b(?!\W{1,4}false)|\bas (?:a )?draft"
    r"|\b(?:requires|needs|awaiting|pending|waiting for|held for) (?:\w+ ){0,2}(?:approval|confirmation|review)"
)
_EFFECT = (
    r"(?:affected|chang(?:ed|es)|modified|updated|deleted|removed|inserted|created|added|sent|written|copied|moved"
    r"|imported|exported|uploaded|loaded|applied|replaced|processed|delivered|saved|migrated|transferred)"
)
_COUNTED = Lazy(
    rf"(?<![\w.])(\d+|no|nothing) (?:\w+ ){{0,2}}{_EFFECT}\b|^(?:update|delete|insert 0) (\d+)$"
    rf"|(?:{_EFFECT}|row_?count)\w{{0,6}}\W{{1,4}}(\d+(?!\.\d)|false|\[\])|(nothing) to (?:commit|do|update)"
)
_NONE = ("0", "no", "nothing", "false", "[]")
_WENT_THROUGH = Lazy(
    r"\d|\b(?:ok|true|done|success\w*|sent|set|now|id|complete|active)\b"
    r"|(?<!\ba )(?<!\bthe )(?<!\ban )\b(?!requir|need|expect)[a-z]{3,}ed\b"
)
_SAYS_OK = Lazy(r'"(?:ok|valid|success|passed)": ?true')
_UNDONE = Lazy(r'"([a-z]+ed)": ?false')
_ASIDE = Lazy(r"\([^()\d]{0,200}\)")


class Setback(NamedTuple):
    how: str  # our own words, to follow the call's name
    sign: str = ""
    is_sure: bool = True  # else only the wording of its result says so


def no_effect(said: str, asked: set[str]) -> Setback | None:
    """`said` is a short result in lower case, and `asked` the terms of its call."""
    if (waiting := _NOT_YET.re.search(said)) and terms(waiting[0].split()[-1]).isdisjoint(asked):
        return Setback(PENDING, waiting[0], is_sure=False)
    counts = list(_COUNTED.re.finditer(said)) if said.count("\n") < 3 else []
    if counts and all(count[count.lastindex or 0] in _NONE for count in counts):
        return Setback("changed nothing", counts[0][0], is_sure=len(said) < 100 and "\n" not in said)
    return None


def trouble_of_command(said: str, asked: set[str], *, acts: bool) -> Setback | None:
    *earlier, last = [line for line in _without_asides(said).splitlines() if "warning" not in line] or [""]
    if earlier and (tells_of_success(last) or last.startswith("https://")):
        return None
    return _told(news_of_trouble("\n".join([*earlier, last]), asked, plainly=not acts))


def trouble_of_tool(said: str, given: list[str], verbs: frozenset[str], *, kind: ActionKind) -> Setback | None:
    """A change that went through answers with a word for that, a number, a past tense or what it was given."""
    asked = terms(" ".join(given)[:1_500])
    is_echoed = not asked.isdisjoint(terms(said))
    for text in given[:10]:
        said = said.replace(text.lower(), "") if " " in text else said
    opening, _, rest = said.partition(". ")
    last = opening.rpartition(" ")[2]
    if last.endswith("ed") and stem(last) in verbs and " not " not in opening and not any(map(str.isdigit, rest)):
        return None  # "Order cancelled. It cannot be restored."
    if undone := next((word for word in _UNDONE.re.findall(said) if stem(word) in verbs), ""):
        return _told(f'{undone}": false')
    said = _without_asides(said).replace("_", " ")
    if sign := news_of_trouble(said, asked | verbs, plainly=kind == "poll" or bool(_SAYS_OK.re.search(said))):
        return _told(sign)
    if kind == "change" and len(said.split()) > 3 and not is_echoed and not _WENT_THROUGH.re.search(said):
        return Setback("shows no sign of success", is_sure=False)
    return None


def _without_asides(said: str) -> str:
    """What stands in brackets after good news is a title or a remark."""
    return _ASIDE.re.sub("", said) if _WENT_THROUGH.re.search(said.partition("(")[0]) and "fail" not in said else said


def _told(sign: str) -> Setback | None:
    return Setback("told of trouble", sign, is_sure=False) if sign else None
