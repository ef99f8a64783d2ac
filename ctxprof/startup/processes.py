"""Runs a command so that nothing which it starts outlives it."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

import psutil

from ctxprof.errors import CtxprofError

_MARK = "CTXPROF_STARTUP"  # in the environment, where it shows whose a process is after its parent has gone
_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 2
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def running(
    command: Sequence[str], environment: Mapping[str, str], given: str, output: IO[bytes]
) -> Iterator[subprocess.Popen[bytes]]:
    mark = os.urandom(8).hex()
    if not (program := shutil.which(command[0])):
        raise CtxprofError(f"{command[0]}: no such program; a shell's aliases and functions cannot be started")
    _adopt_orphans(True)
    process = subprocess.Popen(
        [program, *command[1:]],
        env={**os.environ, **environment, _MARK: mark},
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        start_new_session=True,
    )
    agent = psutil.Process(process.pid)
    try:
        assert process.stdin
        with suppress(OSError), process.stdin:  # it may have exited already
            process.stdin.write(given.encode())
        yield process
    finally:
        with _on_ending_signals(signal.SIG_IGN):  # a second Ctrl-C must not cut this short
            _end(agent, mark)
            process.wait()
            _adopt_orphans(False)


def _adopt_orphans(adopt: bool) -> None:
    """Linux can hand this process the children of those that have gone, which nothing else may mark as the agent's."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, int(adopt), 0, 0, 0)


@contextmanager
def interruptible() -> Iterator[None]:
    """Being told to end, or losing the terminal, unwinds the stack as Ctrl-C does."""
    with _on_ending_signals(signal.default_int_handler):
        yield


@contextmanager
def _on_ending_signals(handler: Callable[[int, Any], object] | signal.Handlers) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in _ENDING_SIGNALS}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)


def _end(agent: psutil.Process, mark: str) -> None:
    """They are asked first, so that they can remove their locks. As they close, they may start more."""
    family: set[psutil.Process] = set()
    for stop in (psutil.Process.terminate, psutil.Process.kill, psutil.Process.kill):
        family = set(filter(_is_alive, family | _started_by(agent, mark)))
        for one in family:
            with suppress(psutil.Error):
                stop(one)
        _wait(family)


def _wait(family: set[psutil.Process]) -> None:
    for _ in range(_GRACE_SECONDS * 20):
        if not any(map(_is_alive, psutil.wait_procs(family, timeout=0.05)[1])):
            return


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def _started_by(agent: psutil.Process, mark: str) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    for one in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if one.create_time() >= agent.create_time() and _belongs(one, agent, mark):
                found |= {one, *one.children(recursive=True)}
    return found


def _belongs(process: psutil.Process, agent: psutil.Process, mark: str) -> bool:
    """A server may have a session of its own, a cleared environment, or no parent, so any one sign will do."""
    if process.ppid() == os.getpid() or (sys.platform != "win32" and os.getsid(process.pid) == agent.pid):
        return True
    return process.environ().get(_MARK) == mark
