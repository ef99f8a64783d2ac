"""Runs one function on many transcripts: on every core, or on a Dask cluster."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from ctxprof.errors import CtxprofError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Task = TypeVar("Task")
Result = TypeVar("Result")


class Workers:
    """Processes that start one by one as they are needed, and serve until closed, since a new one is slow at first.

    The standard library's pools start all their processes at once, however little there is to do.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        self._most, self._scheduler = jobs or _cores(), scheduler
        self._pipes: list[Connection] = []
        self._open = ExitStack()

    def get_ready(self, warm_up: Callable[[], object]) -> None:
        """Work is likely to come, so the first worker starts now, and calls `warm_up` while this process goes on."""
        if self._most > 1 and not (self._scheduler or self._pipes):
            self._start(warm_up)

    def run(self, function: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[tuple[int, Result]]:
        """Each task's index and result, as they finish. Workers here start at once; take all results, or close."""
        function = partial(_run_and_free, function)
        if self._scheduler and tasks:
            from ctxprof.batch.cluster import on_cluster

            return self._open.enter_context(closing(on_cluster(function, tasks, self._scheduler)))
        if not self._pipes and min(self._most, len(tasks)) < 2:
            return enumerate(map(function, tasks))
        while len(self._pipes) < min(self._most, len(tasks)):
            self._start()
        return _Round(self._pipes, [partial(function, task) for task in tasks]).results()

    def close(self) -> None:
        self._pipes = []
        self._open.close()

    def _start(self, warm_up: Callable[[], object] | None = None) -> None:
        from multiprocessing import Pipe, Process

        ours, theirs = Pipe()
        with theirs, _ctrl_c_deferred():
            process = Process(target=_serve, args=(theirs, warm_up), daemon=True)
            process.start()
            self._pipes.append(self._open.enter_context(ours))
            self._open.callback(process.join)
            self._open.callback(process.kill)


class _Round(Generic[Result]):
    """A worker has one task at a time, so that none waits behind a long one, and no pipe fills in both directions."""

    def __init__(self, pipes: Sequence["Connection"], work: Sequence[Callable[[], Result]]) -> None:
        self._waiting = enumerate(work)
        self._busy: dict[Connection, int] = {}
        for pipe in pipes:
            self._give_work(pipe)

    def results(self) -> Iterator[tuple[int, Result]]:
        from multiprocessing.connection import wait

        while self._busy:
            for pipe in self._busy.keys() & wait(list(self._busy)):
                with _noticing_a_death():
                    index, (result, error) = self._busy.pop(pipe), pipe.recv()
                if error:
                    raise error
                self._give_work(pipe)
                yield index, result

    def _give_work(self, pipe: "Connection") -> None:
        if numbered := next(self._waiting, None):
            self._busy[pipe], work = numbered
            with _noticing_a_death():
                pipe.send(work)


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
def _ctrl_c_deferred() -> Iterator[None]:
    """A worker inherits this, so that it cannot be interrupted before it has begun to ignore Ctrl-C."""
    with ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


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
