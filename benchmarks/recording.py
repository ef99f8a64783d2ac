"""What `ctxprof record` adds to a run of 200 steps, against a local mock that takes 20 ms a call."""

import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import CTXPROF, Result, race, scratch_environment
from tests.tracing.mock_api import serving

MOST_OVERHEAD = 0.10
_ROOT = Path(__file__).parent.parent
_AGENT = """
import sys
from benchmarks.inputs import log_lines
from tests.tracing.programs import anthropic_loop

results = (log_lines(25, step) for step in range(200))
anthropic_loop(sys.argv[1], sys.argv[2] == "streamed", tool=lambda city: next(results))
"""


def measure(scratch: Path, repeats: int) -> Iterator[Result]:
    env = scratch_environment(scratch) | {"PYTHONPATH": str(_ROOT)}
    with serving() as server:
        server.steps, server.delay, server.requests = 200, 0.02, deque(maxlen=0)
        for kind in ("whole", "streamed"):
            agent = [sys.executable, "-c", _AGENT, server.url, kind]
            bare, recorded = race([agent, [*CTXPROF, "record", "-o", scratch, "--", *agent]], env, repeats)
            added = recorded / bare - 1
            detail = f"{recorded:.2f} s against {bare:.2f} s: {added:+.1%}"
            yield Result(f"recording 200 steps, {kind}", detail, added <= MOST_OVERHEAD)
