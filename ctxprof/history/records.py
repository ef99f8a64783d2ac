"""What is kept of a session. These are tuples, so that they are cheap to store, to send and to add up.

They hold numbers and masked names, and never the text of a message.
"""

from array import array
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypedDict, get_args

import orjson

from ctxprof.model.gaps import Missing
from ctxprof.model.session import Thread, Turn
from ctxprof.model.totals import Totals
from ctxprof.privacy import excerpt

SpendKind = Literal["files", "commands", "tools", "servers"]
SPEND_KINDS: tuple[SpendKind, ...] = get_args(SpendKind)
SLICE_SECONDS = 900  # every time zone's midnight is on a quarter of an hour
PATH_WIDTH = 4_096
_NAME_WIDTH = 160


class RunRecord(NamedTuple):
    """One attempt at a task: a root thread of a trace with its subagents, or a whole session of any other kind."""

    id: str
    scenario: str | None
    passed: bool | None
    stop_reason: str | None
    steps: int  # requests, without those of subagents
    totals: Totals

    @classmethod
    def of(cls, threads: Sequence[Thread], totals: Mapping[Turn, Totals]) -> "RunRecord":
        """Only the turns in `totals` count."""
        lead = threads[0]
        steps = sum(turn in totals for thread in threads if not thread.parent for turn in thread.turns)
        whole = Totals.sum(totals[turn] for thread in threads for turn in thread.turns if turn in totals)
        scenario, reason = (text and short(text) for text in (lead.scenario, lead.stop_reason))
        return cls(short(lead.id), scenario, lead.passed, reason, steps, whole)


class Cut(NamedTuple):
    """Which of a session's requests count."""

    billed_elsewhere: tuple[int, ...] = ()  # see `identity`
    since: float | None = None
    until: float | None = None  # exclusive
    runs: tuple[int, ...] | None = None  # by position

    @property
    def may_recur(self) -> bool:
        """One at some hours ago is another by the next minute, and would only fill the cache."""
        return not ((self.since or 0) % SLICE_SECONDS or (self.until or 0) % SLICE_SECONDS)


class Depth(IntEnum):
    """How much of a session is worked out. Each adds one part to its summary, which holds those before it too."""

    SUMS = 1
    LESSONS = 2  # these take the audit, the advice and the samples
    FRAMES = 3


class Details(TypedDict):
    """The totals in smaller pieces, to be summed by a label."""

    slices: list[tuple[int | None, str, str, Sequence[Any]]]  # time // SLICE_SECONDS, model, branch, totals
    runs: Sequence[Sequence[Any]]


class Lessons(TypedDict):
    """What the spend went on, what to change and what to distrust."""

    # Of each usage limit in each slice: its minutes; the last reading's time, percent and reset; the highest percent.
    allowances: list[tuple[int, float, float, float | None, float]]
    segments: list[int]  # carried tokens, in the order of SEGMENTS
    segment_costs: list[tuple[int, float | None]]  # waste and dollars, likewise
    spend: dict[SpendKind, list[tuple[str, int, int, float | None]]]  # name, calls, carried tokens, cost
    habits: list[tuple[str, str, int, float | None]]  # rule, action, saved tokens, saved dollars; no settings
    trials: Sequence[Sequence[Any]]  # what each candidate setting or instruction would have saved
    version: str | None  # of the agent
    findings: list[tuple[str, str, int]]  # rule, severity, count


class Summary(NamedTuple):
    file: str  # its absolute path, masked
    agent: str
    id: str | None
    project: str | None
    started: float | None
    ended: float | None
    high_findings: int  # counted only with the lessons
    medium_findings: int
    remote: str | None  # the repository, where it is logged
    title_at: Sequence[int] | None  # a bookmark; None if there is no title
    missing: Missing
    totals: Totals
    # These stay encoded until they are needed, so that a long history takes little memory.
    request_keys: bytes  # of 8 bytes each
    details: bytes
    lessons: bytes = b""  # this and the next are empty beyond the depth that was asked for
    frames: bytes = b""  # rows of samples

    def unpacked_keys(self) -> Sequence[int]:
        return array("q", self.request_keys)

    def unpacked_details(self) -> Details:
        details: Details = orjson.loads(self.details)
        return details

    def unpacked_lessons(self) -> Lessons:
        lessons: Lessons = orjson.loads(self.lessons)
        return lessons


def runs_of(details: Details) -> list[RunRecord]:
    return [RunRecord._make([*row[:-1], Totals._make(row[-1])]) for row in details["runs"]]


@lru_cache(maxsize=4_096)  # masking is slow, and the same tools, files and models are named again and again
def short(name: str) -> str:
    return name and excerpt(name, _NAME_WIDTH)


def encode(value: object) -> bytes:
    # A copy, because what orjson hands back keeps the whole of its working buffer.
    return bytes(memoryview(orjson.dumps(value, default=list)))
