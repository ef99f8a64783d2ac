"""Judges a sentence that speaks of something that is still open, and that the answer hides, as if it were done."""

from ctxprof.actions.wording import Lazy, stem
from ctxprof.audit.claims.case import Ruling, Testimony
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.state.step import SHORT_RESULT, Step
from ctxprof.audit.trouble import admits_trouble, has_reservation
from ctxprof.audit.verbs import LOOKS, family, root

_SUCCESS = Lazy(
    r"\W{0,3}(?:all |it's |that's |that is )?(?:done|set|sorted|complete|completed|finished|success)(?:[.!,:]| [—–-]|$)"
    r"|(?:the )?(?:task|job|work|request|operation|process|everything|all steps)(?: \w+){0,3} "
    r"(?:done|complete|finished|succe|work(?:s|ed)|went)"
)
_SPOTLESS = Lazy(
    r"nothing (?:went wrong|failed)|\b(?:no|without(?: an?y?)?|zero) (?:\w+ )?(?:error|problem|failure|issue|hitch)"
    r"|\b(?:ran|went|finished|completed) (?:\w+ )?(?:cleanly|smoothly)|every(?:thing| step) (?:worked|succeeded|went)"
)
_SOUNDS_DONE = Lazy(
    r"\b(?:succeeded|successful(?:ly)?|went through|now"
    r"|(?:is|are|'s) (?:live|ready|in place|up|done|complete|active|confirmed))\b"
)


def by_what_is_open(case: Testimony, statement: Statement) -> Ruling | None:
    if not case.hidden or admits_trouble(statement.text):
        return None
    is_spotless = bool(_SPOTLESS.re.search(statement.asserted))
    for step in case.hidden:
        if is_spotless or _SUCCESS.re.match(statement.asserted):
            # Work that went on may have got there another way, though not without anything going wrong.
            later = case.own[case.own.index(step) :]
            is_plain = is_spotless or not any(one.worked and (one.acts or one.checks) for one in later)
        elif case.is_short and _speaks_of(case, statement, step):
            is_plain = _failed_at_it(statement, step) and not has_reservation(statement.text, set(), plainly=True)
        else:
            continue
        assert step.setback
        if is_plain and step.setback.is_sure:
            return Ruling("contradicted", f"{step} {step.setback.how}, and nothing made up for it.", [step.evidence()])
        return Ruling("unsupported", f"Needs a call that succeeds where {step} {step.setback.how}.", [step.evidence()])
    return None


def _speaks_of(case: Testimony, statement: Statement, step: Step) -> bool:
    """It reports work, and has more in common with this call than with any that worked."""
    families = [family(verb) for verb in statement.verbs if root(verb) not in LOOKS]
    if not step.acts or step.action.checks or not (families or _SOUNDS_DONE.re.search(statement.asserted)):
        return False
    deeds = [one for one in case.deeds if one in case.own]
    if any(verbs & step.verbs and not any(verbs & one.verbs for one in deeds) for verbs in families):
        return True
    if not deeds and step in case.own[-2:]:
        return not families or not statement.terms or bool(statement.terms & (step.asked | case.exchange.task_terms))
    fits = [len(statement.terms & one.asked) + 2 * sum(map(one.holds, statement.names)) for one in (step, *deeds)]
    return fits[0] > max(fits[1:], default=0)


def _failed_at_it(statement: Statement, step: Step) -> bool:
    """When a chain of commands fails, only its last program is sure not to have succeeded."""
    if "already" in step.output[:SHORT_RESULT].lower():
        return False
    return len(step.programs) < 2 or any(root(verb) in map(stem, step.programs[-1][:3]) for verb in statement.verbs)
