"""A list of messages, bare or in a request body. Each reply is a turn, and so is an unanswered end."""

from typing import Any

from ctxprof.errors import CtxprofError
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Diagnostic, Gap, Place, Session, Thread
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import fields, messages, usage
from ctxprof.readers.content.dialects import bodies
from ctxprof.readers.files.source import Json, Source

_BODY_FIELDS = ("messages", "contents", "model", "tools")


def matches(head: list[Json]) -> bool:
    return any(
        messages.is_message(message)
        for record in head
        for logged in fields.mappings(_history(record)) or [record]
        for message in messages.native(logged)
    )


def _history(record: Json) -> list[Any]:
    """The messages of a body, or of the list that OpenAI returns for a stored conversation."""
    if record.get("object") == "list":
        return fields.mappings(record.get("data"))
    record = fields.mapping(fields.first(record, "values", "channel_values")) or record  # LangGraph's saved state
    is_body = any(key in record for key in _BODY_FIELDS) and not messages.is_message(record)
    return messages.request_messages(record) if is_body else []


def _is_response(element: Json) -> bool:
    return "content" not in element and messages.is_response(element)


def _time(message: Json) -> float | None:
    return fields.seconds(fields.first(message, "timestamp", "ts"))


def _unread_text(message: Json) -> str:
    """The field that holds what a message says, if that is not where messages have it."""
    return next((key for key in ("text", "message", "value", "body", "blocks", "segments") if message.get(key)), "")


def _is_newest_first(items: list[Json]) -> bool:
    """That is the API's default order, and the list does not say which it has."""
    return (
        bool(items)
        and items[-1].get("role") in ("user", *messages.SYSTEM_ROLES)
        and (messages.is_output(items[0]) or messages.is_item(items[0]))
    )


def read(source: Source) -> Session:
    session = Session(source.name)
    bare = _MessageList("main", {}, Place(source.name), source)

    def handle(record: Json, at: Place) -> None:
        if history := _history(record):
            conversation = _MessageList(f"run-{len(session.threads) + 1}", record, at, source)
            numbered = list(enumerate(history))
            if record.get("object") == "list" and _is_newest_first(history):
                numbered.reverse()
            for index, message in numbered:
                conversation.add(message, Place(at.file, at.line, index))
            session.threads.append(thread := conversation.finish())
            if bodies.has_part_on_server(bodies.request(record)) and not all(turn.billed for turn in thread.turns):
                session.gaps.append(Gap("content", at, thread=thread))
        else:
            bare.add(record, at if at.message is not None else Place(at.file, at.line, bare.length))

    source.feed(handle)
    if bare.length:
        session.threads.insert(0, bare.finish())
    if len(session.threads) == 1:
        session.threads[0].id = "main"
    return session


class _MessageList:
    def __init__(self, id: str, body: Json, at: Place, source: Source) -> None:
        self.length = 0
        self._source = source
        self._known_roles: set[str] = set(messages.ROLES)
        self._builder = ThreadBuilder(id)
        self._model = fields.name(bodies.request(body).get("model"))
        self._system = messages.system_blocks(body, at)
        self._begun = False
        self._instructions = ""
        self._previous: Json = {}
        self._unanswered: Place | None = None
        self._builder.pin("tool_definitions", messages.tool_blocks(body, at))
        if type(passed := body.get("passed")) is bool:
            self._builder.thread.passed = passed

    def add(self, logged: object, at: Place) -> None:
        self.length += 1
        for message in messages.native(logged):
            self._add(message, at)

    def _add(self, message: Json, at: Place) -> None:
        """An element may be a whole response object, as a program that appends what it gets leaves it."""
        if (role := fields.text(message.get("role"))) and role not in self._known_roles:
            self._known_roles.add(role)
            text = "a message has an unknown role; messages with that role count as system text, not as turns"
            self._source.report(Diagnostic("unknown-role", text, at))
        if "role" not in message and not messages.is_item(message) and _is_response(message):
            blocks = [block for one in messages.response_messages(message) for block in self._blocks(one, at)]
            self._reply(message, blocks, at)
        elif not (blocks := self._blocks(message, at)) and not messages.is_output(message):
            return
        elif not self._begun and message.get("role") in messages.SYSTEM_ROLES:
            self._system += blocks
        elif not messages.is_output(message):
            self._builder.add(blocks, _time(message))
            self._unanswered = at
            self._begin()
            self._instruct(message, at)
        elif messages.is_output(self._previous) and (messages.is_item(message) or messages.is_item(self._previous)):
            self._builder.add_output(len(self._builder.thread.turns) - 1, blocks)
        else:
            self._reply(message, blocks, at)
        self._previous = message

    def _blocks(self, message: Json, at: Place) -> list[Block]:
        blocks = messages.message_blocks(message, at, self._builder.calls)
        for block in blocks:
            if block.kind is Kind.UNKNOWN:
                raise self._refusal(f"a part of type `{block.name}`" if block.name else "a part with no type", at)
        if not blocks and (key := _unread_text(message)):
            raise self._refusal(f"its text under `{key}`", at)
        return blocks

    def _refusal(self, what: str, at: Place) -> CtxprofError:
        """A list mostly has no usage, so nothing would show that a guess was wrong."""
        return CtxprofError(
            f"{self._source.name}: message {at.message} has {what}, which ctxprof cannot read; "
            "record the requests instead (see docs/api-logs.md)"
        )

    def _instruct(self, message: Json, at: Place) -> None:
        """Pydantic AI gives each request its instructions, which follow the system prompt."""
        text = fields.text(message.get("instructions", self._instructions))
        if text != self._instructions:
            self._instructions = text
            self._builder.pin("system", self._system + messages.system_blocks({"instructions": text}, at))

    def _begin(self) -> None:
        if not self._begun:
            self._builder.pin("system", self._system)
            self._begun = True

    def _reply(self, response: Json, blocks: list[Block], at: Place) -> None:
        self._begin()
        turn = messages.response_turn({} if messages.is_item(response) else response, at)
        self._model = turn.model = turn.model or self._model
        turn.started, turn.ended = _time(self._previous) if blocks else None, _time(response)
        turn.limit = fields.count(response.get("context_window")) or None
        if not turn.billed and (key := usage.unread_count(response.get("usage"))):
            raise self._refusal(f"the usage field `{key}`", at)
        self._builder.request(turn, blocks)
        self._unanswered = None

    def finish(self) -> Thread:
        if self._unanswered:
            self._reply({}, [], self._unanswered)
        return self._builder.finish()
