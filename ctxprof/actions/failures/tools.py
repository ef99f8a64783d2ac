"""The failure of a call that runs no command."""

import orjson

from ctxprof.actions.arguments import is_custom, strings
from ctxprof.actions.failures.messages import CAUSES, HEAD, OPENS_WITH_ERROR, SHORT, is_error_message
from ctxprof.actions.output import body, was_refused
from ctxprof.actions.wording import Lazy, words
from ctxprof.model.session import Action, Block, Call, Cause, Failure

_WRAPPING = 8  # lines that a harness may put around a one-line error
_DISOWNS = Lazy(r"n't know|unknown|deprecated|disabled|no longer|not (?:a |available|registered|supported|recogni)")
_UNREADABLE = Lazy(r"no such file|not found|not exist|denied|enoent|is a directory|(?:to|not) (?:read|open)|reading")
_TEXT_NOT_FOUND = Lazy(r"string|old.?text|expected lines|occurrences|edits\[")
_NO_MATCH = Lazy(r"\bno (?:\w+ )?(?:results?|match(?:es)?|files)\b|not find any")


def failed_tool(action: Action, call: Call, result: Block) -> Failure | None:
    if not (call.is_error or call.exit_code or _reads_as_error(call, result)):
        return None
    head = result.text[:HEAD].lower()
    if action.kind == "search" and _NO_MATCH.re.search(head):
        return None
    cause: Cause = next((cause for cause, wording in CAUSES.items() if wording.re.search(head)), "rejected")
    if action.kind == "edit" and cause != "declined" and _TEXT_NOT_FOUND.re.search(head):
        cause = "rejected"  # the error goes on to quote the file, which may say anything
    return Failure(cause, result)


def _reads_as_error(call: Call, result: Block) -> bool:
    if len(result.text) > SHORT:
        return result.text.startswith("Traceback (most recent") and call.action.kind != "read"
    if call.is_error is None and was_refused(call):
        return True
    if call.action.kind == "read" and result.text.count("\n") > _WRAPPING:
        return False
    text = body(result)
    head = text[:HEAD].lower()
    if call.action.kind == "read":  # the file itself may start with an error
        return "\n" not in text.strip() and is_error_message(text) and bool(_UNREADABLE.re.search(head))
    if call.action.kind in ("delegate", "poll"):  # these pass on what something else said
        return False
    if head.startswith("{"):
        return _is_error_object(text, call)
    if call.action.kind == "change" and _echoes(head, call):
        return False
    if is_error_message(text):
        return True
    return len(text) < HEAD and _disowns_the_tool(head, call)


def _echoes(said: str, call: Call) -> bool:
    """It repeats the text that it was given, such as a note that says "Cannot attend"."""
    return is_custom(call) and any(said.startswith(one.lower()) for one in strings(call) if " " in one)


def _disowns_the_tool(said: str, call: Call) -> bool:
    """Data seldom names the tool that fetched it."""
    name = call.name.lower()
    if name not in said or "\n" in said.strip() or name in str(call.arguments).lower():
        return False
    is_named = len(words(call.name)) > 1 or any(f"{mark}{name}{mark}" in said for mark in "'\"`")
    return is_named and bool(_DISOWNS.re.search(said))


def _is_error_object(text: str, call: Call) -> bool:
    if "rror" not in text and "false" not in text and not (len(text) < HEAD and "status" in text):
        return False
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        return text.startswith("{'error': '")  # printed by Python
    if any(value.get(key) is False for key in ("success", "ok")) or value.get("isError") is True:
        return True
    if len(value) == 1 and type(only := next(iter(value.values()))) is str and OPENS_WITH_ERROR.re.match(only.lower()):
        return True
    if call.action.kind == "change" and value.get("status") == "failed":
        return True
    if len(value) <= 3 and not value.keys().isdisjoint(("message", "detail")):
        code = value.get("status_code", value.get("status"))
        if type(code) is int and 400 <= code < 600:
            return True
    # A record with many fields is about something that failed, such as a job that was looked up.
    return len(value) <= 4 and (bool(value.get("error") or value.get("errors")) or value.get("status") == "error")
