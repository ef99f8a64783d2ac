"""Runs one function on many transcripts on a Dask cluster."""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from importlib import metadata
from typing import TypeVar
from uuid import uuid4

from ctxprof import __version__
from ctxprof.errors import CtxprofError

Task = TypeVar("Task")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120  # a cluster that scales on demand may have to start machines first


def on_cluster(
    function: Callable[[Task], Result], tasks: Sequence[Task], address: str
) -> Generator[tuple[int, Result], None, None]:
    try:
        import distributed
    except ImportError as error:
        raise CtxprofError("--scheduler needs Dask: install ctxprof with its `cluster` extra") from error
    try:
        with distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
            # Asked through the standard library: a worker without ctxprof could not even unpack one of its functions.
            probe = client.submit(metadata.version, "ctxprof-cli", pure=False)
            if (version := probe.result(timeout=_WORKER_SECONDS)) != __version__:
                raise CtxprofError(f"the cluster has ctxprof {version}, and this is {__version__}")
            waiting = {}
            for index, task in enumerate(tasks):
                # Bound beforehand, because Dask looks inside arguments for tasks and keys of its own.
                waiting[client.submit(partial(function, task), key=f"ctxprof-{uuid4()}")] = index
            for future, result in distributed.as_completed(waiting, loop=client.loop, with_results=True):
                yield waiting.pop(future), result
    except CtxprofError:
        raise
    except Exception as error:  # Dask has many classes for a bad address, a lost worker and a closed scheduler
        raise CtxprofError(f"cannot use the cluster at {address}: {str(error) or 'no worker answered'}") from error
