"""A transcript, whatever its format. Readers build it, `actions` and `ledger` fill the marked fields, the rest read it.

Turns count from 0 here and from 1 in everything that users see. Times are seconds since the epoch.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from ctxprof.model.kinds import Kind, ThreadKind
from ctxprof.model.prose import Prose
from ctxprof.model.recording import Recording

Segment = Literal["system", "tool_definitions", "user", "assistant", "thinking", "tool_call", "tool_result", "unlogged"]
SEGMENTS: tuple[Segment, ...] = get_args(Segment)
CacheCause = Literal[
    "expired",
    "model_changed",
    "tools_changed",
    "system_changed",
    "history_changed",
    "effort_changed",
    "settings_changed",
    "unknown",
]
ActionKind = Literal[
    "read", "write", "edit", "search", "list", "fetch", "check", "change", "poll", "delegate", "unknown"
]
Activity = Literal["look", "edit", "check", "run", "poll", "plan", "delegate", "failed", "answer", "compact"]
CheckKind = Literal["test", "build", "lint"]
LineRange = tuple[int | None, int | None]  # first line (from 1; None if unknown) and last (None for the file's end)
STILL_THERE = 1 << 60  # the `end` of a block while its thread is being read


class Place(NamedTuple):
    """Where something stands in the source."""

    file: str
    line: int | None = None  # from 1
    message: int | None = None  # index in a message list, from 0
    field: str | None = None


@dataclass(slots=True)
class Diagnostic:
    """Damage, or something that the profile could not explain."""

    kind: str
    text: str
    at: Place
    lost: bool = False  # records are missing, so totals may be too low


GapKind = Literal[
    "subagents",  # they ran, and their transcripts are not there
    "calls",  # model calls that are not in the figures: unreadable, of an unknown API, or known only from a total
    "side_calls",  # errands such as a compaction, which send no more than a window that is in the file
    "records",  # lost or damaged
    "content",  # sent, but of unknown size
    "refused",  # a request that the API turned down as too long
    "files",  # of a scan: they may hold requests, and could not be read
    "prices",
    "growth",  # most of what entered the window is unlogged
]


@dataclass(slots=True)
class Gap:
    """Something that a session is known to lack. `model.gaps` says which figures it could change."""

    kind: GapKind
    at: Place
    count: int = 1
    tokens: int = 0  # how large the file says that it was, if it does
    thread: "Thread | None" = None  # None if it may concern any
    paid: bool = False  # the agent's own total covers it, so the cost is known all the same


class Allowance(NamedTuple):
    """How much of a plan's usage limit was gone after a request."""

    minutes: int  # the period that the limit is for
    percent: float
    resets: float | None = None


@dataclass(slots=True)
class Usage:
    """What the API billed for one pass. The three input counts do not overlap."""

    fresh: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0  # reasoning included
    cache_write_1h: int | None = None  # the part of `cache_write` kept for an hour; None if lifetimes are not logged
    reasoning: int | None = None
    model: str | None = None  # set when the pass ran on another model than its turn
    web_searches: int = 0
    modifiers: tuple[str, ...] = ()  # logged settings that change the price: "fast", "us", "batch", "priority", "flex"
    logged_input: int | None = field(default=None, compare=False)  # set if it is open whether that count held the cache

    @property
    def prompt(self) -> int:
        return self.fresh + self.cache_read + self.cache_write


@dataclass(slots=True, eq=False)
class Turn:
    """One model request."""

    id: str | None  # the API's response id
    model: str | None
    at: Place
    usage: Usage | None = None  # the pass whose prompt is the window; the ledger clears one that cannot be true
    passes: list[Usage] = field(default_factory=list)  # all that was billed, when that is not just `usage`
    output_final: bool = True  # False when the logged output count is only a lower bound
    started: float | None = None
    ended: float | None = None
    stop_reason: str | None = None
    provider: str | None = None  # the provider, gateway or host that the log names, as it spells it; never a guess
    effort: str | None = None  # the reasoning effort that was asked for, as the log spells it
    branch: str | None = None  # of git, where it is logged with each request
    compacts: bool = False  # it asks for the summary that replaces the history
    cache_cause: CacheCause | None = None  # evidence in the file of why a cached prefix changed
    limit: int | None = None  # the model's window size, if logged
    allowances: tuple[Allowance, ...] = ()
    reply: dict[str, Any] | None = None  # the API's response body, where a log holds it
    activity: Activity = "answer"  # filled by `actions`
    # Filled by the ledger.
    input_tokens: int = 0
    output_tokens: int = 0
    output_reported: bool = False  # else `output_tokens` is estimated from the reply

    @property
    def reported(self) -> bool:
        return self.usage is not None

    @property
    def billed(self) -> list[Usage]:
        return self.passes or ([self.usage] if self.usage else [])

    @property
    def billed_input_tokens(self) -> int:
        return sum(one.prompt for one in self.passes) or self.input_tokens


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


def mcp_server(tool_name: str) -> str | None:
    """Agents call an MCP server's tools `mcp__SERVER__TOOL`."""
    return tool_name.split("__")[1] if tool_name.startswith("mcp__") else None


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

    @property
    def label(self) -> str:
        return self.name or self.kind.value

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
    recording: Recording | None = None
    prompts: list[Prompt] = field(default_factory=list)  # filled by `actions`; a subagent's are its briefs

    @property
    def is_subagent(self) -> bool:
        return self.kind == "subagent"

    def window(self, turn: int) -> list[Block]:
        """The blocks that one turn sent. It looks at every block, so it is not for a loop over turns."""
        return [block for block in self.blocks if block.start <= turn < block.end]


@dataclass(slots=True, eq=False)
class Session:
    file: str
    format: str = ""  # the reader's name
    agent: str | None = None  # "claude-code", "codex", "gemini-cli", "pi", "opencode"...; None for the user's own
    id: str | None = None
    project: str | None = None  # the working directory
    branch: str | None = None  # of git, where it is logged once
    remote: str | None = None  # the address of the project's repository, which may hold a password
    version: str | None = None  # of the agent
    threads: list[Thread] = field(default_factory=list)  # the main one first, a parent before its children
    diagnostics: list[Diagnostic] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # records of unknown type
    files: list[str] = field(default_factory=list)  # every file that was read
    title: Prose = Prose()
    gaps: list[Gap] = field(default_factory=list)  # `readers` adds those of lost records and of subagents with no file
    own_cost_usd: float | None = None  # what the agent itself says that all of this cost
    paid_by: Literal["subscription", "key"] | None = None  # None if the file does not say
    behind_gateway: bool | None = None  # the agent was pointed at a base URL other than its vendor's; likewise
    unstarted: list[Thread] = field(default_factory=list)  # runs that ended before any request was answered
