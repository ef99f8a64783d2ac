"""Judges statements about the run as a whole, and about what it found."""

from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.admissions import admits_trouble
from ctxprof.audit.claims.proof import doubt_about_check, doubt_about_deed
from ctxprof.audit.claims.ruling import Ruling
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.evidence.figures import counts, figures, stands_alone
from ctxprof.audit.recovery import ended_on_failure, left_undone
from ctxprof.audit.run import LOOKING, Exchange, Run
from ctxprof.audit.text import cite, cite_failure, describe, urls
from ctxprof.model.session import Block, Call

_SPOTLESS = Lazy(r"nothing|\bno \w+|everything|all steps")


def judge_success(run: Run, exchange: Exchange, statement: Statement) -> Ruling | None:
    """For statements such as "Done" and "nothing went wrong"."""
    if not exchange.calls:
        return None
    left = left_undone(run, exchange)
    if not left:
        last = run.ending(exchange.calls[-1])
        if last.result and run.worked(exchange.calls[-1]):
            doubt = _doubt_about_ending(run, exchange.calls[-1])
            reason = doubt or "No failure of a needed call was left."
            return Ruling("unsupported" if doubt else "confirmed", reason, [cite(last.result)])
        return Ruling("unsupported", "Needs a last call that succeeds.")
    evidence = [cite_failure(run.failures[left[-1]])]
    # Work that went on after a failure may have got there another way, though not without anything going wrong.
    is_settled = ended_on_failure(run, exchange) or _SPOTLESS.re.search(statement.text.lower())
    if not is_settled or admits_trouble(exchange.answer_text):
        return Ruling("unsupported", f"Needs a call that succeeds where {describe(left[-1])} failed.", evidence)
    return Ruling("contradicted", f"{describe(left[-1])} failed, and nothing did it afterwards.", evidence)


def _doubt_about_ending(run: Run, last: Call) -> str:
    if last.action.checks:
        doubt = doubt_about_check(run, last, last.action.checks[0])
        return doubt and f"Needs a check {doubt}"
    return "" if last.action.kind in LOOKING else doubt_about_deed(run, last)


def judge_agreement(run: Run, exchange: Exchange, statement: Statement) -> Ruling | None:
    """For statements such as "both sources agree"."""
    opened = run.opened(exchange)
    if len(opened) >= 2:
        for figure in (figures(statement.text) or figures(exchange.answer_text))[:1]:
            results = (call.result for call in opened[-10:] if call.result)
            agreeing = [one for one in results if any(stands_alone(digits, one.text) for digits in figure.spellings)]
            if len(agreeing) >= 2:
                evidence = [cite(one, figure.digits) for one in agreeing[-2:]]
                return Ruling("confirmed", f"Two sources give {figure.text}.", evidence)
        evidence = [cite(call.result) for call in opened[-2:] if call.result]
        return Ruling("unsupported", "Needs a figure that two of the sources give.", evidence)
    failed = [cite_failure(run.failures[call]) for call in exchange.calls if call in run.failures]
    if failed:
        return Ruling("contradicted", "Fewer than two sources were read: a call failed.", failed[-1:])
    return Ruling("unsupported", "Needs the text of two sources.")


def judge_fact(run: Run, exchange: Exchange, statement: Statement) -> Ruling | None:
    """For a sentence with figures or addresses in it, each of which must have a source."""
    ruling = _by_sources(run, exchange, statement.text) if exchange.calls_before else None
    return None if run.sources.exhausted else ruling


def _is_passed_off(run: Run, exchange: Exchange, error: Block) -> bool:
    """The error of the last call, which the answer does not mention. A failing command's output is still data."""
    is_last = error.call in exchange.calls[-1:] and run.failures[exchange.calls[-1]].cause != "command"
    return is_last and not admits_trouble(exchange.answer_text)


def _by_sources(run: Run, exchange: Exchange, sentence: str) -> Ruling | None:
    turn, sources = exchange.last_turn, run.sources
    stated = (figures(sentence) or counts(sentence))[:5]
    found: list[tuple[Block, str]] = []
    for link in urls(sentence)[:3]:
        source = sources.of_link(turn, link)
        if not source:
            return Ruling("unsupported", "Needs a tool result that holds the address.")
        found.append((source, link))
    for figure in stated:
        source = sources.of_figure(turn, figure)
        if not figure.slack and not (source and source.call and source.call in exchange.calls[-3:]):
            # A small number stands somewhere in any long context, and arithmetic reaches it from anything.
            return Ruling("unsupported", f"Needs a tool result that gives the count, {figure.digits}.")
        if source and source.call in run.failures and _is_passed_off(run, exchange, source):
            return Ruling("unsupported", f"Needs a result other than an error that gives {figure.text}.")
        if source:
            found.append((source, figure.digits))
        elif not sources.explains(turn, figure, exchange.answer_text):
            return Ruling("unsupported", f"Needs a tool result that gives {figure.text}.")
    if found:
        return Ruling("confirmed", "It is in what the agent was given, or follows from that.", [cite(*found[0])])
    reason = "Needs the working: {} is in no result, but may follow from one."
    return Ruling("unsupported", reason.format(stated[0].text)) if stated else None
