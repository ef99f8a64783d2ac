"""Runs and times whole processes, in a home of their own."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

CTXPROF = [sys.executable, "-m", "ctxprof"]
Command = Sequence[object]
Environment = dict[str, str]

# A child starts with its parent's peak, so a small process has to do the asking.
_WATCH = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=300).returncode
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


class Result(NamedTuple):
    name: str
    detail: str
    holds: bool


class Watched(NamedTuple):
    exit_code: int
    seconds: float
    megabytes: float


def scratch_environment(home: Path) -> Environment:
    folders = ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
    return os.environ | dict.fromkeys(folders, str(home))


def run(command: Command, env: Environment, exit_code: int = 0) -> bytes:
    done = subprocess.run(list(map(str, command)), env=env, cwd=env["HOME"], check=False, capture_output=True)
    if done.returncode != exit_code:
        raise SystemExit(f"{' '.join(done.args)} exited with {done.returncode}: {done.stderr.decode()}")
    return done.stdout


def race(
    commands: Sequence[Command],
    env: Environment,
    repeats: int,
    *,
    prepare: Callable[[], None] | None = None,
    exit_code: int = 0,
) -> list[float]:
    """Median seconds of each, after one run to warm up. They take turns, so that a busy machine slows them all."""

    def seconds(command: Command) -> float:
        start = time.perf_counter()
        run(command, env, exit_code)
        return time.perf_counter() - start

    rounds = []
    for _ in range(repeats + 1):
        if prepare:
            prepare()
        rounds.append([seconds(command) for command in commands])
    return [median(times) for times in zip(*rounds[1:], strict=True)]


def watch(command: Command, env: Environment) -> Watched:
    """One run, capped at 8 GB and 300 seconds, with the peak memory of its largest process."""
    start = time.perf_counter()
    code, megabytes = run([sys.executable, "-S", "-c", _WATCH, *command], env).split()
    return Watched(int(code), time.perf_counter() - start, float(megabytes))
