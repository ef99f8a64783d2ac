"""Whether a call failed, and why. Many failures carry no flag, and many good results mention errors."""

from ctxprof.actions.failures.commands import failed_command
from ctxprof.actions.failures.tools import failed_tool
from ctxprof.model.session import Call


def mark_failures(calls: list[Call]) -> None:
    """A command that outlives its call ends in a later poll, whose failure is then the command's."""
    last_polls = {call.action.follows: call for call in calls if call.action.follows and call.result}
    for call in calls:
        action, ending = call.action, last_polls.get(call, call)
        if ending.result and not action.follows:
            judge = failed_command if action.command is not None or action.checks else failed_tool
            call.failure = judge(action, ending, ending.result)
