"""Tells a failure that the agent put right from one that it left."""

from posixpath import dirname

from ctxprof.actions.arguments import file_name, identifiers, is_bookkeeping, is_custom, programs, strings
from ctxprof.audit.run import CHANGING, LOOKING, NEARBY, Exchange, Run
from ctxprof.model.session import Call

_AT_ONCE = 3  # calls


def correction(run: Run, call: Call) -> Call | None:
    """The later call that got done what this one failed at, by a retry or in another way."""
    names = _subjects(call)
    for distance, later in enumerate(run.after(call)):
        if not run.worked(later) or (call.action.kind in CHANGING and later.action.kind in LOOKING):
            continue
        if later.block and not is_bookkeeping(later) and any(name in later.block.text for name in names):
            return later
        if later.turn != call.turn and _stands_in(run, call, later, at_once=distance < _AT_ONCE):
            return later
    return None


def _subjects(call: Call) -> list[str]:
    """The names of what a call is aimed at: its files, its program, or the first value among its arguments."""
    action = call.action
    if action.paths:
        return [file_name(path) for path in action.paths[:10]]
    if action.command is not None:
        return [" ".join(step[:2]) for step in programs(call)[-1:]] or [action.target[:80]]
    return [value for value in strings(call) if 4 <= len(value) <= 200][:1]


def _stands_in(run: Run, call: Call, later: Call, *, at_once: bool) -> bool:
    """Aimed at something else, it is the corrected or the second choice."""
    action, other = call.action, later.action
    if action.kind in ("write", "edit"):
        if run.failures[call].cause == "missing" and other.kind == action.kind:
            return at_once
        beside = other.kind == "write" and set(map(dirname, other.paths)) & set(map(dirname, action.paths))
        return at_once and bool(beside)
    if action.command is not None:
        return other.kind == action.kind != "change" and at_once
    if later.name != call.name:
        return other.kind == action.kind != "unknown" and action.kind not in CHANGING
    # A change to another record that exists is other work.
    return action.kind != "change" or run.failures[call].cause == "missing" or not identifiers(call)


def left_undone(run: Run, exchange: Exchange) -> list[Call]:
    """The calls that the exchange needed, which failed and were neither retried nor replaced before its end."""
    left = []
    for call in exchange.calls[-NEARBY:]:
        if call in run.failures and _was_needed(run, call, exchange):
            later = correction(run, call)
            if not later or run.position[later] >= exchange.calls_before:
                left.append(call)
    return left


def ended_on_failure(run: Run, exchange: Exchange) -> bool:
    """A needed call was left undone, and nothing was changed after it."""
    left = left_undone(run, exchange) if run.failures else []
    later = run.history[run.position[left[-1]] : exchange.calls_before] if left else []
    return bool(left) and not any(
        call.action.kind in CHANGING and run.worked(call) and not is_bookkeeping(call) for call in later
    )


def _was_needed(run: Run, call: Call, exchange: Exchange) -> bool:
    """A failed look is often how an agent explores. A failed change is not, nor a failure that ends the work."""
    action, cause = call.action, run.failures[call].cause
    if cause == "declined" or action.kind in ("poll", "delegate") or is_bookkeeping(call):
        return False
    if action.kind == "list" and not is_custom(call):
        return False
    is_last = call is exchange.calls[-1]
    if action.command is not None:
        return action.kind in ("write", "edit") or (
            is_last and action.kind not in ("read", "search") and len(programs(call)) < 2
        )
    if action.kind in CHANGING:
        return True
    if cause == "missing" and "://" not in action.target:
        return False  # that the thing is not there is an answer
    later = run.history[run.position[call] + 1 : exchange.calls_before]
    if cause == "unavailable" and is_custom(call) and later and all(one.action.kind in CHANGING for one in later):
        return True  # it went on to act without the data
    return is_last if action.kind == "unknown" else not any(map(run.worked, exchange.calls[-NEARBY:]))
