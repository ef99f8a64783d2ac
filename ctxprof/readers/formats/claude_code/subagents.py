"""Finds a session's subagents, and joins each to the call that started it and to its answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import orjson

from ctxprof.model.kinds import ThreadKind
from ctxprof.model.prose import Prose
from ctxprof.model.session import Block, Call, Delegation, Thread
from ctxprof.readers.content import fields
from ctxprof.readers.files import peek
from ctxprof.readers.files.source import Json

_LAUNCHERS = ("Task", "Agent")
_RECEIPTS = ("async_launched", "teammate_spawned")
_AGENTS_BESIDE_SESSION = re.compile(r"1\..*|2\.0\..*|2\.1\.[0-2]|")  # the versions that may write them there
_PLAIN_ID = re.compile(r"[\w-]{1,100}")
_RESULT_FOOTER = re.compile(r"\n+(?:agentId: \w|<usage>)")


@dataclass(slots=True)
class Origin:
    """The clues to where a subagent came from."""

    agent_id: str | None = None
    call_id: str | None = None
    workflow: str | None = None
    description: str = ""
    type: str = ""


def files_of(session_file: Path, session_id: str | None, version: str | None) -> Iterator[Path]:
    folders = {session_file.name.partition(".jsonl")[0]}
    if session_id and _PLAIN_ID.fullmatch(session_id):  # an id must not lead out of the folder
        folders.add(session_id)
    for folder in sorted(folders):
        yield from sorted((session_file.parent / folder / "subagents").rglob("agent-*.jsonl"))
    if _AGENTS_BESIDE_SESSION.fullmatch(version or ""):
        for path in sorted(session_file.parent.glob("agent-*.jsonl")):
            if peek.first_value(path, "sessionId") == session_id:
                yield path


def origin_of(path: Path) -> Origin:
    try:
        meta = fields.mapping(orjson.loads(path.with_suffix(".meta.json").read_bytes()))
    except (OSError, orjson.JSONDecodeError):
        meta = {}
    description = fields.text(meta.get("description"))
    agent_id, call_id = path.stem.removeprefix("agent-"), fields.name(meta.get("toolUseId"))
    return Origin(agent_id, call_id, path.parent.name, description, fields.text(meta.get("agentType")))


class Delegations:
    def __init__(self) -> None:
        self._launches: dict[Call, tuple[Delegation, Thread]] = {}
        self._by_id: dict[str, Call] = {}  # by the id of the call or of the agent

    def note_calls(self, output: list[Block], thread: Thread) -> None:
        for block in output:
            call = block.call
            if call and call.name in _LAUNCHERS and (prompt := fields.name(call.arguments.get("prompt"))):
                call.delegation = Delegation(prompt, fields.text(call.arguments.get("description")))
                self._launches[call] = (call.delegation, thread)
                self._by_id[call.id] = call

    def note_result(self, call: Call, result: Block, outcome: Json) -> None:
        if run := call.delegation:
            if agent_id := fields.name(outcome.get("agentId")):
                self._by_id[agent_id] = call
            if outcome.get("status") in _RECEIPTS or (
                call.arguments.get("run_in_background") and not outcome and not call.is_error
            ):
                run.status = run.status or "running"
                return
            run.status = "failed" if call.is_error else fields.name(outcome.get("status")) or "completed"
            run.answer, run.answer_block = _RESULT_FOOTER.split(result.text, 1)[0], result
            _measure(run, outcome.get("totalDurationMs"), outcome.get("totalToolUseCount"), outcome.get("totalTokens"))
        elif task := fields.mapping(outcome.get("task")):
            run = self._run(task.get("task_id"))
            if run and task.get("status") != "running":
                run.status = fields.name(task.get("status"))
                run.answer, run.answer_block = fields.text(task.get("result") or task.get("output")), result

    def note_notification(self, block: Block) -> None:
        head, _, rest = block.text.partition("<result>")
        answer, _, tail = rest.rpartition("</result>")
        if run := self._run(_tag(head, "task-id")) or self._run(_tag(head, "tool-use-id")):
            run.status = _tag(head, "status") or run.status
            if rest or run.answer is None:
                run.answer, run.answer_block = (
                    answer if rest or run.status == "completed" else _tag(head, "summary"),
                    block,
                )
            _measure(
                run,
                _tag(tail, "duration_ms"),
                _tag(tail, "tool_uses"),
                _tag(tail, "total_tokens") or _tag(tail, "subagent_tokens"),
            )

    def _run(self, id: object) -> Delegation | None:
        call = self._by_id.get(fields.text(id))
        return call.delegation if call else None

    def link(self, threads: list[tuple[Thread, Origin | None]]) -> list[Thread]:
        """Name the threads and give each its parent. They are returned with parents before their children."""
        roots = [thread for thread, origin in threads if origin is None]
        for number, root in enumerate(roots, 1):
            root.id = "main" if number == 1 else f"session-{number}"
        by_prompt: dict[str, list[Call]] = {}
        for call, (run, _) in self._launches.items():
            by_prompt.setdefault(run.prompt.strip(), []).append(call)
        for number, (thread, origin) in enumerate(threads):
            if origin:
                thread.id = f"agent-{origin.agent_id or number}"
                self._adopt(thread, origin, by_prompt, roots[0] if roots else None)
        return sorted((thread for thread, _ in threads), key=_depth)

    def _adopt(self, thread: Thread, origin: Origin, by_prompt: dict[str, list[Call]], main: Thread | None) -> None:
        prompt = next((block.text.strip() for block in thread.blocks if block.segment == "user"), "")
        clues = [
            self._by_id.get(origin.agent_id or ""),
            self._by_id.get(origin.call_id or ""),
            *by_prompt.get(prompt, ()),
        ]
        thread.parent, thread.task = main, Prose(origin.description)
        thread.kind, thread.name = _purpose(origin, prompt)
        for call in filter(None, clues):
            run, parent = self._launches[call]
            if run.thread is None and thread not in _lineage(parent):
                run.thread, thread.parent, thread.task = thread, parent, Prose(run.description) or thread.task
                _take_handback(run, thread)
                return


def _purpose(origin: Origin, prompt: str) -> tuple[ThreadKind, str]:
    if (origin.agent_id or "").startswith("acompact"):
        return "compaction", ""
    if (origin.workflow or "").startswith("wf_"):
        return "subagent", "workflow agent"
    return ("side call", "warm-up") if prompt == "Warmup" else ("subagent", origin.type)


def _take_handback(run: Delegation, child: Thread) -> None:
    """In recent versions the report is an argument of the child's last call, and the notification only points to it."""
    if child.calls and child.calls[-1].name == "SubagentHandback":
        run.answer = max(map(fields.text, child.calls[-1].arguments.values()), key=len, default=run.answer)


def _lineage(thread: Thread | None) -> Iterator[Thread]:
    while thread:
        yield thread
        thread = thread.parent


def _depth(thread: Thread) -> int:
    return sum(1 for _ in _lineage(thread))


def _tag(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()


def _measure(run: Delegation, milliseconds: object, tool_uses: object, size: object) -> None:
    run.last_size = fields.count(size) or run.last_size
    run.seconds = fields.count(milliseconds) / 1000 or run.seconds
    if tool_uses not in (None, ""):
        run.tool_uses = fields.count(tool_uses)
