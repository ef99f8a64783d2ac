"""Copies an httpx or httpx2 response's bytes as the program reads them, so that a stream stays live."""

import functools
import os
import sys
import weakref
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any

from ctxprof.tracing.recording.bodies import HttpOutcome

LIBRARIES = ("httpx", "httpx2")


class Tap:
    """Gathers a body, and reports it once: at its end, or when `owner` is dropped or the program exits."""

    def __init__(
        self,
        owner: object,
        status: int,
        report: Callable[[HttpOutcome], None],
        decode: Callable[[bytes], bytes] = bytes,
    ) -> None:
        self._status, self._report, self._decode = status, report, decode
        self._chunks: list[bytes] = []
        self._error: str | None = None
        self._pid = os.getpid()
        self._finish = weakref.finalize(owner, self._send)

    def add(self, chunk: bytes) -> None:
        self._chunks.append(chunk)

    def end(self, error: BaseException | None = None) -> None:
        if isinstance(error, Exception):  # and not a program that stopped reading
            self._error = type(error).__name__
        self._finish()

    def _send(self) -> None:
        if os.getpid() == self._pid:  # a fork inherits the streams that are open
            self._report(HttpOutcome(self._status, self._decode(b"".join(self._chunks)), self._error))
        self._chunks.clear()


def is_response(value: object) -> bool:
    return _library_of(value) is not None


def _library_of(response: object) -> ModuleType | None:
    loaded = filter(None, map(sys.modules.get, LIBRARIES))
    return next((module for module in loaded if isinstance(response, getattr(module, "Response", ()))), None)


def watch_response(response: Any, report: Callable[[HttpOutcome], None]) -> None:
    library: Any = _library_of(response)
    try:
        body = response.content
    except library.ResponseNotRead:
        stream = _tee_class(library, isinstance(response.stream, library.SyncByteStream))(response.stream)
        decode = functools.partial(_decompress, library, response.headers.get("content-encoding", "identity"))
        stream.tap = Tap(stream, response.status_code, report, decode)
        response.stream = stream
    else:
        report(HttpOutcome(response.status_code, body))


def _decompress(library: Any, encoding: str, data: bytes) -> bytes:
    response = library.Response(200, headers={"content-encoding": encoding}, stream=library.ByteStream(data))
    chunks: list[bytes] = []
    with suppress(Exception):  # a stream that was cut gives what it has
        chunks += response.iter_bytes()
    return b"".join(chunks)


class _Tee:
    tap: Tap

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _SyncTee(_Tee):
    def __iter__(self) -> Iterator[bytes]:
        try:
            for chunk in self._stream:
                self.tap.add(chunk)
                yield chunk
        except BaseException as error:
            self.tap.end(error)
            raise
        self.tap.end()

    def close(self) -> None:
        self.tap.end()
        self._stream.close()


class _AsyncTee(_Tee):
    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = aiter(self._stream)
        try:
            async for chunk in chunks:
                self.tap.add(chunk)
                yield chunk
        except Exception as error:
            self.tap.end(error)
            raise
        finally:
            self.tap.end()
            if hasattr(chunks, "asend"):
                await chunks.aclose()

    async def aclose(self) -> None:
        self.tap.end()
        await self._stream.aclose()


@functools.cache
def _tee_class(library: Any, sync: bool) -> Any:
    """Each library checks that a stream is of its own class."""
    return type("Tee", (_SyncTee, library.SyncByteStream) if sync else (_AsyncTee, library.AsyncByteStream), {})
