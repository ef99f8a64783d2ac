"""Every command and the Python API, on a small session, a large one and ten times that."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.processes import CTXPROF, Result, race, run, scratch_environment

SIZES = (0.1, 4, 40)  # MB
MOST_GROWTH = 11
_STOP_HOOK = """
import io, json, sys
from ctxprof.__main__ import main
sys.stdin = io.TextIOWrapper(io.BytesIO(json.dumps({"transcript_path": sys.argv[1]}).encode()))
sys.argv[1:] = ["hook"]
main()
"""
_TIME_API = """
import gc, statistics, sys, timeit
from ctxprof import as_dict, profile
_, expression, path, repeats = sys.argv
times = timeit.repeat(expression, "gc.enable()", number=1, repeat=int(repeats) + 1, globals=globals())
print(statistics.median(times[1:]))
"""
_API = ("profile(path).totals", "as_dict(profile(path))")  # a profile is lazy, and the second asks for all of it


def measure(seed: Path, scratch: Path, repeats: int) -> Iterator[Result]:
    env = scratch_environment(scratch)
    files = [_answered(inputs.grow(seed, scratch / f"{size}.jsonl", size)) for size in SIZES]

    ours, bare = race([[*CTXPROF, "--help"], [sys.executable, "-c", "import click"]], env, 3 * repeats)
    yield Result("--help", f"{ours / bare:.2f}x a bare `import click` ({ours:.3f} s, {bare:.3f} s)", ours <= 2 * bare)

    for name, arguments in {
        "profile": ["profile", "{}"],
        "profile --json": ["profile", "{}", "--json"],
        "profile --prompt": ["profile", "{}", "--prompt", "1"],
        "profile --turn": ["profile", "{}", "--turn", "1"],
        "report": ["report", "{}", "-o", "report.html"],
        "report --by prompt": ["report", "{}", "--by", "prompt", "--weight", "cost", "-o", "report.folded"],
        "report --by file": ["report", "{}", "--by", "file", "-o", "report.speedscope.json"],
        "report (pprof)": ["report", "{}", "-o", "report.pb.gz"],
        "audit": ["audit", "{}"],
        "show": ["show", "{}", "b2"],
        "scan": ["scan", "{}", "--no-cache"],
        "diff": ["diff", "{}", "{}"],
    }.items():
        commands = [[*CTXPROF, *(argument.format(file) for argument in arguments)] for file in files]
        yield _growth(name, race(commands, env, repeats))
    # A limit that is exceeded has a verdict even where the session lacks something.
    yield _growth(
        "check", race([[*CTXPROF, "check", file, "--max-peak", "1"] for file in files], env, repeats, exit_code=1)
    )
    yield _growth("hook", race([[sys.executable, "-c", _STOP_HOOK, file] for file in files], env, repeats))
    for call in _API:
        yield _growth(call, [float(run([sys.executable, "-c", _TIME_API, call, file, repeats], env)) for file in files])
    lists = [_tool_list(scratch / f"{count}.json", count) for count in (10, 300, 3_000)]
    yield _growth("tools (10, 300, 3,000)", race([[*CTXPROF, "tools", file] for file in lists], env, repeats))
    yield Result("rules", f"{race([[*CTXPROF, 'rules']], env, repeats)[0]:.2f} s", True)


def _answered(session: Path) -> Path:
    """The hook waits for a session that does not end with an answer."""
    reply = {"type": "assistant", "message": {"id": "last", "content": [{"type": "text", "text": "Done."}]}}
    with session.open("a") as file:
        file.write(json.dumps(reply) + "\n")
    return session


def _growth(name: str, seconds: list[float]) -> Result:
    ratio = seconds[2] / seconds[1]
    detail = ", ".join(f"{one:.3f} s" for one in seconds) + f"; ten times the input takes {ratio:.1f}x"
    return Result(name, detail, ratio <= MOST_GROWTH)


def _tool_list(path: Path, count: int) -> Path:
    schema = {"type": "object", "properties": {"id": {"type": "string"}}}
    tools = [{"name": f"t{n}", "description": inputs.log_lines(20, n), "inputSchema": schema} for n in range(count)]
    path.write_text(json.dumps(tools))
    return path
