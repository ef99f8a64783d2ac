"""Works out what each tool call does, once, for waste, audit and display.

`vocabulary` knows the agents' tools and `programs` the shell's. `output` reads what came back, and `failures`
judges it.
"""

from ctxprof.actions import output
from ctxprof.actions.activity import mark_activities
from ctxprof.actions.failures import mark_failures
from ctxprof.actions.paths import Project
from ctxprof.actions.prompts import prompts_of
from ctxprof.actions.tools import Interpreter
from ctxprof.agents import agent_named
from ctxprof.model.session import Call, Session, Thread

_PROCESS_ARGUMENTS = ("session_id", "cell_id", "bash_id", "shell_id", "task_id")


def annotate(session: Session) -> None:
    """Fill `action` and `failure` for every call, each turn's activity and each thread's prompts."""
    project, agent = Project(session.project), agent_named(session.agent)
    for thread in session.threads:
        interpreter = Interpreter(project, resets_folder=agent.subagents_reset_folder and bool(thread.parent))
        for call in thread.calls:
            call.action = interpreter.describe(call)
        _link_polls(thread)
        mark_failures(thread.calls)
        mark_activities(thread)
        thread.prompts = prompts_of(thread)


def _link_polls(thread: Thread) -> None:
    """Point each poll at the command whose output it fetches."""
    if not any(call.action.kind == "poll" for call in thread.calls):
        return
    running: dict[str, Call] = {}
    for call in thread.calls:
        if call.action.command is not None:
            if process := output.process_id(call):
                running[process] = call
        elif call.action.kind == "poll":
            named = (str(call.arguments[name]) for name in _PROCESS_ARGUMENTS if name in call.arguments)
            if starter := running.get(next(named, "")):
                call.action.follows, call.action.target = starter, starter.action.target
                call.action.family = starter.action.family
