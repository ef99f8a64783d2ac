"""Joins each subagent to the call that started it and to its answer."""

import re
from collections.abc import Iterator

from ctxprof.model.kinds import ThreadKind
from ctxprof.model.prose import Prose
from ctxprof.model.session import Block, Call, Delegation, Thread
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.claude_code.files import Origin

_LAUNCHERS = ("Task", "Agent")
_RECEIPTS = ("async_launched", "teammate_spawned")
_RESULT_FOOTER = re.compile(r"\n+(?:agentId: \w|<usage>)")
_WORKFLOW_IDS = re.compile(r"\b(?:Task|Run) ID: ([\w-]+)")
_TURNED_DOWN = re.compile(r"InputValidationError|Agent type .{1,100} not found|denied|doesn't want to|hook error")
_SHORTEST_RUN = 1.0  # seconds; a call that fails sooner made no request


class Delegations:
    def __init__(self) -> None:
        self._launches: dict[Call, tuple[Delegation, Thread]] = {}
        self._by_id: dict[str, Call] = {}  # by the id of the call, the agent, the task or the workflow's run

    def note_calls(self, output: list[Block], thread: Thread) -> None:
        for block in output:
            call = block.call
            if call and call.name in _LAUNCHERS and (prompt := fields.name(call.arguments.get("prompt"))):
                self._launch(call, Delegation(prompt, fields.text(call.arguments.get("description"))), thread)

    def _launch(self, call: Call, run: Delegation, thread: Thread) -> None:
        call.delegation = run
        self._launches[call] = (run, thread)
        self._by_id[call.id] = call

    def note_progress(self, call_id: object) -> None:
        if run := self._run(call_id):
            run.launched = True

    def note_result(self, call: Call, result: Block, outcome: Json, thread: Thread) -> None:
        if call.name == "Workflow" and not call.is_error:
            self._note_workflow(call, result, outcome, thread)
            return
        if call.name == "Skill" and fields.name(outcome.get("agentId")):  # one that runs in a context of its own
            self._launch(call, Delegation(fields.text(call.arguments.get("args"))), thread)
        if run := call.delegation:
            self._note_outcome(call, run, result, outcome)
        elif task := fields.mapping(outcome.get("task")):
            run = self._run(task.get("task_id"))
            if run and task.get("status") != "running":
                run.status = fields.name(task.get("status"))
                run.answer, run.answer_block = fields.text(task.get("result") or task.get("output")), result

    def _note_workflow(self, call: Call, receipt: Block, outcome: Json, thread: Thread) -> None:
        self._launch(
            call, Delegation("", fields.text(outcome.get("workflowName")), status="running", launched=True), thread
        )
        logged = [fields.text(outcome.get("taskId")), fields.text(outcome.get("runId"))]
        for id in filter(None, logged + _WORKFLOW_IDS.findall(receipt.text)):
            if (earlier := self._run(id)) and earlier is not call.delegation:
                earlier.agents = 0  # a run that is resumed counts them again, and keeps their folder
            self._by_id[id] = call

    def _note_outcome(self, call: Call, run: Delegation, result: Block, outcome: Json) -> None:
        if agent_id := fields.name(outcome.get("agentId")):
            self._by_id[agent_id] = call
        in_background = call.arguments.get("run_in_background") and not outcome and not call.is_error
        if in_background or outcome.get("status") in _RECEIPTS:
            run.status, run.launched = run.status or "running", True
            return
        status = fields.name(outcome.get("status"))
        run.status = "failed" if call.is_error else "completed" if status in (None, "forked") else status
        run.launched = run.launched or bool(agent_id) or not _was_turned_down(call, result)
        run.answer, run.answer_block = _RESULT_FOOTER.split(result.text, 1)[0], result
        _measure(run, outcome.get("totalDurationMs"), outcome.get("totalToolUseCount"), outcome.get("totalTokens"))

    def note_notification(self, block: Block) -> None:
        head, _, rest = block.text.partition("<result>")
        answer, _, tail = (rest or head).rpartition("</result>")
        if run := self._run(_tag(head, "task-id")) or self._run(_tag(head, "tool-use-id")):
            run.status, run.launched = _tag(head, "status") or run.status, True
            if agents := _tag(tail, "agent_count"):
                run.agents = fields.count(agents)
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

    def link(self, threads: list[tuple[Thread, Origin | None]]) -> list[tuple[Thread, Origin]]:
        """Name the threads and give each its parent. Returns the subagents that no call in the file started."""
        roots = [thread for thread, origin in threads if origin is None]
        for number, root in enumerate(roots, 1):
            root.id = "main" if number == 1 else f"session-{number}"
        by_prompt: dict[str, list[Call]] = {}
        for call, (run, _) in self._launches.items():
            by_prompt.setdefault(run.prompt.strip(), []).append(call)
        unclaimed = []
        for number, (thread, origin) in enumerate(threads):
            if origin:
                thread.id, thread.parent = f"agent-{origin.agent_id or number}", roots[0] if roots else None
                if not self._adopt(thread, origin, by_prompt) and thread.is_subagent and thread.turns:
                    unclaimed.append((thread, origin))
        return unclaimed

    def _adopt(self, thread: Thread, origin: Origin, by_prompt: dict[str, list[Call]]) -> bool:
        prompt = next(
            (block.text.strip() for block in thread.blocks if block.segment == "user" and not block.copied), ""
        )
        thread.task = Prose(origin.description)
        thread.kind, thread.name = _purpose(origin, prompt)
        if workflow := self._by_id.get(origin.workflow or ""):
            run, parent = self._launches[workflow]
            thread.parent = thread.parent if thread in _lineage(parent) else parent
            if thread.turns:
                run.team.append(thread)
            else:
                run.agents -= 1
            return True
        clues = [
            self._by_id.get(origin.agent_id or ""),
            self._by_id.get(origin.call_id or ""),
            *by_prompt.get(prompt, ()),
        ]
        for call in filter(None, clues):
            run, parent = self._launches[call]
            if run.thread is None and thread not in _lineage(parent):
                run.thread, thread.parent, thread.task = thread, parent, Prose(run.description) or thread.task
                run.agents = int(bool(thread.turns))  # its first request may have been refused
                _take_handback(run, thread)
                return True
        return False


def _was_turned_down(call: Call, result: Block) -> bool:
    asked = call.block.time if call.block else None
    return bool(
        _TURNED_DOWN.search(result.text, 0, 300) or (asked and result.time and result.time - asked < _SHORTEST_RUN)
    )


def _purpose(origin: Origin, prompt: str) -> tuple[ThreadKind, str]:
    if origin.errand:
        return ("compaction", "") if origin.errand == "compact" else ("side call", origin.errand.replace("_", " "))
    if origin.workflow:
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


def depth(thread: Thread) -> int:
    return sum(1 for _ in _lineage(thread))


def _tag(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()


def _measure(run: Delegation, milliseconds: object, tool_uses: object, size: object) -> None:
    run.last_size = fields.count(size) or run.last_size
    run.seconds = fields.count(milliseconds) / 1000 or run.seconds
    if tool_uses not in (None, ""):
        run.tool_uses = fields.count(tool_uses)
