"""One model call: as a reader hands it over, and as it is kept until the whole log has been read."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from ctxprof.model.session import Place, Turn
from ctxprof.readers.content import fields, messages
from ctxprof.readers.exchanges.pool import Message
from ctxprof.readers.files.source import Json


@dataclass(slots=True)
class ApiExchange:
    request: Json  # a request body in any dialect
    output: list[Json]  # the messages or items of the response
    turn: Turn
    at: Place  # of the request
    label: str = ""  # who made the call, if the log says
    aside: bool = False  # the log says that it is a side call
    scope: Hashable = None  # calls that log no history belong together if they share this

    @classmethod
    def of_bodies(cls, request: Json, response: Json, at: Place) -> "ApiExchange":
        turn = messages.response_turn(response, fields.inside(at, "response"))
        turn.reply = response or None
        return cls(request, messages.response_messages(response), turn, fields.inside(at, "request"))


@dataclass(slots=True, eq=False)
class Request:
    turn: Turn
    at: Place
    label: str
    aside: bool
    scope: Hashable
    system: Json  # the body's own field for the system prompt, if it has one
    tools: Json  # likewise
    leading: list[Message]  # the system messages that open the list
    messages: list[Message]  # the rest of it
    list_field: str
    output: list[Message]
    follows: str | None  # the response or stored conversation whose history the server puts before `messages`
    inherits_prefix: bool
    edits: list[Json]  # what the server cleared from the history, with the settings that asked for it
    # Filled by the lineage.
    parent: "Request | None" = None
    is_delta: bool = False  # `messages` come after all of the parent's
    caller: "tuple[Request, int] | None" = None  # the request whose tool call started this one, and that call's key
    summarises: bool = False  # a later request starts afresh from its reply
    tip: int = 0  # a digest of the dialogue with the reply
    children: "list[Request]" = field(default_factory=list)

    def place_of(self, index: int) -> Place:
        """Where `messages[index]` stands."""
        own_leading = 0 if self.is_delta else len(self.leading)
        return fields.inside(self.at, f"{self.list_field}[{index + own_leading}]")

    @property
    def setup(self) -> Hashable:
        """Equal for equal tools and system prompts. Equal values are shared, so their identity stands for them."""
        return id(self.tools), self.instructions

    @property
    def instructions(self) -> Hashable:
        return id(self.system), *self.leading[:1]

    @property
    def size(self) -> int:
        """About how many tokens it sent."""
        billed = self.turn.billed
        return billed[0].prompt if billed else sum(message.characters for message in self.messages) // 4
