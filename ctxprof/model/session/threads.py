"""Turns that share a history."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from ctxprof.model.kinds import ThreadKind
from ctxprof.model.prose import Prose
from ctxprof.model.session.blocks import Block, Segment
from ctxprof.model.session.calls import Call
from ctxprof.model.session.places import Place
from ctxprof.model.session.turns import Turn

if TYPE_CHECKING:
    from ctxprof.model.recording import Recording


@dataclass(slots=True)
class Compaction:
    turn: int  # the first turn after it
    kind: Literal["full", "partial", "rewind", "thinking"]
    at: Place
    blocks: int = 0  # how many of the oldest thinking blocks left, where the file says
    automatic_at: int = 0  # the size of the window, if the agent compacted it of its own accord


class PrefixPart(NamedTuple):
    """A part of the prefix that is not in the file, as the agent itself or a measurement sized it."""

    segment: Segment
    name: str
    tokens: int


@dataclass(slots=True, eq=False)
class Prompt:
    """Something that a person sent, and the turns `start <= turn < end` until the next one."""

    block: Block | None  # None for the turns before any prompt
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Thread:
    """Turns that share a history."""

    id: str
    kind: ThreadKind = "main"
    parent: "Thread | None" = None
    name: str = ""  # what the harness calls it, such as a subagent's type
    task: Prose = Prose()  # what its parent said that it is for
    turns: list[Turn] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)  # in prompt order: pinned ones, then by arrival
    calls: list[Call] = field(default_factory=list)
    compactions: list[Compaction] = field(default_factory=list)
    tool_names: list[str] | None = None  # the tools on offer, where the file names them without definitions
    prefix_parts: list[PrefixPart] = field(default_factory=list)  # they name the hidden prefix, where they fit in it
    stop_reason: str | None = None  # why the harness ended the run
    scenario: str | None = None
    passed: bool | None = None  # the outcome, as recorded by the user
    recording: "Recording | None" = None
    prompts: list[Prompt] = field(default_factory=list)  # filled by `actions`; a subagent's are its briefs

    @property
    def is_subagent(self) -> bool:
        return self.kind == "subagent"

    def window(self, turn: int) -> list[Block]:
        """The blocks that one turn sent. It looks at every block, so it is not for a loop over turns."""
        return [block for block in self.blocks if block.start <= turn < block.end]
