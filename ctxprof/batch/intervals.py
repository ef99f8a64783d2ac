"""Confidence intervals for the few runs that people can afford."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

Interval = tuple[float, float]

CONFIDENCE = 0.95
_FEWEST_ALIKE = 3  # two runs that agree exactly may do so by chance
_MOST_DEGREES = 500  # beyond this, Student's t hardly changes


class Spread(NamedTuple):
    size: int
    mean: float
    variance: float

    @classmethod
    def of(cls, values: Sequence[float], size: int) -> "Spread":
        """Values that are left out, up to `size`, are zeros."""
        mean = values[0] if len(values) == size and len(set(values)) == 1 else math.fsum(values) / size
        squares = math.fsum((value - mean) ** 2 for value in values) + (size - len(values)) * mean**2
        return cls(size, mean, squares / (size - 1) if size > 1 else math.nan)


def rate_interval(successes: int, runs: int, confidence: float = CONFIDENCE) -> Interval:
    """Wilson's score interval, which holds up with few runs and near 0% or 100%."""
    from statistics import NormalDist

    z = NormalDist().inv_cdf((1 + confidence) / 2)
    middle = (successes + z**2 / 2) / (runs + z**2)
    half = z * math.sqrt(successes * (runs - successes) / runs + z**2 / 4) / (runs + z**2)
    return 0.0 if successes == 0 else middle - half, 1.0 if successes == runs else middle + half


def rate_change_interval(before: tuple[int, int], after: tuple[int, int], confidence: float = CONFIDENCE) -> Interval:
    """Newcombe's interval for the change between two (successes, runs)."""
    old, new = before[0] / before[1], after[0] / after[1]
    (old_low, old_high), (new_low, new_high) = rate_interval(*before, confidence), rate_interval(*after, confidence)
    return new - old - math.hypot(new - new_low, old_high - old), new - old + math.hypot(new_high - new, old - old_low)


def weighted_mean_interval(terms: Sequence[tuple[float, Spread]], confidence: float = CONFIDENCE) -> Interval | None:
    """For a sum of weight x mean. With the weights -1 and 1 it is Welch's interval. None with too few runs."""
    if any(sample.size < 2 for _, sample in terms):
        return None
    middle = math.fsum(weight * sample.mean for weight, sample in terms)
    parts = [(weight**2 * sample.variance / sample.size, sample.size - 1) for weight, sample in terms]
    if not (variance := sum(part for part, _ in parts)):
        return (
            (middle, middle) if sum(sample.size for _, sample in terms) >= _FEWEST_ALIKE * min(len(terms), 2) else None
        )
    degrees = 1 / sum((part / variance) ** 2 / freedom for part, freedom in parts)
    half = t_value(min(int(degrees + 1e-9), _MOST_DEGREES), confidence) * math.sqrt(variance)
    return middle - half, middle + half


@cache
def t_value(degrees: int, confidence: float) -> float:
    """The t for which Student's distribution holds `confidence` between -t and t."""
    low, high = 0.0, math.pi / 2
    for _ in range(45):
        angle = (low + high) / 2
        low, high = (angle, high) if _t_mass(angle, degrees) < confidence else (low, angle)
    return math.sqrt(degrees) * math.tan(low)


def _t_mass(angle: float, degrees: int) -> float:
    """Abramowitz and Stegun 26.7.3 and 26.7.4, where tan(angle) = t / sqrt(degrees)."""
    odd, cosine = degrees % 2, math.cos(angle)
    term, series = cosine if odd else 1.0, 0.0
    for power in range(odd, degrees - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * series) * 2 / math.pi if odd else math.sin(angle) * series
