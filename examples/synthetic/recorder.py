"""Writes a conversation as Claude Code logs it, with the usage and the times that the API would have given."""

import base64
import json
import re
import uuid
from datetime import datetime, timedelta
from random import Random
from typing import Any, NamedTuple

SESSION_ID = "5f0c2a1e-7b3d-4c58-9e21-0d6a4b8c9f37"
FOLDER = "/home/dev/parcelbill"
CACHE_LIFETIME = timedelta(minutes=5)

# A stand-in for the API's tokenizer: tokens for each match. It shares nothing with ctxprof's estimator.
_PIECES = {r"[A-Za-z]+": 1.16, r"\d": 0.66, r"[^\sA-Za-z\d]+": 0.92, r"\n": 2.18, r"  +|\t": 0.4, "_": 0.53}


def count(text: str) -> int:
    return round(sum(weight * len(re.findall(pattern, text)) for pattern, weight in _PIECES.items()))


class Call(NamedTuple):
    name: str
    arguments: dict[str, Any]
    result: Any  # text, or a list of content blocks
    seconds: float = 0.05
    failed: bool = False
    details: dict[str, Any] | None = None  # what the client logs for its own use
    loads: str = ""  # text that the API puts in place of the result


class Recorder:
    def __init__(self, model: str, prefix: int, now: datetime, session_id: str, agent_id: str | None = None) -> None:
        """`prefix` is the size of the system prompt and the built-in tools, which the log does not hold."""
        self.model, self.now, self.session_id, self.agent_id = model, now, session_id, agent_id
        self.records: list[dict[str, Any]] = []
        self.prefix = self.size = prefix
        self.tool_uses = 0
        # Sessions that shared response ids would be taken for copies of one another.
        self._random = Random((agent_id or "main") + session_id.removeprefix(SESSION_ID))
        self._parent: str | None = None
        self._cached, self._cached_at = 0, now

    def wait(self, seconds: float) -> None:
        self.now += timedelta(seconds=seconds)

    def user(self, text: str, **fields: Any) -> None:
        self._record("user", message={"role": "user", "content": text}, **fields)
        self.size += count(text) + 4

    def attach(self, attachment: dict[str, Any], reminder: str | None = None) -> None:
        if reminder is None:
            self._record("attachment", attachment=attachment)
            return
        text = f"<system-reminder>\n{reminder}\n</system-reminder>"
        self._record("attachment", attachment=attachment, rendered=[{"content": text}])
        self.size += count(text) + 4

    def turn(self, text: str, *calls: Call, thinking: str = "") -> None:
        """One request, its response, and the results of its calls."""
        self.finish(calls, self.respond(text, calls, thinking))

    def respond(self, text: str, calls: tuple[Call, ...], thinking: str = "") -> list[str]:
        ids = [self._id("toolu") for _ in calls]
        parts: list[dict[str, Any]] = []
        if thinking:
            signature = base64.b64encode(self._random.randbytes(200 + len(thinking))).decode()
            parts.append({"type": "thinking", "thinking": thinking, "signature": signature})
        if text:
            parts.append({"type": "text", "text": text})
        output = count(thinking) + count(text) + 4
        for id, call in zip(ids, calls, strict=True):
            parts.append({"type": "tool_use", "id": id, "name": call.name, "input": call.arguments})
            output += 25 + count(call.name) + sum(14 + count(str(value)) for value in call.arguments.values())

        usage = self._usage(output)
        message = {"id": self._id("msg"), "type": "message", "role": "assistant", "model": self.model}
        request = self._id("req")
        self.wait(self._random.uniform(1.4, 3.2) + usage["cache_creation_input_tokens"] / 15_000)
        for part in parts:  # a line for each block, all with the same usage
            self.wait(output / len(parts) / (140 if self.agent_id else 55))
            stop = ("tool_use" if calls else "end_turn") if part is parts[-1] else None
            line = {**message, "content": [part], "stop_reason": stop, "usage": usage}
            self._record("assistant", requestId=request, message=line)
        self.size += output
        return ids

    def finish(self, calls: tuple[Call, ...], ids: list[str]) -> None:
        for id, call in zip(ids, calls, strict=True):
            self.wait(call.seconds)
            part = {"type": "tool_result", "tool_use_id": id, "content": call.result}
            if call.failed or call.name == "Bash":
                part["is_error"] = call.failed
            details = {"toolUseResult": call.details} if call.details else {}
            self._record("user", message={"role": "user", "content": [part]}, **details)
            self.size += 16 + count(call.loads or call.result)
            self.tool_uses += 1
        self.size += 26 * (len(calls) > 1)

    def compact(self, summary: str) -> None:
        self.wait(41)
        before, self._parent = self._parent, None
        details = {"trigger": "manual", "preTokens": self.size}
        self._record("system", subtype="compact_boundary", logicalParentUuid=before, compactMetadata=details)
        self.size = self._cached = self.prefix
        self.user(summary, isCompactSummary=True, isVisibleInTranscriptOnly=True)

    def as_text(self) -> str:
        return "".join(json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in self.records)

    def _usage(self, output: int) -> dict[str, Any]:
        read = self._cached if self.now - self._cached_at <= CACHE_LIFETIME else 0
        self._cached, self._cached_at = self.size - 3, self.now
        written = self._cached - read
        return {
            "input_tokens": 3,
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": read,
            "cache_creation": {"ephemeral_5m_input_tokens": written, "ephemeral_1h_input_tokens": 0},
            "output_tokens": output,
            "service_tier": "standard",
        }

    def _record(self, kind: str, **fields: Any) -> None:
        id = str(uuid.UUID(bytes=self._random.randbytes(16), version=4))
        self.records.append(
            {
                "parentUuid": self._parent,
                "isSidechain": bool(self.agent_id),
                **({"agentId": self.agent_id} if self.agent_id else {}),
                "type": kind,
                **fields,
                "uuid": id,
                "timestamp": self.now.isoformat(timespec="milliseconds") + "Z",
                "cwd": FOLDER,
                "sessionId": self.session_id,
                "version": "2.1.263",
                "gitBranch": "invoice-rounding",
            }
        )
        self._parent = id

    def _id(self, kind: str) -> str:
        return f"{kind}_01{self._random.randbytes(11).hex()}"
