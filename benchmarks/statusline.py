"""The status line on a 40 MB session that grows between refreshes, beside a bare `import json`."""

import itertools
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import quantiles

import psutil

from benchmarks.inputs import Json, grow
from benchmarks.processes import Result, scratch_environment

_SCRIPT = "import re, sys\nfrom ctxprof.__main__ import main\nsys.exit(main())"  # as pip writes it
_REFRESHES = 100
_DEBOUNCE_SECONDS = 0.3  # Claude Code's
_GOAL = 3


def measure(seed: Path, scratch: Path) -> Iterator[Result]:
    session = grow(seed, scratch / "session.jsonl", 40)
    records = [json.loads(line) for line in session.read_bytes().splitlines()[-50:]]
    reply = next(record for record in reversed(records) if record["type"] == "assistant")
    environment = scratch_environment(scratch)

    def timed(program: str, status: Json) -> tuple[float, str]:
        command, given = [sys.executable, "-c", program, "statusline"], json.dumps(status).encode()
        start = time.perf_counter()
        done = subprocess.run(command, input=given, env=environment, check=True, capture_output=True)
        return time.perf_counter() - start, done.stdout.decode()

    ours, bare, lines, workers = [], [], [], 0
    for number in range(_REFRESHES):
        # Each reply is longer by enough to show in the price.
        usage = {"input_tokens": 3, "cache_read_input_tokens": 60_000, "output_tokens": 4_000 * (number + 1)}
        message = reply["message"] | {
            "id": f"msg_{number}",
            "usage": usage,
            "content": [{"type": "text", "text": "Ok"}],
        }
        reply = reply | {"parentUuid": reply["uuid"], "uuid": f"more-{number}", "message": message}
        with session.open("a") as file:
            file.write(json.dumps(reply) + "\n")
        status = {"transcript_path": str(session), "context_window": {"current_usage": usage}}
        seconds, line = timed(_SCRIPT, status)
        ours.append(seconds)
        lines.append(line)
        bare.append(timed("import json", status)[0])
        workers = max(workers, len(_workers(session)))
        time.sleep(_DEBOUNCE_SECONDS)
    psutil.wait_procs(_workers(session), 60)

    slow, slow_bare = (quantiles(times, n=20)[-1] for times in (ours, bare))
    detail = f"{slow / slow_bare:.1f}x ({slow * 1e3:.0f} ms against {slow_bare * 1e3:.0f} ms)"
    yield Result(f"status line, 95th percentile, within {_GOAL}x `import json`", detail, slow <= _GOAL * slow_bare)
    behind = sum(line == before for before, line in itertools.pairwise(lines))
    priced = sum("$" in line for line in lines)
    yield Result("status line is current", f"{behind} of {_REFRESHES} behind, {priced} priced", priced > behind == 0)
    yield Result("status line has one worker", f"{workers} at most", workers == 1)


def _workers(session: Path) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cmdline()[-2:] == ["ctxprof.live.outlook", str(session)]:
                found.append(process)
    return found
