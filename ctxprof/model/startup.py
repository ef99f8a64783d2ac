"""What an agent's first request holds, as `ctxprof startup` measured it. It has names and sizes, and no text."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from ctxprof.model.session import Segment

Yours = Literal["MCP server", "instructions", "skill", "hook", "subagent", "added tool"]
Origin = Yours | Literal["built-in tools", "system prompt", "environment", "API framing", "prompt"]
YOURS: tuple[Origin, ...] = get_args(Yours)


class Part(NamedTuple):
    segment: Segment
    origin: Origin
    owner: str  # the server, file, skill or event, which can be dropped as one; empty for the agent's own
    name: str  # a tool's; else the owner or the origin
    tokens: int
    pinned: bool  # among the tools or in the system prompt, as opposed to a message


class PartGroup(NamedTuple):
    origin: Origin
    owner: str
    parts: list[Part]

    @property
    def tokens(self) -> int:
        return sum(part.tokens for part in self.parts)

    @property
    def title(self) -> str:
        return f"{self.origin} {self.owner}".rstrip()


class Startup(NamedTuple):
    agent: str  # as in `Session.agent`; empty for an unknown one
    model: str
    counter: str
    parts: list[Part]

    @property
    def tokens(self) -> int:
        return sum(part.tokens for part in self.parts)

    def tokens_of(self, origins: Iterable[Origin]) -> int:
        return sum(part.tokens for origin in origins for part in self.parts if part.origin == origin)

    def groups(self) -> list[PartGroup]:
        """The largest first."""
        found: dict[tuple[Origin, str], list[Part]] = {}
        for part in self.parts:
            found.setdefault((part.origin, part.owner), []).append(part)
        return sorted((PartGroup(*key, parts) for key, parts in found.items()), key=lambda group: -group.tokens)
