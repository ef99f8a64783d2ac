"""A list of messages, bare or in a request body. Each reply is a turn, and so is an unanswered end."""

from typing import Any

from ctxprof.model.session import Block, Diagnostic, Place, Session, Thread
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import fields, messages
from ctxprof.readers.files.source import Json, Source

_OTHER_NAMES = {"human": "user", "ai": "assistant", "model": "assistant", "agent": "assistant", "bot": "assistant"}


def matches(head: list[Json]) -> bool:
    return any(
        messages.is_message(_with_usual_role(one))
        for record in head
        for one in fields.mappings(_history(record)) or [record]
    )


def _with_usual_role(message: Json) -> Json:
    role = message.get("role")
    if role in messages.ROLES or type(role) is not str:
        return message
    role = role.strip().lower()
    return message | {"role": _OTHER_NAMES.get(role, role)}


def _history(record: Json) -> list[Any]:
    """The messages of a body, or of the list that OpenAI returns for a stored conversation."""
    if record.get("object") == "list":
        return fields.mappings(record.get("data"))
    is_body = "messages" in record or "model" in record or "tools" in record
    return messages.request_messages(record) if is_body and not messages.is_message(record) else []


def _is_newest_first(items: list[Json]) -> bool:
    """That is the API's default order, and the list does not say which it has."""
    return (
        bool(items)
        and items[-1].get("role") in ("user", *messages.SYSTEM_ROLES)
        and (messages.is_output(items[0]) or messages.is_item(items[0]))
    )


def read(source: Source) -> Session:
    session = Session(source.name)
    bare = _Conversation("main", {}, Place(source.name), source)

    def handle(record: Json, at: Place) -> None:
        if history := _history(record):
            conversation = _Conversation(f"run-{len(session.threads) + 1}", record, at, source)
            numbered = list(enumerate(history))
            for index, message in (
                numbered[::-1] if record.get("object") == "list" and _is_newest_first(history) else numbered
            ):
                conversation.add(fields.mapping(message), Place(at.file, at.line, index))
            session.threads.append(conversation.finish())
        else:
            bare.add(record, at if at.message is not None else Place(at.file, at.line, bare.length))

    source.feed(handle)
    if bare.length:
        session.threads.insert(0, bare.finish())
    if len(session.threads) == 1:
        session.threads[0].id = "main"
    return session


class _Conversation:
    def __init__(self, id: str, body: Json, at: Place, source: Source) -> None:
        self.length = 0
        self._source = source
        self._known_roles: set[str] = set(messages.ROLES)
        self._builder = ThreadBuilder(id)
        self._model = fields.name(body.get("model"))
        self._prefix: list[Block] | None = messages.system_blocks(body, at)  # None once the dialogue has begun
        self._previous: Json = {}
        self._unanswered: Place | None = None
        self._builder.pin("tool_definitions", messages.tool_blocks(body, at))
        if type(passed := body.get("passed")) is bool:
            self._builder.thread.passed = passed

    def add(self, message: Json, at: Place) -> None:
        """An element may be a whole response object, as a program that appends what it gets leaves it."""
        self.length += 1
        message = _with_usual_role(message)
        if (role := fields.text(message.get("role"))) and role not in self._known_roles:
            self._known_roles.add(role)
            text = "a message has an unknown role; messages with that role count as system text, not as turns"
            self._source.report(Diagnostic("unknown-role", text, at))
        if "choices" in message or message.get("object") == "response":
            blocks = [block for one in messages.response_messages(message) for block in self._blocks(one, at)]
            self._reply(message, blocks, at)
        elif not (blocks := self._blocks(message, at)) and not messages.is_output(message):
            return
        elif self._prefix is not None and message.get("role") in messages.SYSTEM_ROLES:
            self._prefix += blocks
        elif not messages.is_output(message):
            self._builder.add(blocks)
            self._unanswered = at
            self._begin()
        elif messages.is_output(self._previous) and (messages.is_item(message) or messages.is_item(self._previous)):
            self._builder.add_output(len(self._builder.thread.turns) - 1, blocks)
        else:
            self._reply(message, blocks, at)
        self._previous = message

    def _blocks(self, message: Json, at: Place) -> list[Block]:
        return messages.message_blocks(message, at, self._builder.calls)

    def _begin(self) -> None:
        if self._prefix is not None:
            self._builder.pin("system", self._prefix)
            self._prefix = None

    def _reply(self, response: Json, blocks: list[Block], at: Place) -> None:
        self._begin()
        turn = messages.response_turn({} if messages.is_item(response) else response, at)
        self._model = turn.model = turn.model or self._model
        self._builder.request(turn, blocks)
        self._unanswered = None

    def finish(self) -> Thread:
        if self._unanswered:
            self._reply({}, [], self._unanswered)
        return self._builder.finish()
