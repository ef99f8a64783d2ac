"""Sends each record to the conversation that it belongs to."""

from pathlib import Path

from ctxprof.errors import MalformedRecordError
from ctxprof.model.session import Gap, Place, Session, Thread
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.claude_code import files, losses, subagents
from ctxprof.readers.formats.claude_code.account import Account
from ctxprof.readers.formats.claude_code.conversation import ClaudeConversation, Shared
from ctxprof.readers.formats.claude_code.errands import Errand
from ctxprof.readers.formats.claude_code.files import Origin
from ctxprof.readers.losses import lost, outlived, unpaired

# Known, and never sent to the model.
BOOKKEEPING = frozenset(
    """agent-color agent-name agent-setting ai-title api-request-blob api-request-resumed api-request-route atis-latch
    attribution-snapshot bridge-session call-started continued-in control_request control_response cost-state
    custom-title file-history-delta file-history-snapshot frame-link last-prompt memory-mode mode
    permission-mode pr-link queue-operation rate_limit_event session-owner stream_event summary tag
    tool_progress tool_use_summary tools-used worktree-state""".split()  # noqa: SIM905
)
_MESSAGES = frozenset(("user", "assistant", "attachment", "progress"))
_IN_A_CONVERSATION = _MESSAGES | {"system", "result", "content-replacement", "fork-context-ref"}
# A fork's file only points to its history, so copies of that could grow with the square of the input.
# Past this many blocks, and three more for each record, what a fork inherits stays unlogged.
MAX_INHERITED_BLOCKS = 30_000
_CHARACTERS_AS_A_BLOCK = 2_000


class Transcript:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._shared = Shared(session, Account(session))
        self._links = losses.Links()
        self.errands = self._shared.errands
        self._conversations: list[ClaudeConversation] = []
        self._main: ClaudeConversation | None = None
        self._main_id: object = None
        self._agents: dict[str, ClaudeConversation] = {}  # by agent id, launching call's id, or the uuid of a record
        self._agent_file: ClaudeConversation | None = None
        self._inherited_blocks = 0

    @property
    def has_main_thread(self) -> bool:
        return self._main is not None

    def begin_subagent(self, path: Path) -> None:
        """The records that follow are from this subagent's file."""
        origin = files.origin_of(path)
        self._agent_file = self._agents.get(origin.agent_id or "") or self._start(origin)

    def take(self, record: Json, at: Place) -> None:
        if not (kind := fields.name(record.get("type"))):
            raise MalformedRecordError
        if kind not in _MESSAGES and not self._agent_file:
            self._shared.account.note(kind, record)
        if kind not in _IN_A_CONVERSATION:
            self._take_other(kind, record, at)
            return
        conversation = self._agent_file or self._conversation_of(record)
        # An errand's file holds a few lines of the history that it was sent, without their parents.
        self._links.note(record.get("uuid"), None if conversation.is_errand else record.get("parentUuid"), at)
        if kind == "fork-context-ref":
            self._fork(conversation, fields.text(record.get("parentLastUuid")), at)
        else:
            conversation.take(kind, record, at)

    def _take_other(self, kind: str, record: Json, at: Place) -> None:
        self._links.note(record.get("uuid"), record.get("leafUuid" if kind == "last-prompt" else "parentUuid"), at)
        if kind == "api-request-shape":
            self._shared.shapes[fields.text(record.get("shapeHash")) or "?"] = (fields.mapping(record.get("shape")), at)
        elif kind == "api-request":
            self._shared.shape_of_request[fields.text(record.get("id")) or "?"] = fields.text(record.get("shapeHash"))
        elif kind == "conversation_reset":
            self._main = self._start(None)
        elif kind not in BOOKKEEPING:
            self.session.skipped[kind] += 1
            if "uuid" in record:  # messages can hang from it
                (self._agent_file or self._conversation_of(record)).take(kind, record, at)

    def _conversation_of(self, record: Json) -> ClaudeConversation:
        """For a record of the session's own file."""
        if self.session.project is None:
            self._describe(record)
        if "parent_tool_use_id" in record and (call_id := fields.name(record["parent_tool_use_id"])):
            return self._agent(call_id, Origin(call_id=call_id))
        if record.get("isSidechain") or ("agentId" in record and record["type"] == "content-replacement"):
            if agent_id := fields.name(record.get("agentId")):
                return self._agent(agent_id, Origin(agent_id))
            # The oldest versions tell one subagent's records from another's only by the parent chain.
            inline = self._agents.get(fields.text(record.get("parentUuid"))) or self._start(Origin())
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

    def _agent(self, key: str, origin: Origin) -> ClaudeConversation:
        if key not in self._agents:
            self._agents[key] = self._start(origin)
        return self._agents[key]

    def _start(self, origin: Origin | None) -> ClaudeConversation:
        self._conversations.append(ClaudeConversation(self._shared, origin))
        return self._conversations[-1]

    def _fork(self, child: ClaudeConversation, uuid: str, at: Place) -> None:
        if not self._inherit(child.history.builder, uuid) and self._main:
            self.session.diagnostics += lost("the record that a fork starts from is not in its parent's file", [at])

    def _inherit(self, child: ThreadBuilder, uuid: str) -> Thread | None:
        parent = next((one for one in self._conversations if one.knows(uuid)), None)
        if not parent:
            return None
        source = parent.history.builder
        if self._inherited_blocks < MAX_INHERITED_BLOCKS + 3 * len(self._links.seen):
            history = parent.history.blocks_at(uuid)
            child.continue_from(source, history)
            self._inherited_blocks += len(history) + sum(len(one.text) for one in history) // _CHARACTERS_AS_A_BLOCK
        else:
            self.session.gaps.append(Gap("growth", Place(self.session.file), thread=child.thread))
        return source.thread

    def _describe(self, record: Json) -> None:
        session = self.session
        session.id = session.id or fields.name(record.get("sessionId") or record.get("session_id"))
        session.project = fields.name(record.get("cwd"))
        session.version = fields.name(record.get("version") or record.get("claude_code_version"))
        if "parentUuid" not in record and "session_id" in record:
            session.format = "claude-code-stream"

    def finish(self) -> Session:
        session = self.session
        logged = self.errands.compactions + self.errands.others
        errands = [self._errand_thread(errand, number) for number, errand in enumerate(logged, 1)]
        finished = [(conversation.finish(), conversation.origin) for conversation in self._conversations]
        ran = [(thread, origin) for thread, origin in finished if thread.turns or thread.stop_reason]
        unclaimed = self._shared.delegations.link(ran)
        threads = [thread for thread, _ in ran]
        for errand in errands:
            errand.parent = errand.parent or next(iter(threads), None)
        session.threads = sorted(threads + errands, key=subagents.depth)
        self._shared.account.finish(self._links.seen)
        self._report_losses(unclaimed)
        return session

    def _errand_thread(self, errand: Errand, number: int) -> Thread:
        builder = ThreadBuilder(f"call-{number}", "side call", name=errand.purpose.replace("_", " "))
        builder.thread.parent = self._inherit(builder, errand.after)
        if errand.after and errand.after not in self._links.seen:
            self.session.diagnostics += lost("a logged call sent records that are not in the file", [errand.turn.at])
        builder.add(errand.prompt, errand.turn.started)
        builder.request(errand.turn, [])
        return builder.finish()

    def _report_losses(self, unclaimed: list[tuple[Thread, Origin]]) -> None:
        session = self.session
        self._links.report(session)
        for thread in session.threads:
            if thread.kind in ("main", "subagent"):
                session.diagnostics += unpaired(thread)
        session.gaps += losses.unlogged_compactions(session.threads)
        losses.report_short_subagents(session)
        if not self._main:
            return
        calls = {call.id for thread in session.threads for call in thread.calls}
        for thread, origin in unclaimed:
            if origin.call_id and origin.call_id not in calls:
                session.diagnostics += lost("the call that started a subagent is not in the file", [thread.turns[0].at])
            elif thread.blocks and thread.blocks[0].turn is None:  # some versions log a warm-up without its prompt
                session.diagnostics += outlived(thread, fields.seconds(self._main.last_stamp))
