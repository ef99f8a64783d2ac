import gc
import os
import select
import signal
import subprocess
import sys
from contextlib import closing
from multiprocessing import active_children

import pytest

from ctxprof.batch.workers import Workers, run_all
from ctxprof.errors import CtxprofError
from ctxprof.model.session import Block
from tests.helpers import CASES, run
from tests.history.sessions import scan, session


@pytest.fixture
def folder(tmp_path):
    session(tmp_path / "first.jsonl", range(3))
    session(tmp_path / "resumed.jsonl", range(5))
    (tmp_path / "reads.jsonl").write_bytes((CASES / "same-read-six-times.jsonl").read_bytes())
    (tmp_path / "empty.jsonl").touch()
    return tmp_path


def test_many_processes_give_the_bytes_of_one(folder):
    one, many = (run("scan", folder, "--json", "--no-cache", "-j", jobs).stdout for jobs in (1, 3))
    assert '"repeated_requests": 3' in one
    assert one == many


def test_a_dask_cluster_gives_the_same_bytes(folder, monkeypatch):
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 2, "threads_per_worker": 1}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as client:
        monkeypatch.chdir(folder)  # the workers stay where they were
        with distributed.get_task_stream(client) as stream:
            remote = run("scan", ".", "--json", "--no-cache", "--scheduler", cluster.scheduler_address)
    assert remote.stdout == run("scan", ".", "--json", "--no-cache", "-j1").stdout
    assert sum(str(task["key"]).startswith("ctxprof") for task in stream.data) == 5  # the resumed file twice


def test_a_scheduler_address_that_makes_no_sense(folder):
    pytest.importorskip("distributed")
    result = run("scan", folder, "--scheduler", "nonsense://")
    assert result.exit_code == 2
    assert "cannot use the cluster" in result.stderr


def test_a_killed_worker_is_an_error_and_no_hang():
    with pytest.raises(CtxprofError, match="killed"):
        run_all(os._exit, [1, 1], jobs=2)


def process_id(task):
    return os.getpid()


def test_workers_start_as_they_are_needed_and_serve_until_closed():
    others = set(active_children())
    with closing(Workers(3)) as workers:

        def ids(tasks):
            return {id for _, id in workers.run(process_id, range(tasks))}

        assert ids(1) == {os.getpid()}
        workers.get_ready(sys.exc_info)
        (early,) = (one.pid for one in set(active_children()) - others)
        assert ids(1) == {early}
        assert len(every := ids(9)) == 3
        assert early in every and ids(3) == every
    assert set(active_children()) <= others


def test_results_keep_the_order_of_the_tasks_and_a_workers_error_is_raised_here():
    assert run_all(int, "31415926", jobs=3) == [3, 1, 4, 1, 5, 9, 2, 6]
    with pytest.raises(ValueError, match="'x'"):
        run_all(int, "1x", jobs=2)


def test_no_session_stays_in_memory_with_the_collector_off():
    def blocks():
        return sum(isinstance(one, Block) for one in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        before = blocks()
        scan(CASES / "same-read-six-times.jsonl", CASES / "delegation.jsonl", "--no-cache")
        assert blocks() <= before
    finally:
        gc.enable()


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_stops_cleanly(folder):
    tools = folder / "tools"
    os.mkfifo(tools)  # the workers wait on it for ever
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "ctxprof", "scan", folder, "--tools", tools, "-j2", "--no-cache"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, start_new_session=True)
    shown = b""
    try:
        while b"Reading" not in shown and select.select([screen], [], [], 60)[0]:
            shown += os.read(screen, 4096)
        with tools.open("wb"):  # returns once a worker is at work
            os.killpg(process.pid, signal.SIGINT)
            output, _ = process.communicate(timeout=60)  # returns only when no worker holds the pipe
        while select.select([screen], [], [], 0)[0]:
            shown += os.read(screen, 4096)
    finally:
        process.kill()
        os.close(screen)
        os.close(terminal)
    assert (process.returncode, output) == (130, b"")
    assert b"Reading" in shown
    assert b"Traceback" not in shown
