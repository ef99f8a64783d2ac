"""Question 1: did the agent use the wrong tool?"""

from collections.abc import Iterator

from ctxprof.actions.vocabulary import role_of
from ctxprof.actions.wording import Lazy
from ctxprof.audit.hit import Hit, cite, cite_failure, describe
from ctxprof.audit.run import Run, worked
from ctxprof.audit.text import is_compound
from ctxprof.model.rule import rule
from ctxprof.model.session import Call, Failure
from ctxprof.privacy import excerpt

_ADVICE = Lazy(
    r"\b(?:[Uu]se|[Cc]all|[Tt]ry|[Uu]sing|replaced by|in favou?r of) (?:the )?[`'\"]?([\w.-]{2,80}\w)([^.\n]{0,30})"
)
_SHORT_ERROR = 600


@rule("wrong_tool", "Check the tool list and the prompt for a name that misleads.")
def unknown_tool(run: Run) -> Iterator[Hit]:
    """A call to a tool that does not exist.

    The error says so, or the call failed and its name is not among the tools on offer. Low if the next call worked,
    otherwise medium.
    """
    for call, failed in run.mistakes():
        if does_not_exist(run, call, failed):
            recovered = any(map(worked, run.after(call)[:1]))
            text = f"There is no tool named {excerpt(call.name, 60)}."
            yield Hit("low" if recovered else "medium", text, call, [cite_failure(failed)])


def does_not_exist(run: Run, call: Call, failed: Failure) -> bool:
    if call.name in run.tool_names:
        return False
    # A coding agent's log names only some of its tools.
    return failed.cause == "unknown_tool" or (bool(run.tools) and run.session.agent is None)


@rule("wrong_tool", "Say in the tool's description when the other one applies.")
def redirected_tool(run: Run) -> Iterator[Hit]:
    """A call that the environment rejected in favour of another tool.

    The error names a tool to use instead. Low if the agent then used it, or got the first to work, otherwise medium.
    """
    for call, failed in run.mistakes():
        if other := tool_to_use(run, call, failed):
            obeyed = any(one.name == other or (one.name == call.name and worked(one)) for one in run.after(call))
            text = f"{describe(call)} was rejected in favour of {excerpt(other, 60)}."
            yield Hit("low" if obeyed else "medium", text, call, [cite(failed.result, other)])


def tool_to_use(run: Run, call: Call, failed: Failure) -> str | None:
    if len(failed.result.text) > _SHORT_ERROR or does_not_exist(run, call, failed):
        return None
    is_advice = "instead" in failed.result.text or "deprecated" in failed.result.text
    for name, rest in _ADVICE.re.findall(failed.result.text):
        unlisted = is_advice and (rest.lstrip("`'\" ").startswith("tool") or (is_compound(name) and not run.tools))
        if name != call.name and name not in call.arguments and (name in run.tool_names or unlisted):
            return str(name)
    return None


@rule("wrong_tool", "If the dedicated tool is better here, say so in the agent's instructions.")
def shell_for_tool(run: Run) -> Iterator[Hit]:
    """A shell command that does what a tool on offer does.

    A lone `cat` or `grep` beside a tool that reads or searches files. Always low, and reported once a thread for each
    of the two: the shell is often a fair choice.
    """
    for kind in ("read", "search"):
        commands = [call for call in run.calls if call.action.kind == kind and len(call.action.steps) == 1]
        if not commands:
            continue
        fitting = (name for name in sorted(run.tool_names) if role_of(name) == kind)
        tool = next((name for name in fitting if any(word in name.lower() for word in ("read", "grep", "file"))), None)
        if tool and commands[0].block:
            times = f"{len(commands)} times" if len(commands) > 1 else "once"
            text = f"The shell was used {times} to {kind} files, though {excerpt(tool, 60)} was on offer."
            yield Hit("low", text, commands[0], [cite(commands[0].block)])


RULES = (unknown_tool, redirected_tool, shell_for_tool)
