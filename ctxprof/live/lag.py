"""An agent calls its hook before the transcript is written out, so the answer may be missing from the file."""

import time

from ctxprof import readers
from ctxprof.live import state
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Session, Thread, Turn

PATIENCE_SECONDS = 2.0
_POLL_SECONDS = 0.05


def caught_up(transcript: str, answer: str) -> tuple[Session, bool]:
    """The session, and whether it ends with the answer. `answer` is empty if the agent did not pass it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        stamp = state.stamp(transcript)
        session = readers.read_path(transcript)
        if _ends_with(session.threads[0], answer):
            return session, True
        if time.monotonic() > deadline + PATIENCE_SECONDS:  # it is still growing
            return session, False
        while stamp == state.stamp(transcript):
            if time.monotonic() > deadline:
                return session, _add_answer(session, answer)
            time.sleep(_POLL_SECONDS)


def _last_said(thread: Thread) -> Block | None:
    spoken = ("user", "assistant", "tool_call", "tool_result")
    return next((block for block in reversed(thread.blocks) if block.segment in spoken), None)


def _ends_with(thread: Thread, answer: str) -> bool:
    """An agent may pass all that it said since the prompt, or only the last part of its last message."""
    last = _last_said(thread)
    if not last or last.segment != "assistant":
        return False
    logged, passed = "".join(last.text.split()), "".join(answer.split())
    return passed.endswith(logged) or logged.endswith(passed)


def _add_answer(session: Session, answer: str) -> bool:
    """Only where nothing else is seen to be missing: a result that is not there may be the one that proves it."""
    thread = session.threads[0]
    last, count = _last_said(thread), len(thread.turns)
    waiting = any(call.turn == count - 1 and not call.result for call in thread.calls)
    is_torn = any(one.kind == "torn" for one in session.diagnostics)
    if not answer or not last or last.segment != "tool_result" or waiting or is_torn:
        return False
    for block in thread.blocks:
        if block.end == count:
            block.end += 1
    thread.turns.append(Turn(None, thread.turns[-1].model, last.at, stop_reason="end_turn"))
    thread.blocks.append(Block("assistant", answer, last.at, Kind.REPLY, turn=count, start=count + 1, end=count + 1))
    return True
