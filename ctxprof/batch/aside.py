"""Works something out on another core, in a copy of this process that has the whole session already."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import BinaryIO, NoReturn, TypeVar

Result = TypeVar("Result")


@contextmanager
def aside(compute: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Starts `compute`, and gives a function that waits for its result. That must be plain data.

    Where there is no copy, or the copy fails, the function computes it here, so results and errors are the same.
    """
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as answer:
        with os.fdopen(writing, "wb") as pipe:
            child = _fork()
            if child == 0:
                answer.close()
                _send(compute, pipe)
        try:
            yield cache(lambda: _receive(answer, compute))
        finally:
            if child:
                with suppress(ProcessLookupError, ChildProcessError):  # gone already, if SIGCHLD is ignored
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)


def _fork() -> int | None:
    """Forking is safe only on Linux and with one thread, and pays only with a second core."""
    if sys.platform == "linux" and threading.active_count() == 1 and len(os.sched_getaffinity(0)) > 1:
        with suppress(OSError):
            return os.fork()
    return None


def _send(compute: Callable[[], object], pipe: BinaryIO) -> NoReturn:
    try:
        pipe.write(pickle.dumps(compute()))
        pipe.close()
    finally:
        os._exit(0)  # no traceback, and none of the parent's buffers or exit handlers


def _receive(answer: BinaryIO, compute: Callable[[], Result]) -> Result:
    with suppress(EOFError, pickle.UnpicklingError):
        result: Result = pickle.load(answer)
        return result
    return compute()
