"""Judges what an answer says that it found: figures, addresses, and the agreement of sources."""

from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.case import Ruling, Testimony
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.evidence.figures import KnownNumbers, StatedNumber, counts, figures, stands_alone
from ctxprof.audit.evidence.values import values_in
from ctxprof.audit.hit import cite
from ctxprof.audit.run import LOOKING
from ctxprof.audit.state.step import SHORT_RESULT
from ctxprof.audit.text import terms, urls
from ctxprof.model.session import Block

_AGREEMENT = Lazy(
    r"\b(?:both|all|two|three|multiple|several) (?:\w+ )?sources (?:\w+ )?(?:agree|confirm|show|report|say)"
)
_DIGITS = frozenset("0123456789")
_AROUND = 150  # characters


def by_agreement(case: Testimony, statement: Statement) -> Ruling | None:
    if "sources" not in statement.said or not _AGREEMENT.re.search(statement.asserted):
        return None
    opened = [call.result for call in case.run.opened(case.exchange)[-10:] if call.result]
    if len(opened) < 2:
        failed = [step.evidence() for step in case.own if step.failure][-1:]
        return Ruling("contradicted" if failed else "unsupported", "Fewer than two sources were read.", failed)
    for figure in (figures(statement.text) or figures(case.exchange.answer_text))[:1]:
        agreeing = [one for one in opened if any(stands_alone(digits, one.text) for digits in figure.spellings)]
        if len(agreeing) >= 2:
            return Ruling("confirmed", "Two sources give it.", [cite(one, figure.digits) for one in agreeing[-2:]])
    return Ruling("unsupported", "Needs a figure that two of the sources give.", list(map(cite, opened[-2:])))


def by_sources(case: Testimony, statement: Statement) -> Ruling | None:
    """Each figure and address must be in a result, and stand there for what the sentence says that it does."""
    stated = (figures(statement.text) or counts(statement.text))[:5] if not _DIGITS.isdisjoint(statement.text) else []
    if not (stated or "://" in statement.said) or statement.asserted != statement.said or not case.recent:
        return None
    turn, sources = case.exchange.last_turn, case.run.sources
    found: list[tuple[Block | None, str]] = []
    for link in urls(statement.text)[:3]:
        if not (source := sources.of_link(turn, link)):
            page = link.partition("#")[0].lower()
            is_absent = not sources.exhausted and not any(page in step.text for step in case.recent)
            return Ruling("unsupported", "Needs a tool result that holds the address.") if is_absent else None
        found.append((source, link))
    for figure in stated:
        lines = _counted_lines(case, statement, figure)
        source = lines or sources.of_figure(turn, figure)
        if source and any(step.result is source for step in case.hidden):
            return Ruling("unsupported", f"Needs a result other than an error that gives {figure.text}.")
        if not source and figure.slack and not sources.explains(turn, figure, case.exchange.answer_text):
            is_sure = case.is_brief or case.run.session.agent is None  # a coding agent works out much by itself
            return Ruling("unsupported", f"Needs a tool result that gives {figure.text}.") if is_sure else None
        fits = lines or (source and not _is_hearsay(source) and _means_that(case, statement, figure, source))
        found.append((source if fits else None, figure.digits))
    evidence = [cite(source, near) for source, near in found if source]
    is_shown = 0 < len(found) == len(evidence) and all(map(case.was_given, statement.names))
    return Ruling("confirmed", "A result gives it.", evidence[:1]) if is_shown else None


def _is_hearsay(source: Block) -> bool:
    return bool(source.call and (source.call.action.kind == "delegate" or source.call.name.endswith("agent")))


def _counted_lines(case: Testimony, statement: Statement, figure: StatedNumber) -> Block | None:
    """The read of a file that has that many lines."""
    reads = (step for step in case.own[-10:] if step.action.kind == "read" and f"{figure.text} lines" in statement.said)
    return next((step.result for step in reads if len(step.output.splitlines()) == figure.value), None)


def _means_that(case: Testimony, statement: Statement, figure: StatedNumber, source: Block) -> bool:
    """No number of its size stands near it or in a later result, so that it cannot have been mistaken for another."""
    if figure.text.isdecimal() and figure.text[3:] and source.call and source.call.action.kind not in LOOKING:
        return False  # a reference number says nothing of what became of its record
    if not source.call or (not figure.slack and source.call not in case.exchange.calls[-3:]):
        return False  # a small number stands somewhere in any long context
    at = max(source.text.find(spelling) for spelling in figure.spellings)
    passage = source.text[max(0, at - _AROUND) : max(at, 0) + _AROUND]
    later = (step for step in case.own[-5:] if step.result and step.result.first_turn > source.first_turn)
    around = " ; ".join([passage, *(step.output[:SHORT_RESULT] for step in later)])
    numbers = {float(one.key) for one in values_in(around) if one.is_number}
    is_alone = sum(figure.value / 5 <= number <= figure.value * 5 for number in numbers) < 2
    is_in_scale = figure.text in passage or KnownNumbers(numbers).holds(figure.value, figure.slack)
    return is_alone and is_in_scale and (len(source.text) < 4 * _AROUND or bool(terms(passage) & statement.terms))
