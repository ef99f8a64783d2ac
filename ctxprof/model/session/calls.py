"""A tool call: what it does, how it failed, and the subagent that it started."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ctxprof.model.prose import Prose

if TYPE_CHECKING:
    from ctxprof.model.session.blocks import Block
    from ctxprof.model.session.threads import Thread

ActionKind = Literal[
    "read", "write", "edit", "search", "list", "fetch", "check", "change", "poll", "delegate", "unknown"
]
CheckKind = Literal["test", "build", "lint"]
LineRange = tuple[int | None, int | None]  # first line (from 1; None if unknown) and last (None for the file's end)


@dataclass(slots=True)
class Action:
    """What a tool call does, whichever agent made it."""

    kind: ActionKind = "unknown"
    target: str = ""  # the file, command, pattern, URL or id: a name, and never an argument's prose
    paths: tuple[str, ...] = ()  # files that it reads or changes, with "/", relative to the project if inside it
    command: str | None = None  # the command line, for a shell call
    steps: tuple[tuple[str, ...], ...] = ()  # the words of each program that it runs, without wrappers such as sudo
    checks: tuple[CheckKind, ...] = ()  # what it verifies, even if it also changes something
    key: str = ""  # equal for calls that ask the same thing; empty for those that change something
    lines: LineRange | None = None  # what it asks for, when it shows one stretch of one file
    written: tuple[tuple[str, str], ...] = ()  # the path and the new text of each file that it replaces whole
    follows: "Call | None" = None  # for a poll, the call that started the process
    caption: Prose = Prose()  # what the user's own screen may show beside it, such as a query or a description
    family: tuple[str, ...] = ()  # the program and subcommand of a command line's main step: ("gh", "api")
    searched: tuple[str, ...] = ()  # the files or folders that a search is confined to, written as `paths` are

    @property
    def is_named_by_its_file(self) -> bool:
        return self.paths == (self.target,)


Cause = Literal[
    "declined",  # the user or the harness called it off, which is not the agent's mistake
    "unknown_tool",
    "unavailable",  # an outage, a time-out or a lack of access
    "missing",  # what it names is not there
    "command",  # a command or a check ran, and failed
    "rejected",  # the tool turned it down for any other reason
]


class Failure(NamedTuple):
    cause: Cause
    result: "Block"  # the call's own, or that of the last poll of its process
    sign: Prose = Prose()  # the line that shows it, where that is not the first


@dataclass(slots=True, eq=False)
class Delegation:
    """What the file says of a call that started a subagent."""

    prompt: str
    description: str = ""
    thread: "Thread | None" = None  # the subagent's own transcript, if found
    status: str | None = None  # "completed", "failed", "killed", or "running" while there is only a receipt
    answer: str | None = None  # the subagent's report, which may come long after the call's result
    answer_block: "Block | None" = None  # the block of the parent that brought it
    seconds: float | None = None
    tool_uses: int | None = None
    last_size: int | None = None  # tokens in its last request and reply
    launched: bool = False  # the file shows that it got under way, whatever came of it
    agents: int = 1  # how many made requests; a workflow runs many
    team: "list[Thread]" = field(default_factory=list)  # a workflow's transcripts, in place of `thread`

    @property
    def threads(self) -> "list[Thread]":
        return [self.thread] if self.thread else self.team

    @property
    def did_start(self) -> bool:
        """Only a call that was turned down costs nothing. One that never returned was billed too."""
        return self.status != "failed" or self.launched or bool(self.tool_uses)


@dataclass(slots=True, eq=False)
class Call:
    """A tool call and what came back."""

    id: str
    name: str
    arguments: dict[str, Any]  # free-form input is under "input"
    block: "Block | None" = None  # None when only the result is in the file
    result: "Block | None" = None
    malformed: bool = False  # the arguments were not valid JSON
    is_error: bool | None = None  # the file's own flag, if it has one
    exit_code: int | None = None  # where the file logs it apart from the text
    seconds: float | None = None  # likewise
    delegation: Delegation | None = None
    action: Action = field(default_factory=Action)  # filled by `actions`
    failure: Failure | None = None  # likewise; also None without a result

    @property
    def turn(self) -> int | None:
        """The turn that made the call; None for inherited history."""
        return self.block.turn if self.block else None

    @property
    def origin(self) -> "Call":
        """The call whose output it brings: itself, or for a poll the one that started the process."""
        return self.action.follows or self


def mcp_server(tool_name: str) -> str | None:
    """Agents call an MCP server's tools `mcp__SERVER__TOOL`."""
    return tool_name.split("__")[1] if tool_name.startswith("mcp__") else None
