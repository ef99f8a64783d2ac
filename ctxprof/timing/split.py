"""Splits the time on the clock between the model, the tools and the user."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush, nlargest
from math import inf
from typing import NamedTuple

from ctxprof.model.cost import Step, Timing
from ctxprof.model.session import Call, Session, Thread

_SLOWEST = 10
# Seconds.
_LONGEST_REPLY = 3_600  # APIs give up sooner, so a longer gap is a machine asleep or records that are missing
_LONGEST_FILE_ACCESS = 30
_BASH_TIMEOUT = 600  # the most that Claude Code lets a command run, unless the call asks for more
_START_UP = 10  # that a tool's own timing may leave out
# When waits overlap, the moment goes to the lowest rank. A subagent's count only while its parent waits for nothing.
_MODEL, _QUESTION, _TOOL, _SUBAGENT_MODEL, _SUBAGENT_TOOL, _USER, _OTHER = range(7)
# The tools with which agents put a question or a plan to a person.
_ASKING_TOOLS = {"askuserquestion", "askuser", "exitplanmode", "requestuserinput", "question", "askfollowupquestion"}
_REFUSALS = ("The user doesn't want to proceed", "The user doesn't want to take this action")


class _Wait(NamedTuple):
    start: float
    end: float
    rank: int
    turn: int = 0
    call: Call | None = None


def split_time(session: Session) -> Timing | None:
    waits: list[_Wait] = []
    steps: list[tuple[float, Thread, _Wait]] = []
    for thread in session.threads:
        work = [*_model_waits(thread), *_tool_waits(thread, session.agent)]
        steps += [(wait.end - wait.start, thread, wait) for wait in work if wait.rank not in (_QUESTION, _USER)]
        waits += work + _pauses(thread, work)
    if not any(seconds for seconds, _, _ in steps):
        return None

    by_rank = [0.0] * (_OTHER + 1)
    by_tool: dict[str, float] = defaultdict(float)
    for wait, seconds in _share_out(waits):
        by_rank[wait.rank] += seconds
        if wait.call:
            by_tool[wait.call.name] += seconds
    slowest = nlargest(_SLOWEST, steps, key=lambda step: step[0])
    return Timing(
        total=sum(by_rank),
        model=by_rank[_MODEL] + by_rank[_SUBAGENT_MODEL],
        tools=by_rank[_TOOL] + by_rank[_SUBAGENT_TOOL],
        user=by_rank[_USER] + by_rank[_QUESTION],
        other=by_rank[_OTHER],
        by_tool=dict(sorted(by_tool.items(), key=lambda item: -item[1])),
        slowest=[Step(thread, wait.turn, seconds, wait.call) for seconds, thread, wait in slowest if seconds],
    )


def _model_waits(thread: Thread) -> Iterator[_Wait]:
    rank = _SUBAGENT_MODEL if thread.parent else _MODEL
    for index, turn in enumerate(thread.turns):
        if turn.ended and 0 <= turn.ended - (start := turn.started or turn.ended) <= _LONGEST_REPLY:
            yield _Wait(start, turn.ended, rank, index)


def _tool_waits(thread: Thread, agent: str | None) -> Iterator[_Wait]:
    rank = _SUBAGENT_TOOL if thread.parent else _TOOL
    for call in thread.calls:
        if call.block is None or call.block.turn is None or call.result is None:
            continue
        start, end = call.block.time, call.result.time
        if start and call.seconds and not (end and end > start):
            end = start + call.seconds
        if not (start and end and end > start):
            continue
        if _waits_for_a_person(call):
            yield _Wait(start, end, _QUESTION)
            continue
        began = max(start, end - _longest_run(call, agent))
        yield _Wait(began, end, rank, call.block.turn, call)
        if began > start:
            yield _Wait(start, began, _USER)


def _longest_run(call: Call, agent: str | None) -> float:
    """Coding agents ask before they run a tool, and do not log it. A call that outlasts this was waiting for that."""
    if agent is None or call.delegation:
        return inf
    if call.seconds is not None:
        return call.seconds + _START_UP
    if call.action.command is None:
        return _LONGEST_FILE_ACCESS if call.action.kind in ("read", "write", "edit") else inf
    if agent == "claude-code":
        milliseconds = call.arguments.get("timeout")
        return max(_BASH_TIMEOUT, min(milliseconds, 10**9) / 1_000 if type(milliseconds) is int else 0)
    return inf


def _waits_for_a_person(call: Call) -> bool:
    if call.is_error and call.result and call.result.text.startswith(_REFUSALS):
        return True
    return call.name.lower().replace("_", "") in _ASKING_TOOLS


def _pauses(thread: Thread, work: list[_Wait]) -> list[_Wait]:
    """The time in which nothing ran: the user's if it ends with something that they typed."""
    if not work:
        return []
    waits = [_Wait(min(wait.start for wait in work), max(wait.end for wait in work), _OTHER)]
    if thread.parent is None:
        for prompt in thread.prompts[1:]:
            since, sent = thread.turns[prompt.start - 1].ended, prompt.block and prompt.block.time
            if since and sent and since < sent:
                waits.append(_Wait(since, sent, _USER))
    return waits


def _share_out(waits: list[_Wait]) -> Iterator[tuple[_Wait, float]]:
    """Give each moment to one wait: of the lowest rank, and of those the first to end."""
    waits = sorted(waits, key=lambda wait: wait.start)
    running: list[tuple[int, float, int]] = []
    now = waits[0].start
    for index, next_start in enumerate([wait.start for wait in waits[1:]] + [inf]):
        heappush(running, (waits[index].rank, waits[index].end, index))
        while running and now < next_start:
            _, end, owner = running[0]
            if end > now:
                until = min(end, next_start)
                yield waits[owner], until - now
                now = until
            if end <= now:
                heappop(running)
        now = next_start
