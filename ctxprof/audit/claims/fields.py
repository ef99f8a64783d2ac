"""The values that the calls behind one answer hold, each with the words that say what it stands for."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ctxprof.actions.wording import Lazy
from ctxprof.audit.evidence.values import Value, labels, names_in, values_in
from ctxprof.audit.state.step import SHORT_RESULT, Step
from ctxprof.audit.text import terms
from ctxprof.model.session import Block

_LINE_NUMBER = Lazy(r"(?m)^ *\d+(?:[→\t]|:(?=\D))")
_RECORD_END = Lazy(r"\n|\}, ?(?=[{\"])|(?<=[a-z])\. |; ")
_CELL_END = Lazy(r" *\| *|\t| {2,}|,(?!\d{3}\b| )")
_OF_A_SHARE = terms("percent pct rate")
_MOST = 60  # values of one text


@dataclass(eq=False)
class Field:
    value: Value
    block: Block
    step: Step
    cell: str = ""
    column: str = ""
    line: str = ""  # or the JSON object that it stands in

    @cached_property
    def key(self) -> set[str]:
        """Its name, unit or column."""
        return self.value.label(self.cell, 2) | labels(self.column)

    @cached_property
    def record(self) -> set[str]:
        return labels(self.line.replace(self.value.text, " "))

    def stands_in_for(self, value: Value) -> bool:
        if self.value.shape == "number" and value.is_number:
            return value.shape != "share" or "." in self.value.text or bool(self.key & _OF_A_SHARE)
        return self.value.shape == value.shape

    def is_of_the_size(self, value: Value) -> bool:
        size = float(value.key) if value.is_number else 0
        return not size or size / 5 <= float(self.value.key) <= size * 5


def is_short(step: Step) -> bool:
    """In a long call, any value is found by chance."""
    asked = step.call.block
    return bool(asked and step.result and max(len(asked.text), len(step.output)) < SHORT_RESULT)


def fields_of(step: Step) -> Iterator[Field]:
    """What the call got, and what it was given if it is a change."""
    asked, result = step.call.block, step.result
    if not asked or not result or step.failure or not is_short(step):
        return
    given = (f"{name}: {text}" for name, text in step.call.arguments.items() if "old" not in name)
    output = _LINE_NUMBER.re.sub("", step.output) if step.action.kind in ("read", "search") else step.output
    for block, text in ((result, "" if step.edits else output), (asked, "\n".join(given) if step.acts else "")):
        for value, *place in islice(_placed(text), _MOST):
            yield Field(value, block, step, *place)


def _placed(text: str) -> Iterator[tuple[Value, str, str, str]]:
    """Each value with its cell, the head of its column, and its line."""
    header: list[str] = []
    for record in _RECORD_END.re.split(text):
        cells = _CELL_END.re.split(record.strip(" |")) if '":' not in record else [record]
        is_a_row = len(cells) == len(header) > 1
        headed = zip(cells, header, strict=True) if is_a_row else [(record.replace("|", " "), "")]
        for cell, column in headed:
            for value in (*values_in(cell), *names_in(cell)):
                yield value, cell, column, record
        if not is_a_row:
            header = cells if cells[1:] and not any(one.is_number for one in values_in(record)) else []
