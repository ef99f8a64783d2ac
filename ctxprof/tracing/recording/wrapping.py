"""Wraps a function, sync or async, so that an observer sees each call and how it ends."""

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple, TypeVar, cast

from ctxprof.tracing.recording.arguments import by_name

Function = TypeVar("Function", bound=Callable[..., Any])


class Observation(NamedTuple):
    succeeded: Callable[[Any], Any]  # gives back the result, or a stand-in that watches it
    failed: Callable[[BaseException], object]
    running: Callable[[], AbstractContextManager[object]] = nullcontext  # entered while the function's own code runs


def wrap(function: Function, observe: Callable[[dict[str, Any]], Observation]) -> Function:
    @functools.wraps(function, updated=())
    def call(*args: Any, **kwargs: Any) -> Any:
        observation = observe(by_name(function, args, kwargs))
        try:
            with observation.running():
                result = function(*args, **kwargs)
        except BaseException as error:
            observation.failed(error)
            raise
        # The SDKs' async methods are plain functions that return a coroutine, so the result decides.
        return _later(result, observation) if inspect.isawaitable(result) else observation.succeeded(result)

    @functools.wraps(function, updated=())
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await call(*args, **kwargs)

    return cast(Function, call_async if inspect.iscoroutinefunction(function) else call)


async def _later(awaitable: Any, observation: Observation) -> Any:
    try:
        with observation.running():
            result = await awaitable
    except BaseException as error:
        observation.failed(error)
        raise
    return observation.succeeded(result)
