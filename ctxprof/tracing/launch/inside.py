"""Records the Python process that it is in, as a part of the run that `ctxprof record` began."""

import atexit
import json
import os
import sys

from ctxprof.tracing.http import clients, listeners
from ctxprof.tracing.http.record import RecordingListener, report_shortfall
from ctxprof.tracing.launch import LEADER_VARIABLE, RUN_VARIABLE
from ctxprof.tracing.recording.recorder import Recorder
from ctxprof.tracing.recording.trace_file import tell


class _Participant(Recorder):
    def _start(self, task: str | None, scenario: str | None) -> None:
        self._name_process()  # the run has its start already


def begin() -> None:
    if RUN_VARIABLE not in os.environ:
        return
    run = json.loads(os.environ[RUN_VARIABLE])
    recorder = _Participant(run["path"], run_id=run["run_id"], mask=run["mask"])
    listeners.whole_process.append(RecordingListener(recorder))
    clients.install()
    if os.environ.setdefault(LEADER_VARIABLE, str(os.getpid())) == str(os.getpid()):
        atexit.register(_end, recorder, run["offset"], os.getpid())


def _end(recorder: Recorder, offset: int, leader: int) -> None:
    if os.getpid() != leader:  # a fork
        return
    uncaught = getattr(sys, "last_type", None)
    recorder.stop(f"error: {uncaught.__name__}" if uncaught else None)
    if recorded := report_shortfall(recorder, offset):
        beside = f" as run {recorder.run_id}, after those already there" if offset else ""
        tell(f"recorded {recorded:,} model call{'s' * (recorded != 1)} in {recorder.path}{beside}")
