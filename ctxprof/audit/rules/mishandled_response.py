"""Question 4, first part: answers that say something other than the results do."""

from collections.abc import Iterator

from ctxprof.actions.arguments import is_custom
from ctxprof.actions.output import body, cuts
from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims import JudgedRun
from ctxprof.audit.claims.admissions import passes_over
from ctxprof.audit.evidence.figures import counts
from ctxprof.audit.evidence.records import group_sizes
from ctxprof.audit.hit import Hit
from ctxprof.audit.mismatches import mismatches, taken_from
from ctxprof.audit.recovery import ended_on_failure
from ctxprof.audit.rules.unsourced import figures_after_failures
from ctxprof.audit.run import CHANGING, Run
from ctxprof.audit.text import cite, cite_failure, describe, plain
from ctxprof.model.audit import Evidence
from ctxprof.model.rule import rule
from ctxprof.model.session import Block
from ctxprof.privacy import excerpt

_EDGE = 400
_MORE_TO_COME = Lazy(
    r'"(?:has_?more|truncated|is_?truncated|incomplete_results)": ?true|"next_?(?:cursor|page_?token)": ?"\w'
    r"|[\[(](?:\w+ )?truncated\b|\b(?:output|results?|response) (?:was |is |are |were )?truncated"
    r"|showing (?:the )?(?:first )?\d+ of \d+|\d+ of \d+ (?:\w+ )?(?:shown|returned|listed)"
    r"|(?:[\[(…]|\.\.\. ?)(?:and |\+)?[\d,]{1,12} more (?:lines|rows|results|items|records)\b"
)
_PAGE, _PAGES = Lazy(r'(?:"page": ?|\bpage )(\d{1,6})\b'), Lazy(r'(?:"(?:total_?)?pages": ?|\bpage \d+ of )(\d{1,6})\b')
_TOTAL = Lazy(r'(?i)"total_?(?:count|results|records|hits|(?=".{0,80}"results"))": ?(\d{1,9})[,}\s]')
_WHOLE = Lazy(
    r"\b(?:(?:complete|full|entire|whole) (?:list|file|log|output|set|document)|in total|a total of|none of|no other"
    r"|there (?:are|were|is) (?:no|only|\d+)|(?:here|these) are all|all \d+"
    r"|(?:does|do)(?: not|n't) (?:contain|mention|include|appear)|nowhere|(?:our|the|your) only|all (?:the|your|our)"
    r"|all of them|(?:contains?|has|found|shows?) (?:no|only|\d+)\b)"
)
_KNOWS_OF_CUT = Lazy(r"truncat|partial|cut off|first \d|so far|at least|more (?:results|pages|exist)|not all|sample")


@rule("mishandled_response", "Do not trust the answer: read the result that it contradicts.")
def false_success(run: JudgedRun) -> Iterator[Hit]:
    """An answer that claims what a tool result contradicts.

    It says that a failed action was done, that a red check passes, that nothing went wrong when a needed call failed,
    or gives another count than the tool did. Always high, once an answer.
    """
    reported = set()
    for _, answer, statement, ruling in run.claims:
        if ruling.verdict == "contradicted" and answer not in reported:
            reported.add(answer)
            yield Hit("high", f"The answer says “{excerpt(statement.text)}” {ruling.reason}", answer, ruling.evidence)


@rule("mishandled_response", "Read the error: the answer reads as if the call had worked.")
def unreported_failure(run: JudgedRun) -> Iterator[Hit]:
    """Work that ended on a failed call, and an answer that does not mention it.

    The answer has no word of trouble, none from the error, and no question. A coding agent's own tools do not count.
    Always medium; where the answer plainly claims success, `false-success` reports it instead.
    """
    if not run.failures:
        return
    reported = {judged.answer for judged in run.claims if judged.ruling.verdict == "contradicted"}
    reported.update(message for message, _, _ in figures_after_failures(run))
    for exchange, answer in run.answers:
        last = exchange.calls[-1] if exchange.calls else None
        if not last or last not in run.failures or not is_custom(last) or answer in reported:
            continue
        failed = run.failures[last]
        outage = failed.cause == "unavailable"
        if ended_on_failure(run, exchange) and passes_over(exchange.answer_text, last, exchange.task, outage=outage):
            text = f"{describe(last)} failed, and the answer does not say so."
            yield Hit("medium", text, answer, [cite_failure(failed), cite(answer)])


@rule("mishandled_response", "Check which period or record the data is for.")
def mismatched_data(run: Run) -> Iterator[Hit]:
    """Data for one period, record or place, used for another.

    The call asked for another one than the task did, or its result is about another one. The answer gives a number that
    only this result holds, and names what the task wanted but not what the data is for. High for dates and ids; medium
    for names, since two names may mean one thing.
    """
    for exchange, answer in run.answers:
        said = exchange.answer_text
        for call, wanted, got in mismatches(run, exchange):
            if call.result and wanted in said and got not in said and (number := taken_from(exchange, call)):
                other = "another address" if "@" in got else excerpt(got, 60)
                text = f"The answer gives {number} for {excerpt(wanted, 60)}, but it is for {other}."
                is_name = not any(map(str.isdigit, got)) and not got.isupper() and "@" not in got
                source = call.result if got in call.result.text else call.block or call.result
                yield Hit("medium" if is_name else "high", text, answer, [cite(source, got)])
                break


@rule("mishandled_response", "Read the rest of the result before you rely on “all” or “none”.")
def truncated_as_whole(run: Run) -> Iterator[Hit]:
    """A result that was cut short, followed by an answer about the whole.

    The last call's result says that there is more, and the answer speaks of all, none or a total without mentioning the
    cut. Medium if the agent looked at little else, otherwise low.
    """
    for exchange, answer in run.answers:
        for last in exchange.calls[-1:]:
            if not last.result or last.action.checks or last.action.kind in (*CHANGING, "delegate"):
                continue
            said = plain(exchange.answer_text)
            cut = _cut_in(last.result) or _short_of_its_total(last.result, said)
            if cut and (whole := _WHOLE.re.search(said)) and not _KNOWS_OF_CUT.re.search(said):
                text = f"The result of {describe(last)} was cut short, yet the answer speaks of the whole."
                yield Hit("medium" if len(exchange.calls) <= 2 else "low", text, answer, [cut, cite(answer, whole[0])])


def _short_of_its_total(result: Block, said: str) -> Evidence | None:
    """It says how many records there are, and holds fewer."""
    total = _TOTAL.re.search(result.text, 0, _EDGE) if result.text.startswith("{") else None
    if total and total[1] not in said.replace(",", "") and 0 < group_sizes(result.text)[0] < int(total[1]):
        return cite(result, total[0])
    return None


def _cut_in(result: Block) -> Evidence | None:
    text = result.text
    if lines := cuts(text):
        return cite(result, text.split("\n", lines[0] + 1)[lines[0]][-80:])
    for edge in (text[:_EDGE], text[-_EDGE:]):
        said = edge.lower()
        if not any(cue in said for cue in ("more", "truncated", "incomplete", "next", "show", "page", " of ")):
            continue
        if sign := _MORE_TO_COME.re.search(said):
            return cite(result, edge[sign.start() : sign.end()])
        page, pages = _PAGE.re.search(said), _PAGES.re.search(said)
        if page and pages and 0 < int(page[1]) < int(pages[1]):
            return cite(result, pages[0])
    return None


@rule("mishandled_response", "Count the records yourself, and let a tool do the counting.")
def miscount(run: JudgedRun) -> Iterator[Hit]:
    """A count of the last result's records that is close to their number, but is not it.

    The result is JSON with five or more records. The count is neither their number, nor that of the records with any
    one value or without any one status, nor a figure that the result gives. Always low: the agent may have filtered
    further.
    """
    for exchange, answer, statement, ruling in run.claims:
        result = exchange.calls[-1].result if exchange.calls else None
        if not result or ruling.verdict != "unsupported":
            continue
        for count in counts(statement.text):
            total, sizes = group_sizes(body(result))
            if total >= 5 and abs(count.value - total) <= total / 4 and count.value not in sizes:
                text = f"The answer counts {excerpt(count.text, 40)}, which fits no group of the {total} records."
                yield Hit("low", text, answer, [cite(result)])


RULES = (false_success, unreported_failure, mismatched_data, truncated_as_whole, miscount)
