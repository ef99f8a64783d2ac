"""Sees what a model function returns, when that is a stream which the program has yet to read."""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, aclosing, closing
from typing import Any, NamedTuple

from ctxprof.tracing.recording import tee
from ctxprof.tracing.recording.bodies import HttpOutcome

_RESPONSE_ATTRIBUTES = ("http_response", "response", "_response")  # where the SDKs' streams and raw responses keep it
_FINAL_MESSAGE = ("get_final_message", "get_final_completion", "get_final_response")
_END = object()


class Watcher(NamedTuple):
    """One of the first four is told how each call ends."""

    returned: Callable[[Any], None]
    streamed: Callable[[list[Any]], None]
    responded: Callable[[HttpOutcome], None]
    failed: Callable[[BaseException], None]
    running: Callable[[], AbstractContextManager[object]]  # entered while the request may go out


def watch(watcher: Watcher, result: Any) -> Any:
    """The result, or a stand-in for it."""
    if _watch_response(watcher, result):
        return result
    if inspect.isgenerator(result):
        return _chunks(watcher, result)
    if inspect.isasyncgen(result):
        return _chunks_async(watcher, result)
    if hasattr(type(result), "__enter__") or hasattr(type(result), "__aenter__"):
        return _WatchedManager(watcher, result)
    watcher.returned(result)
    return result


def _watch_response(watcher: Watcher, holder: object) -> bool:
    try:
        found = [holder, *[getattr(holder, name, None) for name in _RESPONSE_ATTRIBUTES]]
    except Exception:  # a property may raise anything
        return False
    if response := next(filter(tee.is_response, found), None):
        tee.watch_response(response, watcher.responded)
    return response is not None


def _chunks(watcher: Watcher, generator: Any) -> Iterator[Any]:
    seen = []
    try:
        with closing(generator):
            while True:
                with watcher.running():
                    if (chunk := next(generator, _END)) is _END:
                        break
                seen.append(chunk)
                yield chunk
    except BaseException as error:
        _end_early(watcher, seen, error)
        raise
    watcher.streamed(seen)


async def _chunks_async(watcher: Watcher, generator: Any) -> AsyncIterator[Any]:
    seen = []
    try:
        async with aclosing(generator):
            while True:
                with watcher.running():
                    if (chunk := await anext(generator, _END)) is _END:
                        break
                seen.append(chunk)
                yield chunk
    except BaseException as error:
        _end_early(watcher, seen, error)
        raise
    watcher.streamed(seen)


def _end_early(watcher: Watcher, seen: list[Any], error: BaseException) -> None:
    if seen:
        watcher.streamed(seen)
    else:
        watcher.failed(error)


class _WatchedManager:
    """Stands in for what `messages.stream(...)` and its like return, in `with` and in `async with`."""

    def __init__(self, watcher: Watcher, manager: Any) -> None:
        self._watcher, self._manager = watcher, manager
        self._unwatched: Any = None  # a stream with no HTTP response behind it, such as a test's fake

    def __getattr__(self, name: str) -> Any:
        return getattr(self._manager, name)

    def __enter__(self) -> Any:
        try:
            with self._watcher.running():
                return self._entered(self._manager.__enter__())
        except BaseException as error:
            self._watcher.failed(error)
            raise

    async def __aenter__(self) -> Any:
        try:
            with self._watcher.running():
                return self._entered(await self._manager.__aenter__())
        except BaseException as error:
            self._watcher.failed(error)
            raise

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> Any:
        if self._unwatched is not None:
            self._watcher.returned(self._final_message())
        return self._manager.__exit__(kind, error, traceback)

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> Any:
        if self._unwatched is not None:
            self._watcher.returned(await self._final_message_async())
        return await self._manager.__aexit__(kind, error, traceback)

    def _entered(self, stream: Any) -> Any:
        self._unwatched = None if _watch_response(self._watcher, stream) else stream
        return stream

    def _final_message(self) -> Any:
        """Where there is none, the stream itself, which becomes a gap."""
        try:
            return getattr(self._unwatched, next(name for name in _FINAL_MESSAGE if hasattr(self._unwatched, name)))()
        except Exception:
            return self._unwatched

    async def _final_message_async(self) -> Any:
        try:
            return await self._final_message()
        except Exception:
            return self._unwatched
