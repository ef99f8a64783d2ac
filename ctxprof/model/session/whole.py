"""A whole session, and what it is known to lack."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from ctxprof.model.prose import Prose
from ctxprof.model.session.places import Diagnostic, Place
from ctxprof.model.session.threads import Thread

GapKind = Literal[
    "subagents",  # they ran, and their transcripts are not there
    "calls",  # model calls that are not in the figures: unreadable, of an unknown API, or known only from a total
    "side_calls",  # errands such as a compaction, which send no more than a window that is in the file
    "records",  # lost or damaged
    "content",  # sent, but of unknown size
    "refused",  # a request that the API turned down as too long
    "files",  # of a scan: they may hold requests, and could not be read
    "prices",
    "cache_writes",  # logged as plain input, on a model that charges more for them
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
