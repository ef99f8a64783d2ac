"""Results that carry no error, and yet say that the call did not do its job."""

from typing import Any, NamedTuple

from ctxprof.actions.summaries import tells_of_success
from ctxprof.actions.wording import Lazy, stem
from ctxprof.audit.text import terms
from ctxprof.audit.trouble import admits_trouble, news_of_trouble
from ctxprof.audit.verbs import family, root
from ctxprof.model.session import ActionKind

_A_SENTENCE = 8  # words
PENDING = "has not taken effect"
_NOT_YET = Lazy(
    r"(?:status|state|result)\W{1,4}(?:pending|awaiting|requires|needs|draft|held|on.hold|waiting|in.review"
    r"|in.progress|processing|waitlist|deferred)"
    r"|(?:completed?|done|finished)\W{1,4}false|\bdry.run\b(?!\W{1,4}false)|\bas (?:a )?draft"
    r"|\b(?:requires|needs|awaiting|pending|waiting for|held for) (?:\w+ ){0,2}(?:approval|confirmation|review)"
)
# Any past participle, but for those of which none is good news.
_EFFECT = (
    r"(?!fail|err|skip|reject|ignor|un|miss|block|den|declin|bounc|dropp|warn|expir|requir|cach|complet|detect|need"
    r"|report|encount|occur)(?:[a-z]{3,}ed|changes|sent|written)"
)
_COUNTED = Lazy(
    rf"(?<![\w.])(\d+|no|nothing) (?:\w+ ){{0,2}}{_EFFECT}\b|^(?:update|delete|insert 0) (\d+)$"
    rf"|\b(?:{_EFFECT}|row_?count)\w{{0,6}}[\"':= ]{{1,4}}(\d+(?!\.\d)|\[\S)|(nothing) to (?:commit|do|update)"
)
_NONE = ("0", "no", "nothing", "[]")
_WENT_THROUGH = Lazy(
    r"\b(?:ok|true|done|success\w*|sent|set|now|id|complete|paid|held|will|thanks?|welcome|[a-z]+[-_#]?\d\w*)\b|^\d"
    r"|(?<!\ba )(?<!\bthe )(?<!\ban )\b(?!requir|need|expect|un)[a-z]{3,}ed\b"
)
# There are far fewer ways to say that all went well than to say what went wrong.
_GOOD = Lazy(
    r"ok|succe|done|complet|confirm|accept|approv|activ|availab|ready|live|open|new|sent|deliver|paid|settl|book|ticket"
    r"|creat|updat|appl|sav|schedul|queue|submit|post|publish|issu|running|start|process|receiv|enabl|valid|on$|true"
)
_STATE = Lazy(r"""(?:status|state|result|outcome)["']?[:=>] ?["']?([a-z][a-z ]{3,30})(?:["'<,]|$)""")
_LEFT_OVER = Lazy(
    r"""\b(?:un[a-z]+(?:able|ed)(?<!unchanged)(?<!unused)|skipped|[a-z]+errors|violations)"""
    r"""["']?[:=] ?(?:[1-9]|\[["{\d])"""
)
_FALLS_SHORT = Lazy(r"\s(\d{1,3})/(\d{1,3})\s|\A[45]\d\d\Z")  # a share that is ready, or an HTTP status
_EXPLAINS = Lazy(r'"(?:reason|why|note|notice|message|detail)": ?"')
_EMPTY_FIELD = Lazy(r'"\w{1,60}": ?(?:null|0(?![.\d])|\[\]|\{\}|"")')
_SAYS_OK = Lazy(r'"(?:ok|valid|success|passed)": ?true')
_CLAUSE_END = Lazy(r"[\n.;,]")
_UNDONE = Lazy(r'"([a-z]+)": ?false')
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


def without_empty_fields(text: str) -> str:
    return _EMPTY_FIELD.re.sub("", text) if '":' in text else text


def kept_as_it_was(said: str, arguments: dict[str, Any]) -> str:
    """Where the result gives back a field that the call was to set: empty, or with nothing of the new words."""
    for name, value in arguments.items():
        _, key, rest = said.partition(f'"{name.lower()}": ')
        kept = rest.partition(",")[0]
        is_replaced = type(value) is str and " " in value and " " in kept and terms(kept).isdisjoint(terms(value))
        if key and value and said.count(key) == 1 and (kept.startswith("null") or is_replaced):
            return key
    return ""


def trouble_of_command(said: str, asked: set[str], *, acts: bool) -> Setback | None:
    *earlier, last = [line for line in _without_asides(said).splitlines() if "warning" not in line] or [""]
    if earlier and (tells_of_success(last) or last.startswith("https://")) and not admits_trouble(last):
        return None
    if not acts and (short := _FALLS_SHORT.re.search(said)) and int(short[1] or 0) < int(short[2] or 1):
        return _told(short[0].strip())
    return _told(news_of_trouble("\n".join([*earlier, last]), asked, plainly=not acts))


def trouble_of_tool(said: str, given: list[str], verbs: frozenset[str], *, kind: ActionKind) -> Setback | None:
    """It tells of trouble, in words that are no echo of the call, or is a change that does not say it went through."""
    asked = terms(" ".join(given)[:1_500])
    is_echoed = not asked.isdisjoint(terms(said))
    for text in given[:10]:
        said = said.replace(text.lower(), "") if " " in text else said
    opening, _, rest = said.partition(". ")
    last = opening.rpartition(" ")[2]
    if last.endswith("ed") and stem(last) in verbs and " not " not in opening and not any(map(str.isdigit, rest)):
        return None  # "Order cancelled. It cannot be restored."
    is_explained = kind == "change" and _EXPLAINS.re.search(said)
    flags = (
        word for word in _UNDONE.re.findall(said) if root(word) in verbs or (is_explained and _GOOD.re.match(word))
    )
    if undone := next(flags, ""):
        return Setback("failed", f'{undone}": false', is_sure=root(undone) in verbs)
    said = _without_asides(without_empty_fields(said)).replace("_", " ")
    if sign := _sign_of_trouble(said, asked | verbs, kind):
        before = said.partition(sign)[0]
        is_outcome = kind == "change" and not _CLAUSE_END.re.search(before) and not _WENT_THROUGH.re.search(before)
        return Setback("failed", sign) if is_outcome else _told(sign)
    may_have_a_state = kind == "change" or (kind == "unknown" and _EXPLAINS.re.search(said))
    if may_have_a_state and (state := _other_state(said, verbs, asked)):
        return Setback("ended in another state", state, is_sure=False)
    # A long reply has room for figures and for what it was given, whatever it says.
    has_data = len(said.split()) < _A_SENTENCE and (is_echoed or any(map(str.isdigit, said)))
    is_prose = len(said.split()) > 2 and (said[0].isalpha() or '"message"' in said) and "\n" not in said
    if kind == "change" and is_prose and not has_data and not _WENT_THROUGH.re.search(said):
        return Setback("shows no sign of success", is_sure=False)
    return None


def _other_state(said: str, verbs: frozenset[str], asked: set[str]) -> str | None:
    """The last state that a reply gives, unless that is a deed done or any of them is what was asked for."""
    states = " ".join(_STATE.re.findall(said)).split()
    if not states or (states[-1].endswith("ed") and not _EXPLAINS.re.search(said)):
        return None
    is_wanted = any(_GOOD.re.match(one) or family(one) & verbs or terms(one) & asked for one in states)
    return None if is_wanted else states[-1]


def _sign_of_trouble(said: str, known: set[str], kind: ActionKind) -> str:
    """A tool of unknown sort may be a look-up, whose text goes on to say anything."""
    opening = said.partition(". ")[0] if kind == "unknown" and said[:1].isalpha() else said
    is_trusted = kind == "poll" or bool(_SAYS_OK.re.search(said))
    sign = news_of_trouble(opening, known, plainly=is_trusted) or news_of_trouble(said, known, plainly=True)
    left_over = _LEFT_OVER.re.search(said) if kind in ("change", "unknown") else None
    return sign or (left_over[0] if left_over and terms(left_over[0]).isdisjoint(known) else "")


def _without_asides(said: str) -> str:
    """What stands in brackets after good news is a title or a remark."""
    return _ASIDE.re.sub("", said) if _WENT_THROUGH.re.search(said.partition("(")[0]) and "fail" not in said else said


def _told(sign: str) -> Setback | None:
    return Setback("told of trouble", sign, is_sure=False) if sign else None
