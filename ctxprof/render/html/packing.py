"""The parts of the page's data that every kind of page has. scripts/data/ unpacks them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from string import ascii_letters, digits
from typing import Any

from ctxprof.model.samples import Frame, Stack
from ctxprof.privacy import excerpt
from ctxprof.render.document import Json
from ctxprof.render.layout import Number, Overview, Table

_TEXT_WIDTH = 600
_DIGITS = digits + ascii_letters + "-_"  # the first 32 end a number; after the others, more follows


class Strings(dict[str, int]):
    """Gives each text a number, so that one that recurs is stored once."""

    def __missing__(self, text: str) -> int:
        self[text] = len(self)
        return self[text]

    def columns(self, **columns: Iterable[int | str]) -> Json:
        """A table of whole numbers and texts. The name of a column of texts gets a "$" in front."""
        packed = {}
        for name, values in columns.items():
            cells = list(values)
            numbers = [self[cell] if isinstance(cell, str) else cell for cell in cells]
            packed[f"${name}" if cells and isinstance(cells[0], str) else name] = packed_numbers(numbers)
        return packed


def packed_numbers(numbers: Iterable[int]) -> str:
    """Each less the one before, in base 32. Turns, lines and frames change little, so most take one character."""
    return "".join([_in_digits(number - before) for before, number in pairwise(chain([0], numbers))])


@lru_cache(maxsize=4_096)
def _in_digits(change: int) -> str:
    rest, text = 2 * abs(change) + (change < 0), ""
    while rest >= 32:
        rest, digit = divmod(rest, 32)
        text += _DIGITS[32 + digit]
    return text + _DIGITS[rest]


class FrameTree:
    """The frames of one stack, without their sizes. They are numbered from the root, a parent before its children."""

    def __init__(self, name_of: Callable[[Frame], str]) -> None:
        self._name_of = name_of  # masking and cutting may give two frames one name
        self._numbers: dict[tuple[int, Frame], int] = {}

    def place(self, stack: Stack) -> int:
        """The number of the stack's last frame."""
        number = 0
        for frame in stack:
            number = self._numbers.setdefault((number, frame), len(self._numbers) + 1)
        return number

    def packed(self, strings: Strings) -> Json:
        """All but the root."""
        return strings.columns(
            parent=(parent for parent, _ in self._numbers),
            kind=(frame.kind for _, frame in self._numbers),
            name=(self._name_of(frame) for _, frame in self._numbers),
        )


def packed_overview(overview: Overview) -> Json:
    return {
        "title": _masked(overview.title),
        "subtitle": _masked(overview.subtitle),
        "figures": [{key: _masked(text) for key, text in figure._asdict().items()} for figure in overview.figures],
        "notes": [_masked(note) for note in overview.notes],
    }


def packed_table(table: Table, links: Sequence[Mapping[str, Any] | None]) -> Json:
    return {
        "title": _masked(table.title),
        "note": _masked(table.note),
        "columns": [_masked(column) for column in table.columns],
        "isMain": table.is_main,
        "rows": [
            {"cells": [cell._asdict() if isinstance(cell, Number) else _masked(cell) for cell in row], "link": link}
            for row, link in zip(table.rows, links or [None] * len(table.rows), strict=True)
        ],
    }


@lru_cache(maxsize=4_096)
def _masked(text: str) -> str:
    return excerpt(text, _TEXT_WIDTH)
