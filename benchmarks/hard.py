"""Worst cases: each at a tenth of its size and whole, and inputs past the limits."""

from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.commands import MOST_GROWTH
from benchmarks.processes import CTXPROF, Result, scratch_environment, watch

_MODEL = "gpt-5.4"  # so that --exact needs only tiktoken
_CASES: dict[str, Callable[[float], list[str]]] = {
    "a 50 MB result": lambda scale: [inputs.log_lines(int(1_150_000 * scale), 0)],
    "a million spaces": lambda scale: [" " * int(1e6 * scale) + "x"] * 2,
    "100,000 equal lines": lambda scale: ["the same line again and again\n" * int(1e5 * scale)] * 2,
    "20,000 turns": lambda scale: [inputs.log_lines(12, turn % 700) for turn in range(int(20_000 * scale))],
}


def measure(scratch: Path) -> Iterator[Result]:
    env = scratch_environment(scratch)
    for name, results in _CASES.items():
        files = [inputs.save(scratch / f"{scale}.jsonl", inputs.reads(results(scale), _MODEL)) for scale in (0.1, 1)]
        for options in ([], ["--exact"]):
            yield _growth(name, files, options, env)

    for name, edits in (("paged reads of 100 files", False), ("the same with edits", True)):
        files = [inputs.save(scratch / f"{n}.jsonl", inputs.paged_reads(n, edits=edits)) for n in (2_000, 20_000)]
        yield _growth(name, files, [], env)

    for name, records, size in (
        ("a Codex rollout of 20,000 turns", inputs.shell_rollout, 20_000),
        ("a request log of 5,000 requests", inputs.request_log, 5_000),
    ):
        files = [inputs.save(scratch / f"{count}.jsonl", records(count)) for count in (size // 10, size)]
        yield _growth(name, files, [], env)

    rollout = inputs.save(scratch / "rollout.jsonl", inputs.image_rollout(2_000))
    done = watch([*CTXPROF, rollout], env)
    rollout.unlink()
    detail = f"{done.seconds:.1f} s, {done.megabytes:.0f} MB"
    yield Result("a 2 GB rollout of images", detail, done.exit_code == 0 and done.megabytes < 1_000)

    for name, unit in (("one endless line", b"x"), ("endless blank lines", b"\n"), ("endless junk", b"junk\n")):
        done = watch([*CTXPROF, inputs.bomb(scratch / "bomb.gz", unit)], env)
        yield Result(name, f"refused in {done.seconds:.1f} s, {done.megabytes:.0f} MB", done.exit_code == 2)


def _growth(name: str, files: list[Path], options: list[str], env: dict[str, str]) -> Result:
    _, tenth, whole = (watch([*CTXPROF, file, *options], env) for file in (files[0], *files))
    ratio = whole.seconds / tenth.seconds
    detail = f"{whole.seconds:.1f} s, {whole.megabytes:.0f} MB; {ratio:.1f}x the time of a tenth of it"
    return Result(" ".join([name, *options]), detail, whole.exit_code == 0 and ratio <= MOST_GROWTH)
