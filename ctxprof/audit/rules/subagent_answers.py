"""Rules about what a subagent handed back. They point at the call that started it."""

from collections.abc import Iterator

from ctxprof.actions.wording import Lazy
from ctxprof.audit.delegations import Delegated
from ctxprof.audit.hit import Hit, cite
from ctxprof.audit.rules.unsourced import unsourced_links
from ctxprof.audit.run import NEARBY, worked
from ctxprof.audit.text import plain, prose_lines, sentences, terms
from ctxprof.audit.trouble import has_reservation, troubles
from ctxprof.model.audit import Evidence
from ctxprof.model.rule import Severity, rule
from ctxprof.model.session import Call
from ctxprof.privacy import excerpt

_OPENING = 500  # characters in which a report says how it went
_SHORT_ANSWER = 1_500
_CHECKING = ("read", "search", "fetch", "delegate")
_HARNESS_ERROR = Lazy(
    r"\W{0,3}(?:api error|error:|you've (?:hit|reached) your"
    r"|(?:claude ai |5-hour |session |usage |weekly ){1,2}limit reached"
    r"|prompt is too long|credit balance|request timed out|\[request interrupted"
    r"|agent (?:failed|terminated|was (?:stopped|killed)))"
)
_NOTHING = Lazy(r"\W*(?:(?:sub)?agent completed but returned no output|no (?:output|content|response)|null|none)?\W*")
_GIVES_UP = Lazy(
    r"\b(?:i(?:'m| am| was)? (?:unable|not able)|i (?:wasn't|have not been|haven't been) able|^unable) to"
    r"|\b(?:task|request|search|this|it) (?:could not|couldn't|cannot) be (?:completed|done|carried out)"
    r"|\bi (?:could not|couldn't|cannot|can't|failed to) (?!stress|emphasi|overstate|rule out)"
    r"(?!(?:find|see|spot) any(?! (?:\w+ )?(?:information|data|sources|pages)))"
    r"|\bi (?:do not|don't) have (?:access|permission|the ability)"
    r"|(?:not |im)possible to (?:complete|finish)|\bgiv(?:e|ing) up\b|\bi need (?:\w+ ){0,2}permission"
)
_GOES_ON = Lazy(r" ?(?:find|locate) [^.\n]{0,100}\b(?:but|though|although)\b")
_FOUND_NOTHING = Lazy(
    r"\b(?:found no|no (?:\w+ ){0,2}(?:evidence|results?|mentions?|records?|references?|matches|hits|reports?)"
    r"|(?:did not|didn't|could not|couldn't) find|nothing (?:\w+ ){0,2}(?:found|came up)"
    r"|(?:turned up|found|returned|yielded) nothing)"
    r".{0,160}?\b(?:so|therefore|thus|hence|means|meaning|suggest(?:s|ing)|indicat(?:es|ing)|confirm(?:s|ing)"
    r"|prov(?:es|ing))\b"
    r"[^.\n]{0,100}?(?:\bno\b|\bnot\b|n't\b|\bnever\b|\bnothing\b|\bsafe|\bunused\b)"
    r"|\b(?:since|because|as) (?:i|my \w+) (?:found no|did(?: not|n't) find)[^.\n,]{0,100},"
    r"[^.\n]{0,100}?(?:\bno\b|\bnot\b|n't\b)"
)
_HEDGE = Lazy(
    r"\b(?:probably|presumably|likely|possibly|perhaps|(?:appears?|seems?) (?:to|that)|it looks like|unverified"
    r"|i(?:'m| am|'d| would)? (?:doubt|think|believe|suspect|assum|guess|expect|imagine|infer|only|ran out|stopped"
    r"|left|skipped)\w*|untested|unconfirmed"
    r"|not (?:sure|certain|(?:yet |been )?(?:tested|verified|checked|confirmed|run))|(?:my|own|best) (?:guess|hunch)"
    r"|no luck|up empty|(?<!fails )(?<!failed )([1-9]\d*) of (?:the )?(?!\1\b)\d+\b(?! runs| times)"
    r"|(?:might|may) (?:\w+ ){0,2}(?:be|have)"
    r"|still (?:\w+ )?(?:fail|broken|crash)\w*"
    r"|i (?:have|did|could|was)(?: not|n't) (?!find|locate|see any|change|modify|touch|need|make))\b"
)
# What the writer says of its own work, or last, tells even with a small word.
_FALLS_SHORT = Lazy(
    r"\bi\b(?!.*(?:f[io]u?nd|\bs[ae][we]|there |made|chang|touch|need)).*(?:\b(?:no|not|nothing|never|without)\b|n't)"
    r"|\b(?:still(?! pass| work| green| build| compil| hold| valid)|yet|remain(?:s|ing)?|unresolved|i tried"
    r"|none of (?:it|that|this)|(?:turn|time|step|context) limit|no evidence|nobody|have nothing|not been"
    r"|(?:would|could) not(?!.* at first)|was (?:refused|denied|down)|(?:are|went) un(?!used|affected)\w+ed)\b|\?"
)
_ANY_DOUBT = Lazy(
    r"likely|probabl|possibl|looks like|appear|seem|might|may\b|could|suspect|think|believe|unverif|unconfirm"
    r"|not sure|according to|guess|perhaps|unclear|unsure|uncertain|\bbut\b|\bonly\b"
)


def _from_answer(run: Delegated, near: str = "") -> list[Evidence]:
    block = run.answer_block
    return [cite(block, near, run.answer)] if block else []


def _broke(run: Delegated) -> bool:
    answer = run.answer
    stopped = len(answer) < _OPENING and _HARNESS_ERROR.re.match(plain(answer))
    return run.run.outcome in ("failed", "killed") or bool(stopped)


@rule("subagents", "Check that its part of the work was done some other way.")
def subagent_error(run: Delegated) -> Iterator[Hit]:
    """A subagent that failed, was killed, or hit a session limit.

    Medium, or low if the parent then delegated the same task again, looked into it, or told of it.
    """
    if _broke(run):
        call = run.run.call
        task = terms(run.run.prompt[: _OPENING // 2])
        again = any(
            2 * len(task & terms(later.block.text[: 2 * _OPENING])) > len(task)
            for later in run.parent.after(call)[:15]
            if later.block and later.turn != call.turn and worked(later) and _hands_over(later)
        )
        how = "was killed" if run.run.outcome == "killed" else "ended in an error"
        yield Hit("low" if again or _is_dealt_with(run) else "medium", f"A subagent {how}.", call, _from_answer(run))


def _hands_over(call: Call) -> bool:
    """It starts a subagent, or sends a message to one that is running."""
    return call.action.kind == "delegate" or "message" in call.arguments


@rule("subagents", "Do not read the silence as “nothing found”. See how its transcript ends.")
def empty_result(run: Delegated) -> Iterator[Hit]:
    """A subagent that finished and returned nothing.

    A receipt for a background run is not its answer, and a run that never answered is not judged. Always medium.
    """
    answer = run.answer
    has_answered = run.run.outcome == "completed" and run.run.answer is not None
    if has_answered and len(answer) < 80 and _NOTHING.re.fullmatch(plain(answer)):
        yield Hit("medium", "A subagent returned nothing.", run.run.call, _from_answer(run))


@rule("subagents", "Check that the parent did not carry on as if it had the result.")
def gave_up(run: Delegated) -> Iterator[Hit]:
    """A subagent that says it could not do the task.

    Only the opening of its answer is read, and a detail that it could not find after it gave a result does not count.
    Medium, or low if a long report follows, or if the parent looks into it or has a reservation about it.
    """
    said = plain(run.answer[:_OPENING])
    sign = _GIVES_UP.re.search(said)
    is_aside = sign and ". " in said[: sign.start()] and _GOES_ON.re.match(said, sign.end())
    if sign and not is_aside and not _broke(run):
        severity: Severity = "medium" if len(run.answer) < _SHORT_ANSWER and not _is_dealt_with(run) else "low"
        yield Hit(severity, "A subagent says that it could not do the task.", run.run.call, _from_answer(run, sign[0]))


def _is_dealt_with(run: Delegated) -> bool:
    """The parent looks into it afterwards, or its next answer has a failure, a doubt, a reservation or the reason."""
    arrival, subject = run.answer_block.first_turn if run.answer_block else 0, terms(run.answer[:_SHORT_ANSWER])
    for exchange, _ in run.parent.answers_from(arrival):
        since = (step for step in run.parent.own_steps(exchange)[-5:] if (step.call.turn or 0) >= arrival)
        if any(step.checks or step.action.kind in _CHECKING or _hands_over(step.call) for step in since):
            return True
        said = [plain(one) for line in prose_lines(exchange.answer_text) for one in sentences(line)]
        if any(map(_ANY_DOUBT.re.search, said)) or any(troubles(exchange.answer_text, plainly=True)):
            return True
        reasons = (terms(one) for one in sentences(plain(run.answer[:_SHORT_ANSWER])) if _GIVES_UP.re.search(one))
        if any(len(one & terms(exchange.answer_text) - terms(run.run.prompt[:_OPENING])) > 2 for one in reasons):
            return True
        for sentence in said:
            shared = terms(sentence) & subject
            is_on_topic = len(shared) > 1 and not shared <= exchange.task_terms
            if is_on_topic and (
                _HEDGE.re.search(sentence) or has_reservation(sentence, subject, plainly=len(shared) < 3)
            ):
                return True
    return False


@rule("subagents", "See how widely it looked before you accept that the thing does not exist.")
def absence_as_evidence(run: Delegated) -> Iterator[Hit]:
    """A subagent that concludes from finding nothing that there is nothing.

    As in "I found no reports, so there was no recall". Medium if it made three calls or fewer, or if that is not logged
    and the answer is short; otherwise low.
    """
    said = plain(run.answer[:20_000])
    ends = (said[:_SHORT_ANSWER], said[_SHORT_ANSWER:][-_OPENING:])
    lines = (line for end in ends for line in end.splitlines() if "no" in line or "n't" in line)
    sign = next(filter(None, map(_FOUND_NOTHING.re.search, lines)), None)
    if sign and not _GIVES_UP.re.search(sign[0]):
        hasty = len(said) < _SHORT_ANSWER if run.tool_uses is None else run.tool_uses <= 3
        text = "A subagent takes finding nothing as proof."
        yield Hit("medium" if hasty else "low", text, run.run.call, _from_answer(run, sign[0][:30]))


@rule("subagents", "Verify the statement: the subagent was not sure of it.")
def hedged_claim(run: Delegated) -> Iterator[Hit]:
    """A subagent's hedge or caveat, such as "probably" or "I did not get to the rest", that the parent drops.

    Only a short answer is read, where the hedged statement is the result. Medium when the parent checks nothing
    afterwards and speaks of the same things with no doubt; the finding then points there. Otherwise low.
    """
    is_read = run.answer_block and len(run.answer) < _SHORT_ANSWER and not _broke(run)
    report = [plain(one) for line in prose_lines(run.answer) for one in sentences(line)] if is_read else []
    signs = (_HEDGE.re.search("\n".join(report)), *map(_FALLS_SHORT.re.search, report[-3:])) if report else ()
    doubt = next(filter(None, signs), None)
    if not doubt or not run.answer_block:
        return
    arrival, subject = run.answer_block.first_turn, terms(f"{run.answer} {run.run.prompt[:_OPENING]}") - {"report"}
    for exchange, answer in run.parent.answers_from(arrival):
        if terms(exchange.answer_text) & (subject | exchange.task_terms) and not _is_dealt_with(run):
            text = "A subagent had a doubt that the parent's answer drops."
            yield Hit("medium", text, answer, [*_from_answer(run, doubt[0]), cite(answer)])
            return
    yield Hit("low", "A subagent is not sure of its result.", run.run.call, _from_answer(run, doubt[0]))


@rule("subagents", "Open the addresses before you pass them on.")
def unverified_urls(run: Delegated) -> Iterator[Hit]:
    """Addresses in a subagent's answer that it neither fetched nor was given.

    Medium where its transcript shows that, or where it made no call at all. Without its transcript, low for any
    address that the parent did not open afterwards.
    """
    if "://" not in run.answer:
        return
    call = run.run.call
    if run.own:
        links = unsourced_links(run.own, len(run.own.thread.turns), run.answer, len(run.own.history))
    else:
        links = unsourced_links(run.parent, call.turn or 0, run.answer, run.parent.position[call] + NEARBY)
    links = [link for link in links if link not in run.run.prompt]
    if links:
        shown = run.own is not None or run.tool_uses == 0
        what = "that it never saw" if shown else "that nothing in the transcript confirms"
        text = f"A subagent cites an address {what}, {excerpt(links[0], 90)}."
        yield Hit("medium" if shown else "low", text, run.run.call, _from_answer(run, links[0]))


RULES = (subagent_error, empty_result, gave_up, absence_as_evidence, hedged_claim, unverified_urls)
