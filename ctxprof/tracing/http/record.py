"""`with ctxprof.record(path)`."""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from ctxprof.tracing.http import clients
from ctxprof.tracing.http.calls import ModelCall
from ctxprof.tracing.http.listeners import Listener, Report, listening
from ctxprof.tracing.recording.recorder import Recorder
from ctxprof.tracing.recording.trace_file import count_calls, tell

_WHAT_IS_SEEN = (
    "It records calls to the Anthropic, OpenAI and Gemini APIs and compatible ones that Python makes through httpx, "
    "httpx2 or aiohttp. It cannot record requests, urllib, boto3, gRPC, WebSockets, native code, or another program "
    "such as a coding agent."
)


class RecordingListener(Listener):
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def begin(self, call: ModelCall) -> Report | None:
        recorder = self._recorder
        if recorder.in_wrapped_call:
            return None
        if not call.api:
            recorder.log_missed_call()
            return None
        return functools.partial(recorder.log_outcome, recorder.log_body(call.body, api=call.api, host=call.host))


@contextmanager
def record(path: str | os.PathLike[str] | Recorder, **options: Any) -> Iterator[Recorder]:
    """Record the model calls that are made over HTTP inside the block, as one run. It gives the run's Recorder.

    `path` and the options are a Recorder's. Given a Recorder, such as the pytest fixture, it adds to that run.
    """
    with nullcontext(path) if isinstance(path, Recorder) else Recorder(path, **options) as recorder:
        clients.install()
        with listening(RecordingListener(recorder)):
            yield recorder
        report_shortfall(recorder, recorder.offset)


def report_shortfall(recorder: Recorder, offset: int) -> int:
    """Say so if a call was missed or none was seen. Returns how many were recorded."""
    if recorder.is_incomplete:  # which it has said
        return 0
    try:
        recorded, missed = count_calls(recorder.path, recorder.run_id, offset)
    except OSError as error:
        tell(f"{recorder.path}: {error.strerror}")
        return 0
    if missed:
        tell(f"{missed:,} of {recorded + missed:,} model calls could not be recorded. {_WHAT_IS_SEEN}")
    elif not recorded:
        tell(f"saw no model call. {_WHAT_IS_SEEN}")
    return recorded
