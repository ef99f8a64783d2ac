"""Measures `ctxprof scan` beside its peers, on Claude Code sessions copied under new ids (1.9 GB in all)."""

import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import viewer
from benchmarks.processes import CTXPROF, Command, Environment, Result, race, run, scratch_environment, watch

COLD_MB, WARM_MB = 175, 1_700
COLD_GOAL, WARM_GOAL = 2.5, 5  # the least speed beside each peer
PROMPT_FIELDS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
UUID_START = re.compile(rb"([0-9a-f]{8})(?=-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})")
API_ID = re.compile(rb'("(?:id|requestId)": ?"(?:msg|req)_)')
CTXLENS_LOOP = """
import pathlib, sys
from ctxlens.engine import analyze_file
read = 0
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    try:
        analyze_file(path)
        read += 1
    except Exception:
        pass
sys.exit(not read)
"""


def measure(corpus: Path, scratch: Path, ctxlens_python: Command, ccusage: Command, repeats: int) -> Iterator[Result]:
    """A measurement whose peer is not given is left out."""
    env = scratch_environment(scratch) | {"CLAUDE_CONFIG_DIR": str(scratch / "large")}
    small, large = scratch / "small" / "projects", scratch / "large" / "projects"
    scan = [*CTXPROF, "scan", "--json"]
    yield counts(corpus.absolute(), env)
    small_mb = copy_under_new_ids(corpus, small, COLD_MB)
    if ctxlens_python:
        ours, theirs = race([[*scan, small, "--no-cache"], [*ctxlens_python, "-c", CTXLENS_LOOP, small]], env, 3)
        detail = (
            f"{theirs / ours:.1f}x the speed of ctxlens's engine on {small_mb:.0f} MB ({ours:.2f} s, {theirs:.2f} s)"
        )
        yield Result("cold scan", detail, theirs >= COLD_GOAL * ours)
    large_mb = copy_under_new_ids(corpus, large, WARM_MB)
    whole = watch([*scan, large], env)  # this also fills the cache
    if ccusage:
        rivals = [[*scan, large], [*ccusage, "claude", "session", "--offline", "--json"]]
        for name, prepare in (("warm scan", None), ("warm scan, the largest session grown", _grower(_largest(large)))):
            ours, theirs = race(rivals, env, repeats, prepare=prepare)
            detail = f"{theirs / ours:.1f}x the speed of ccusage on {large_mb:.0f} MB ({ours:.2f} s, {theirs:.2f} s)"
            yield Result(name, detail, theirs >= WARM_GOAL * ours)
    yield from viewer.measure(large, env, scratch, repeats)
    alone, part = (watch([*scan, path, "--no-cache"], env).megabytes for path in (_largest(small), small))
    detail = (
        f"{alone:.0f} MB for the largest session alone, {part:.0f} MB for {small_mb:.0f} MB, "
        f"{whole.megabytes:.0f} MB for {large_mb:.0f} MB (read in {whole.seconds:.0f} s)"
    )
    yield Result("scan memory, largest process", detail, whole.megabytes <= 2 * alone)


def _largest(folder: Path) -> Path:
    return max(folder.rglob("*.jsonl"), key=lambda path: path.stat().st_size)


def _grower(session: Path) -> Callable[[], None]:
    def grow() -> None:
        with session.open("a") as file:
            file.write(json.dumps({"type": "user", "message": {"role": "user", "content": "Go on."}}) + "\n")

    return grow


def counts(corpus: Path, env: Environment) -> Result:
    totals = json.loads(run([*CTXPROF, "scan", corpus, "--json", "--no-cache"], env))["totals"]
    ours, plain = (totals["requests"], totals["billed_input_tokens"]), plain_count(corpus)
    detail = "{:,} requests and {:,} input tokens; a plain count gives {:,} and {:,}".format(*ours, *plain)
    return Result("scan counts", detail, ours == plain)


def plain_count(corpus: Path) -> tuple[int, int]:
    """Distinct response ids and their input tokens, with none of ctxprof's code."""
    sizes: dict[str, int] = {}
    for path in corpus.rglob("*.jsonl"):
        for line in path.read_bytes().split(b"\n"):
            try:
                record = json.loads(line)
                message = record["message"]
                if record["type"] == "assistant" and message["model"] != "<synthetic>":
                    size = sum(message["usage"].get(field) or 0 for field in PROMPT_FIELDS)
                    sizes[message["id"]] = max(size, sizes.get(message["id"], 0))
            except (KeyError, TypeError, ValueError):
                continue
    return len(sizes), sum(sizes.values())


def copy_under_new_ids(corpus: Path, target: Path, megabytes: float) -> float:
    """Whole projects are copied, over and over, until the size is reached. Returns the size in MB."""
    projects = [sorted(one.rglob("*.json*")) if one.is_dir() else [one] for one in sorted(corpus.iterdir())]
    written = copy = 0
    while True:
        copy += 1
        for files in projects:
            for path in filter(Path.is_file, files):
                name = os.fsdecode(renamed(os.fsencode(path.relative_to(corpus)), copy))
                destination = target / f"copy-{copy}" / name
                destination.parent.mkdir(parents=True, exist_ok=True)
                written += destination.write_bytes(API_ID.sub(rb"\g<1>c%dx" % copy, renamed(path.read_bytes(), copy)))
            if written >= megabytes * 1e6:
                return written / 1e6
        if not written:
            raise SystemExit(f"{corpus}: no sessions to copy")


def renamed(data: bytes, copy: int) -> bytes:
    return UUID_START.sub(lambda found: b"%08x" % (int(found[1], 16) ^ copy), data)
