"""What Codex logs beside a request's usage: its running total, and how much of the plan's limits is gone."""

from ctxprof.model.session import Allowance, Gap, Place, Thread
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json


class RunningTotal:
    """A total that rose by more than the requests before it gives away one that is not in the file."""

    def __init__(self, *, starts_at_zero: bool) -> None:
        self._expected = 0 if starts_at_zero else None

    def add(self, tokens: int) -> None:
        if self._expected is not None:
            self._expected += tokens

    def forget(self) -> None:
        self._expected = None

    def check(self, info: Json, at: Place, thread: Thread) -> list[Gap]:
        total = fields.count(fields.mapping(info.get("total_token_usage")).get("input_tokens"), fields.MAX_TOTAL)
        if not total:
            return []
        expected, self._expected = self._expected, total
        beyond = 0 if expected is None else total - expected
        return [Gap("calls", at, tokens=beyond, thread=thread)] if beyond > 0 else []


def allowances(limits: Json, time: float | None) -> tuple[Allowance, ...]:
    found = []
    for window in map(fields.mapping, limits.values()):
        percent, minutes = window.get("used_percent"), fields.count(window.get("window_minutes"))
        if minutes and isinstance(percent, int | float) and 0 <= percent <= fields.MAX_COUNT:
            left = fields.count(window.get("resets_in_seconds"))
            resets = fields.seconds(window.get("resets_at")) or (time + left if time and left else None)
            found.append(Allowance(minutes, float(percent), resets))
    return tuple(sorted(found, key=lambda allowance: allowance.minutes))
