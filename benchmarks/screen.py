"""`ctxprof PATH` beside ctxlens, and on transcripts of other formats."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.processes import CTXPROF, Command, Result, race, scratch_environment, watch

GOALS = {4: 1.3, 40: 2}  # by MB, the least speed beside ctxlens


def measure(seeds: list[Path], others: list[Path], scratch: Path, ctxlens: Command, repeats: int) -> Iterator[Result]:
    env = scratch_environment(scratch)
    for seed in seeds:
        for size, least in GOALS.items():
            file, name = inputs.grow(seed, scratch / "session.jsonl", size), f"{seed.name[:8]}, {size} MB"
            if ctxlens:
                ours, theirs = race([[*CTXPROF, file], [*ctxlens, "analyze", "-t", "heuristic", file]], env, repeats)
                detail = f"{theirs / ours:.2f}x the speed of ctxlens ({ours:.2f} s, {theirs:.2f} s)"
                yield Result(name, detail, theirs >= least * ours)
            peak = watch([*CTXPROF, file], env).megabytes
            yield Result(f"{name}: memory", f"{peak:.0f} MB", peak < 100 + 2 * size)

    # ctxlens cannot read most of them, so the yardstick is as many bytes of the first session.
    for file in others:
        size = file.stat().st_size / 1e6
        as_large = inputs.grow(seeds[0], scratch / "session.jsonl", size)
        own, usual = race([[*CTXPROF, file.absolute()], [*CTXPROF, as_large]], env, repeats)
        detail = f"{own:.2f} s, {own / usual:.2f}x the time of a Claude Code session as large"
        yield Result(f"{file.name[:26]}, {size:.1f} MB", detail, own <= 2 * usual)
