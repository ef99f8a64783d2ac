"""What many tests share: the fixtures, the command, the ledger's invariants, and a writer of synthetic sessions."""

import json
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from ctxprof.cli import cli

ROOT = Path(__file__).parent.parent
CASES = ROOT / "fixtures" / "cases"
EXAMPLE = ROOT / "examples" / "session.jsonl"


def run(*arguments, input=None):
    """The command, in this process. An exception that escapes it fails the test."""
    return CliRunner().invoke(cli, [str(one) for one in arguments], input=input, catch_exceptions=False)


def run_process(*arguments, **options):
    options.setdefault("stdout", subprocess.PIPE)
    command = [sys.executable, "-m", "ctxprof", *map(str, arguments)]
    return subprocess.run(command, stderr=subprocess.PIPE, cwd=ROOT, timeout=120, **options)


def check_invariants(profile):
    """Counted the slow way, block by block and turn by turn, so that it shares nothing with the product's sums."""
    for thread in profile.session.threads:
        assert all(0 <= block.start <= block.end <= len(thread.turns) and block.tokens >= 0 for block in thread.blocks)
        for index, turn in enumerate(thread.turns):
            held = [block for block in thread.blocks if block.start <= index < block.end]
            assert sum(block.tokens for block in held) == turn.input_tokens
            assert not turn.usage or turn.input_tokens == turn.usage.prompt
            for segment, sizes in profile.sizes[thread].items():
                assert sizes[index] == sum(block.tokens for block in held if block.segment == segment)
            logged = sum(block.tokens for block in held if block.segment != "unlogged")
            assert 0 <= profile.by_turn[turn].waste_tokens <= logged
    refs = [block.ref for thread in profile.session.threads for block in thread.blocks]
    assert len(set(refs)) == len(refs)
    assert profile.totals.waste_tokens == sum(item.carried for item in profile.waste)
    assert profile.totals.input_tokens == sum(consumer.carried for consumer in profile.consumers)


def prose(words, seed=0):
    """Text of about one token a word, different for each seed."""
    vocabulary = "the of and to in is that for it with as was on be by at this have from or".split()  # noqa: SIM905
    return " ".join(vocabulary[(index * index + index * seed + seed) % 19] for index in range(words))


def save(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


class ClaudeLog:
    """Writes a Claude Code session. Each method returns the uuid of its record, which is the next one's parent."""

    def __init__(self, name="s", model="claude-sonnet-4-6", **envelope):
        self.name, self.model, self.envelope = name, model, {"sessionId": "s", "cwd": "/app", **envelope}
        self.records, self.last = [], None

    def record(self, type, **fields):
        uuid = f"{self.name}-{len(self.records)}"
        self.records.append({"type": type, "uuid": uuid, "parentUuid": self.last, **self.envelope, **fields})
        self.last = uuid
        return uuid

    def user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def result(self, call, content, **fields):
        return self.user([{"type": "tool_result", "tool_use_id": call, "content": content}], **fields)

    def reply(self, size, *content, output=5, id=None, stop="end_turn", usage=(), **fields):
        parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in content or ["Done."]]
        message = {"id": id or f"msg_{self.name}_{len(self.records)}", "model": self.model, "content": parts}
        if size is not None:
            message["usage"] = {"input_tokens": size, "output_tokens": output, **dict(usage)}
        return self.record("assistant", message={**message, "stop_reason": stop}, **fields)

    def attachment(self, type, rendered=None, **fields):
        extra = {"rendered": [{"content": rendered}]} if rendered else {}
        return self.record("attachment", attachment={"type": type, **fields}, **extra)

    def save(self, path):
        return save(path, self.records)


def tool_use(id, name="Read", **arguments):
    return {"type": "tool_use", "id": id, "name": name, "input": arguments}
