"""Numbers in prose, and whether they follow from other numbers."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from ctxprof.actions.wording import Lazy

_FIGURE = Lazy(
    r"(?<![\w.,:/#=–-])([$€£¥]?)(\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(\.\d{1,9})?"
    r"( ?%| (?:thousand|million|billion|trillion)\b|[kKMB]\b|bn\b)?(?![\w/]|[.,:–-]\d)"
)
_NUMBER = Lazy(r"\d(?:\d{0,2}(?:,\d{3}){1,5}(?!\d)|\d{0,14})(?:\.\d{1,9})?")
_COUNT = Lazy(r"(?:(?<=here are )|(?<=here were )|(?<=[Ff]ound )|(?<=ou have ))(\d{1,6}) [A-Za-z][\w-]*")
_DIGITS = Lazy(r"\d(?:\d|[.,]\d)")
_NOT_A_QUANTITY = Lazy(
    r"`[^`\n]{0,300}`|https?://\S{1,500}|\b(?:[Ll]ines?|[Pp]ort|[Vv]ersion|HTTP|RFC|ISO) [\d.]+(?:[–-]\d+)?"
)
_SCALES = {"thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9, "b": 1e9, "bn": 1e9, "trillion": 1e12}
# Cents and percent, metric and binary prefixes, time, then miles, feet, inches, pounds and knots.
_FACTORS = (1e2, 1e3, 1e6, 1e9, 2**10, 2**20, 2**30, 60, 3600, 24, 1.609344, 3.28084, 2.54, 2.204623, 1.852)
_MOST_OPERANDS = 60
_BEGINS = Lazy(r"(?<![^\W_])(?<!\d\.)")
_GOES_ON = Lazy(r"[→\t]|\d*[1-9]|\.0*[1-9]|(?<!\.\d)0")  # an arrow or a tab follows the number of a line
_YEARS = range(1000, 2200)


class StatedNumber(NamedTuple):
    text: str
    digits: str  # as written, without its unit
    value: float
    slack: float  # how far the true value may lie from it and still round to it; 0 for a count

    @property
    def spellings(self) -> set[str]:
        bare = self.digits.replace(",", "")
        whole, point, fraction = (bare.rstrip("0").rstrip(".") if "." in bare else bare).partition(".")
        return {self.digits, whole + point + fraction, f"{int(whole):,}{point}{fraction}"}


def figures(text: str) -> list[StatedNumber]:
    """The quantities that are too specific to be a count by eye, a year, a version or part of a name."""
    if not _DIGITS.re.search(text):
        return []
    found = []
    for match in _FIGURE.re.finditer(_NOT_A_QUANTITY.re.sub(" ", text)):
        currency, whole, fraction, unit = match[1], match[2], match[3] or "", (match[4] or "").strip().lower()
        bare = not (currency or fraction or unit or "," in whole)
        if bare and (len(whole) < 3 or int(whole) in _YEARS or whole[0] == "0"):
            continue
        if len((whole + fraction).replace(",", "").replace(".", "").strip("0")) < 2 + bool(fraction and not currency):
            continue
        scale = _SCALES.get(unit, 1)
        zeros = len(whole.replace(",", "")) - len(whole.replace(",", "").rstrip("0"))
        step = 10.0 ** -(len(fraction) - 1) if fraction else 10.0**zeros
        found.append(StatedNumber(match[0], whole + fraction, _value(whole + fraction) * scale, step * scale / 2))
    return found


def counts(text: str) -> list[StatedNumber]:
    """The number in "there are 12 open tickets" or "I found 3 errors", however small."""
    found = _COUNT.re.finditer(text) if "here " in text or "ound " in text or "ou have " in text else ()
    return [StatedNumber(match[0], match[1], int(match[1]), 0) for match in found]


def numbers(text: str) -> list[float]:
    return list(map(_value, _NUMBER.re.findall(text)))


def stands_alone(digits: str, text: str) -> bool:
    """The digits occur as a number of their own, not as part of a longer one."""
    start = -1
    for _ in range(_MOST_OPERANDS):
        start = text.find(digits, start + 1)
        if start < 0:
            break
        if _BEGINS.re.match(text, start) and not _GOES_ON.re.match(text, start + len(digits)):
            return True
    return False


def _value(digits: str) -> float:
    return float(digits.replace(",", ""))


class KnownNumbers:
    """Known numbers, the most relevant first."""

    def __init__(self, values: Iterable[float]) -> None:
        self.values = [value for value in dict.fromkeys(values) if value]
        self.ordered = sorted(self.values)

    def holds(self, value: float, slack: float) -> bool:
        index = bisect_left(self.ordered, value - slack * 1.000001)
        return index < len(self.ordered) and self.ordered[index] <= value + slack * 1.000001

    def restates(self, figure: StatedNumber) -> bool:
        """The figure is a known number, rounded or in another unit."""
        value, slack = figure.value, figure.slack
        return (
            self.holds(value, slack)
            or any(self.holds(value * by, slack * by) or self.holds(value / by, slack / by) for by in _FACTORS)
            or self.holds((value - 32) / 1.8, slack / 1.8)
            or self.holds(value * 1.8 + 32, slack * 1.8)
        )

    def derives(self, figure: StatedNumber, *, rates: bool = True) -> bool:
        """The figure is one step of arithmetic away, or the total or mean of neighbouring numbers."""
        value, slack, operands = figure.value, figure.slack, self.values[:_MOST_OPERANDS]
        for one in operands:
            tries = [(value - one, slack), (value + one, slack), (value / one, slack / one), (value * one, slack * one)]
            if figure.text.endswith("%"):
                tries += [(one * share / 100, one * slack / 100) for share in (value, 100 + value, 100 - value)]
            elif rates and one < 100:
                tries += [(value * 100 / rate, slack * 100 / rate) for rate in (one, 100 + one, 100 - one)]
            if any(self.holds(*other) for other in tries):
                return True
        runs = (enumerate(accumulate(operands[start : start + 12]), 1) for start in range(len(operands)))
        totals = (total / by for run in runs for count, total in run for by in (1, count, 100))
        return any(abs(total - value) <= slack for total in totals)
