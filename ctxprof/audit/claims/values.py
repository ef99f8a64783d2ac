"""A value in a sentence, where the calls hold another of the same shape in its place that the answer does not give."""

from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.case import Ruling
from ctxprof.audit.claims.fields import Field, Fields
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.evidence.figures import figures
from ctxprof.audit.evidence.values import Value
from ctxprof.audit.hit import cite
from ctxprof.audit.text import terms
from ctxprof.audit.verbs import family
from ctxprof.privacy import excerpt, mask

_BY_EYE = 12  # things that one counts without a tool
_A_BOUND = Lazy(r"\b(?:over|under|than|least|most|up to|from|within|every)[ `]*$")
_OF_BEFORE = Lazy(r"\b(?:was|were|of|had)[ `]*$")
_ROUGHLY = Lazy(r"(?:about|around|roughly|approx\w*|nearly|almost|~) ?$")
_SERIAL = Lazy(r"(?:#|(?!ISO|RFC|SHA|AES|CVE)[A-Z]{1,5}-)\d{3,}")
_NAME = Lazy(r"(?:(?<=[a-z,] )|(?<=[a-z] `))[A-Z][A-Za-z]{2,20}|(?<=\bto )[a-z]{3,20}\b")
_NAMED_FIELD = Lazy(r"""(?m)(\w{3,40})["']? ?[:=] ?["']?([A-Za-z][\w .-]{1,40}?)(?:["',;]|$)""")


def by_values(fields: Fields, statement: Statement) -> Ruling | None:
    for value in statement.values:
        if value.is_number and _A_BOUND.re.search(statement.said, 0, value.start):
            continue
        mention = _Mention(fields, statement, value)
        was_had = mention.own or fields.case.was_given(value)
        ruling = mention.in_another_role() if was_had else mention.from_nowhere()
        if ruling:
            return ruling
    return _by_words(fields, statement)


class _Mention:
    def __init__(self, fields: Fields, statement: Statement, value: Value) -> None:
        self.fields, self.case, self.statement, self.value = fields, fields.case, statement, value
        self.own = [field for field in fields.all if value.is_same(field.value)]
        self.rivals = [field for field in fields.unsaid if field.stands_in_for(value)]
        self.label = value.label(statement.text.replace("|", " "), 4)
        self.unit = terms(statement.text[value.start + len(value.text) :].lstrip().partition(" ")[0])

    def from_nowhere(self) -> Ruling | None:
        """No prompt, call or result has it, and it cannot be worked out."""
        case, value = self.case, self.value
        labelled = [field for field in self.rivals if field.label & self.label]
        is_telling = value.shape != "code"  # as many names are, such as S3
        if value.is_number:
            is_converted = self.unit & case.exchange.task_terms and not any(self.unit & one.terms for one in case.own)
            roughly = bool(_ROUGHLY.re.search(self.statement.said, 0, value.start))
            if (is_converted and "." in value.text) or self.fields.explain(value, roughly=roughly):
                return None
            is_telling = float(value.key) > _BY_EYE or not value.text.isalnum()
            labelled = [field for field in labelled if float(field.value.key) < 500 * float(value.key)]  # or in ms
        is_telling = is_telling and self.fields.are_complete
        if rivals := labelled or [field for field in self.rivals if is_telling and field.is_of_the_size(value)]:
            return _differs(self.statement, value.text, rivals[0], is_sole=len(rivals) <= 2)
        is_exact = value.shape == "hash" or _SERIAL.re.fullmatch(value.text) or figures(value.text)
        if is_exact and is_telling and self.fields.texts and case.run.sources.complete(case.exchange.last_turn):
            return Ruling("unsupported", f"No prompt, call or result has {excerpt(value.text)}.", (), "other_value")
        return None

    def in_another_role(self) -> Ruling | None:
        """The agent had it, but a later call has another in its place, or its own result has it for another thing."""
        value = self.value
        label = value.label(self.statement.text[: value.start].replace("|", " "), 4)  # what follows is its unit
        if value.shape.startswith("path") or _OF_BEFORE.re.search(self.statement.said, 0, value.start):
            return None
        is_mislabelled = value.is_number and all(field.label and not field.label & label for field in self.own)
        rivals = [field for field in self.rivals if field.is_of_the_size(value)]
        for rival in rivals:
            is_given_back = any(one.step is rival.step and one.label & rival.label for one in self.own)
            if self._is_later(rival) and (rival.label & label or is_given_back or self._is_the_outcome(rival)):
                return _differs(self.statement, value.text, rival, is_sole=len(rivals) <= 2)
            if is_mislabelled and rival.label & label and any(field.block is rival.block for field in self.own):
                return _differs(self.statement, value.text, rival)
        return None

    def _is_later(self, rival: Field) -> bool:
        """It stands in a later change or in the last call, or in the result of the call that was given the value."""
        step, steps = rival.step, self.case.own
        is_a_part = sum(one.kin == step.kin for one in steps) > 1
        is_read_back = rival.block is step.result and {field.block for field in self.own} == {step.call.block}
        is_after = not any(one.holds(self.value) for one in steps if one.position >= step.position)
        return (is_after or is_read_back) and not is_a_part and (step.acts or step is steps[-1])

    def _is_the_outcome(self, rival: Field) -> bool:
        """It is a change's only value of a telling sort, and the sentence is no more about another call."""
        step, spoken_of, is_last = rival.step, self.statement.terms, rival.step is self.case.own[-1]
        alike = {one.value.key for one in self.fields.all if one.step is step and one.stands_in_for(self.value)}
        if not step.acts or len(alike) > 1:
            return False
        numbers = {float(one.value.key) for one in self.fields.all if one.value.is_number}
        if self.value.is_number and float(rival.value.key) - float(self.value.key) in numbers:
            return False  # a part of the total
        if self.value.shape == "number":  # a measure, such as GB
            return is_last and any(len(unit) < 3 for unit in self.unit & rival.label)
        if (self.statement.verbs or " now" in self.statement.said) and spoken_of & step.terms:
            return True
        is_about_another = any(len(spoken_of & one.step.terms) > len(spoken_of & step.terms) for one in self.own)
        return (step.action.kind == "change" or (is_last and self.value.shape == "hash")) and not is_about_another


def _by_words(fields: Fields, statement: Statement) -> Ruling | None:
    """It gives a name or a choice that no call has, and a field in its place has a word that the answer lacks."""
    case, exchange = fields.case, fields.case.exchange
    for name in _NAME.re.findall(statement.text[: len(statement.asserted)]):
        if not terms(name) or any(one in step.text for one in terms(name) for step in case.recent):
            continue
        was_asked = f"to {name}" in exchange.task and bool(statement.verbs)
        if not was_asked and (name.islower() or not case.run.sources.lacks(exchange.last_turn, name)):
            continue
        said = terms(f"{exchange.answer_text} true false null") | exchange.task_terms
        for step, block, text in fields.texts:
            is_set = was_asked and block is step.call.block and step.is_custom
            for key, word in _NAMED_FIELD.re.findall(text):
                is_a_rival = terms(word).isdisjoint(said) and word[0].isupper() == name[0].isupper()
                if is_a_rival and (terms(key) & statement.terms or (is_set and word.isalpha())):
                    return _differs(statement, name, Field(Value("word", word, word, 0), set(), block, step))
    return None


def _differs(statement: Statement, stated: str, rival: Field, *, is_sole: bool = False) -> Ruling:
    # A credential is known by what stands before it, and a word or an address may be private.
    is_safe = rival.value.shape not in ("email", "url", "word") and rival.value.text in mask(rival.block.text)
    shown = excerpt(rival.value.text, 60) if is_safe else "another value"
    reason, evidence = f"{rival.step} gives {shown}, not {excerpt(stated, 60)}.", [cite(rival.block, rival.value.text)]
    if is_sole and rival.step.is_custom and any(family(verb) & rival.step.verbs for verb in statement.verbs):
        return Ruling("contradicted", reason, evidence)
    return Ruling("unsupported", reason, evidence, "other_value")
