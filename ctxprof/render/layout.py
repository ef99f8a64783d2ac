"""Figures and tables, which a terminal and a page can both show. Their text is masked where it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ctxprof.model.samples import Stack


class Figure(NamedTuple):
    """One headline number, already formatted: Figure("Cost", "$12.40", "API list price")."""

    label: str
    value: str
    note: str = ""


class Number(NamedTuple):
    """A table cell that is set to the right and sorted by `value`: Number("1.2M", 1_204_311)."""

    text: str
    value: float | None  # unknown ones sort last


@dataclass(slots=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Number]]  # in the order first shown; the reader can sort by any column
    note: str = ""  # a sentence under the title
    stacks: Sequence[Stack] = ()  # if given, one for each row: a click selects that frame


@dataclass(slots=True)
class Overview:
    """All of a page but its flamegraph: figures stand above it, tables below."""

    title: str
    subtitle: str = ""
    figures: Sequence[Figure] = ()  # three to five fit best
    notes: Sequence[str] = ()  # sentences that the reader must not miss, such as files that could not be read
    tables: Sequence[Table] = ()
