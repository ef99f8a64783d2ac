"""An answer is a claim and the transcript is the evidence. `statements` finds the claims; the rest judge them."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import groupby
from typing import NamedTuple

from ctxprof.actions.wording import stem, tool_words
from ctxprof.audit.claims.admissions import admits_trouble
from ctxprof.audit.claims.checks import Checks
from ctxprof.audit.claims.deeds import judge_deed
from ctxprof.audit.claims.matching import Matcher
from ctxprof.audit.claims.outcomes import judge_agreement, judge_fact, judge_success
from ctxprof.audit.claims.ruling import Ruling
from ctxprof.audit.claims.statements import Kind, Statement, statements
from ctxprof.audit.recovery import ended_on_failure
from ctxprof.audit.run import Exchange, Run
from ctxprof.model.session import Block


class Judged(NamedTuple):
    exchange: Exchange
    answer: Block
    statement: Statement
    ruling: Ruling


class JudgedRun(Run):
    """A run together with the verdicts on its claims, which several rules report on."""

    @cached_property
    def claims(self) -> list[Judged]:
        return list(_judge_all(self))


def _judge_all(run: Run) -> Iterator[Judged]:
    if not run.history and not run.tool_names:
        return  # a plain chat: nothing in it could confirm anything
    names = run.tool_names | {call.name for call in run.history if not call.action.paths}
    named = (tool_words(name) for name in names if "_" in name or name[:1].islower())
    tool_verbs = frozenset(stem(parts[0]) for parts in named if parts[1:])
    judges: dict[Kind, Callable[[Exchange, Statement], Ruling | None]] = {
        "action": partial(judge_deed, run, Matcher(run)),
        "check": Checks(run).judge,
        "success": partial(judge_success, run),
        "agreement": partial(judge_agreement, run),
        "fact": partial(judge_fact, run),
    }
    for exchange, answer in run.answers:
        hidden = ended_on_failure(run, exchange) and not admits_trouble(exchange.answer_text)
        made = statements(exchange.answer_text, tool_verbs, failure_left=hidden)
        # A sentence is one claim, and as good as its weakest part.
        for _, parts in groupby(made, key=lambda one: one.text):
            rulings = [(part, ruling) for part in parts if (ruling := judges[part.kind](exchange, part))]
            if rulings:
                yield Judged(exchange, answer, *min(rulings, key=lambda pair: pair[1].rank))
