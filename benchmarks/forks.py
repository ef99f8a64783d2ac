"""A session with 50, then 500 forked subagents, each of which starts from the whole history so far."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.commands import MOST_GROWTH
from benchmarks.inputs import Json
from benchmarks.processes import CTXPROF, Result, scratch_environment, watch


def measure(scratch: Path) -> Iterator[Result]:
    env = scratch_environment(scratch)
    few, many = (_session(scratch / f"s{count}.jsonl", count) for count in (50, 500))
    _, tenth, whole = (watch([*CTXPROF, file], env) for file in (few, few, many))
    time, memory = whole.seconds / tenth.seconds, whole.megabytes / tenth.megabytes
    detail = f"{whole.seconds:.1f} s, {whole.megabytes:.0f} MB; {time:.1f}x the time and {memory:.1f}x the memory of 50"
    yield Result("500 forked subagents", detail, whole.exit_code == 0 and max(time, memory) <= MOST_GROWTH)


def _session(path: Path, forks: int) -> Path:
    folder = path.with_suffix("") / "subagents"
    folder.mkdir(parents=True)
    records = [_user("u0", None, "Check every shelf.")]
    for number in range(forks):
        size, last = 9_000 + 250 * number, records[-1]["uuid"]
        call = {"type": "tool_use", "id": f"c{number}", "name": "Agent", "input": {"prompt": f"Check shelf {number}."}}
        result = {"type": "tool_result", "tool_use_id": f"c{number}", "content": inputs.log_lines(12, number)}
        records += [_reply(f"a{number}", last, size, [call]), _user(f"u{number + 1}", f"a{number}", [result])]
        fork = [
            {"type": "fork-context-ref", "parentLastUuid": last},
            _user(f"fu{number}", None, f"Check shelf {number}."),
            _reply(f"fa{number}", f"fu{number}", size + 10, "It is in order."),
        ]
        inputs.save(folder / f"agent-f{number}.jsonl", fork)
    return inputs.save(path, records)


def _user(uuid: str, parent: str | None, content: object) -> Json:
    return {"type": "user", "uuid": uuid, "parentUuid": parent, "message": {"content": content}}


def _reply(uuid: str, parent: str, size: int, content: object) -> Json:
    usage = {"input_tokens": 3, "cache_read_input_tokens": size, "output_tokens": 40}
    message = {"id": uuid, "model": "claude-sonnet-4-6", "content": content, "usage": usage}
    return {"type": "assistant", "uuid": uuid, "parentUuid": parent, "message": message}
