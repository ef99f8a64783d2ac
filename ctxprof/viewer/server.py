"""HTTP on the loopback address, for whoever holds the token and nobody else.

The token is the first step of every path. A cookie would go to every other server on this machine, whatever its port.
"""

import errno
import os
import secrets
import sys
import time
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from ctxprof.errors import CtxprofError
from ctxprof.loopback import LOOPBACK, LoopbackServer

_TICKET_SECONDS = 120
_HEADERS = {
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "frame-ancestors 'none'",  # each page holds the rest of its policy
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_REFUSAL = b"Refused. Open the address that `ctxprof ui` printed; it is another each time it starts.\n"
_USED_TICKET = b"This link works once, and has been used. If that was not you, stop `ctxprof ui` now.\n"


class Answer(NamedTuple):
    body: bytes
    type: str = "text/plain"
    status: HTTPStatus = HTTPStatus.OK
    headers: Mapping[str, str] = {}


Answerer = Callable[[str, dict[str, str]], Answer]  # given the path after the token, and the query


class Server(LoopbackServer):
    allow_reuse_address = os.name != "nt"  # there, it would let two programs share the port
    request_queue_size = 64

    def __init__(self, port: int, answer: Answerer) -> None:
        try:
            super().__init__(port, _PageHandler)
        except OSError as error:
            why = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened: {error.strerror}"
            raise CtxprofError(f"port {port} {why}; give another, or leave --port out to get a free one") from error
        self.answer = answer
        self.token = secrets.token_urlsafe(24)
        self.ticket = secrets.token_urlsafe(24)
        self.ticket_ends: list[float] = []  # emptied by its use

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/{self.token}/"

    def one_time_address(self) -> str:
        """For a browser's command line, which other users of this machine can read for as long as it runs."""
        self.ticket_ends = [time.monotonic() + _TICKET_SECONDS]
        return f"http://{LOOPBACK}:{self.port}/{self.ticket}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(error := sys.exception(), OSError):  # a browser may leave before its answer
            print(f"ctxprof: a request failed: {type(error).__name__}", file=sys.stderr)


class _PageHandler(BaseHTTPRequestHandler):
    """Every method but GET is refused, for lack of its `do_` function."""

    server: Server
    timeout = 30

    def do_GET(self) -> None:
        body, type, status, headers = self._answer()
        self.send_response_only(status)
        own = {"Content-Type": f"{type}; charset=utf-8", "Content-Length": str(len(body)), "Cache-Control": "no-store"}
        for name, value in {**_HEADERS, **own, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def _answer(self) -> Answer:
        server = self.server
        path, _, query = self.path.partition("?")
        key, slash, page = path.removeprefix("/").partition("/")
        home = Answer(b"", status=HTTPStatus.SEE_OTHER, headers={"Location": f"/{server.token}/"})
        if not self._is_from_here():
            return Answer(_REFUSAL, status=HTTPStatus.FORBIDDEN)
        if _same(key, server.token):
            return server.answer(page, dict(parse_qsl(query))) if slash else home
        if _same(key, server.ticket):
            return home if self._use_ticket() else Answer(_USED_TICKET, status=HTTPStatus.FORBIDDEN)
        return Answer(_REFUSAL, status=HTTPStatus.FORBIDDEN)

    def _is_from_here(self) -> bool:
        """Another site's page has its own Origin, or its own Host if it has pointed its name at this machine."""
        port = "" if self.server.port == 80 else f":{self.server.port}"
        hosts, origins = self.headers.get_all("Host", []), self.headers.get_all("Origin", [])
        is_ours = hosts in ([f"{LOOPBACK}{port}"], [f"localhost{port}"])
        return is_ours and origins in ([], [f"http://{hosts[0]}"])

    def _use_ticket(self) -> bool:
        try:
            return time.monotonic() < self.server.ticket_ends.pop()  # of two at once, only one gets it
        except IndexError:
            return False

    def log_message(self, format: str, *args: Any) -> None:
        """Every path holds the token."""


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
