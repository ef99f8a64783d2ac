"""Sends each record to the conversation that it belongs to."""

from pathlib import Path

from ctxprof.model.session import Place, Session
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.claude_code import subagents
from ctxprof.readers.formats.claude_code.conversation import Conversation, Shared

# Known, and never sent to the model.
BOOKKEEPING = frozenset(
    """agent-color agent-name agent-setting ai-title api-request-blob atis-latch bridge-session control_request
    control_response cost-state custom-title file-history-delta file-history-snapshot last-prompt mode permission-mode
    pr-link queue-operation rate_limit_event stream_event summary tag tool_progress tool_use_summary
    worktree-state""".split()  # noqa: SIM905
)
_IN_A_CONVERSATION = frozenset(
    ("user", "assistant", "attachment", "system", "progress", "result", "content-replacement", "fork-context-ref")
)


class Transcript:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._shared = Shared(session.skipped)
        self._conversations: list[Conversation] = []
        self._main: Conversation | None = None
        self._main_id: str | None = None
        self._agents: dict[str, Conversation] = {}  # by agent id, launching call's id, or the uuid of a record
        self._agent_file: Conversation | None = None

    @property
    def has_main_thread(self) -> bool:
        return self._main is not None

    def begin_subagent(self, path: Path) -> None:
        """The records that follow are from this subagent's file."""
        origin = subagents.origin_of(path)
        self._agent_file = self._agents.get(origin.agent_id or "") or self._start(origin)

    def take(self, record: Json, at: Place) -> None:
        kind = record["type"]
        if kind in _IN_A_CONVERSATION:
            conversation = self._conversation_of(record)
            if kind == "fork-context-ref":
                self._fork(conversation, fields.text(record.get("parentLastUuid")))
            else:
                conversation.take(kind, record, at)
        elif kind == "api-request-shape":
            self._shared.shapes[record["shapeHash"]] = (fields.mapping(record["shape"]), at)
        elif kind == "api-request":
            self._shared.shape_of_request[record["id"]] = fields.text(record.get("shapeHash"))
        elif kind == "conversation_reset":
            self._main = self._start(None)
        elif kind not in BOOKKEEPING:
            self.session.skipped[fields.as_text(kind)] += 1
            if "uuid" in record:  # messages can hang from it
                self._conversation_of(record).take(kind, record, at)

    def _conversation_of(self, record: Json) -> Conversation:
        if self._agent_file:
            return self._agent_file
        if self.session.project is None:
            self._describe(record)
        if call_id := record.get("parent_tool_use_id"):
            return self._agent(call_id, subagents.Origin(call_id=fields.text(call_id)))
        if record.get("isSidechain") or (record["type"] == "content-replacement" and "agentId" in record):
            if agent_id := fields.name(record.get("agentId")):
                return self._agent(agent_id, subagents.Origin(agent_id))
            # The oldest versions tell one subagent's records from another's only by the parent chain.
            inline = self._agents.get(fields.text(record.get("parentUuid"))) or self._start(subagents.Origin())
            self._agents[fields.text(record.get("uuid")) or "?"] = inline
            return inline
        id = record.get("sessionId") or record.get("session_id") or self._main_id
        # A resumed session also changes its id, but goes on from a record of the old one.
        if not self._main or (
            id != self._main_id and not self._main.knows(record.get("parentUuid"), record.get("uuid"))
        ):
            self._main = self._start(None)
        self._main_id = id
        return self._main

    def _agent(self, key: str, origin: subagents.Origin) -> Conversation:
        if key not in self._agents:
            self._agents[key] = self._start(origin)
        return self._agents[key]

    def _start(self, origin: subagents.Origin | None) -> Conversation:
        self._conversations.append(Conversation(self._shared, origin))
        return self._conversations[-1]

    def _fork(self, child: Conversation, uuid: str) -> None:
        parent = next((one for one in self._conversations if one is not child and one.knows(uuid)), None)
        if parent:
            child.history.builder.restore(parent.history.blocks_at(uuid))

    def _describe(self, record: Json) -> None:
        session = self.session
        session.id = session.id or fields.name(record.get("sessionId") or record.get("session_id"))
        session.project = fields.name(record.get("cwd"))
        session.version = fields.name(record.get("version") or record.get("claude_code_version"))
        if "parentUuid" not in record and "session_id" in record:
            session.format = "claude-code-stream"

    def finish(self) -> Session:
        threads = [(conversation.finish(), conversation.origin) for conversation in self._conversations]
        self.session.threads = self._shared.delegations.link([pair for pair in threads if pair[0].turns])
        return self.session
