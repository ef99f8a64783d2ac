"""What `ctxprof tools` finds out about tool lists."""

from dataclasses import dataclass
from typing import Literal, get_args

from ctxprof.model.session import Block, Place, ToolDefinition

Part = Literal["unused_defs", "description", "parameter_docs", "enums", "used_defs", "structure"]
PARTS: tuple[Part, ...] = get_args(Part)


@dataclass(slots=True)
class ToolList:
    file: str
    sent: list[Block]  # the definitions that every request carries
    deferred: list[Block]  # those that stay out of the prompt until the model finds them


@dataclass(slots=True, eq=False)
class WeighedTool:
    definition: ToolDefinition
    at: Place
    parts: dict[Part, int]  # they add up to its size
    unused_defs: list[str]

    @property
    def tokens(self) -> int:
        return sum(self.parts.values())

    @property
    def server(self) -> str:
        """The MCP server; other tools are grouped by their file."""
        return self.definition.server or self.at.file


@dataclass(slots=True)
class WeighedServer:
    name: str
    tools: int = 0
    tokens: int = 0


@dataclass(slots=True)
class Repeat:
    """A piece of schema that stands in several places."""

    path: str  # of the first copy, within its schema
    tokens: int  # of one copy
    copies: int
    tools: list[WeighedTool]
    unused_copies: int  # those among shared definitions that their tool never refers to


@dataclass(slots=True)
class Breach:
    limit: Literal["max-tool-defs", "max-per-tool"]
    allowed: int
    tokens: int
    tool: WeighedTool | None = None


@dataclass(slots=True)
class ToolWeights:
    files: list[str]
    model: str
    counter: str
    exact: bool
    tools: list[WeighedTool]  # the largest first, as are servers and repeats
    servers: list[WeighedServer]
    preamble: int  # what the API adds once to a request that has tools
    repeats: list[Repeat]
    deferred: list[str]  # tools that are not sent until the model finds them
    deferred_tokens: int
    unweighed: list[str]  # the vendor's own tools, whose definitions are not in the list
    other_families: dict[str, int]  # the estimated size of the same definitions

    @property
    def tokens(self) -> int:
        return sum(tool.tokens for tool in self.tools)

    @property
    def request_tokens(self) -> int:
        return self.tokens + self.preamble

    @property
    def parts(self) -> dict[Part, int]:
        return {part: sum(tool.parts[part] for tool in self.tools) for part in PARTS}
