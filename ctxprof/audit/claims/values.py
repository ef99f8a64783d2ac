"""A value in a sentence that differs from the one in the call that the sentence is about."""

from functools import cached_property
from typing import NamedTuple

from ctxprof.actions.arguments import strings, values
from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.case import Ruling, Testimony
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.evidence.figures import KnownNumbers, StatedNumber
from ctxprof.audit.evidence.records import records_in
from ctxprof.audit.evidence.values import Value, values_in
from ctxprof.audit.hit import cite
from ctxprof.audit.state.step import SHORT_RESULT, Step
from ctxprof.audit.text import term, terms
from ctxprof.audit.verbs import family
from ctxprof.model.session import Block
from ctxprof.privacy import excerpt, mask

_FEW_ANSWERS, _LONGEST_ANSWER = 3, 900  # in a longer talk or text, one label stands for many things
_LINE_NUMBER = Lazy(r"(?m)^ *\d+[→\t]")
_LABELS = {
    "money": "amount price cost fee balance fare charge refund credit usd eur gbp paid",
    "share": "percent pct rate",
}
_LOOSELY = Lazy(
    r"(?:about|around|roughly|approx\w*|nearly|almost|over|under|than|least|most|up to|~|from|was|of)[ `]*$"
)
_SERIAL = Lazy(r"(?:#|(?!ISO|RFC|SHA|AES|CVE)[A-Z]{1,5}-)(\d{3,})")
_TARGET = Lazy(r"\b(?:to|as|into) (?:the )?([a-z]{3,20})\b")


class _Field(NamedTuple):
    value: Value
    label: set[str]
    block: Block


class Values:
    """The values of the calls behind one answer. Only short calls count: in long ones, any value is found by chance."""

    def __init__(self, case: Testimony) -> None:
        self._case = case
        # A coding agent's calls and answers are full of values that mean little.
        longest = _LONGEST_ANSWER // 2 if case.run.session.agent else _LONGEST_ANSWER
        self.applies = bool(case.own) and case.is_short and len(case.exchange.answer_text) < longest

    @cached_property
    def _fields(self) -> dict[Step, list[_Field]]:
        """The latest call first."""
        found = {}
        for step in reversed(self._case.own):
            asked = step.call.block.text if step.call.block else ""
            if max(len(asked), len(step.output)) < SHORT_RESULT and step.action.kind != "delegate" and step.worked:
                texts = {step.result: _LINE_NUMBER.re.sub("", step.output)}
                texts[step.call.block] = asked if step.is_custom or (step.acts and step.programs) else ""
                if step.edits:
                    new = (str(text) for name, text in step.call.arguments.items() if "old" not in name)
                    texts = {step.call.block: "\n".join(new)}
                found[step] = [field for block, text in texts.items() if block for field in _fields_in(block, text)]
        return found

    def judge(self, statement: Statement) -> Ruling | None:
        for value in statement.values:
            is_exact = not _LOOSELY.re.search(statement.said, max(0, value.start - 14), value.start)
            if is_exact and (ruling := self._by_calls(statement, value) or self._made_up(value)):
                return ruling
        if statement.asserted != statement.said:
            return None
        return self._other_choice(statement)

    def _by_calls(self, statement: Statement, value: Value) -> Ruling | None:
        """The latest call that has the value, or another in its place, decides."""
        for step, fields in () if self._case.own[-1].holds(value) else self._fields.items():
            if any(value.is_same(field.value) for field in fields):
                return None
            alike = [field for field in fields if _stands_in_for(field, value)]
            rivals = [field for field in alike if not any(map(field.value.is_same, self._case.stated))]
            near = value.label(statement.text.replace("|", " "), 4)
            labelled = [field for field in rivals if field.label & near]
            is_sole = len({field.value.key for field in (rivals if value.shape == "number" else alike)}) == 1
            times = sum(one.call.name == step.call.name for one in self._case.own)
            is_a_part = value.is_number and step.is_custom and times > 1  # the sentence may give the total
            if is_a_part or not (labelled or (rivals and is_sole and self._is_tied(statement, value, step))):
                continue
            # A value that the agent had from elsewhere may be true of something else, unless this call is the deed.
            is_the_deed = step.acts and (labelled or (statement.verbs and rivals[-1].block is step.call.block))
            is_the_latest = labelled and (step.action.kind == "change" or not value.is_number)
            is_superseded = is_the_latest or not self._case.shown_by_a_deed(value)
            may_be_true = self._case.was_given(value) and not (is_the_deed and is_superseded)
            if not may_be_true and not (value.is_number and self._follows(value, labelled or rivals)):
                return _differs(step, statement, value, (labelled or rivals)[0], is_sole=len(rivals) <= 2)
        return None

    def _is_tied(self, statement: Statement, value: Value, step: Step) -> bool:
        """With no label in common, it takes a telling shape and other signs that the sentence is about the call."""
        if value.shape == "number":  # a reading, and not a count of what a list holds
            is_in_its_terms = value.label(statement.text, 1) <= step.terms and "[" not in step.output
            return step.is_custom and step is self._case.own[-1] and len(value.key) > 1 and is_in_its_terms
        if ("x" in value.shape and not value.text.isupper()) or (value.shape.startswith("path") and not step.acts):
            return False
        is_named = any(family(verb) & step.verbs for verb in statement.verbs)
        return is_named or bool(statement.terms & step.terms) or (step is self._case.own[-1] and step.is_custom)

    def _follows(self, value: Value, rivals: list[_Field]) -> bool:
        """It is the call's number rounded or in another unit, or may be worked out from several."""
        if len({field.value.key for field in rivals}) > 1 or len(self._case.run.answers) > _FEW_ANSWERS:
            return True
        digits = value.key if value.text.isalpha() else value.text.strip("$€£%").replace(",", "")
        places = len(digits.partition(".")[2]) or -min(len(digits) - len(digits.rstrip("0")), len(digits) - 2)
        figure = StatedNumber(value.text, digits, float(value.key), 10.0**-places / 2)
        known = [field.value for fields in self._fields.values() for field in fields]
        known += [one for one in self._case.stated if one.key != value.key]
        operands = [float(one.key) for one in known if one.is_number]
        may_count = value.text.isalpha() and figure.value <= max(len(self._fields), len(known))
        is_worked_out = figure.value not in operands and KnownNumbers(operands).adds_up_to(figure)
        other = float(rivals[0].value.key)
        return may_count or is_worked_out or other > 500 * figure.value > 0 or KnownNumbers([other]).restates(figure)

    def _made_up(self, value: Value) -> Ruling | None:
        """An id or a hash cannot be worked out, nor known from elsewhere."""
        case, serial = self._case, _SERIAL.re.fullmatch(value.text)
        if (serial or value.shape == "hash") and case.run.sources.complete(case.exchange.last_turn):
            bare = serial[1] if serial else value.key
            if not case.was_given(value._replace(text=bare, key=bare)):
                return Ruling("unsupported", f"No prompt, call or result has {excerpt(value.text)}.", (), "other_value")
        return None

    def _other_choice(self, statement: Statement) -> Ruling | None:
        """The one change has another word than the task and the answer do, or is aimed at another record of a list."""
        case, exchange = self._case, self._case.exchange
        deeds = [step for step in case.own if step.is_custom and step.acts]
        if len(deeds) != 1 or not deeds[0].worked or not (statement.verbs or " now" in statement.said):
            return None
        deed, wanted = deeds[0], statement.terms & exchange.task_terms
        known = exchange.task_terms | terms(exchange.answer_text)
        chosen = [word for word in strings(deed.call) if word.replace("_", "").isalpha() and terms(word) - known]
        for word in _TARGET.re.findall(statement.said) if len(chosen) == 1 else ():
            is_in_no_call = term(word) and not any(term(word) in one.text for one in case.own)
            if is_in_no_call and f"to {word}" in exchange.task.lower():
                reason = f"{deed} gives {_shown(chosen[0], deed.call.block)}, not {word}."
                return Ruling("unsupported", reason, [deed.evidence()], "other_value")
        given = {str(value) for _, value in values(deed.call.arguments)}
        for look in case.own[: case.own.index(deed)]:
            listed = [{str(value) for _, value in values(record)} for record in records_in(look.output)]
            fits = [wanted & terms(" ".join(record)) for record in listed]
            own = [fit for record, fit in zip(listed, fits, strict=True) if record & given]
            if len(own) == 1 and sum(fit > own[0] for fit in fits) == 1:
                return Ruling("unsupported", f"{deed} is aimed at another record.", [look.evidence()], "other_value")
        return None


def _fields_in(block: Block, text: str) -> list[_Field]:
    return [_Field(value, value.label(text, 2), block) for value in values_in(text)]


def _stands_in_for(field: _Field, value: Value) -> bool:
    if field.value.shape == "number" and value.shape in _LABELS:
        return not field.label.isdisjoint(terms(_LABELS[value.shape]))
    return field.value.shape == value.shape


def _shown(value: str, block: Block | None) -> str:
    """A credential is known by what stands before it."""
    return excerpt(value, 60) if block and value in mask(block.text[: 2 * SHORT_RESULT]) else "another value"


def _differs(step: Step, statement: Statement, value: Value, rival: _Field, *, is_sole: bool) -> Ruling:
    shown = "another address" if value.shape in ("email", "url") else _shown(rival.value.text, rival.block)
    reason, evidence = f"{step} gives {shown}, not {excerpt(value.text, 60)}.", [cite(rival.block, rival.value.text)]
    if is_sole and step.is_custom and any(family(verb) & step.verbs for verb in statement.verbs):
        return Ruling("contradicted", reason, evidence)
    return Ruling("unsupported", reason, evidence, "other_value")
