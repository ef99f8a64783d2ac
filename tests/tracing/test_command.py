"""`ctxprof record`: the program runs as it would without it."""

import json
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

import httpx2
import pytest

import ctxprof
from tests.helpers import ROOT, run
from tests.tracing.mock_api import ANSWER

ASK = """
import os, sys

def ask(question="Hi"):
    import httpx2
    body = {"model": "gpt-4.1", "messages": [{"role": "user", "content": question}]}
    response = httpx2.post(os.environ["MOCK"] + "/v1/chat/completions", json=body)
    return response.json()["choices"][0]["message"]["content"]
"""
SHOW = """
print(ask(), sys.argv, __name__, sys.path, input(), os.environ.get("OPENBLAS_NUM_THREADS"), "numpy" in sys.modules)
sys.exit(3)
"""


@pytest.fixture
def start(server, tmp_path):
    def start(*command, recorded=True, **env):
        prefix = [sys.executable, "-m", "ctxprof", "record", "-o", "trace.jsonl", "--"] if recorded else []
        inherited = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
        env = inherited | {"MOCK": server.url, "PYTHONPATH": str(ROOT)} | env
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([*prefix, *map(str, command)], cwd=tmp_path, env=env, text=True, **pipes)

    return start


def finish(process):
    return (*process.communicate("typed\n", timeout=60), process.returncode)


def turns(trace):
    return sorted(turn.input_tokens for thread in ctxprof.profile(trace).session.threads for turn in thread.turns)


@pytest.mark.parametrize("how", [["agent.py"], ["-u", "-m", "agent"], ["-Wignore", "-c", ASK + SHOW]])
def test_output_arguments_and_exit_code_are_the_programs_own(how, start, server, trace):
    trace.with_name("agent.py").write_text(ASK + SHOW)
    command = [sys.executable, *how, "-o", "--help", "-I", "--", "two words"]
    output, _, code = finish(start(*command, recorded=False))
    assert finish(start(*command)) == (output, f"ctxprof: recorded 1 model call in {trace}\n", code)
    assert (code, ANSWER in output, turns(trace)) == (3, True, server.sizes[1:])


@pytest.mark.parametrize(
    ("sent", "reason"), [(signal.SIGTERM, "unfinished"), (signal.SIGINT, "error: KeyboardInterrupt")]
)
def test_a_signal_reaches_the_program_and_the_trace_has_what_came_before(sent, reason, start, trace):
    wait = "\nwhile True: time.sleep(0.01)"  # Python misses a signal that comes just before a call that blocks for good
    process = start(sys.executable, "-uc", ASK + "import time; print(ask())" + wait)
    assert process.stdout.readline() == ANSWER + "\n"
    process.send_signal(sent)
    assert process.wait(60) == -sent
    finish(process)
    (thread,) = ctxprof.profile(trace).session.threads
    assert (len(thread.turns), thread.stop_reason) == (1, reason)


def test_a_call_that_the_program_died_in_is_a_gap(start, server, trace):
    server.answer = lambda body: process.kill() if "Second" in json.dumps(body) else ANSWER
    process = start(sys.executable, "-c", ASK + "ask(); ask('Second')")
    finish(process)
    assert [gap.kind for gap in ctxprof.profile(trace).session.gaps] == ["calls"]


def test_child_processes_are_part_of_the_run(start, server, trace):
    children = """
import multiprocessing, subprocess
if __name__ == "__main__":
    ask("parent")
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(2) as pool:
            pool.map(ask, [f"{method} one", f"{method} number two"])
    subprocess.run([sys.executable, "-c", "import agent; agent.ask('a subprocess')"], check=True)
    ask("the parent again")
"""
    trace.with_name("agent.py").write_text(ASK + children)
    assert finish(start(sys.executable, "agent.py"))[1:] == (f"ctxprof: recorded 7 model calls in {trace}\n", 0)
    session = ctxprof.profile(trace).session
    assert (turns(trace), session.gaps) == (sorted(server.sizes), [])
    assert [thread.stop_reason for thread in session.threads if not thread.parent] == ["finished"]


def test_another_environment_needs_no_ctxprof_and_keeps_its_sitecustomize(start, server, trace, tmp_path):
    venv.create(tmp_path / "other", symlinks=True)
    (packages,) = (tmp_path / "other").glob("lib/*/site-packages")
    (packages / "sitecustomize.py").write_text("print('customised')")
    for name in ("httpx2", "httpcore2", "h11", "idna", "anyio", "truststore", "certifi", "typing_extensions"):
        for found in Path(httpx2.__file__).parent.parent.glob(f"{name}*"):
            (packages / found.name).symlink_to(found)
    program = ASK + "import importlib.util; print(ask(), importlib.util.find_spec('orjson'))"
    output, _, code = finish(start(tmp_path / "other/bin/python", "-c", program))
    assert (output, code, turns(trace)) == (f"customised\n{ANSWER} None\n", 0, server.sizes)


def test_a_test_suite_can_be_recorded(start, server, trace):
    trace.with_name("test_mine.py").write_text(ASK + "def test_it(): assert ask()")
    assert finish(start(sys.executable, "-m", "pytest", "-W", "error"))[2] == 0
    assert turns(trace) == server.sizes


def test_it_says_when_it_saw_no_call(start):
    output, errors, code = finish(start(sys.executable, "-c", "print('hello')"))
    assert (output, code) == ("hello\n", 0)
    assert "saw no model call" in errors and "boto3" in errors


def test_a_second_run_is_added_to_the_first(start, trace):
    for _ in range(2):
        _, errors, _ = finish(start(sys.executable, "-c", ASK + "ask()"))
    first, second = ctxprof.profile(trace).session.threads
    assert f"recorded 1 model call in {trace} as run {second.id}" in errors and not first.parent and not second.parent


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["no-such-program"], "no such program"),
        ([sys.executable, "-uI", "agent.py"], "python -I keeps the recorder out"),
        ([sys.executable, "-X", "dev", "-S", "agent.py"], "python -S keeps the recorder out"),
        ([sys.executable, "agent.py"], "is not a ctxprof trace"),
    ],
)
def test_what_cannot_be_recorded_is_refused_before_it_runs(command, cause, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    done = run("record", "-o", tmp_path / "notes.txt", "--", *command)
    assert (done.exit_code, cause in done.stderr, (tmp_path / "notes.txt").read_text()) == (2, True, "mine")
