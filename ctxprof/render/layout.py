"""Figures and tables, which a terminal and a page can both show. Their text is masked where it is shown."""

from collections.abc import Mapping, Sequence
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
    links: Sequence[Mapping[str, str] | None] = ()  # or these: an `href` to follow, or a `note` and a `command` to show
    is_main: bool = False  # it stands above the flamegraph, and can be searched


@dataclass(slots=True)
class Overview:
    """All of a page but its flamegraph: figures stand above it, tables below."""

    title: str
    subtitle: str = ""
    figures: Sequence[Figure] = ()  # three to five fit best
    notes: Sequence[str] = ()  # sentences that the reader must not miss, such as files that could not be read
    tables: Sequence[Table] = ()


def cut_note(note: str, shown: int, total: int) -> str:
    """A table's note, which says so if the table does not have every row."""
    return "; ".join(filter(None, [f"the first {shown:,} of {total:,}" if total > shown else "", note]))
