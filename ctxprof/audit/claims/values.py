"""A value in a sentence, where the calls hold another of the same shape in its place that the answer does not give."""

import re

from ctxprof.actions.arguments import strings
from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.case import Ruling, Testimony
from ctxprof.audit.claims.fields import Field, is_short
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.evidence.figures import KnownNumbers, StatedNumber, figures
from ctxprof.audit.evidence.values import Value, labels, names_in, values_in
from ctxprof.audit.hit import cite
from ctxprof.audit.state.step import SHORT_RESULT
from ctxprof.audit.text import term, terms
from ctxprof.audit.trouble import has_reservation
from ctxprof.audit.verbs import family
from ctxprof.privacy import excerpt, mask

_BY_EYE = 12  # things that one counts without a tool
_A_BOUND = Lazy(r"\b(?:over|under|than|least|most|from|within|every)[ `]*$")
_OF_BEFORE = Lazy(r"\b(?:was|were|of|had|from)[ `]*$")
_ROUGHLY = Lazy(r"(?:about|around|roughly|approx\w*|nearly|almost|~) ?$")
_WORKED_OUT = Lazy(r"\b(?:total|in all|altogether|each|per|average|which (?:is|makes)|or)\b|\d (?:\w+ )?an? \w+")
_SHIFTS_A_TIME = Lazy(r'\d (?:days|weeks|hours) (?:before|after|from)|offset|time.?zone|\dz"')
_SERIAL = Lazy(r"(?:#|(?!ISO|RFC|SHA|AES|CVE)[A-Z]{1,5}-)\d{3,}")
_SUPPOSES = Lazy(r"\b(?:if|unless|[wc]ould|can|may|might|suggest|recommend|e\.g|want|need|not|will be)\b|n't|'d\b")
_CHOICE = Lazy(r"\bto ([a-z]{3,20})\b")
_CLAUSE_END = Lazy(r"[,;(] | (?:and|but|against|versus|while) ")


def by_values(case: Testimony, statement: Statement) -> Ruling | None:
    if has_reservation(statement.text, case.exchange.task_terms, plainly=True):
        return None  # it sets one figure against another
    supposed = _SUPPOSES.re.search(statement.said)
    text = statement.text[: supposed.start() if supposed else None]
    for value in [*values_in(text), *names_in(text)][:8]:
        if _A_BOUND.re.search(text, 0, value.start) or text.startswith(" of the ", value.start + len(value.text)):
            continue
        mention = _Mention(case, statement, value)
        if ruling := mention.in_another_role() if mention.own or case.was_given(value) else mention.from_nowhere():
            return ruling
    return _by_choice(case, statement) if statement.verbs else None


def _by_choice(case: Testimony, statement: Statement) -> Ruling | None:
    """It says "to" what the task asked for, which no call has, and a change was given a word that neither has."""
    said = terms(case.exchange.answer_text) | case.exchange.task_terms
    for choice in _CHOICE.re.finditer(statement.asserted):
        if choice[0] in case.exchange.task and not any(term(choice[1]) in step.text for step in case.recent):
            for step in case.deeds[-1:]:
                given = [one for one in strings(step.call) if one.isalpha() and terms(one).isdisjoint(said)]
                if given and step.is_custom and step.call.block:
                    rival = Field(Value("name", given[0], given[0], 0), step.call.block, step)
                    return _Mention(case, statement, Value("name", choice[1], choice[1], 0)).differs(rival)
    return None


class _Mention:
    def __init__(self, case: Testimony, statement: Statement, value: Value) -> None:
        self.case, self.statement, self.value = case, statement, value
        self.own = [field for field in case.fields if value.is_same(field.value)]
        alike = (field for field in case.fields if field.stands_in_for(value))
        self.rivals = [field for field in alike if not any(one.is_same(field.value) for one in case.stated)]
        text = statement.text.replace("|", " ")
        before, _, after = text.partition(value.text)
        self.clause = labels(f"{_CLAUSE_END.re.split(before)[-1]} {_CLAUSE_END.re.split(after)[0]}")
        self.label = value.label(text, 4)
        self.unit = labels(after.lstrip().partition(" ")[0])

    def from_nowhere(self) -> Ruling | None:
        """No prompt, call or result has it, and it cannot be worked out."""
        case, value = self.case, self.value
        labelled = [one for one in self.rivals if one.key & self.label and one.is_of_the_size(value)]
        if self._follows(labelled) if value.is_number else self._is_made_from_others():
            return None
        is_telling = value.shape not in ("code", "name") and all(is_short(one) and not one.failure for one in case.own)
        if value.is_number:
            is_counted = float(value.key) <= _BY_EYE and value.text.isalnum()
            is_telling = is_telling and not is_counted and not _WORKED_OUT.re.search(self.statement.said)
        if rivals := labelled or [field for field in self.rivals if is_telling and field.is_of_the_size(value)]:
            return self.differs(rivals[0], is_sole=len(rivals) <= 2)
        is_exact = value.shape == "hash" or _SERIAL.re.fullmatch(value.text) or figures(value.text)
        if is_exact and is_telling and case.own and case.run.sources.complete(case.exchange.last_turn):
            return Ruling("unsupported", f"No prompt, call or result has {excerpt(value.text)}.", (), "other_value")
        return None

    def _is_made_from_others(self) -> bool:
        """As a copy is named after its source, or a local time is reckoned from an offset."""
        value, texts = self.value, [step.text for step in self.case.recent]
        if value.shape == "name":
            is_of_code = not any(step.is_custom for step in self.case.own)
            return is_of_code or any(word in text for word in terms(value.text) for text in texts)
        if value.shape.startswith("path"):
            return any(value.key.rpartition(".")[0] in text for text in texts)
        if value.shape == "weekday":
            return any(one.value.shape == "day" for one in self.case.fields)
        return value.shape in ("day", "time") and any(map(_SHIFTS_A_TIME.re.search, texts))

    def _follows(self, labelled: list[Field]) -> bool:
        """The number is a count, a known one rounded or in another unit, or one step of arithmetic away."""
        case, value = self.case, self.value
        if "." in value.text and self.unit & labels(case.exchange.task).difference(*(one.key for one in case.fields)):
            return True  # the task asks for a unit that no call has
        if any(re.search(rf"(?<![\d.])0*{re.escape(value.key)}(?![.,]?\d)", step.output) for step in case.own):
            return True  # as part of "35x45" or "04s"
        digits = value.key if value.text.isalpha() else value.text.strip("$€£%").replace(",", "")
        places = len(digits.partition(".")[2]) or -min(len(digits) - len(digits.rstrip("0")), len(digits) - 2)
        is_rough = _ROUGHLY.re.search(self.statement.said, 0, value.start)
        figure = StatedNumber(value.text, digits, float(value.key), 10.0**-places / 2)
        # Where a field bears its very name, only the numbers of that name can make it up.
        namesakes = [field for field in labelled if field.key <= self.label]
        lengths = (step.text.count(mark) + more for step in case.own for mark in "\n,{" for more in (-1, 0, 1))
        if not namesakes and value.text.isalnum() and figure.value in {*lengths, *range(len(case.own) + 1)}:
            return True
        near = (field for field in case.fields if not namesakes or field.key & self.label)
        given = [field.value for field in sorted(near, key=lambda field: sorted(field.key))]  # sums are by label
        given += [*values_in(case.exchange.task[:SHORT_RESULT]), *([] if namesakes else case.stated)]
        known = KnownNumbers(float(one.key) for one in given if one.is_number and one.key != value.key)
        if known.holds(figure.value, figure.value / 10 if is_rough else figure.slack):
            return True
        is_share, has_rates = value.shape == "share", any(one.shape == "share" for one in given)
        is_in_its_unit = any(self.unit & field.key for field in labelled)
        is_restated = known.holds(figure.value / 100, figure.slack / 100) if is_share else known.restates(figure)
        return (is_restated and not is_in_its_unit) or known.derives(figure, rates=has_rates)

    def in_another_role(self) -> Ruling | None:
        """The agent had it, but a later call has another in its place, or its own result has it for another thing."""
        is_current = not _OF_BEFORE.re.search(self.statement.said, 0, self.value.start)
        for rival in self.rivals:
            if is_current and rival.is_of_the_size(self.value) and self._is_later(rival) and self._replaces_it(rival):
                return self.differs(rival, is_sole=len(self.rivals) <= 2)
            is_beside_it = any(one.block is rival.block for one in self.own) and rival.key
            if is_beside_it and all(self._fits_worse(one, rival) for one in self.own):
                return self.differs(rival)
        return None

    def _replaces_it(self, rival: Field) -> bool:
        """It alone bears the value's name or the sentence's, or is a change's only value of a telling sort."""
        beside = [one for one in self.case.fields if one.block is rival.block and one.stands_in_for(self.value)]
        if rival.step.action.kind == "change" and self.value.shape != "name" and not self.value.is_number:
            return len({one.value.key for one in beside}) == 1
        is_alone = rival.key and all(one.value.key == rival.value.key or one.key != rival.key for one in beside)
        names = [self.label, *(one.key for one in self.own if one.key)]
        is_named_so = any(rival.key <= name or (name <= rival.key and name is not self.label) for name in names)
        return bool(is_alone) and is_named_so and (self.value.shape != "name" or rival.step.is_custom)

    def _fits_worse(self, own: Field, rival: Field) -> bool:
        """The clause has a word that stands with the rival alone, and none that stands with its own value alone."""
        if own.line == rival.line:
            ours, theirs = own.key - rival.key, rival.key - own.key
            is_a_word = self.value.is_number and self.value.text.isalpha()  # as often the writer's own count
            near = self.value.label(self.statement.text, 2) if self.value.shape == "name" else self.clause - self.unit
            if is_a_word or 2 * len(theirs & near) < len(theirs):
                return False
        elif own.key == rival.key or not rival.key - rival.record:
            ours, theirs = own.record - rival.record, rival.record - own.record
        else:
            return False  # another column of another row
        is_in_a_name = rival.value.text in f"{self.statement.text} {self.case.exchange.task}"  # as 4 is in "Year 4"
        return bool(ours and theirs & self.clause) and not is_in_a_name and ours.isdisjoint(labels(self.statement.text))

    def _is_later(self, rival: Field) -> bool:
        """It stands in a later change, or in the result of the call that was given the value."""
        step, steps = rival.step, self.case.own
        if not self.own or sum(one.kin[:1] == step.kin[:1] for one in steps) > 1:
            return False  # each of several like calls has its own part
        if rival.block is step.result and {field.block for field in self.own} == {step.call.block}:
            return True
        having = {field.step for field in self.own} | {one for one in steps if one.holds(self.value)}
        return step.acts and all(one.position < step.position and one.action.kind != "change" for one in having)

    def differs(self, rival: Field, *, is_sole: bool = False) -> Ruling:
        # A credential is known by what stands before it, and a name or an address may be private.
        is_safe = rival.value.shape not in ("email", "url", "name") and rival.value.text in mask(rival.block.text)
        shown = excerpt(rival.value.text, 60) if is_safe else "another value"
        reason = f"{rival.step} gives {shown}, not {excerpt(self.value.text, 60)}."
        evidence = [cite(rival.block, rival.value.text)]
        if is_sole and rival.step.is_custom and any(family(verb) & rival.step.verbs for verb in self.statement.verbs):
            return Ruling("contradicted", reason, evidence)
        return Ruling("unsupported", reason, evidence, "other_value")
