"""httpx and httpx2, which the vendors' SDKs use."""

import functools
from collections.abc import AsyncIterator, Callable, Iterator
from datetime import timedelta
from typing import Any

from ctxprof.tracing.http.clients.patching import patch
from ctxprof.tracing.http.listeners import Flight, intercept
from ctxprof.tracing.recording.bodies import HttpOutcome
from ctxprof.tracing.recording.tee import watch_response


def hook(library: Any) -> None:
    patch(library.Client, "send", functools.partial(_around, library))
    patch(library.AsyncClient, "send", functools.partial(_around_async, library))


def _around(library: Any, send: Any) -> Callable[..., Any]:
    def hooked(client: Any, request: Any, **options: Any) -> Any:
        if not (flight := _intercept(request)):
            return send(client, request, **options)
        with flight.sending():
            if not flight.answer:
                response = send(client, request, **options)
            else:
                response = _replayed(library, request, flight, _SyncBody, library.SyncByteStream)
                if not options.get("stream"):
                    response.read()
        return _watched(library, response, flight)

    return hooked


def _around_async(library: Any, send: Any) -> Callable[..., Any]:
    async def hooked(client: Any, request: Any, **options: Any) -> Any:
        if not (flight := _intercept(request)):
            return await send(client, request, **options)
        with flight.sending():
            if not flight.answer:
                response = await send(client, request, **options)
            else:
                response = _replayed(library, request, flight, _AsyncBody, library.AsyncByteStream)
                if not options.get("stream"):
                    await response.aread()
        return _watched(library, response, flight)

    return hooked


def _intercept(request: Any) -> Flight | None:
    return intercept(request.method, request.url, request.headers, lambda: request.content)


def _watched(library: Any, response: Any, flight: Flight) -> Any:
    if flight.reports and isinstance(response, library.Response):  # a test may have put a mock in its place
        watch_response(response, flight.report)
    return response


def _replayed(library: Any, request: Any, flight: Flight, body_class: type, base: type) -> Any:
    answer = flight.answer or HttpOutcome()
    error = _exception(library, answer.error, request) if answer.error else None
    if error and answer.status is None:
        raise error
    body = _joined(body_class, base)(answer.body, error)
    response = library.Response(answer.status, headers=flight.answer_headers, stream=body, request=request)
    response.elapsed = timedelta(0)
    return response


def _exception(library: Any, name: str, request: Any) -> Exception:
    """Only the library's own transport errors are made by name."""
    kind = getattr(library, name, None)
    known = isinstance(kind, type) and issubclass(kind, library.TransportError)
    error: Exception = (kind if known else library.ReadError)(f"{name}, as recorded", request=request)  # type: ignore[misc]
    return error


@functools.cache
def _joined(*bases: type) -> Any:
    return type("Body", bases, {})


class _Body:
    def __init__(self, data: bytes, error: Exception | None) -> None:
        self._data, self._error = data, error


class _SyncBody(_Body):
    def __iter__(self) -> Iterator[bytes]:
        yield self._data
        if self._error:
            raise self._error


class _AsyncBody(_Body):
    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield self._data
        if self._error:
            raise self._error
