"""Benchmark inputs: a session grown to any size, and synthetic worst cases."""

import base64
import gzip
import json
import os
import random
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
_ID_KEYS = {"uuid", "parentUuid", "logicalParentUuid", "id", "tool_use_id", "requestId"}


def grow(seed: Path, target: Path, megabytes: float) -> Path:
    """A Claude Code session repeated under new ids until it has the size, with a compaction between the copies."""
    records = [json.loads(line) for line in seed.read_bytes().splitlines() if line.startswith(b"{")]
    session = next(record["sessionId"] for record in records if "sessionId" in record)
    with target.open("w", encoding="utf-8") as file:
        for copy in range(10**6):
            boundary = {"type": "system", "subtype": "compact_boundary", "uuid": f"b{copy}", "parentUuid": None}
            for record in [boundary | {"sessionId": session}] * bool(copy) + [_renamed(one, copy) for one in records]:
                if copy and record.get("parentUuid", "") is None and record["type"] != "system":
                    record["parentUuid"] = f"b{copy}"
                file.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n")
                if file.tell() >= megabytes * 1e6:
                    return target
    raise ValueError(f"{seed} is empty")


def _renamed(value: Any, copy: int, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _renamed(one, copy, name) for name, one in value.items()}
    if isinstance(value, list):
        return [_renamed(one, copy) for one in value]
    return f"{value}-{copy}" if key in _ID_KEYS and isinstance(value, str) else value


def save(path: Path, records: Iterable[Json]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def reads(results: Iterable[str], model: str) -> Iterator[Json]:
    """A session that reads one of 40 files in each turn and never compacts."""
    yield {"type": "user", "message": {"content": "Check the logs."}}
    size = 9_000
    for turn, text in enumerate([*results, ""]):
        call = {"type": "tool_use", "id": f"c{turn}", "name": "Read", "input": {"file_path": f"/app/{turn % 40}.log"}}
        usage = {"input_tokens": 3, "cache_read_input_tokens": size, "output_tokens": 40}
        content = [call] if text else [{"type": "text", "text": "I read 40 files. All 12 tests pass."}]
        yield {"type": "assistant", "message": {"id": f"m{turn}", "model": model, "content": content, "usage": usage}}
        result = {"type": "tool_result", "tool_use_id": f"c{turn}", "content": text}
        yield {"type": "user", "message": {"content": [result]}}
        size += 60 + len(text) // 3


def log_lines(count: int, seed: int) -> str:
    chance = random.Random(seed)
    return "".join(
        f"worker {chance.randrange(99)} moved item {chance.getrandbits(40)} to shelf\n" for _ in range(count)
    )


def image_rollout(megabytes: float) -> Iterator[Json]:
    """A Codex rollout with a 5 MB screenshot in each turn."""
    header = b"\x89PNG\r\n\x1a\n" + struct.pack(">I4sII", 13, b"IHDR", 1920, 1080)
    image = {"type": "input_image", "image_url": "data:image/png;base64,"}
    image["image_url"] += base64.b64encode(header + os.urandom(3_750_000)).decode()
    yield {"type": "session_meta", "payload": {"id": "synthetic"}}
    yield {"type": "turn_context", "payload": {"model": "gpt-5.4"}}
    total = 0
    for turn in range(1, int(megabytes / 5) + 1):
        total += (size := 9_000 + 2_460 * turn)
        info = {"last_token_usage": {"input_tokens": size}, "total_token_usage": {"input_tokens": total}}
        reply = [{"type": "output_text", "text": "Seen."}]
        yield {"type": "response_item", "payload": {"type": "message", "role": "user", "content": [image]}}
        yield {"type": "response_item", "payload": {"type": "message", "role": "assistant", "content": reply}}
        yield {"type": "event_msg", "payload": {"type": "token_count", "info": info}}


def shell_rollout(turns: int) -> Iterator[Json]:
    """A Codex rollout that runs another command in each turn."""
    yield {"type": "session_meta", "payload": {"id": "synthetic"}}
    yield {"type": "turn_context", "payload": {"model": "gpt-5.4"}}
    total = 0
    for turn in range(turns):
        total += (size := 9_000 + 200 * turn)
        info = {"last_token_usage": {"input_tokens": size}, "total_token_usage": {"input_tokens": total}}
        call = {"name": "exec_command", "arguments": json.dumps({"cmd": f"rg -n 'item {turn}' logs | head -12"})}
        result = {"type": "function_call_output", "call_id": f"c{turn}", "output": log_lines(12, turn)}
        yield {"type": "response_item", "payload": {"type": "function_call", "call_id": f"c{turn}", **call}}
        yield {"type": "event_msg", "payload": {"type": "token_count", "info": info}}
        yield {"type": "response_item", "payload": result}


def request_log(requests: int) -> Iterator[Json]:
    """Conversations of 25 requests to the Messages API, each of which holds the whole history again."""
    messages: list[Json] = []
    for number in range(requests):
        if number % 25 == 0:
            messages = [{"role": "user", "content": f"Check shelf {number}."}]
        content = [{"type": "tool_use", "id": f"c{number}", "name": "read_log", "input": {"page": number}}]
        usage = {"input_tokens": 100 * len(messages), "output_tokens": 30}
        reply = {"type": "message", "id": f"m{number}", "role": "assistant", "content": content, "usage": usage}
        yield {"request": {"model": "claude-sonnet-4-6", "messages": list(messages)}, "response": reply}
        result = {"type": "tool_result", "tool_use_id": f"c{number}", "content": log_lines(12, number)}
        messages += [{"role": "assistant", "content": content}, {"role": "user", "content": [result]}]


def bomb(path: Path, unit: bytes) -> Path:
    """A small gzip file that unpacks to 10 GB of `unit`."""
    path.write_bytes(gzip.compress(unit * (10**7 // len(unit))) * 1_000)
    return path


def busy_session(path: Path, turns: int) -> Path:
    """A Claude Code session that is hard on the page: no compaction, five blocks a turn, and long distinct commands."""
    chance = random.Random(0)
    rows: list[Json] = []

    def add(role: str, content: object, **fields: object) -> None:
        links = {"uuid": f"u{len(rows)}", "parentUuid": rows[-1]["uuid"] if rows else None, "sessionId": "synthetic"}
        rows.append({"type": role, **links, "message": {"role": role, "content": content, **fields}})

    def words(count: int) -> str:
        return " ".join(f"word{chance.randrange(1000)}" for _ in range(count))

    cached, new = 0, 20_000
    for turn in range(turns):
        if turn % 25 == 0:
            add("user", words(10))
        file = chance.randrange(500)
        calls = [("Bash", {"command": f"grep -rn '{words(10)}' src"}, words(chance.randrange(1, 40)))]
        if turn % 2:
            lines = "".join(f"value_{file}_{line} = {line}\n" for line in range(8))
            calls.append(("Read", {"file_path": f"/app/src/package_{file % 20}/module_{file}.py"}, lines))
        uses = [
            {"type": "tool_use", "id": f"call_{turn}_{tool}", "name": tool, "input": arguments}
            for tool, arguments, _ in calls
        ]
        content = [{"type": "thinking", "thinking": words(8)}, {"type": "text", "text": words(5)}, *uses]
        usage = {"cache_read_input_tokens": cached, "cache_creation_input_tokens": new, "output_tokens": 100}
        add("assistant", content, id=f"msg_{turn}", model="claude-sonnet-4-6", stop_reason="tool_use", usage=usage)
        for use, (_, _, result) in zip(uses, calls, strict=True):
            add("user", [{"type": "tool_result", "tool_use_id": use["id"], "content": result}])
        cached, new = cached + new, 60 + sum(60 + len(result) // 3 for _, _, result in calls)
    return save(path, rows)


def paged_reads(turns: int, *, edits: bool) -> Iterator[Json]:
    """Pages of 100 files of 2,000 lines, at random. With edits, every fourth call adds a line and so moves the rest."""
    chance = random.Random(0)
    files = [[f"value_{file}_{line} = {line}" if line % 40 else "pass" for line in range(2_000)] for file in range(100)]
    yield {"type": "user", "message": {"content": "Review the code."}}
    for turn in range(turns):
        lines, first = files[turn % 100], chance.randrange(1, 1_970)
        arguments: Json = {"file_path": f"/app/{turn % 100}.py"}
        if edits and chance.random() < 0.25:
            lines.insert(first, f"added = {turn}")
            name, text = "Edit", "Updated."
        else:
            arguments |= {"offset": first, "limit": 30}
            name, text = "Read", "\n".join(f"{number}\t{lines[number - 1]}" for number in range(first, first + 30))
        call = {"type": "tool_use", "id": f"c{turn}", "name": name, "input": arguments}
        yield {"type": "assistant", "message": {"id": f"m{turn}", "model": "claude-sonnet-4-6", "content": [call]}}
        result = {"type": "tool_result", "tool_use_id": f"c{turn}", "content": text}
        yield {"type": "user", "message": {"content": [result]}}
