"""aiohttp, which google-genai uses for async calls wherever it is installed."""

import functools
import json
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

from ctxprof.tracing.http.clients.patching import patch
from ctxprof.tracing.http.listeners import Flight, intercept
from ctxprof.tracing.recording.bodies import HttpOutcome
from ctxprof.tracing.recording.tee import Tap

_READS = ("read", "readany", "readline", "readuntil", "readexactly", "readchunk")


def hook(library: Any) -> None:
    patch(library.ClientSession, "_request", functools.partial(_around, library))  # `post` and the like all call it


def _around(library: Any, request: Any) -> Callable[..., Any]:
    async def hooked(session: Any, method: str, str_or_url: Any, **options: Any) -> Any:
        own = options.get("headers")
        headers = {**session.headers, **(own if isinstance(own, Mapping) else {})}
        flight = intercept(method, str_or_url, headers, lambda: options.get("data") or json.dumps(options["json"]))
        if not flight:
            return await request(session, method, str_or_url, **options)
        with flight.sending():
            if flight.answer:
                response = _replayed(library, str(str_or_url), flight)
            else:
                response = await request(session, method, str_or_url, **options)
        if flight.reports:
            response.content = _Content(library, response, flight)
        return response

    return hooked


class _Content:
    """Stands in for a response's reader, and copies what the program reads."""

    def __init__(self, library: Any, response: Any, flight: Flight) -> None:
        self._streams, self._reader = library.streams, response.content
        self._tap = Tap(self, response.status, flight.report)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._reader, name)
        return functools.partial(self._read, found) if name in _READS else found

    async def _read(self, method: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            data = await method(*args, **kwargs)
        except Exception as error:
            self._tap.end(error)
            raise
        self._tap.add(data[0] if type(data) is tuple else data)
        if self._reader.at_eof():
            self._tap.end()
        return data

    def __aiter__(self) -> Any:
        return self._streams.AsyncStreamIterator(self.readline)

    def iter_any(self) -> Any:
        return self._streams.AsyncStreamIterator(self.readany)

    def iter_chunked(self, n: int) -> Any:
        return self._streams.AsyncStreamIterator(lambda: self.read(n))

    def iter_chunks(self) -> Any:
        return self._streams.ChunkTupleAsyncStreamIterator(self)

    def set_exception(self, *args: Any) -> None:
        """The response calls this when it is released or closed."""
        self._tap.end()
        self._reader.set_exception(*args)


def _replayed(library: Any, url: str, flight: Flight) -> Any:
    answer = flight.answer or HttpOutcome()
    if answer.status is None:
        raise library.ClientOSError(f"{answer.error}, as recorded")
    return _response_class(library)(url, flight.answer_headers, answer)


@functools.cache
def _response_class(library: Any) -> Any:
    import asyncio

    class ReplayedStream(library.StreamReader):  # type: ignore[misc]
        """The recorded bytes, and then the end or the error that cut them short."""

        def __init__(self, answer: HttpOutcome) -> None:
            def ignore(**_: object) -> None: ...

            protocol = SimpleNamespace(
                connected=True, _reading_paused=False, resume_reading=ignore, pause_reading=ignore
            )
            super().__init__(protocol, len(answer.body) + 1, loop=asyncio.get_running_loop())
            self._cut_by = answer.error
            self.feed_data(answer.body)
            if not answer.error:
                self.feed_eof()

        async def _wait(self, _: str) -> None:
            raise library.ClientPayloadError(f"{self._cut_by}, as recorded")

    class ReplayedResponse(library.ClientResponse):  # type: ignore[misc]
        """Clients check the class. Its own constructor wants a connection, and differs between versions."""

        def __init__(self, url: str, headers: dict[str, str], answer: HttpOutcome) -> None:
            info = library.client_reqrep
            self._cache: dict[str, Any] = {}
            self._traces: list[Any] = []
            self._loop = asyncio.get_running_loop()
            self._url = self._real_url = info.URL(url)
            self._headers = info.CIMultiDictProxy(info.CIMultiDict(headers))
            self._request_info = info.RequestInfo(
                self._url, "POST", info.CIMultiDictProxy(info.CIMultiDict()), self._url
            )
            self.method, self.status, self.reason, self.content = (
                "POST",
                answer.status,
                "Replayed",
                ReplayedStream(answer),
            )

    return ReplayedResponse
