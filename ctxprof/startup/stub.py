"""A stand-in for a model's API on loopback. As a proxy it is a dead end: it never opens a connection."""

import io
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import urlsplit

import orjson
from xopen import xopen

from ctxprof.loopback import LOOPBACK, LoopbackServer

Body = dict[str, Any]
_MODEL_CALL = re.compile(r"/(?:messages|responses|chat/completions|(?P<model>[^/:]+):\w*[gG]enerateContent)$")
_REFUSAL = b'{"type":"error","error":{"type":"invalid_request_error","code":400,"message":"ctxprof has no model"}}'


class Stub(LoopbackServer):
    def __init__(self) -> None:
        super().__init__(0, _StubHandler)
        self.address = f"{LOOPBACK}:{self.port}"
        self.is_wanted: Callable[[Body], bool] = lambda body: False
        self.request: Body | None = None  # the first that is wanted
        self.side_calls = 0
        self.blocked: dict[str, None] = {}  # the hosts that it was asked to pass something on to
        self.closing = threading.Event()

    def handle_error(self, request: object, client_address: object) -> None:
        """An agent that is stopped drops its connections."""


@contextmanager
def serving() -> Iterator[Stub]:
    with Stub() as stub:
        threading.Thread(target=stub.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield stub
        finally:
            stub.closing.set()
            stub.shutdown()


class _StubHandler(BaseHTTPRequestHandler):
    """Of the headers, only those that frame the body are looked at."""

    protocol_version = "HTTP/1.1"
    server: Stub

    def do_CONNECT(self) -> None:
        if self._is_for_the_stub(self.path):  # some clients go through their proxy even to reach it
            self.send_response(HTTPStatus.OK)
            self.end_headers()
            self.close_connection = False
        else:
            self._refuse()

    def do_GET(self) -> None:
        is_ours = self._is_for_the_stub(urlsplit(self.path).netloc)
        # This status makes a client give up WebSockets at once.
        self._refuse(HTTPStatus.UPGRADE_REQUIRED if is_ours and self.headers["upgrade"] else HTTPStatus.NOT_FOUND)

    do_HEAD = do_PUT = do_PATCH = do_DELETE = do_GET

    def do_POST(self) -> None:
        stub, url, data = self.server, urlsplit(self.path), self._data()
        if self._is_for_the_stub(url.netloc) and (call := _MODEL_CALL.search(url.path)):
            with xopen(io.BytesIO(data), "rb", threads=0) as file:
                body = {"model": call["model"]} | orjson.loads(file.read())
            if stub.is_wanted(body):
                stub.request = stub.request or body
                stub.closing.wait()  # with no answer, the agent has nothing to act on or to bill
                return
            stub.side_calls += 1
        self._refuse()

    def _is_for_the_stub(self, address: str) -> bool:
        if address in ("", self.server.address):
            return True
        self.server.blocked[address.rpartition("@")[2].removesuffix(":443")] = None
        return False

    def _data(self) -> bytes:
        if self.headers["transfer-encoding"] != "chunked":
            return self.rfile.read(int(self.headers["content-length"] or 0))
        data = bytearray()
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            data += self.rfile.read(size)
            self.rfile.readline()
        return bytes(data)

    def _refuse(self, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        """With a status that no client retries, or takes for a login that has run out."""
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(_REFUSAL)))
        self.send_header("connection", "close")
        self.end_headers()
        self.wfile.write(_REFUSAL)

    def log_message(self, format: str, *args: object) -> None:
        pass
