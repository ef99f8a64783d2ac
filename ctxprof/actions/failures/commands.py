"""The failure of a command or a check, whose exit code may be hidden."""

from ctxprof.actions.exit_status import vouched_for
from ctxprof.actions.failures.messages import CAUSES, HEAD, SHORT, is_error_message
from ctxprof.actions.output import body, exit_code, was_refused
from ctxprof.actions.programs import effect_of
from ctxprof.actions.summaries import TAIL, error_line, red_summary, tells_of_success
from ctxprof.actions.wording import Lazy
from ctxprof.model.prose import Prose
from ctxprof.model.session import Action, Block, Call, Failure

_EXITED = Lazy(r"(?im)^\W?((?:\w+ )?exit(?:ed)?(?: with)?[ _](?:status|code)[:= ]{1,2}[1-9]\d{0,2})\W{0,3}\Z")
_ERROR_LINE = Lazy(r"(?i)error\b|fatal|fail|denied|not found|no such|cannot|rejected")


def failed_command(action: Action, call: Call, result: Block) -> Failure | None:
    if call.is_error is False and action.kind in ("read", "search", "list"):
        return None
    code = exit_code(call)
    if code or call.is_error or (code is None and was_refused(call)):
        return _stated_failure(action, result, code)
    return _hidden_failure(action, call, result, code)


def _stated_failure(action: Action, result: Block, code: int | None) -> Failure | None:
    """The file has an exit code, a flag or a refusal."""
    kind = action.kind
    head = result.text[:HEAD].lower()
    if CAUSES["declined"].re.search(head):
        return Failure("declined", result)
    if not code and len(result.text) < HEAD and CAUSES["unknown_tool"].re.search(head):
        return Failure("unknown_tool", result)
    compares = kind == "search" or (kind == "list" and any("diff" in step[:2] for step in action.steps))
    if compares and code in (1, None) and "no such" not in head:
        return None  # how grep says "no match", and diff "they differ"
    return Failure("command", result, Prose(red_summary(result)))


def _hidden_failure(action: Action, call: Call, result: Block, code: int | None) -> Failure | None:
    """Only the output can show it."""
    kind = action.kind
    may_state_code = (
        code is None
        and "xit" in result.text[-60:]
        and kind in ("change", "check", "unknown")
        and "$?" not in (action.command or "")
    )
    if may_state_code and (stated := _EXITED.re.search(result.text[-60:])):
        return Failure("command", result, Prose(stated[1]))
    # A pipe hides the exit code of the command before it.
    if action.checks and (sign := red_summary(result)):
        return Failure("command", result, Prose(sign))
    if kind in ("change", "check") or (code is None and call.is_error is None and kind not in ("read", "search")):
        text = body(result)
        if len(text) < SHORT and is_error_message(text) and not tells_of_success(text.partition("\n")[2]):
            return Failure("command", result)
    is_piped = kind in ("change", "check") and "|" in (action.command or "")
    if is_piped and (sign := error_line(result)) and _only_trims(action):
        return Failure("command", result, Prose(sign))
    return None


def _only_trims(action: Action) -> bool:
    """The command ends by cutting down the output of its last program, whose exit code is lost."""
    working = [step for step in action.steps if step[0] not in ("tail", "head", "tee", "true", "echo")]
    is_one_kind = len({step[0] for step in working}) == 1 and effect_of(working[-1]) != "list"
    return is_one_kind and working[-1] not in vouched_for(action.command or "")


def complaint(failure: Failure) -> str:
    """Where the end of a command's output first speaks of an error."""
    text = body(failure.result) if failure.cause == "command" else ""
    found = _ERROR_LINE.re.search(text, max(0, len(text) - TAIL))
    return text[found.start() : found.start() + 30].partition("\n")[0] if found else ""
