"""The values that the calls behind one answer hold, and the numbers that follow from them."""

from functools import cached_property
from typing import NamedTuple

from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.case import Testimony
from ctxprof.audit.evidence.figures import KnownNumbers, StatedNumber
from ctxprof.audit.evidence.values import Value, values_in
from ctxprof.audit.state.step import SHORT_RESULT, Step
from ctxprof.audit.text import terms
from ctxprof.model.session import Block

_LINE_NUMBER = Lazy(r"(?m)^ *\d+(?:[→\t]|:(?=\D))")
_OF_A_SHARE = terms("percent pct rate")


class Field(NamedTuple):
    value: Value
    label: set[str]
    block: Block
    step: Step

    def stands_in_for(self, value: Value) -> bool:
        if self.value.shape == "number" and value.is_number:
            return value.shape != "share" or "." in self.value.text or bool(self.label & _OF_A_SHARE)
        return self.value.shape == value.shape

    def is_of_the_size(self, value: Value) -> bool:
        return not value.is_number or float(value.key) / 5 <= float(self.value.key) <= float(value.key) * 5


class Fields:
    """Only short calls count: in long ones, any value is found by chance."""

    def __init__(self, case: Testimony) -> None:
        self.case = case

    @cached_property
    def texts(self) -> list[tuple[Step, Block, str]]:
        """What each call got, and what each change was given. The latest comes first."""
        found = []
        for step in reversed(self.case.own):
            asked, result = step.call.block, step.result
            if not asked or not result or step.failure or max(len(asked.text), len(step.output)) >= SHORT_RESULT:
                continue
            if step.edits:
                new = (str(text) for name, text in step.call.arguments.items() if "old" not in name)
                found.append((step, asked, "\n".join(new)))
            else:
                found.append((step, result, _LINE_NUMBER.re.sub("", step.output).replace("|", " ")))
                found += [(step, asked, asked.text)] if step.acts else []
        return found

    @cached_property
    def all(self) -> list[Field]:
        return [Field(one, one.label(text, 2), at, step) for step, at, text in self.texts for one in values_in(text)]

    @cached_property
    def unsaid(self) -> list[Field]:
        return [field for field in self.all if not any(map(field.value.is_same, self.case.stated))]

    @property
    def are_complete(self) -> bool:
        return {step for step, _, _ in self.texts} >= {step for step in self.case.own if step.worked}

    def explain(self, value: Value, *, roughly: bool) -> bool:
        """The number is a count, a known one rounded or in another unit, or one step of arithmetic away."""
        digits = value.key if value.text.isalpha() else value.text.strip("$€£%").replace(",", "")
        places = len(digits.partition(".")[2]) or -min(len(digits) - len(digits.rstrip("0")), len(digits) - 2)
        figure = StatedNumber(value.text, digits, float(value.key), 10.0**-places / 2)
        lengths = (text.count(mark) + more for *_, text in self.texts for mark in "\n,{" for more in (-1, 0, 1))
        if value.text.isalnum() and figure.value in {*lengths, *range(len(self.case.own) + 1)}:
            return True
        given = [field.value for field in sorted(self.all, key=lambda field: sorted(field.label))]  # sums are by label
        given += [*values_in(self.case.exchange.task[:SHORT_RESULT]), *self.case.stated]
        known = KnownNumbers(float(one.key) for one in given if one.is_number and one.key != value.key)
        if roughly and known.holds(figure.value, figure.value / 10):
            return True
        is_share, has_rates = value.shape == "share", any(one.shape == "share" for one in given)
        is_restated = known.holds(figure.value / 100, figure.slack / 100) if is_share else known.restates(figure)
        return is_restated or known.derives(figure, rates=has_rates)
