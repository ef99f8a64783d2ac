"""An HTTP server that only this machine can reach."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

LOOPBACK = "127.0.0.1"


class LoopbackServer(ThreadingHTTPServer):
    def __init__(self, port: int, handler: type[BaseHTTPRequestHandler]) -> None:
        """Port 0 is any free one."""
        super().__init__((LOOPBACK, port), handler)
        self.port = self.server_address[1]

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own would ask DNS for this machine's name
