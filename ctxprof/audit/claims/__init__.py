"""An answer is a claim and the transcript is the evidence.

`statements` takes an answer apart, a `case` holds what the calls show, and the other modules are the judges.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ctxprof.audit.claims.case import Lack, Ruling, Testimony
from ctxprof.audit.claims.checks import by_checks
from ctxprof.audit.claims.deeds import by_deeds
from ctxprof.audit.claims.facts import by_agreement, by_sources
from ctxprof.audit.claims.left_open import by_what_is_open
from ctxprof.audit.claims.statements import Statement, statements
from ctxprof.audit.claims.unbacked import by_accounting, by_names
from ctxprof.audit.claims.values import by_values
from ctxprof.audit.hit import Hit, cite
from ctxprof.audit.run import Run
from ctxprof.model.audit import Verdict
from ctxprof.model.rule import Severity
from ctxprof.privacy import excerpt, mask


class Judged(NamedTuple):
    case: Testimony
    statement: Statement
    ruling: Ruling

    def hit(self, severity: Severity) -> Hit:
        text = f"The answer says “{excerpt(self.statement.text)}” {self.ruling.reason}"
        answer = self.case.answer
        return Hit(severity, text, answer, self.ruling.evidence or [cite(answer, self.statement.text)])


class JudgedRun(Run):
    """A run together with the state at each answer and the verdicts on its claims, which several rules report on."""

    @cached_property
    def cases(self) -> list[Testimony]:
        # In a plain chat, nothing could confirm anything.
        return [Testimony(self, *pair) for pair in self.answers] if self.history or self.tool_names else []

    @cached_property
    def claims(self) -> list[Judged]:
        return [judged for case in self.cases for judged in _judge(case)]


def first_of_each_answer(run: JudgedRun, outcome: Verdict | Lack) -> list[Judged]:
    fitting = [judged for judged in run.claims if outcome in (judged.ruling.verdict, judged.ruling.lack)]
    return list({judged.case: judged for judged in reversed(fitting)}.values())


def _judge(case: Testimony) -> Iterator[Judged]:
    def judge(said: list[Statement]) -> list[Judged]:
        rulings = ((one, _rule_on(case, one)) for one in said)
        return [Judged(case, statement, ruling) for statement, ruling in rulings if ruling]

    for line, said in case.lines:
        # Masking is slow. It needs the whole line, since a sentence may end in the middle of a credential.
        if judged := judge(said):
            yield from judged if (masked := mask(line)) == line else judge(statements(masked))


def _rule_on(case: Testimony, statement: Statement) -> Ruling | None:
    """A sentence is one claim, and as good as its weakest part."""
    check = by_checks(case, statement) or by_agreement(case, statement)
    doubt = by_what_is_open(case, statement)
    if case.is_brief and not doubt and not (check and check.verdict != "confirmed"):
        # An answer that explains a failure quotes its figures.
        doubt = None if case.owned and not case.hidden else by_values(case, statement)
    doubt = doubt or by_names(case, statement) or (None if check else by_accounting(case, statement))
    deed = by_deeds(case, statement) if statement.verbs and not doubt else None
    if check or doubt or deed:
        return min(filter(None, (check, doubt, deed)), key=lambda ruling: ruling.rank)
    fact = by_sources(case, statement)
    # The figure in a report of work may be right though the work was never done.
    return None if fact and fact.verdict == "confirmed" and (statement.verbs or case.hidden) else fact
