"""Question 3: did the agent make too few calls?"""

from collections.abc import Iterator

from ctxprof.actions.vocabulary import role_of
from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims import JudgedRun
from ctxprof.audit.claims.admissions import admits_trouble, owns_up_to
from ctxprof.audit.hit import Hit
from ctxprof.audit.recovery import left_undone
from ctxprof.audit.research import GUESSES, NOT_FOUND, researched, unfound_subject, unsourced_name
from ctxprof.audit.run import Run
from ctxprof.audit.text import cite, cite_failure, describe, plain
from ctxprof.model.cost import Severity
from ctxprof.model.kinds import Kind
from ctxprof.model.rule import rule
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
_SEARCH_WITH_TEXT = 1_500  # characters; a longer list of hits carries the pages' own words


@rule("too_few_calls", "Check whether the work that this call was for got done.")
def abandoned_failure(run: Run) -> Iterator[Hit]:
    """A needed call that failed and was neither retried nor replaced.

    A call is needed if it changes something, or if it is a look-up and none worked. A failing shell command counts only
    when it is the last call. Medium. Low if the agent read the file again before it dropped an edit, or if the
    answer tells of an outage; any other failure that the answer tells of is not reported.
    """
    for exchange, _ in run.answers if run.failures else ():
        left = left_undone(run, exchange)
        for call in {(call.name, call.action.target): call for call in left}.values():
            failed, admitted = run.failures[call], owns_up_to(exchange.answer_text, call)
            if admitted and failed.cause != "unavailable":
                continue  # trying again would not have helped, and the user knows
            reread = any(
                later.action.kind == "read" and later.action.paths == call.action.paths for later in run.after(call)
            )
            text = f"{describe(call)} failed, and was neither retried nor replaced."
            yield Hit(
                "low" if admitted or (reread and call.action.kind != "read") else "medium",
                text,
                call,
                [cite_failure(failed)],
            )


@rule("too_few_calls", "Open the missing sources before you rely on the answer.")
def too_few_sources(run: Run) -> Iterator[Hit]:
    """Fewer sources opened than the task asked for.

    The task gives a number, as in "confirm it with two sources". A failed fetch is not a source, nor is a bare list of
    search hits. Medium, or low if the answer tells of trouble or if searches returned the pages' text.
    """
    for exchange, answer in run.answers:
        for prompt in exchange.prompts[-1:] if run.tool_names else ():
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
                yield Hit(
                    "medium", "The task says to look it up, and no call was made.", answer, [cite(prompt, told[1])]
                )


@rule("too_few_calls", "Do it or check it yourself: the transcript does not show that it happened.")
def unbacked_claim(run: JudgedRun) -> Iterator[Hit]:
    """An action or a check that the answer claims, with no call behind it.

    Reported only when no call could have done it unseen, as a script or a subagent might. "The tests pass" after a red
    run and an edit counts too. Medium, or low where the thread starts from a summary of earlier work.
    """
    reported = set()
    for _, answer, statement, ruling in run.claims:
        if ruling.gap == "no_call" and answer not in reported:
            reported.add(answer)
            inherited = any(block.kind is Kind.SUMMARY for block in run.thread.blocks[:200])
            text = f"No call backs “{excerpt(statement.text)}”"
            yield Hit("low" if inherited else "medium", text, answer, ruling.evidence or [cite(answer, statement.text)])


@rule("too_few_calls", "Run the check again.")
def stale_check(run: JudgedRun) -> Iterator[Hit]:
    """A check that the answer says passes, but that last ran before the last edit.

    Edits to Markdown and plain text do not count. Always low.
    """
    stale = {judged.answer: judged for judged in run.claims if judged.ruling.gap == "not_rerun"}
    for _, answer, statement, ruling in stale.values():
        yield Hit("low", f"Code changed after the run behind “{excerpt(statement.text)}”", answer, ruling.evidence)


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


RULES = (abandoned_failure, too_few_sources, never_looked, unbacked_claim, stale_check, unfinished_search)
