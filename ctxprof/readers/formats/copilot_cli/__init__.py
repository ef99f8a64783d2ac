"""Copilot CLI's `events.jsonl`. Subagents are in the same file."""

from ctxprof.model.prose import Prose
from ctxprof.model.session import Place, Session
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.chain import Chain
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.copilot_cli.chat import CopilotChat
from ctxprof.readers.formats.copilot_cli.totals import LoggedTotals

# Events of these families that `CopilotChat` does not take are for the screen, or copies.
_FAMILIES = (
    *("abort", "assistant", "command", "elicitation", "exit_plan_mode", "external_tool", "hook", "mcp", "model"),
    *("permission", "session", "skill", "subagent", "system", "tool", "user", "user_input"),
)


def matches(head: list[Json]) -> bool:
    own = ("session.start", "user.message", "assistant.message")
    return any(record.get("type") in own and type(record.get("data")) is dict for record in head)


def read(source: Source) -> Session:
    events = _Events(Session(source.name, agent="copilot-cli"))
    source.feed(events.take)
    return events.finish()


class _Events:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._main = CopilotChat(ThreadBuilder("main"))
        self._chats = [self._main]
        self._subagents: dict[str, CopilotChat] = {}  # by their id, and by that of the call that started them
        self._chain = Chain()
        self._totals = LoggedTotals()
        self._seen: set[str] = set()

    def take(self, record: Json, at: Place) -> None:
        kind, data = fields.text(record.get("type")), fields.mapping(record.get("data"))
        if id := fields.name(record.get("id")):
            if id in self._seen:
                return
            self._seen.add(id)
        # The `model` events have a chain of their own, of which only a part is logged.
        self._chain.link(id, None if kind.startswith("model.") else record.get("parentId"), at)
        agent = fields.name(record.get("agentId")) or fields.name(data.get("parentToolCallId"))
        if kind == "session.start":
            self._start(data)
        elif kind == "session.title_changed":
            self._session.title = Prose(fields.text(data.get("title")))
        elif kind == "session.shutdown":
            self._totals.note(data, self._main, self._chats)
        elif kind.startswith("subagent."):
            self._follow_subagent(kind, agent, data)
        elif kind.partition(".")[0] not in _FAMILIES:
            self._session.skipped[kind or "no type"] += 1
        chat = self._subagent(agent) if agent else self._main
        chat.take(kind, data, fields.seconds(record.get("timestamp")), at)

    def finish(self) -> Session:
        self._session.threads = [thread for chat in self._chats for thread in chat.finish()]
        self._session.gaps += [gap for chat in self._chats for gap in chat.gaps]
        self._session.gaps += self._totals.settle(Place(self._session.file))
        self._session.diagnostics += self._chain.breaks()
        return self._session

    def _start(self, data: Json) -> None:
        session, id = self._session, fields.name(data.get("sessionId"))
        if session.id and id != session.id:  # files were joined
            self._main = CopilotChat(ThreadBuilder("main"))
            self._chats.append(self._main)
        else:
            session.id, session.version = id, fields.name(data.get("copilotVersion"))
            context = fields.mapping(data.get("context"))
            session.project, session.branch = fields.name(context.get("cwd")), fields.name(context.get("branch"))
            if repository := fields.name(context.get("repository")):
                session.remote = f"https://{fields.name(context.get('repositoryHost')) or 'github.com'}/{repository}"
        self._main.builder.thread.id = id or "main"

    def _subagent(self, id: str) -> CopilotChat:
        if id not in self._subagents:
            self._subagents[id] = CopilotChat(ThreadBuilder(id, "subagent", self._main.builder.thread))
            self._chats.append(self._subagents[id])
        return self._subagents[id]

    def _follow_subagent(self, kind: str, agent: str | None, data: Json) -> None:
        if not (call_id := fields.name(data.get("toolCallId"))):
            return
        chat = self._subagents[call_id] = self._subagent(agent or call_id)
        thread = chat.builder.thread
        thread.name = fields.text(data.get("agentName")) or thread.name
        chat.model = chat.model or fields.name(data.get("model"))
        earlier = self._chats[: self._chats.index(chat)]
        parent = next((one.builder for one in earlier if call_id in one.builder.calls), None)
        if not parent or not (run := parent.calls[call_id].delegation):
            return
        run.thread, run.launched = thread, True
        thread.parent, thread.task = parent.thread, Prose(run.description)
        if kind in ("subagent.completed", "subagent.failed"):
            run.status, run.answer = kind.removeprefix("subagent."), chat.answer
            run.seconds = fields.count(data.get("durationMs")) / 1000 or None
