"""Splits the time on the clock between the model, the tools and the user."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush, nlargest
from itertools import pairwise
from math import inf
from operator import attrgetter
from typing import Literal

from ctxprof.actions.vocabulary import asks_a_person
from ctxprof.agents import agent_named
from ctxprof.model.session import Call, Session, Thread
from ctxprof.model.timing import TimeStep, Timing

_SLOWEST = 10
# Seconds.
_LONGEST_REPLY = 3_600  # APIs give up sooner, so a longer gap is a machine asleep or records that are missing
_LONGEST_FILE_ACCESS = 30
_START_UP = 10  # that a tool's own timing may leave out
# When waits overlap, the moment goes to the lowest rank. A subagent's count only while its parent waits for nothing.
_MODEL, _QUESTION, _TOOL, _SUBAGENT_MODEL, _SUBAGENT_TOOL, _USER, _OTHER = range(7)
_PARTS: tuple[Literal["model", "tools", "user", "other"], ...] = (
    "model",
    "user",
    "tools",
    "model",
    "tools",
    "user",
    "other",
)
_REFUSALS = ("The user doesn't want to proceed", "The user doesn't want to take this action")


@dataclass(slots=True, eq=False, repr=False)
class _Wait:
    thread: Thread
    start: float
    end: float
    rank: int
    turn: int
    call: Call | None = None


def split_time(session: Session) -> Timing | None:
    waits: list[_Wait] = []
    for thread in session.threads:
        work = [*_model_waits(thread), *_tool_waits(thread, session.agent)]
        waits += work + _pauses(thread, work)
    busy = [wait for wait in waits if _PARTS[wait.rank] in ("model", "tools") and wait.end > wait.start]
    if not busy:
        return None

    steps = list(_share_out(waits))
    by_part = dict.fromkeys(_PARTS, 0.0)
    by_tool: dict[str, float] = defaultdict(float)
    for step in steps:
        by_part[step.part] += step.seconds
        if step.call:
            by_tool[step.call.name] += step.seconds
    slowest = nlargest(_SLOWEST, busy, key=lambda wait: wait.end - wait.start)
    return Timing(
        total=sum(by_part.values()),
        model=by_part["model"],
        tools=by_part["tools"],
        user=by_part["user"],
        other=by_part["other"],
        by_tool=dict(sorted(by_tool.items(), key=lambda item: -item[1])),
        slowest=[_step(wait, wait.end - wait.start) for wait in slowest],
        steps=steps,
    )


def _step(wait: _Wait, seconds: float) -> TimeStep:
    return TimeStep(wait.thread, wait.turn, seconds, wait.call, _PARTS[wait.rank])


def _model_waits(thread: Thread) -> Iterator[_Wait]:
    rank = _SUBAGENT_MODEL if thread.parent else _MODEL
    for index, turn in enumerate(thread.turns):
        if turn.ended and 0 <= turn.ended - (start := turn.started or turn.ended) <= _LONGEST_REPLY:
            yield _Wait(thread, start, turn.ended, rank, index)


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
            yield _Wait(thread, start, end, _QUESTION, call.block.turn)
            continue
        began = max(start, end - _longest_run(call, agent))
        yield _Wait(thread, began, end, rank, call.block.turn, call)
        if began > start:
            yield _Wait(thread, start, began, _USER, call.block.turn)


def _longest_run(call: Call, agent: str | None) -> float:
    """Coding agents ask before they run a tool, and do not log it. A call that outlasts this was waiting for that."""
    if agent is None or call.delegation:
        return inf
    if call.seconds is not None:
        return call.seconds + _START_UP
    if call.action.command is None:
        return _LONGEST_FILE_ACCESS if call.action.kind in ("read", "write", "edit") else inf
    if longest := agent_named(agent).longest_shell_seconds:
        milliseconds = call.arguments.get("timeout")
        return max(longest, min(milliseconds, 10**9) / 1_000 if type(milliseconds) is int else 0)
    return inf


def _waits_for_a_person(call: Call) -> bool:
    if call.is_error and call.result and call.result.text.startswith(_REFUSALS):
        return True
    return asks_a_person(call.name)


def _pauses(thread: Thread, work: list[_Wait]) -> list[_Wait]:
    """The time in which nothing ran: the user's if it ends with something that they typed."""
    if not work:
        return []
    in_order = sorted(work, key=attrgetter("start"))
    waits = [
        _Wait(thread, one.end, later.start, _OTHER, one.turn)
        for one, later in pairwise(in_order)
        if one.end < later.start
    ]
    if thread.parent is None:
        for prompt in thread.prompts[1:]:
            since, sent = thread.turns[prompt.start - 1].ended, prompt.block and prompt.block.time
            if since and sent and since < sent:
                waits.append(_Wait(thread, since, sent, _USER, prompt.start))
    return waits


def _share_out(waits: list[_Wait]) -> Iterator[TimeStep]:
    """Give each moment to one wait: of the lowest rank, and of those the first to end."""
    waits = sorted(waits, key=attrgetter("start"))
    running: list[tuple[int, float, int]] = []
    now = waits[0].start
    for index, next_start in enumerate([wait.start for wait in waits[1:]] + [inf]):
        heappush(running, (waits[index].rank, waits[index].end, index))
        while running and now < next_start:
            _, end, owner = running[0]
            if end > now:
                until = end if end < next_start else next_start
                yield _step(waits[owner], until - now)
                now = until
            if end <= now:
                heappop(running)
        now = next_start
