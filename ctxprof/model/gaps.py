"""What each kind of gap could change. Every command asks here, so that none decides for itself."""

from collections.abc import Iterable
from typing import Literal, get_args

from ctxprof.model.session import Gap, GapKind

Measure = Literal["cost", "tokens", "peak", "waste", "tool_definitions", "findings"]

_EVERY: tuple[Measure, ...] = get_args(Measure)
CHANGES: dict[GapKind, tuple[Measure, ...]] = {
    "subagents": _EVERY,
    "calls": _EVERY,
    "records": _EVERY,
    "side_calls": ("cost", "tokens"),
    "content": ("cost", "tokens", "peak", "waste"),
    "refused": ("peak",),
    "prices": ("cost",),
    "growth": ("waste", "findings"),
}


def count(gaps: Iterable[Gap], kind: GapKind) -> int:
    return sum(gap.count for gap in gaps if gap.kind == kind)
