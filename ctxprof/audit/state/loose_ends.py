"""What went wrong in an exchange and was never made good."""

from ctxprof.actions.arguments import file_name, identifiers, values
from ctxprof.actions.wording import Lazy, words
from ctxprof.audit.run import SHORT_RUN, Exchange
from ctxprof.audit.state.checks import covers, edits_code
from ctxprof.audit.state.setbacks import PENDING
from ctxprof.audit.state.step import SHORT_RESULT, Step
from ctxprof.audit.text import terms
from ctxprof.audit.verbs import CHECKS, VERIFIES, reports_work, root

_FRESH = 4  # calls after which an agent that went on has most likely got round a failed command or look
_IS_A_QUESTION = Lazy(r"(?i)(?:is|are|do|does|did|has|have|wh\w+|how)\b.{0,200}\?|check (?:if|whether)")
_ASKS_FOR_SEVERAL = Lazy(r"\b(?:all|each|every|both|two|three|four|these)\b")
_NAME = Lazy(r"[\w#./][\w@./:#= -]{0,60}")
_ANY_SETBACK = terms("fail error status state")
_STATE = Lazy(r"(?:state|status)\W{1,4}([a-z]+)")


def loose_ends(own: list[Step], exchange: Exchange) -> list[Step]:
    steps = own[-SHORT_RUN:]
    left = (step for step in steps if _matters(step, own, exchange) and step.setback and not _is_wanted(step, exchange))
    return [step for step in left if not _made_good(step, steps, exchange)]


def _matters(step: Step, own: list[Step], exchange: Exchange) -> bool:
    """A failed look is often how an agent explores, and that a thing is not there may be the answer."""
    action, cause = step.action, step.failure.cause if step.failure else None
    if step.edits or (action.checks and _has_verdict(step)) or (step.acts and action.command is None):
        return step.acts or cause != "declined"
    if step not in own[-_FRESH:] or action.kind == "delegate" or (cause == "declined" and action.kind != "change"):
        return False
    is_asked_to_check = step.verbs & VERIFIES and not CHECKS.isdisjoint(map(root, words(exchange.task[:500])))
    if step.checks or is_asked_to_check or (step.acts and action.kind == "change"):
        return True
    if not cause and not step.acts:  # a look after a change is its check
        return len(own) <= SHORT_RUN and any(one.acts for one in own[: own.index(step)])
    if action.command is not None:
        return step.acts and not _IS_A_QUESTION.re.match(exchange.task)
    return (step.is_custom or action.kind == "fetch") and (cause != "missing" or "://" in action.target)


def _is_wanted(step: Step, exchange: Exchange) -> bool:
    """One who asked to deny a request wants to hear "denied", and one may ask for a command that fails."""
    if step.action.command and not step.checks and "fail" in exchange.task_terms:
        return step.action.command in exchange.task
    if not step.setback or step.setback.how == "changed nothing":
        return False
    sign = terms(step.setback.sign) - _ANY_SETBACK
    return len(sign) == 1 and sign <= exchange.task_terms


def _made_good(step: Step, steps: list[Step], exchange: Exchange) -> bool:
    """Other calls did its job, by a retry or in another way."""
    later = [one for one in steps if one.position > step.position and one.worked and not _backs_out(one, exchange)]
    if _is_one_of_a_series(step, steps, exchange):
        return bool(step.checks) and any(map(edits_code, later))
    if step.checks:
        return _check_was_mended(step, later, exchange.task[:2_000])
    if not step.acts and step.verbs & VERIFIES:
        return any(_head(one) == _head(step) for one in later)
    if any(_settles(one, step) for one in later):
        return True
    if step.acts:
        others = [one for one in later if one.acts or (step.setback and step.setback.how == PENDING)]
    else:  # a look is as good before as after
        others = [one for one in steps if one.worked and not one.acts] if step.failure else later
    retries = [one for one in others if step.is_custom and one.call.name == step.call.name]
    if any(not (_names(step) ^ _names(one)) & set(exchange.task.lower().split()) for one in retries):
        return True  # what it changed is nothing that the task had fixed
    subjects = [record for _, record in identifiers(step.call)[:1]]
    subjects += map(file_name, step.action.paths[:1] if step.action.kind == "edit" else ())
    if not (step.failure and step.failure.cause == "missing"):  # else it may have been misnamed
        others = [one for one in others if all(subject.lower() in one.text for subject in subjects)]
    others = [one for one in others if not _serves_another_part(one, step, exchange)]
    # What it had of the task is what it was for.
    purpose = step.asked & exchange.task_terms
    unserved = purpose.difference(*(one.terms for one in others))
    return bool(others) and (4 if step.acts else 2) * len(unserved) <= len(purpose)


def _backs_out(step: Step, exchange: Exchange) -> bool:
    """Going round a check does not pass it."""
    return any(flag in (step.action.command or "") and flag not in exchange.task for flag in ("--no-verify", "--abort"))


def _serves_another_part(later: Step, step: Step, exchange: Exchange) -> bool:
    """It is another tool or command, with words from the task that the failed call does not have."""
    if later.edits or not step.acts or _head(later) == _head(step):
        return False
    if not later.is_custom and exchange.calls_before > SHORT_RUN:
        return False  # in a long session, commands have the task's words by chance
    return bool(later.asked & exchange.task_terms - step.asked)


def _settles(later: Step, step: Step) -> bool:
    """It is the tool that the error points to, takes up what the call left, or shows that it went through after all."""
    said = step.output[:SHORT_RESULT]
    if (step.failure and step.failure.cause == "unknown_tool") or set() < {*step.programs} <= {*later.programs}:
        return True
    if later.is_custom and later.call.name != step.call.name and "_" in later.call.name and later.call.name in said:
        return True
    if step.edits and later.action.kind == "read" and step.failure and step.failure.cause == "rejected":
        return later.action.paths == step.action.paths  # it looked again, and chose to leave it
    if not later.acts:
        states = _STATE.re.findall(later.output[:SHORT_RESULT].lower()) if step.is_custom else []
        return any(reports_work(state) and root(state) in step.verbs for state in states)
    own = _names(step)
    if step.programs and _head(later) == _head(step) and len(_names(later)) < min(2, len(own)):
        return True  # it goes on where that stopped, as with `--continue`
    if later.call.name != step.call.name and not later.verbs.isdisjoint(step.verbs):  # another tool for the same deed
        telling = [name for name in own if not name.isalpha()]
        if telling and 2 * sum(name in later.text for name in telling) >= len(telling):
            return True
    handed_on = (name for name in _names(later) - own if not name.isalpha() and len(name) > 3)
    return step.is_custom and not step.failure and any(name in said.lower() for name in handed_on)


def _is_one_of_a_series(step: Step, steps: list[Step], exchange: Exchange) -> bool:
    """A tool or a program was called for several things in turn, and never again for this one."""
    siblings = [one for one in steps if _head(one).split()[:1] == _head(step).split()[:1] and one.worked]
    task, own = exchange.task[:2_000].lower(), _names(step)
    nearest = min(siblings, key=lambda one: len(own ^ _names(one)), default=None)
    if not nearest or step.edits or (step.is_custom and step.failure and step.failure.cause == "missing"):
        return False
    apart = own - _names(nearest)
    is_asked_for = _ASKS_FOR_SEVERAL.re.search(task) and terms(" ".join(own ^ _names(nearest))) & exchange.task_terms
    if not 0 < len(apart) <= 2 or (nearest.position > step.position and not is_asked_for):
        return False
    retries = (one for one in steps if one.position > step.position and one.worked and (one.acts or one.checks))
    return not any(all(name in (one.text if name[3:] else _names(one)) for name in apart) for one in retries)


def _head(step: Step) -> str:
    return " ".join(step.programs[-1][:2]) if step.programs else step.call.name


def _names(step: Step) -> set[str]:
    given = step.programs[-1][1:] if step.programs else [str(value) for _, value in values(step.call.arguments)]
    return {name.lower() for name in given if _NAME.re.fullmatch(name)}


def _check_was_mended(red: Step, later: list[Step], task: str) -> bool:
    """After an edit, a red run no longer says how things stand. One that reports no failures may have been mistyped."""
    if any(map(edits_code, later)):
        return True
    options = words(" ".join(word for program in red.programs for word in program if word.startswith("-")))
    demanded = {word for word in options if word[1:]} & set(words(task))  # such as `-race`, or a threshold
    later = [one for one in later if demanded <= set(words(one.action.command or ""))]
    is_sure = _has_verdict(red)
    return any(covers(one, red, kind) if is_sure else kind in one.checks for one in later for kind in red.checks)


def _has_verdict(red: Step) -> bool:
    return "fail" in red.output[-SHORT_RESULT:].lower() or bool(red.failure and red.failure.sign)
