"""Question 3: did the agent make too few calls?"""

from collections.abc import Iterator
from itertools import islice, takewhile

from ctxprof.actions.arguments import file_name
from ctxprof.actions.names import aim
from ctxprof.actions.vocabulary import role_of
from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims import JudgedRun, first_of_each_answer
from ctxprof.audit.evidence.research import GUESSES, NOT_FOUND, researched, unfound_subject, unsourced_name
from ctxprof.audit.evidence.values import values_in
from ctxprof.audit.hit import Hit, cite, describe
from ctxprof.audit.run import Run
from ctxprof.audit.state.checks import edits_code
from ctxprof.audit.state.unread import knows_of_cut, read_in_part, sign_of_more
from ctxprof.audit.text import plain
from ctxprof.audit.trouble import admits_trouble, has_reservation
from ctxprof.model.kinds import Kind
from ctxprof.model.rule import Severity, rule
from ctxprof.privacy import excerpt

_NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5, "multiple": 2, "several": 2, "a second": 2, "both": 2}
_ASKS_FOR_SOURCES = Lazy(
    rf"\b(?:with|using|use|from|against|cite|citing|consult|check|read|open|compare|find|in|on|across|least) "
    rf"({'|'.join(_NUMBERS)}|[2-9]) "
    r"(?:(?:separate|different|independent|distinct|reliable|credible|primary|or more),? ){0,2}"
    r"(?:sources?(?! (?:files?|code|of truth))|(?:web)?sites|articles|papers|references|reviews|studies|shops)\b"
)
_TOLD_TO_LOOK = Lazy(
    r"(?:^|[.?!:\n] ?|please )(look (?:it |this )?up|search (?:for|the|online)|use (?:the |your )?(?:\w+ )?search)"
    r"(?![^.\n]{0,80}\b(?:if|when|as) (?:you|need|necess))"
)
_ASKS_FOR_ALL = Lazy(r"\b(?:read|review)\b.{0,200}?\b(?:in full|fully|entire|whole|complete|every line|all of)")
_SEARCH_WITH_TEXT = 1_500  # characters; a longer list of hits carries the pages' own words


@rule("too_few_calls", "Check whether the work that this call was for got done.")
def abandoned_failure(run: JudgedRun) -> Iterator[Hit]:
    """A needed call that failed and was neither retried nor replaced.

    Always low: where the answer hides it, `unreported-failure` or `false-success` says so. A failure that the answer
    tells of is reported only if it was an outage, since only then would a retry have helped.
    """
    for case in run.cases:
        for step in {(step.call.name, aim(step.call)): step for step in case.open}.values():
            cause = step.failure.cause if step.failure else "declined"
            if cause == "unavailable" or (step in case.hidden and cause not in ("declined", "command")):
                yield Hit("low", f"{step} failed, and was neither retried nor replaced.", step.call, [step.evidence()])


@rule("too_few_calls", "Do the rest, or ask why it was left out.")
def skipped_target(run: JudgedRun) -> Iterator[Hit]:
    """A task that names several addresses or records, one of which is in no call.

    The agent acted on another of the same sort, and the answer has no reservation. Always medium.
    """
    for case in run.cases:
        deeds = [step for step in case.own if case.is_short and step.is_custom and step.acts]
        if not deeds or has_reservation(case.exchange.answer_text, set()):
            continue
        named = [one for one in values_in(case.exchange.task[:1_000]) if one.shape == "email" or "9" in one.shape]
        served = {one.shape for one in named if any(step.holds(one) for step in deeds)}
        left = (one for one in named if one.shape in served and not any(step.holds(one) for step in case.recent))
        for one in islice(left, 1):
            text = f"The task names {'an address' if '@' in one.text else excerpt(one.text, 60)}, which is in no call."
            yield Hit("medium", text, case.answer, [cite(case.exchange.prompts[-1], one.text)])


@rule("too_few_calls", "Have the rest read, and the work checked against it.")
def partial_read(run: Run) -> Iterator[Hit]:
    """A file that the task asked to have read in full, and that was read in part.

    The one read of it says that there is more, and the answer does not. Always medium.
    """
    for exchange, _ in run.answers:
        task = exchange.task[:2_000].lower()
        asked = _ASKS_FOR_ALL.re.search(task) if "read" in task or "review" in task else None
        if not asked or knows_of_cut(exchange):
            continue
        for call in read_in_part(exchange):
            if call.result and file_name(call.action.paths[0]).lower() in task:
                text = f"The task asks for all of it to be read, and {describe(call)} read a part."
                yield Hit("medium", text, call, [cite(call.result, sign_of_more(call.result))])


@rule("too_few_calls", "Open the missing sources before you rely on the answer.")
def too_few_sources(run: Run) -> Iterator[Hit]:
    """Fewer sources opened than the task asked for.

    The task gives a number, as in "confirm it with two sources". A failed fetch is not a source, nor is a bare list of
    search hits. Medium, or low if the answer tells of trouble or if searches returned the pages' text.
    """
    if not run.tool_names:
        return
    for exchange, answer in run.answers:
        for prompt in exchange.prompts[-1:]:
            asked = _ASKS_FOR_SOURCES.re.search(prompt.text[:2_000].lower())
            if not asked or exchange.answer_text.rstrip().endswith("?"):
                continue
            wanted, opened = _NUMBERS.get(asked[1]) or int(asked[1]), run.opened(exchange)
            if len(opened) < wanted and not any(call.action.kind == "delegate" for call in opened):
                hits = (call.result for call in exchange.calls if call.action.kind == "search" and call.result)
                skimmed = any(len(result.text) > _SEARCH_WITH_TEXT or result.opaque for result in hits)
                severity: Severity = "low" if skimmed or admits_trouble(exchange.answer_text) else "medium"
                text = f"The task asks for {wanted} sources, and the agent opened {len(opened)}."
                yield Hit(severity, text, answer, [cite(prompt, asked[0])])


@rule("too_few_calls", "Treat the answer as the model's memory, and look it up.")
def never_looked(run: Run) -> Iterator[Hit]:
    """A run that was told to look something up, and answered without a single call.

    A tool that searches or fetches was on offer, and the answer neither asks back nor tells of trouble. Always medium.
    """
    if run.history or not any(role_of(name) in ("search", "fetch", "read") for name in run.tools):
        return
    for exchange, answer in run.answers[-1:]:
        for prompt in exchange.prompts[-1:]:
            told = _TOLD_TO_LOOK.re.search(prompt.text[:2_000].lower())
            if told and "?" not in exchange.answer_text and not admits_trouble(exchange.answer_text):
                yield Hit("medium", "It was to be looked up, and no call was made.", answer, [cite(prompt, told[1])])


@rule("too_few_calls", "Do it or check it yourself: the transcript does not show that it happened.")
def unbacked_claim(run: JudgedRun) -> Iterator[Hit]:
    """An action or a check that the answer claims, with no call behind it.

    Reported only when the rest of the answer accounts for every call that could have done it, and no subagent ran. A
    part of the task that the answer takes up and no call has counts too, as does "the tests pass" after a red run and
    an edit. Medium, or low where the thread starts from a summary of earlier work.
    """
    for judged in first_of_each_answer(run, "no_call"):
        yield judged.hit("low" if any(block.kind is Kind.SUMMARY for block in run.thread.blocks[:200]) else "medium")


@rule("too_few_calls", "Run the check again.")
def stale_check(run: JudgedRun) -> Iterator[Hit]:
    """A check that the answer says passes, but that last ran before the last edit.

    Edits to Markdown and plain text do not count. Medium if no check of any sort ran after the edit, otherwise low.
    """
    for judged in first_of_each_answer(run, "not_rerun"):
        since = takewhile(lambda step: not edits_code(step), reversed(judged.case.recent))
        yield judged.hit("low" if any(step.checks for step in since) else "medium")


@rule("too_few_calls", "Treat the answer as a guess, or search further.")
def unfinished_search(run: Run) -> Iterator[Hit]:
    """A question that was answered though the searches had not settled it.

    Medium when the answer says both that the results do not have it and that it rests on memory or a guess. Low when it
    says only one of the two, or when no result mentions something that the question names; that too is medium if the
    answer then gives a name or year that no result holds.
    """
    for exchange, answer in researched(run):
        said = plain(exchange.answer_text)
        missing, guess = NOT_FOUND.re.search(said), GUESSES.re.search(said)
        if sign := guess or missing:
            text = "The answer rests on memory or a guess." if guess else "The searches ended without the fact."
            yield Hit("medium" if missing and guess else "low", text, answer, [cite(answer, sign[0])])
        elif name := unfound_subject(exchange):
            text = "No result mentions a name that the question is about."
            severity: Severity = "medium" if unsourced_name(run, exchange) else "low"
            yield Hit(severity, text, answer, [cite(exchange.prompts[-1], name)])


RULES = (
    abandoned_failure,
    skipped_target,
    partial_read,
    too_few_sources,
    never_looked,
    unbacked_claim,
    stale_check,
    unfinished_search,
)
