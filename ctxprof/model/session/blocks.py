"""A piece of content, stored once with the span of turns that sent it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from ctxprof.model.kinds import Kind
from ctxprof.model.session.calls import Call
from ctxprof.model.session.places import Place

Segment = Literal["system", "tool_definitions", "user", "assistant", "thinking", "tool_call", "tool_result", "unlogged"]
SEGMENTS: tuple[Segment, ...] = get_args(Segment)
STILL_THERE = 1 << 60  # the `end` of a block while its thread is being read


@dataclass(slots=True)
class ToolDefinition:
    name: str
    description: str
    schema: dict[str, Any]
    built_in: bool = False  # a coding agent's own tool, or a vendor's: the user did not write it
    server: str | None = None  # the MCP server


class Image(NamedTuple):
    """A picture, or another attachment that is sent as data. The data itself is not kept."""

    width: int = 0  # 0 when unknown
    height: int = 0
    digest: int = 0  # equal for equal data; 0 when the file has neither the data nor its address
    stands_for: str = ""  # "document", "audio" or "video" if it is no picture: only usage can tell its size


@dataclass(slots=True, eq=False)
class Block:
    """One piece of content. It is in the window of the turns `start <= turn < end`."""

    segment: Segment
    text: str
    at: Place
    kind: Kind = Kind.OTHER
    subject: str = ""  # the name of what injected text is about, such as a file; a call's is `call.action.target`
    name: str = ""  # the tool's, or the agent's own word for this kind of text
    call: Call | None = None  # for tool_call and tool_result
    definition: ToolDefinition | None = None  # for tool_definitions
    images: tuple[Image, ...] = ()
    opaque: int = 0  # characters of signature or encrypted content, which usage must size
    logged_tokens: int = 0  # the size of inherited thinking, where the file has it
    opens_message: bool = False  # carries its message's framing
    pinned: bool = False  # part of the prefix (system prompt, tools), which outlives compaction
    time: float | None = None
    turn: int | None = None  # the turn whose output it is
    copied: bool = False  # a block that left the window and came back; the first copy tells the story
    start: int = 0
    end: int = STILL_THERE
    # Filled by the ledger.
    tokens: int = 0
    size_guessed: bool = False  # it has no text to count, and no logged count of its own
    end_guessed: bool = False  # the file does not say that it left; the window shrank, and it is the likeliest
    ref: str = ""  # its name for `ctxprof show`: "b17" in the first thread, "t2.b17" in the second
    unwrapped: tuple[str, str, str] | None = field(default=None, init=False, repr=False)  # kept by `actions.output`

    @property
    def label(self) -> str:
        return self.name or self.kind._value_  # `value` is a slow property

    @property
    def first_turn(self) -> int:
        """The turn that wrote it, or else the first that sent it."""
        return self.start if self.turn is None else self.turn

    @property
    def carried(self) -> int:
        return self.tokens * (self.end - self.start)

    @property
    def target(self) -> str:
        return self.call.action.target if self.call else self.subject
