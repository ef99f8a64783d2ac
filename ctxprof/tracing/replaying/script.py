"""One run of a transcript, as the steps and tool results that a replay goes through."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ctxprof import readers
from ctxprof.errors import CtxprofError
from ctxprof.model.lookup import find_thread
from ctxprof.model.recording import Attempt, ToolRun
from ctxprof.model.session import Block, Session, Thread, Turn
from ctxprof.privacy import MASK
from ctxprof.tracing.recording.bodies import responses_in
from ctxprof.tracing.replaying import departures

Trace = str | os.PathLike[str]


class ReplayError(CtxprofError):
    """A replay cannot go on: the recording has run out, or the run has departed from it."""

    def __init__(self, message: str, step: int | None = None) -> None:
        super().__init__(message)
        self.step = step


def masked_error(what: str, step: int | None = None) -> ReplayError:
    advice = "record again with mask=False or --no-mask, or replay with allow_masked=True"
    return ReplayError(f"{what} has {MASK} in place of a credential; {advice}", step)


@dataclass(slots=True, eq=False)
class ReplayStep:
    attempt: Attempt
    thread: Thread | None = None  # None for a request that failed
    index: int = 0  # of the turn in its thread
    number: int = 0  # from 1. A failure has that of the reply after it.
    news: list[str] = field(default_factory=list)  # what the user and the tools added since the reply before
    output: list[Block] = field(default_factory=list)

    @property
    def model(self) -> str:
        return (self.attempt.turn and self.attempt.turn.model) or ""

    @property
    def reply(self) -> Any:
        """As it was returned, or for a stream as it would have been whole. None if only blocks are known."""
        attempt = self.attempt
        return attempt.reply if attempt.reply is not None else attempt.turn and attempt.turn.reply


class Script:
    def __init__(self, trace: Trace, run: str | None) -> None:
        self.session = _read(_only_trace_in(Path(trace)) or os.fspath(trace))
        self.thread = _choose(self.session, run)
        self.recording = self.thread.recording
        self.has_requests = bool(self.recording and self.recording.whole)

    def steps(self) -> list[ReplayStep]:
        """In the order of their requests, with those that failed over HTTP."""
        answered = self._steps_of_turns()
        if not self.recording:
            steps = [answered[turn] for turn in self.thread.turns if turn.reply or answered[turn].output]
        else:
            steps = []
            for attempt in self.recording.attempts:
                if attempt.turn in answered:
                    steps.append(answered[attempt.turn])
                    steps[-1].attempt = attempt
                elif "api" in attempt.settings and (attempt.error or attempt.reply or attempt.events):
                    steps.append(ReplayStep(attempt))
        number = 1
        for step in steps:
            step.number, attempt = number, step.attempt
            number += bool(step.thread)
            if self.has_requests:
                step.news = departures.newest_texts(map(attempt.history.__getitem__, reversed(range(attempt.length))))
            for response in responses_in({"reply": step.reply, "events": attempt.events}):
                response |= {name: value for name, value in attempt.echo.items() if value}
        return steps

    def _steps_of_turns(self) -> dict[Turn | None, ReplayStep]:
        steps: dict[Turn | None, ReplayStep] = {}
        for thread in self.session.threads:
            steps |= {turn: ReplayStep(Attempt(turn), thread, index) for index, turn in enumerate(thread.turns)}
            for block in thread.blocks:
                if block.turn is not None:
                    steps[thread.turns[block.turn]].output.append(block)
                elif block.start < block.end and not block.copied and not self.has_requests:
                    steps[thread.turns[block.start]].news += departures.texts([block])
        return steps

    def tool_runs(self) -> list[ToolRun]:
        if self.recording and self.recording.tool_runs:
            return list(self.recording.tool_runs)
        results = [(call, call.result.text) for call in self.thread.calls if call.result]
        return [
            ToolRun(call.name, call.arguments, text, None, self.has_requests and MASK in text) for call, text in results
        ]


def _only_trace_in(folder: Path) -> str | None:
    """Recording to a folder and replaying from it go together."""
    found = list(folder.glob("*.jsonl")) if folder.is_dir() else []
    return str(found[0]) if len(found) == 1 else None


def _read(path: str) -> Session:
    try:
        return readers.read_path(path)
    except readers.UnansweredSessionError as error:  # a run whose only call failed can be replayed too
        if not (error.session.threads or error.session.unstarted):
            raise
        return error.session


def _choose(session: Session, run: str | None) -> Thread:
    if unstarted := [one for one in session.unstarted if one.id == run or not (run or session.threads)]:
        return unstarted[-1]
    runs = [thread.id for thread in session.threads if thread.recording]
    if run is None and len(runs) > 1:
        raise ReplayError(f"{session.file} holds {len(runs)} runs; choose one, such as the last: run={runs[-1]!r}")
    return find_thread(session, run)
