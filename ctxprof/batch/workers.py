"""Runs one function on many transcripts: on every core, or on a Dask cluster."""

import gc
import os
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from ctxprof.errors import CtxprofError

if TYPE_CHECKING:
    from multiprocessing import Process
    from multiprocessing.connection import Connection

Task = TypeVar("Task")
Result = TypeVar("Result")


class Workers:
    """Processes that start one by one as they are needed, and serve until closed, since a new one is slow at first.

    The standard library's pools start all their processes at once, however little there is to do.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        self._most, self._scheduler = jobs or _cores(), scheduler
        self._processes: dict[Connection, Process] = {}

    def get_ready(self, warm_up: Callable[[], object]) -> None:
        """Work is likely to come, so the first worker starts now, and calls `warm_up` while this process goes on."""
        if self._most > 1 and not (self._scheduler or self._processes):
            self._start(warm_up)

    def run(
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Generator[tuple[int, Result], None, None]:
        """Each task's index and result, as they finish. After stopping early, close the workers."""
        function = partial(_run_and_free, function)
        if self._scheduler and tasks:
            from ctxprof.batch.cluster import on_cluster

            yield from on_cluster(function, tasks, self._scheduler)
        elif self._processes or min(self._most, len(tasks)) > 1:
            yield from self._on_cores(function, tasks)
        else:
            yield from enumerate(map(function, tasks))

    def close(self) -> None:
        for process in self._processes.values():
            process.kill()
        for pipe, process in self._processes.items():
            process.join()
            pipe.close()
        self._processes = {}

    def _on_cores(self, function: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[tuple[int, Result]]:
        from multiprocessing.connection import wait

        while len(self._processes) < min(self._most, len(tasks)):
            self._start()
        waiting = enumerate(tasks)
        busy: dict[Connection, int] = {}

        def give_work(pipe: "Connection") -> None:
            if numbered := next(waiting, None):
                busy[pipe], task = numbered
                pipe.send(partial(function, task))

        with _noticing_a_death():
            for pipe in self._processes:
                give_work(pipe)
        while busy:
            ready = wait(list(busy))
            for pipe in [one for one in busy if one in ready]:
                with _noticing_a_death():
                    index, (result, error) = busy.pop(pipe), pipe.recv()
                    give_work(pipe)
                if error:
                    raise error
                yield index, result

    def _start(self, warm_up: Callable[[], object] | None = None) -> None:
        from multiprocessing import Pipe, Process

        ours, theirs = Pipe()
        with theirs:
            process = Process(target=_serve, args=(theirs, warm_up), daemon=True)
            process.start()
        self._processes[ours] = process


def run_all(function: Callable[[Task], Result], tasks: Sequence[Task], *, jobs: int | None = None) -> list[Result]:
    """In the order of the tasks."""
    with closing(Workers(jobs)) as workers:
        results = dict(workers.run(function, tasks))
    return [results[index] for index in range(len(tasks))]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run_and_free(function: Callable[[Task], Result], task: Task) -> Result:
    try:
        return function(task)
    finally:
        # A session is full of cycles. With the collector off, all of it is still in the youngest generation.
        gc.collect(0)


@contextmanager
def _noticing_a_death() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError) as error:
        raise CtxprofError("a worker process was killed, perhaps for lack of memory; try --jobs 1") from error


def _serve(pipe: "Connection", warm_up: Callable[[], object] | None) -> None:
    import threading

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends the workers
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()
    if warm_up:
        with suppress(Exception):  # the first task meets the same error, and reports it
            warm_up()
    gc.freeze()
    with suppress(EOFError, OSError):  # the parent is gone
        while True:
            pipe.send(_outcome(pipe.recv()))


def _outcome(work: Callable[[], Result]) -> tuple[Result | None, Exception | None]:
    try:
        return work(), None
    except Exception as error:
        return None, error


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
