import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.helpers import run


class Project:
    """A folder to work in, with the fake agent under the name `claude`."""

    def __init__(self, root):
        self.folder, self.agent = root / "project", root / "claude"
        self.folder.mkdir()
        self.agent.write_text(f"#!{sys.executable}\n{Path(__file__).with_name('fake_agent.py').read_text()}")
        self.agent.chmod(0o755)
        self.plan()

    def plan(self, instructions="the " * 1_000, **plan):
        (self.folder / "CLAUDE.md").write_text(instructions)
        (self.folder / "fake.json").write_text(json.dumps(plan))

    def startup(self, *options, arguments=()):
        return run("startup", *options, "--", self.agent, *arguments)

    def runs(self):
        return [json.loads(line) for line in (self.folder / "runs").read_text().splitlines()]


@pytest.fixture
def project(tmp_path, monkeypatch):
    made = Project(tmp_path)
    monkeypatch.chdir(made.folder)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.delenv("HTTP_PROXY", raising=False)
    return made


@pytest.fixture
def elsewhere():
    """A server that is not the stub. Its `paths` are those that it was asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.paths.append(self.path)
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
