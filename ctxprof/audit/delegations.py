"""The subagent runs of a thread."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ctxprof.actions.arguments import strings
from ctxprof.actions.output import body
from ctxprof.audit.run import Run
from ctxprof.model.audit import SubagentRun
from ctxprof.model.prose import Prose
from ctxprof.model.session import Block, Call, Delegation


class Delegated(NamedTuple):
    """A subagent run as its rules see it."""

    parent: Run
    run: SubagentRun
    answer_block: Block | None  # the parent's block that brought the answer
    own: Run | None  # its own transcript
    tool_uses: int | None

    @property
    def answer(self) -> str:
        """Nothing, unless the run came to its end."""
        return self.run.answer.private if self.run.answer and self.run.outcome == "completed" else ""


def delegations(parent: Run, runs: dict[str, Run]) -> Iterator[Delegated]:
    for call in parent.calls:
        if call.action.kind != "delegate" and not _asks_an_agent(call):
            continue
        logged = _with_teammates_answer(parent, call, call.delegation or _derive(call))
        failed = parent.failures.get(call)
        outcome = logged.status or ("failed" if failed else "running" if logged.answer is None else "completed")
        if failed and failed.cause == "declined":
            outcome = "declined"
        answer, seconds = None if logged.answer is None else Prose(logged.answer), _seconds(call, logged)
        description, child = Prose(logged.description), logged.thread
        run = SubagentRun(parent.thread, call, logged.prompt, description, outcome, answer, seconds, child)
        own = runs.get(logged.thread.id) if logged.thread else None
        tool_uses = len(own.calls) if own else logged.tool_uses
        yield Delegated(parent, run, logged.answer_block or call.result, own, tool_uses)


def _asks_an_agent(call: Call) -> bool:
    """A user's own tool, such as `ask_agent`, that is given a task in words."""
    is_named_so = call.action.kind == "unknown" and call.name.lower().endswith("agent")
    return is_named_so and any(" " in value for value in strings(call))


def _derive(call: Call) -> Delegation:
    """Where the format says nothing of subagents, the longest argument is the prompt and the result the answer."""
    prompt = max(strings(call), key=len, default="")
    description = call.action.caption.private
    return Delegation(prompt, description, answer=body(call.result) if call.result else None, seconds=call.seconds)


def _with_teammates_answer(parent: Run, call: Call, logged: Delegation) -> Delegation:
    """A teammate has no end of its own: it answers in a message, and the harness's notes about it are JSON."""
    name = call.arguments.get("name")
    if logged.answer is not None or type(name) is not str:
        return logged
    for block, said in parent.teammates_messages.get(name, ()):
        if block.start > (call.turn or 0) and not said.startswith("{"):
            return replace(logged, status="completed", answer=said, answer_block=block)
    return logged


def _seconds(call: Call, logged: Delegation) -> float | None:
    if logged.seconds is not None or logged.answer is None:
        return logged.seconds
    end = logged.answer_block or call.result
    if call.block and end and call.block.time is not None and end.time is not None and end.time > call.block.time:
        return end.time - call.block.time
    return None
