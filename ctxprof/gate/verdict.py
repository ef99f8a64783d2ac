"""What the gate decides. It keeps no profile alive."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from ctxprof.model.session import Place

Status = Literal["passed", "failed", "unknown"]
Unit = Literal["ratio", "growth", "tokens", "usd", "count"]
EXIT_CODES: dict[Status, int] = {"passed": 0, "failed": 1, "unknown": 2}


@dataclass(slots=True)
class Contributor:
    amount: str  # its part of the actual value, with the unit
    what: str
    fix: str
    at: Place | None = None
    ref: str = ""  # for `ctxprof show`


@dataclass(slots=True)
class Check:
    """One limit, held against one session."""

    name: str  # the limit's flag, without its dashes
    title: str
    unit: Unit
    limit: float
    actual: float | None  # None when it cannot be evaluated
    note: str = ""  # what the value is made of, or why there is none
    contributors: list[Contributor] = field(default_factory=list)  # of a failure, the biggest first
    more: int = 0  # contributors that were left out
    at_least: bool = False  # a gap may keep `actual` too low
    grown: list[Contributor] = field(default_factory=list)  # the segments that grew, even within the limit

    @property
    def status(self) -> Status:
        return "unknown" if self.actual is None else "passed" if self.actual <= self.limit else "failed"

    @property
    def badness(self) -> tuple[bool, bool, float]:
        return self.status == "failed", self.status == "unknown", self.actual or 0


@dataclass(slots=True)
class Problem:
    """Why a session cannot pass, whatever its figures."""

    text: str
    at: Place


@dataclass(slots=True)
class Judgement:
    name: str  # the transcript's file, or what a mean was taken over
    checks: list[Check] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    run: str | None = None  # its id, in a file with several
    is_mean: bool = False  # of sessions that share one entry of the baseline

    @property
    def status(self) -> Status:
        return "unknown" if self.problems else _worst(check.status for check in self.checks)

    @property
    def passed(self) -> bool:
        return self.status == "passed"


@dataclass(slots=True)
class Outcome:
    judgements: list[Judgement]
    notes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # all that were read

    @property
    def status(self) -> Status:
        return _worst(judgement.status for judgement in self.judgements)


def _worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=EXIT_CODES.__getitem__, default="passed")
