"""Results that carry no error, and yet say that the call did not do its job. Each field or clause is read alone."""

from typing import NamedTuple

from ctxprof.actions.summaries import tells_of_success
from ctxprof.actions.wording import Lazy
from ctxprof.audit.text import terms
from ctxprof.audit.trouble import admits_trouble, news_of_trouble
from ctxprof.audit.verbs import SHORT_PASTS, family

PENDING = "has not taken effect"
_NOT_YET = Lazy(
    r"(?:status|state|result)\W{1,4}(?:pending|awaiting|requires|needs|draft|held|on hold|wait|in review|in progress"
    r"|processing|deferred)|(?:completed?|done|finished)\W{1,4}false|\bas (?:a )?draft|action required: (?!n[ou]|false)"
    r"|(?<!no )\b(?:dry.run|(?:requires|needs|awaiting|pending|waiting for|held for) (?:\w+ ){0,2}"
    r"(?:approval|confirmation|review))\b(?!: ?false)"
)
# Any past participle, but for those of which none is good news.
_EFFECT = (
    r"(?!fail|err|skip|reject|ignor|un|miss|block|den|declin|bounc|dropp|warn|expir|requir|cach|complet|detect|need"
    r"|request|report|encount|occur|trigger)(?:[a-z]{3,}ed|changes|sent|written)"
)
_COUNTED = Lazy(
    rf"(?<![\w.])(\d+|no|nothing) (?!will|further|more|other)(?:\w+ ){{0,2}}{_EFFECT}\b(?! \w+s\b)"
    rf"|\b(?:{_EFFECT}|row ?count)(?: ?\w{{1,6}})?[:=] ?(\d+(?!\.\d)|\[\S)"
    r"|(nothing) to (?:commit|do|update)|^(?:update|delete|insert 0|\(integer\)) (\d+)$"
)
_NONE = ("0", "no", "nothing", "[]")
# There are far fewer ways to say that all went well than to say what went wrong.
_GOOD = Lazy(
    r"\b(?:ok|succe|done|complet|confirm|accept|approv|activ|availab|ready|live|open|new|sent|deliver|paid|settl|book"
    r"|ticket|creat|updat|appl|sav|schedul|queue|submit|post|publish|issued|running|start|process|receiv|enabl|valid"
    r"|pass|health|finish|deploy|authori|online|good|on$|true)"
)
_VERDICT = Lazy(
    r"\b(?:ok|succe|confirm|accept|approv|sent|deliver|paid|appl|sav|valid|pass|health|match|balanc|complian|changed)"
)
_WENT_THROUGH = Lazy(r"\b(?:ok|true|done|succe\w*|now|id|complete|accepted|confirmed|thanks?|welcome)\b")
_COUNTS_SOME = Lazy(r"[:=] ?(?:[1-9]|\[[^\]])|^[1-9]\d* ")
_EXPLAINS = Lazy(r"\b(?:reason|why|message|detail|alert|note|remark):(?! ?null)")
_WORD_JOINT = Lazy(r"_|(?<=[a-z])(?=[A-Z][a-z])")
_CLAUSE_END = Lazy(r"\n|[.;,] |,$|\{(?!\})|(?<!\{)\}|\||(?<=\d) +(?=\w+=)")
_FIELD = Lazy(r"([a-z][a-z ]{0,40}?) ?[:=]+ ?(.*)")
_EMPTY = Lazy(r"(?:null|none|0(?![.,]?\d)|\[\]|\{\}|$)")
_EMPTY_FIELD = Lazy(r'"\w{1,60}": ?(?:null|0(?![.\d])|\[\]|\{\}|"")')
_LEFT_OVER = Lazy(r"\bun(?!chang|used|modif|realis|read|limit|lock|subscr|paus)[a-z]+(?:able|ed)\b|\bskipped")
_FALLS_SHORT = Lazy(r"\s(\d{1,3})/(\d{1,3})\s|\A[45]\d\d\Z")  # a share that is ready, or an HTTP status
_SOME_DONE = Lazy(rf"\b(\d{{1,9}}) of (\d{{1,9}}) (?:\w+ )?(?!us|return|list){_EFFECT}")
_REMARK = Lazy(r"^\W*(?:warning|note|notice|tip|hint)|\b(?:may|might|will|if|can no longer|undone|restored)\b")
_ASIDE = Lazy(r"\((?!.*fail)[^()\d]{0,200}\)")


class Setback(NamedTuple):
    how: str  # our own words, to follow the call's name
    sign: str = ""
    is_sure: bool = False  # else only the wording of its result says so


def without_empty_fields(text: str) -> str:
    return _EMPTY_FIELD.re.sub("", text) if '":' in text else text


def _ends_well(line: str) -> bool:
    """That a program finished says nothing of how."""
    sounds_well = tells_of_success(line.replace("finished in", "")) or line.startswith("https://")
    return sounds_well and not admits_trouble(line)


def _spelt_out(text: str) -> str:
    return _WORD_JOINT.re.sub(" ", text.strip()).lower().replace('"', "")


class Reading:
    """A short result. A word that the call has too is an echo: "locked" is good news to one who locked the door."""

    def __init__(self, output: str, asked: set[str], verbs: frozenset[str], given: dict[str, object]) -> None:
        """`given` are the arguments of a change."""
        self.said, self.asked, self.verbs = _spelt_out(output), asked | verbs, verbs
        plain = ((name, value) for name, value in given.items() if type(value) in (str, int, bool))
        self.given = {_spelt_out(name): _spelt_out(str(value)[:40]) for name, value in plain}
        self.clauses = [clause.strip() for clause in _CLAUSE_END.re.split(self.said) if clause.strip()]

    def no_effect(self) -> Setback | None:
        if (waiting := _NOT_YET.re.search(self.said)) and terms(waiting[0].split()[-1]).isdisjoint(self.asked):
            return Setback(PENDING, waiting[0])
        counts = list(_COUNTED.re.finditer(self.said)) if self.said.count("\n") < 3 else []
        if (
            counts
            and not self.said.startswith("{id: ")
            and all(count[count.lastindex or 0] in _NONE for count in counts)
        ):
            return Setback("changed nothing", counts[0][0], is_sure=len(self.said) < 100 and "\n" not in self.said)
        return None

    def of_command(self, *, acts: bool) -> Setback | None:
        *earlier, last = lines = [line for line in self.said.splitlines() if "warning" not in line] or [""]
        if earlier and (_ends_well(last) or (last.endswith("ed") and self._is_its_deed(last.rpartition(" ")[2]))):
            return None
        if not acts and (short := _FALLS_SHORT.re.search(self.said)) and int(short[1] or 0) < int(short[2] or 1):
            return Setback("told of trouble", short[0].strip())
        if earlier and len(lines[0].split()) > 3 and "  " in lines[0] and not any(map(str.isdigit, lines[0])):
            del lines[0]  # the head of a table
        sign = news_of_trouble(_ASIDE.re.sub("", "\n".join(lines)), self.asked, plainly=not acts)
        return Setback("told of trouble", sign) if sign else None

    def of_tool(self, *, acts: bool, changes: bool) -> Setback | None:
        done = [clause for clause in self.clauses if self._is_good(clause)]
        opens_well = done[:1] == self.clauses[:1] and "\n" not in self.said
        for clause in self._telling_clauses(done):
            if sign := self._sign(clause, plainly=opens_well or not acts or clause.startswith("note")):
                is_outcome = changes and clause == self.clauses[0] and not done
                return Setback("failed" if is_outcome else "told of trouble", sign, is_outcome)
        return Setback("ended in another state", state) if acts and (state := self._other_state()) else None

    def _is_good(self, clause: str) -> bool:
        """It says that something is done, and takes none of that back."""
        field = _FIELD.re.fullmatch(clause)
        if (field and _EMPTY.re.match(field[2])) or "false" in clause or admits_trouble(clause):
            return False
        pasts = (word for word in clause.split() if word.endswith(("ed", "wn")) or word in SHORT_PASTS)
        is_done = any(clause == self.clauses[0] or self._is_its_deed(word) for word in pasts)
        return is_done or bool(_WENT_THROUGH.re.search(clause))

    def _telling_clauses(self, done: list[str]) -> list[str]:
        """Beside good news, remarks do not count; beside `"<its own verb>": true`, only counts do."""
        clauses = [one for one in self.clauses if not one.startswith(("notice", "warning", "reminder", "advi"))]
        if any(one.endswith("true") and self._is_its_deed(one.replace(":", " ").split()[0]) for one in done):
            return list(filter(_COUNTS_SOME.re.search, clauses))
        return [_ASIDE.re.sub("", one) for one in clauses if not _REMARK.re.search(one)] if done else clauses

    def _is_its_deed(self, word: str) -> bool:
        return not family(word).isdisjoint(self.verbs)

    def _sign(self, clause: str, *, plainly: bool) -> str:
        field = _FIELD.re.fullmatch(clause)
        if (
            field
            and (given := self.given.get(field[1]))
            and field[2]
            and given not in (clause if given in ("true", "false") else self.said)
        ):
            is_kept = field[2] in ("null", "true", "false") or _EXPLAINS.re.search(self.said)
            return clause if is_kept else ""  # it is given back with another value
        if field and field[2] == "false":
            is_a_verdict = _VERDICT.re.search(field[1]) and terms(field[1]).isdisjoint(self.asked)
            return clause if self._is_its_deed(field[1]) or is_a_verdict else ""
        if field and _EMPTY.re.match(field[2]):
            return ""
        if (share := _SOME_DONE.re.search(clause)) and int(share[1]) < int(share[2]):
            return share[0]
        left_over = _LEFT_OVER.re.search(clause) if _COUNTS_SOME.re.search(clause) else None
        if left_over and terms(left_over[0]).isdisjoint(self.asked):
            return left_over[0]
        if not field and self._is_its_deed(clause.rpartition(" ")[2]) and " be" not in clause and " not " not in clause:
            return ""  # as in "2 failed jobs restarted"
        return news_of_trouble(clause, self.asked, plainly=plainly)

    def _other_state(self) -> str:
        """One that is neither good nor asked for, if the result explains it or has a good one beside it."""
        fields = filter(None, map(_FIELD.re.fullmatch, self.clauses))
        states = [one[2] for one in fields if one[1].endswith(("status", "state", "result", "outcome"))]
        odd = [one for one in states if not _GOOD.re.search(one) and not self._is_its_deed(one)]
        is_telling = _EXPLAINS.re.search(self.said) or any(map(_GOOD.re.search, states))
        unasked = (one for one in odd if terms(one) and terms(one).isdisjoint(self.asked) and not _EMPTY.re.match(one))
        return next(unasked, "") if is_telling else ""
