"""Each case runs in a process of its own, since one with threads does not fork."""

import os
import subprocess
import sys

import pytest

from tests.helpers import ROOT

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs Linux and a second core"
)
OPENING = "import os, threading, time\nfrom ctxprof.batch.aside import aside\nhere = os.getpid()\n"


def run(program):
    return subprocess.run(
        [sys.executable, "-c", OPENING + program], cwd=ROOT, capture_output=True, text=True, timeout=60
    )


@pytest.mark.parametrize(
    ("before", "elsewhere"),
    [
        ("", True),
        ("import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)", True),
        ("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])", False),
        ("threading.Thread(target=time.sleep, args=[60], daemon=True).start()", False),
    ],
)
def test_it_uses_another_process_only_where_that_is_safe_and_pays(before, elsewhere):
    done = run(f"""{before}
print("once")
with aside(lambda: (os.getpid() != here, "x" * 10**6)) as result:
    print(result()[0], len(result()[1]))
""")
    assert (done.stdout, done.stderr) == (f"once\n{elsewhere} 1000000\n", "")


def test_an_error_is_raised_here_and_once():
    done = run("with aside(lambda: 1 / 0) as result: result()")
    assert (done.returncode, done.stderr.count("ZeroDivisionError")) == (1, 1)


def test_the_work_of_a_killed_copy_is_done_here():
    done = run("with aside(lambda: os.getpid() == here or os.kill(os.getpid(), 9)) as result: print(result())")
    assert done.stdout == "True\n"


def test_no_copy_is_left_when_the_result_is_not_wanted():
    done = run("with aside(lambda: time.sleep(600)): pass\nos.wait()")
    assert "ChildProcessError" in done.stderr
