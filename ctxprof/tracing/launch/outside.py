"""Becomes the program, so that its exit code, signals and terminal are its own."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ctxprof.errors import CtxprofError
from ctxprof.tracing.launch import LEADER_VARIABLE, RUN_VARIABLE
from ctxprof.tracing.recording.recorder import Recorder
from ctxprof.tracing.recording.trace_file import tell

_PYTHON = re.compile(r"(?i)(?:python|pypy|py)[\d.]*[tw]?(?:\.exe)?")
_ISOLATING = re.compile(r"-[a-zA-Z]*?([IES])")
_TAKES_A_VALUE = re.compile(r"-[a-zA-Z]*?([cmWX])(.*)")


def launch(output: str, command: Sequence[str], *, scenario: str | None, mask: bool) -> NoReturn:
    if not (program := shutil.which(command[0])):
        raise CtxprofError(f"{command[0]}: no such program; write it as `ctxprof record -o FILE -- python agent.py`")
    is_python = _PYTHON.fullmatch(Path(program).name)
    if is_python and (flag := _isolating_flag(command[1:])):
        raise CtxprofError(f"python -{flag} keeps the recorder out; leave it off, or use `with ctxprof.record(path)`")
    path = Path(output)
    if not path.is_dir() and not output.endswith(("/", os.sep)):
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)  # so that it is a file, whatever its suffix
        except OSError as error:
            raise CtxprofError(f"{output}: cannot write: {error.strerror}") from error
    recorder = Recorder(path, scenario=scenario, mask=mask)
    if not is_python:
        tell(f"{Path(program).name} is recorded only where it runs Python, and each such process reports as it ends")
    run = {"path": str(recorder.path), "run_id": recorder.run_id, "offset": recorder.offset, "mask": mask}
    search_path = [str(Path(__file__).with_name("site")), *filter(None, [os.environ.get("PYTHONPATH")])]
    env = {**os.environ, RUN_VARIABLE: json.dumps(run), "PYTHONPATH": os.pathsep.join(search_path)}
    env.pop(LEADER_VARIABLE, None)
    if sys.platform == "win32":  # where exec would return to the shell at once
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([program, *command[1:]], env=env))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(program, list(command), env)


def _isolating_flag(arguments: Sequence[str]) -> str | None:
    """The option, among Python's own, with which it would ignore PYTHONPATH or `sitecustomize`."""
    remaining = iter(arguments)
    for argument in remaining:
        if not argument.startswith("-") or argument in ("-", "--"):
            break
        valued = _TAKES_A_VALUE.match(argument)
        if found := _ISOLATING.match(argument[: valued.start(1)] if valued else argument):
            return found[1]
        if valued and valued[1] in "cm":
            break
        if valued and not valued[2]:
            next(remaining, None)
    return None
