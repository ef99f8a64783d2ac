"""Runs one function on many transcripts: on every core, or on a Dask cluster."""

import gc
import os
import signal
from collections.abc import Callable, Generator, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from ctxprof.errors import CtxprofError

Task = TypeVar("Task")
Result = TypeVar("Result")

_QUEUED_PER_PROCESS = 16  # enough to keep it busy; a future weighs more than most results
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120  # a cluster that scales on demand may have to start machines first


def run_all(
    function: Callable[[Task], Result], tasks: Sequence[Task], *, jobs: int | None = None, scheduler: str | None = None
) -> Generator[tuple[int, Result], None, None]:
    """Each task's index and result, as they finish. Closing the generator stops the work."""
    if scheduler and tasks:
        yield from _on_cluster(function, tasks, scheduler)
    elif (processes := min(jobs or _cores(), len(tasks))) > 1:
        yield from _on_cores(function, tasks, processes)
    else:
        for index, task in enumerate(tasks):
            yield index, _run_and_free(function, task)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run_and_free(function: Callable[[Task], Result], task: Task) -> Result:
    try:
        return function(task)
    finally:
        # A session is full of cycles. With the collector off, all of it is still in the youngest generation.
        gc.collect(0)


def _on_cores(
    function: Callable[[Task], Result], tasks: Sequence[Task], processes: int
) -> Generator[tuple[int, Result], None, None]:
    from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ProcessPoolExecutor, wait
    from multiprocessing import active_children

    others = set(active_children())
    pool = ProcessPoolExecutor(processes, initializer=_start_worker)
    try:
        submitted = ((pool.submit(_run_and_free, function, task), index) for index, task in enumerate(tasks))
        waiting = dict(islice(submitted, processes * _QUEUED_PER_PROCESS))
        while waiting:
            done, _ = wait(waiting, return_when=FIRST_COMPLETED)
            waiting.update(islice(submitted, len(done)))
            for future in done:
                yield waiting.pop(future), future.result()
    except BrokenExecutor as error:
        raise CtxprofError("a worker process was killed, perhaps for lack of memory; try --jobs 1") from error
    finally:
        for worker in set(active_children()) - others:
            worker.terminate()
        pool.shutdown()


def _start_worker() -> None:
    import threading

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends the workers
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()
    gc.freeze()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _on_cluster(
    function: Callable[[Task], Result], tasks: Sequence[Task], address: str
) -> Generator[tuple[int, Result], None, None]:
    try:
        import distributed
    except ImportError as error:
        raise CtxprofError("--scheduler needs Dask: install ctxprof with its `cluster` extra") from error
    from importlib import metadata
    from uuid import uuid4

    from ctxprof import __version__

    try:
        with distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
            # Asked through the standard library: a worker without ctxprof could not even unpack one of its functions.
            probe = client.submit(metadata.version, "ctxprof-cli", pure=False)
            if (version := probe.result(timeout=_WORKER_SECONDS)) != __version__:
                raise CtxprofError(f"the cluster has ctxprof {version}, and this is {__version__}")
            waiting = {}
            for index, task in enumerate(tasks):
                # Bound beforehand, because Dask looks inside arguments for tasks and keys of its own.
                waiting[client.submit(partial(_run_and_free, function, task), key=f"ctxprof-{uuid4()}")] = index
            for future, result in distributed.as_completed(waiting, loop=client.loop, with_results=True):
                yield waiting.pop(future), result
    except CtxprofError:
        raise
    except Exception as error:  # Dask has many classes for a bad address, a lost worker and a closed scheduler
        raise CtxprofError(f"cannot use the cluster at {address}: {str(error) or 'no worker answered'}") from error
