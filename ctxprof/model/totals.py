"""The figures of some requests: one, a day's, a session's or a whole history's."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple


class Totals(NamedTuple):
    """Token counts are carried tokens, but for the peak and the growth. All but the peak add up."""

    requests: int = 0
    reported_requests: int = 0  # the others' sizes are estimates
    input_tokens: int = 0
    billed_input_tokens: int = 0
    output_tokens: int = 0
    redundant_tokens: int = 0
    over_budget_tokens: int = 0
    unlogged_tokens: int = 0
    growth_tokens: int = 0  # what entered the windows between compactions, counted once
    unlogged_growth_tokens: int = 0
    unpriced_requests: int = 0
    priced_usd: float = 0
    peak_tokens: int = 0

    @classmethod
    def sum(cls, parts: Iterable[Sequence[Any]]) -> "Totals":
        *counts, costs, peaks = zip(cls(), *parts, strict=True)
        return cls._make([*map(sum, counts), math.fsum(costs), max(peaks)])

    @property
    def cost_usd(self) -> float | None:
        return self.priced_usd if self.priced_usd or self.unpriced_requests < self.requests else None

    @property
    def waste_tokens(self) -> int:
        return self.redundant_tokens + self.over_budget_tokens

    @property
    def waste_ratio(self) -> float:
        return self.share(self.waste_tokens)

    @property
    def redundant_ratio(self) -> float:
        return self.share(self.redundant_tokens)

    @property
    def over_budget_ratio(self) -> float:
        return self.share(self.over_budget_tokens)

    @property
    def unlogged_ratio(self) -> float:
        return self.share(self.unlogged_tokens)

    def share(self, carried: float) -> float:
        return carried / (self.input_tokens or 1)
