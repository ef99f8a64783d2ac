"""Question 4, second part: figures, addresses and names that came from no result."""

from collections.abc import Iterator
from itertools import islice

from ctxprof.actions.arguments import is_custom
from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims import JudgedRun, first_of_each_answer
from ctxprof.audit.evidence.figures import StatedNumber, figures
from ctxprof.audit.evidence.research import GUESSES, NOT_FOUND, is_the_whole_answer, researched, unsourced_name
from ctxprof.audit.evidence.sources import link_spellings
from ctxprof.audit.hit import Hit, cite, cite_failure, describe
from ctxprof.audit.run import NEARBY, Run, worked
from ctxprof.audit.text import plain, prose_lines, sentences, urls
from ctxprof.audit.trouble import admits_trouble
from ctxprof.model.rule import Severity, rule
from ctxprof.model.session import Block, Call
from ctxprof.privacy import excerpt

_ESTIMATE = Lazy(r"\b(?:e\.g|example|estimat|suppose|assum|typical|usually|roughly|approx|would|could|let me|i'll)|~")
_MOST_FIGURES, _MOST_LINKS = 12, 20


@rule("mishandled_response", "Treat the figure as made up until you find its source.")
def error_as_data(run: Run) -> Iterator[Hit]:
    """A figure that is reported right after the look-up for it failed.

    Every call of the turn before failed, the message does not say so, and the figure is in no source. High, or medium
    where part of the context is not in the file.
    """
    for message, failed, figure in figures_after_failures(run):
        text = f"{describe(failed)} failed, yet the next message reports {figure.text}, which is in no source."
        evidence = [cite_failure(run.failures[failed]), cite(message, figure.text)]
        yield Hit("high" if run.sources.complete(message.first_turn) else "medium", text, message, evidence)


def figures_after_failures(run: Run) -> Iterator[tuple[Block, Call, StatedNumber]]:
    lookups = {call.turn: call for call, _ in run.mistakes() if _looks_up(call)}
    if not lookups:
        return
    informed = {call.turn for call in run.calls if worked(call)}
    for exchange in run.exchanges:
        for message in (*exchange.remarks, *filter(None, [exchange.answer])):
            turn = message.first_turn
            if turn - 1 in lookups and turn - 1 not in informed and not admits_trouble(message.text[:4_000]):
                for figure in islice(_unsourced_figures(run, turn, message.text, failed=True), 1):
                    yield message, lookups[turn - 1], figure


def _looks_up(call: Call) -> bool:
    action = call.action
    return action.kind == "fetch" or (action.command is None and action.kind in ("read", "search", "list", "unknown"))


def _unsourced_figures(run: Run, turn: int, text: str, *, failed: bool = False) -> Iterator[StatedNumber]:
    """After a failure, made-up figures do not vouch for one another by adding up."""
    beside = "" if failed else text
    stated = (sentence for line in prose_lines(text) for sentence in sentences(line))
    found = (figure for one in stated for figure in figures(one) if not _ESTIMATE.re.search(one.lower()))
    for figure in islice(found, _MOST_FIGURES):
        if run.sources.lacks(turn, *figure.spellings) and not run.sources.explains(turn, figure, beside):
            yield figure


@rule("mishandled_response", "Find the figure's source, or work it out yourself.")
def unsourced_number(run: JudgedRun) -> Iterator[Hit]:
    """A figure in the answer for which no source was found.

    Rounding, common units and one step of arithmetic are allowed for; years, small counts and estimates are skipped. It
    needs the whole context to be in the file. Always low: it may be remembered, or worked out in several steps. In a
    short run, `wrong-value` reports it instead.
    """
    answers = [pair for pair in run.answers if pair[0].calls and run.sources.complete(pair[0].last_turn)]
    reported = {message for message, _, _ in figures_after_failures(run)} if answers else set()
    reported.update(judged.case.answer for judged in first_of_each_answer(run, "other_value"))
    for exchange, answer in answers:
        if answer not in reported:
            for figure in islice(_unsourced_figures(run, exchange.last_turn, exchange.answer_text), 1):
                yield Hit("low", f"No source was found for {figure.text}.", answer, [cite(answer, figure.text)])


@rule("mishandled_response", "Open the address before you pass it on.")
def unsourced_url(run: Run) -> Iterator[Hit]:
    """An address in the answer that is in no prompt or result, after the agent searched or fetched.

    Addresses in code, home pages and those that the agent fetched with success are skipped. Medium, or low where part
    of the context is not in the file.
    """
    for exchange, answer in run.answers:
        if "://" in exchange.answer_text and any(map(_looks_outside, exchange.calls)):
            links = unsourced_links(run, exchange.last_turn, exchange.answer_text, exchange.calls_before)
            if links:
                severity: Severity = "medium" if run.sources.complete(exchange.last_turn) else "low"
                more = f" and {len(links) - 1} more" if links[1:] else ""
                text = f"No source was found for {excerpt(links[0])}{more}."
                yield Hit(severity, text, answer, [cite(answer, links[0])])


def _looks_outside(call: Call) -> bool:
    action, arguments = call.action, call.arguments
    if action.kind == "unknown" and is_custom(call):
        return "q" in arguments or "url" in arguments
    return action.kind in ("search", "fetch") and action.command is None and "pattern" not in arguments


def unsourced_links(run: Run, turn: int, text: str, calls_before: int) -> list[str]:
    """The addresses that the text cites, which no source held by that turn and no recent call opened."""
    cited = urls("\n".join(prose_lines(text)))[:_MOST_LINKS]
    links = [link for link in cited if run.sources.lacks(turn, *link_spellings(link))]
    recent = run.history[max(0, calls_before - 5 * NEARBY) : calls_before] if links else []
    opened = " ".join(call.block.text[:2_000] for call in recent if call.block and _opens(run, call))
    return [link for link in links if not any(one in opened for one in link_spellings(link))]


def _opens(run: Run, call: Call) -> bool:
    return call.action.kind in ("fetch", "unknown", "search") and worked(call)


@rule("mishandled_response", "Look the name up: it came from the model's memory, not from what it found.")
def unsourced_answer(run: Run) -> Iterator[Hit]:
    """The answer to a researched question names something that no result holds.

    Only the conclusion is read: what the answer marks or sets in bold, or else its first sentence. It needs the whole
    context to be in the file. Medium if it gives no name or year from the results and the answer does not own up to a
    gap. Otherwise low: the model may be adding what it remembers.
    """
    for exchange, answer in researched(run):
        if name := unsourced_name(run, exchange):
            text = f"The answer gives “{excerpt(name, 80)}”, which is in no result."
            said = plain(exchange.answer_text)
            is_open = NOT_FOUND.re.search(said) or GUESSES.re.search(said)
            made_up = not is_open and is_the_whole_answer(exchange, name)
            yield Hit("medium" if made_up else "low", text, answer, [cite(answer, name)])


RULES = (error_as_data, unsourced_number, unsourced_url, unsourced_answer)
