"""Folders of 50 and of 500 sessions, in shapes where each session could reopen the files of all the others."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.commands import MOST_GROWTH
from benchmarks.processes import CTXPROF, Result, scratch_environment, watch


def measure(scratch: Path) -> Iterator[Result]:
    env = scratch_environment(scratch)
    for name, write in (("sessions with agent files", _with_agent_file), ("stream-json files", _stream)):
        folders = {count: scratch / f"{name} {count}" for count in (50, 500)}
        for count, folder in folders.items():
            folder.mkdir()
            for number in range(count):
                write(folder, number)
        for command in (["scan", "--no-cache", "--jobs", "1"], ["check", "--max-peak", "900k"]):
            few, many = (watch([*CTXPROF, *command, folder], env) for folder in folders.values())
            ratio = many.seconds / few.seconds
            detail = f"{many.seconds:.1f} s, {many.megabytes:.0f} MB; {ratio:.1f}x the time of 50"
            yield Result(f"{command[0]} of 500 {name}", detail, many.exit_code == 0 and ratio <= MOST_GROWTH)


def _records(id: str, envelope: inputs.Json) -> Iterator[inputs.Json]:
    *until_the_answer, _ = inputs.reads([inputs.log_lines(12, turn) for turn in range(5)], "gpt-5.4")
    for record in until_the_answer:
        if "id" in record["message"]:
            record["message"]["id"] += id
        yield record | envelope


def _with_agent_file(folder: Path, number: int) -> None:
    own = {"sessionId": f"s{number}", "version": "2.0.60"}
    inputs.save(folder / f"s{number}.jsonl", _records(f"s{number}", own))
    inputs.save(
        folder / f"agent-{number}.jsonl", _records(f"a{number}", own | {"isSidechain": True, "agentId": f"{number}"})
    )


def _stream(folder: Path, number: int) -> None:
    own = {"session_id": f"s{number}", "parent_tool_use_id": None}
    inputs.save(
        folder / f"agent-{number}.jsonl" if number % 2 else folder / f"run-{number}.jsonl", _records(f"s{number}", own)
    )
