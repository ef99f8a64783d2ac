"""Who is answered, and what becomes of bad requests. Every server here is one that the test started."""

import json
import signal
import socket
import threading
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

import ctxprof
from ctxprof.viewer.library import Library
from ctxprof.viewer.server import Server
from ctxprof.viewer.site import Site
from tests.helpers import run
from tests.render.sessions import SECRET
from tests.viewer.sessions import Work, history


def get(address, method="GET", **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc, timeout=60)
    connection.request(method, address.partition(parts.netloc)[2], headers=headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


@pytest.fixture
def server(tmp_path):
    history(tmp_path / "listed")
    with Server(0, Site(Library([str(tmp_path / "listed")], ctxprof.Options(), rows=5)).answer) as started:
        threading.Thread(target=started.serve_forever, args=[0.01], daemon=True).start()
        yield started
        started.shutdown()


def ids(server):
    rows = json.loads(get(f"{server.address}sessions.json").text)["table"]["rows"]
    return {row["cells"][0]: row["link"]["session"] for row in rows}


def test_nothing_is_served_without_the_token(server):
    root, id = f"http://127.0.0.1:{server.port}/", ids(server)["Mend the cart"]
    wrong = ["", f"{server.token[:-1]}/", f"{server.token}x/", "%FF/", f"x/{server.token}/"]
    for page in ("", "plotly.js", "sessions.json", f"session?id={id}"):
        assert get(server.address + page).status == 200
        assert {get(root + key + page).status for key in wrong} == {403}


def test_another_host_or_origin_is_refused_even_with_the_token(server):
    port = server.port
    for host in ("other.example", f"other.example:{port}", f"localhost.example:{port}", "127.0.0.1", ""):
        assert get(server.address, Host=host).status == 403
    for origin in ("http://other.example", "null", f"http://127.0.0.1:{port + 1}"):
        assert get(server.address, Origin=origin).status == 403
    assert get(server.address, Host=f"localhost:{port}", Origin=f"http://localhost:{port}").status == 200


def test_it_is_read_only_and_lets_nothing_pass_the_token_on(server):
    assert {get(server.address, method).status for method in ("POST", "PUT", "DELETE", "OPTIONS")} == {501}
    headers = get(server.address).headers
    assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("no-referrer", "no-store")
    assert not {"Set-Cookie", "Access-Control-Allow-Origin"} & set(headers)


def test_only_listed_sessions_are_served(server, tmp_path):
    other = Work(tmp_path / "other.jsonl", "Not for the viewer").ends().path
    for name in (other, tmp_path / "listed/cart.jsonl", "../other.jsonl", "cart", ""):
        for page in ("session?id=", "texts.json?id=", "diff?before=", "", "../"):
            response = get(f"{server.address}{page}{name}")
            assert response.status == 404 or (not page and not name)
            assert "Not for the viewer" not in response.text


def test_a_deleted_or_damaged_session_and_a_bad_period_get_a_message(server, tmp_path):
    known = ids(server)
    (tmp_path / "listed/cart.jsonl").unlink()
    (tmp_path / "listed/blog.jsonl").write_text("no longer JSON")
    for page, status, words in [
        (f"session?id={known['Mend the cart']}", 404, "cart.jsonl has been deleted or moved"),
        (f"session?id={known['Speed up the feed']}", 422, "blog.jsonl: not JSON"),
        ("?since=<b>soon", 422, "&lt;b&gt;soon"),
    ]:
        response = get(server.address + page)
        assert (response.status, words in response.text) == (status, True)


def test_titles_and_texts_are_masked(server, tmp_path):
    Work(tmp_path / "listed/key.jsonl", f"Use {SECRET}").reads("env", SECRET).ends()
    id = ids(server)["Use [masked]"]
    page = get(f"{server.address}session.json?id={id}").text
    texts = get(f"{server.address}texts.json?id={id}&version={json.loads(page)['version']}").text
    assert "[masked]" in texts
    assert SECRET not in page + texts


def test_the_browsers_command_line_gets_an_address_that_works_once(viewer, tmp_path, monkeypatch):
    history(tmp_path / "listed")
    seen, program = tmp_path / "seen", tmp_path / "browser"
    program.write_text(f'#!/bin/sh\necho "$1" > {seen}.part && mv {seen}.part {seen}\n')
    program.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(program))
    process, deadline = viewer(tmp_path / "listed"), time.monotonic() + 60
    while not seen.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    given, path = seen.read_text().strip(), urlsplit(process.address).path
    assert path.strip("/") not in given
    assert get(given).headers["Location"] == path
    assert get(given).status == 403


def test_it_listens_on_loopback_writes_only_the_cache_and_stops_at_ctrl_c(viewer, tmp_path, cache_folder):
    history(tmp_path)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    process = viewer(tmp_path, "--no-open")
    assert get(process.address).status == 200
    assert {one.laddr.ip for one in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 0
    assert urlsplit(process.address).path.strip("/") not in errors
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    assert all(cache_folder in file.parents for file in cache_folder.parent.rglob("*") if file.is_file())


def test_a_port_in_use_and_an_empty_folder_get_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1]
        result = run("ui", tmp_path, "--port", port)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith(f"ctxprof: port {port} is in use")
    assert "no transcript found" in run("ui", tmp_path).stderr
