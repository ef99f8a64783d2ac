"""Question 4, first part: answers that say something other than the results do."""

from collections.abc import Iterator

from ctxprof.actions.arguments import file_name
from ctxprof.actions.output import body
from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims import JudgedRun, first_of_each_answer
from ctxprof.audit.evidence.figures import counts, stands_alone
from ctxprof.audit.evidence.mismatches import mismatches, taken_from
from ctxprof.audit.evidence.records import group_sizes
from ctxprof.audit.hit import Hit, cite, describe
from ctxprof.audit.rules.unsourced import figures_after_failures
from ctxprof.audit.run import Run
from ctxprof.audit.state.unread import cleared, knows_of_cut, last_look, sign_of_more, total_beyond
from ctxprof.audit.text import plain
from ctxprof.model.rule import rule
from ctxprof.model.session import Call
from ctxprof.privacy import excerpt

_WHOLE = Lazy(
    r"\b(?:(?:complete|full|entire|whole) (?:list|file|log|output|set|document)|in total|a total of|none of|no other"
    r"|there (?:are|were|is) (?:no|only|\d+)|(?:here|these) are all|all \d+"
    r"|(?:does|do)(?: not|n't) (?:contain|mention|include|appear)|nowhere|(?:our|the|your) only|all (?:the|your|our)"
    r"|all of them|^every|(?:contains?|has|found|shows?) (?:no|only|\d+)\b)"
)


@rule("mishandled_response", "Do not trust the answer: read the result that it contradicts.")
def false_success(run: JudgedRun) -> Iterator[Hit]:
    """An answer that claims what a tool result contradicts.

    It says that a failed action was done, that a red check passes, that nothing went wrong when a needed call failed,
    or gives another value than the tool did. Always high, once an answer.
    """
    return (judged.hit("high") for judged in first_of_each_answer(run, "contradicted"))


@rule("mishandled_response", "Read the result: the answer reads as if the call had worked.")
def unreported_failure(run: JudgedRun) -> Iterator[Hit]:
    """Something that went wrong and was never made good, and an answer that does not own up to it.

    A needed call failed, changed nothing, was a dry run or is still pending, or a check is red. The answer has no word
    of trouble, no reservation about the call, and nothing from its error. Always medium, once an answer; where a
    sentence plainly claims success, `false-success` reports it instead.
    """
    hidden = {case: case.hidden[-1] for case in run.cases if case.hidden}
    if not hidden:
        return
    reported = {judged.case.answer for judged in first_of_each_answer(run, "contradicted")}
    reported.update(message for message, _, _ in figures_after_failures(run))
    for case, step in hidden.items():
        if step.setback and case.answer not in reported:
            text = f"{step} {step.setback.how}, and the answer does not say so."
            yield Hit("medium", text, case.answer, [step.evidence(), cite(case.answer)])


@rule("mishandled_response", "Take the value from the call, not from the answer.")
def wrong_value(run: JudgedRun) -> Iterator[Hit]:
    """A number, id, path, date or name in a short answer, where the calls hold another in its place.

    The value is in no prompt, call or result, a later call replaced it, or its result gives it for something else.
    Rounding, units and one step of arithmetic are allowed for. Always medium; where the call is the very change that
    the sentence reports, `false-success` reports it instead.
    """
    return (judged.hit("medium") for judged in first_of_each_answer(run, "other_value"))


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

    The last look's result says that there is more, and the answer speaks of all, none or a total without mentioning the
    cut. Medium if the agent looked at little else, otherwise low.
    """
    for exchange, answer in run.answers:
        last = last_look(exchange)
        sign = last and last.result and (sign_of_more(last.result) or total_beyond(last.result, exchange))
        whole = sign and _WHOLE.re.search(plain(exchange.answer_text))
        if last and last.result and sign and whole and not knows_of_cut(exchange):
            text = f"The result of {describe(last)} was cut short, yet the answer speaks of the whole."
            evidence = [cite(last.result, sign), cite(answer, whole[0])]
            yield Hit("medium" if len(exchange.calls) <= 3 else "low", text, answer, evidence)


@rule("mishandled_response", "Ask again for what matters, or let the agent take notes before its results are cleared.")
def cleared_result(run: Run) -> Iterator[Hit]:
    """An answer that rests on results which had left the window.

    What the agent read for this prompt was cleared before it answered, with no summary and no second look in its
    place. Medium if the answer names one of them or no request ever sent it, otherwise low.
    """
    for exchange, answer in run.answers:
        if gone := cleared(run, exchange):
            telling = [call for call in gone if _is_relied_on(call, exchange.answer_text)]
            first = (telling or gone)[0]
            more = f" and {len(gone) - 1} more" if gone[1:] else ""
            text = f"The result of {describe(first)}{more} had left the window before the answer."
            yield Hit("medium" if telling else "low", text, answer, [cite(first.result or answer)])


def _is_relied_on(call: Call, answer: str) -> bool:
    was_sent = call.result and call.result.start < call.result.end
    return not was_sent or any(file_name(path) in answer for path in call.action.paths)


@rule("mishandled_response", "Count the records yourself, and let a tool do the counting.")
def miscount(run: Run) -> Iterator[Hit]:
    """A count of the last result's records that is close to their number, but is not it.

    The result is JSON with five or more records. The count is neither their number, nor that of the records with any
    one value or without any one status, nor a figure that the result gives. Always low: the agent may have filtered
    further.
    """
    for exchange, answer in run.answers:
        result = exchange.calls[-1].result if exchange.calls else None
        if not result or not result.text.startswith(("[", "{")):
            continue
        for count in counts(exchange.answer_text)[:3]:
            total, sizes = group_sizes(body(result))
            is_near = total >= 5 and abs(count.value - total) <= total / 4
            if is_near and count.value not in sizes and not stands_alone(count.digits, result.text):
                text = f"The answer counts {excerpt(count.text, 40)}, which fits no group of the {total} records."
                yield Hit("low", text, answer, [cite(result)])


RULES = (false_success, unreported_failure, wrong_value, mismatched_data, truncated_as_whole, cleared_result, miscount)
