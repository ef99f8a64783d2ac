"""The subagents that a thread started, and what they reported."""

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Call, Delegation
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json

_STATUSES = {"completed": "completed", "errored": "failed", "shutdown": "killed", "interrupted": "killed"}
_FINAL_ANSWER = "Message Type: FINAL_ANSWER"


class Launches:
    def __init__(self) -> None:
        self.runs: dict[str, Delegation] = {}  # by the subagent's thread id or, in newer versions, its path

    def note(self, item: Json, found: list[Block]) -> None:
        """Look at an item that the client added to the history."""
        for block in found:
            if block.call and block.name in ("spawn_agent", "wait_agent", "wait", "close_agent"):
                self._result(block.call, block)
            elif block.kind is Kind.NOTIFICATION:
                news = fields.mapping(fields.decoded(block.text.partition(">")[2].rpartition("<")[0]))
                self._status(news.get("agent_path") or news.get("agent_id"), news.get("status"), block)
            elif block.kind is Kind.AGENT_MESSAGE:
                block.subject = fields.text(item.get("author"))
                if block.text.startswith(_FINAL_ANSWER):
                    answer = block.text.partition("Payload:\n")[2]
                    outcome = "errored" if answer.startswith("Agent errored") else "completed"
                    self._status(block.subject, {outcome: None if block.opaque else answer}, block)

    def _result(self, call: Call, block: Block) -> None:
        result, arguments = fields.mapping(fields.decoded(block.text)), call.arguments
        if call.name == "spawn_agent":
            if agent := fields.name(result.get("agent_id") or result.get("task_name")):
                parts = [fields.text(part.get("text")) for part in fields.mappings(arguments.get("items"))]
                prompt = fields.text(arguments.get("message")) or "\n".join(parts)
                names = [arguments.get("task_name") or arguments.get("agent_type"), result.get("nickname")]
                description = " ".join(filter(None, map(fields.text, names)))
                call.delegation = self.runs[agent] = Delegation(prompt, description, status="running", launched=True)
            elif not result:
                call.is_error = True
        elif call.name == "close_agent":
            agent_id = arguments.get("target") or arguments.get("id")
            last = result.get("previous_status") or result.get("status")
            self._status(agent_id, "shutdown" if last in ("running", "pending_init") else last, block)
        else:
            for agent, status in fields.mapping(result.get("status")).items():
                self._status(agent, status, block)

    def _status(self, agent: object, status: object, block: Block) -> None:
        """`status` is a word, or {word: text}. Only the first outcome answers the prompt; others answer follow-ups."""
        run = self.runs.get(fields.text(agent))
        word, answer = next(iter(fields.mapping(status).items()), (fields.text(status), None))
        if run and run.status == "running" and word in _STATUSES:
            run.status = _STATUSES[word]
            if type(answer) is str:
                run.answer, run.answer_block = answer, block
