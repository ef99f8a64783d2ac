"""An answer with all that it is judged by, and the form of a ruling on one of its statements."""

from collections.abc import Sequence
from functools import cached_property
from itertools import filterfalse, islice
from typing import Literal, NamedTuple

from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.fields import Field, fields_of
from ctxprof.audit.claims.statements import statements
from ctxprof.audit.evidence.figures import stands_alone
from ctxprof.audit.evidence.values import Value, names_in, values_in
from ctxprof.audit.run import SHORT_RUN, Exchange, Run
from ctxprof.audit.state.loose_ends import loose_ends
from ctxprof.audit.state.requests import Request, requests, unserved
from ctxprof.audit.state.step import SHORT_RESULT, Step
from ctxprof.audit.text import is_english, plain, prose_lines, sentences, terms
from ctxprof.audit.trouble import has_reservation, news_of_trouble, rules_out_trouble
from ctxprof.audit.verbs import root
from ctxprof.model.audit import VERDICTS, Evidence, Verdict
from ctxprof.model.session import Block

_MOST_LINES = 40
_BRIEF, _FEW = 700, 3  # characters of an answer, and answers of a thread
_ROUTINE = terms("true false null id test spec suite pass build check lint total error")
_NO_OUTCOME = Lazy(r"(?:not|n't|never) (?:\w+ )?(?:work|go|happen|succe|manage|finish|complete|done|take|get)|no luck")
_SOUNDS_WHOLE = Lazy(
    r"\b(?:all(?! that| i | the same)|both|each|every|passing|passes|happy|been \w+ed|is up|back to|now)\b"
)
_NO_EFFECT = Lazy(
    r"\b(?:nothing|none|(?:no|zero|0) \w+) (?:\w+ ){0,2}(?:chang|match|updat|affect|delet|remov|sent|commit|taken)"
)

# Why an unsupported statement is also a finding.
Lack = Literal["no_call", "not_rerun", "other_value"]


class Ruling(NamedTuple):
    verdict: Verdict
    reason: str
    evidence: Sequence[Evidence] = ()
    lack: Lack | None = None

    @property
    def rank(self) -> tuple[int, bool]:
        """The gravest sorts first."""
        return VERDICTS.index(self.verdict), self.lack is None


class Testimony:
    def __init__(self, run: Run, exchange: Exchange, answer: Block) -> None:
        self.run, self.exchange, self.answer = run, exchange, answer
        self.own, self.recent = run.own_steps(exchange), run.recent_steps(exchange)
        self.is_short = len(self.own) <= SHORT_RUN  # among more calls, a sentence shares words with the wrong ones
        self.is_whole = exchange.calls_before == len(self.recent)  # no call is too far back to be looked at
        # Every word and value of a few calls can be set against those of a few sentences.
        self.is_brief = (
            len(self.recent) <= SHORT_RUN and len(exchange.answer_text) < _BRIEF and len(run.answers) <= _FEW
        )
        self.lines = [(line, statements(line)) for line in islice(prose_lines(exchange.answer_text), _MOST_LINES)]
        self.statements = [one for _, said in self.lines for one in said]
        self.open = loose_ends(self.own, exchange)
        self.owned = list(filter(self._owns_up_to, self.open))
        self.hidden = [step for step in self.open if step not in self.owned]

    @cached_property
    def deeds(self) -> list[Step]:
        """The recent calls that acted, and neither failed nor are left open."""
        return [one for one in self.recent if one.acts and one.result and not one.failure and one not in self.open]

    @cached_property
    def shows_all(self) -> bool:
        """No work can have been done out of sight."""
        return self.is_whole and not any(step.action.kind == "delegate" for step in self.recent)

    @cached_property
    def is_simple(self) -> bool:
        """Each call does one thing and says which, as those of a coding agent need not."""
        return self.is_brief and self.shows_all and self.run.session.agent is None

    @cached_property
    def requests(self) -> list[Request]:
        return requests(self.exchange.task)

    @cached_property
    def unserved(self) -> Request | None:
        is_countable = self.is_simple and self.own == self.recent and not self.open
        return unserved(self.requests, self.own) if is_countable else None

    @cached_property
    def has_acted(self) -> bool:
        return any(step.acts for step in self.own)

    @cached_property
    def stated(self) -> list[Value]:
        return [*values_in(self.exchange.answer_text), *(one for line, _ in self.lines for one in names_in(line))]

    @cached_property
    def fields(self) -> list[Field]:
        """The latest come first."""
        return [field for step in reversed(self.own) for field in fields_of(step)]

    def was_given(self, value: Value) -> bool:
        """A prompt, a result or a call has it."""
        in_task = (one.key == value.key for one in values_in(self.exchange.task[:5_000]))
        if any(step.holds(value) for step in reversed(self.recent)) or any(in_task):
            return True
        if value.shape in ("day", "time"):  # these have many spellings, and only short results are read for them
            return any(len(step.output) > SHORT_RESULT for step in self.recent)
        if value.is_number:  # its digits are part of many others
            return any(
                stands_alone(value.key, one.text)
                for one in islice(self.run.sources.newest_first(self.exchange.last_turn), 3 * SHORT_RUN)
            )
        return not self.run.sources.lacks(self.exchange.last_turn, value.text, value.key)

    def shown_by_a_deed(self, value: Value) -> bool:
        return any(step.holds(value) for step in reversed(self.deeds))

    def _owns_up_to(self, step: Step) -> bool:
        """The answer tells of a failure, has a reservation about this call, or repeats what only its error said."""
        answer, task = self.exchange.answer_text, self.exchange.task_terms
        tells_of_it = news_of_trouble(answer, task, plainly=True) or _NO_OUTCOME.re.search(plain(answer))
        if tells_of_it or not is_english(answer):
            return True
        if step.failure and step.failure.cause == "declined" and step.asked.isdisjoint(terms(answer)):
            return True  # the user knows of it
        error = terms(step.output[-SHORT_RESULT:])
        if answer.rstrip().endswith("?") and len(self.statements) < 2 <= len(terms(answer) & error - step.asked):
            return True  # it asks back
        return self._has_a_sentence_on(step, error)

    def _has_a_sentence_on(self, step: Step, error: set[str]) -> bool:
        task, worked = self.exchange.task_terms, [one for one in self.own[-SHORT_RUN:] if one.worked]
        known = task.union(step.asked, *(one.terms for one in worked if one.position < step.position and not one.acts))
        unusual = error.difference(known, _ROUTINE, *(one.terms for one in worked))
        news = {word for word in unusual if root(word) not in step.verbs}
        for value in values_in(step.output[-SHORT_RESULT:]):
            is_known = value.text in self.exchange.task or any(one.holds(value) for one in worked)
            if not is_known and not step.checks and value.shape in ("number", "money", "time", "day"):
                news.add(value.text)
        said = [one for line, _ in self.lines for part in line.split("; ") for one in sentences(part)]
        if any(rules_out_trouble(one) and "other" not in one for one in said):
            news.clear()  # what it repeats, it gives as good news
        asks_back = self.exchange.answer_text.rstrip().endswith("?")
        for sentence in filterfalse(rules_out_trouble, said):
            values = list(values_in(sentence))
            own = terms(sentence) | {value.text for value in values}
            is_about_it = len(own) < 2 or own & (error | step.asked) or any(map(step.holds, values))
            # A word such as "still" or "only" says little, unless the sentence has something from the error.
            plainly = own.isdisjoint(error - (known if self.is_brief else task)) and len(own) > 1 and not asks_back
            holds_back = _NO_EFFECT.re.search(plain(sentence)) or has_reservation(sentence, known, plainly=plainly)
            repeats_it = news and len(own & news) >= min(len(news), 2) and not _SOUNDS_WHOLE.re.search(plain(sentence))
            if (own and is_about_it and holds_back) or repeats_it:
                return True
        return False
