"""What the gate holds a session to."""

from dataclasses import dataclass

from ctxprof.model.rule import Severity


@dataclass(frozen=True, slots=True)
class Limits:
    """A limit that is None is not checked. A value equal to its limit passes."""

    max_waste: float | None = None  # a ratio, from 0 to 1
    max_redundant: float | None = None  # the stale and duplicate part of that ratio
    max_peak: int | None = None  # tokens in the largest window
    max_cost: float | None = None  # US dollars
    max_tool_defs: int | None = None  # tokens of tool definitions in one request
    fail_on: Severity | None = None  # findings of this severity or above
    max_growth: float | None = None  # over the baseline, as a ratio of it
    max_turns: int | None = None  # model requests, those of subagents included
