"""Prints the tables of a scan or a diff, which their pages show too, in a terminal."""

from rich.cells import cell_len, set_cell_size
from rich.console import Console

from ctxprof.privacy import excerpt
from ctxprof.render.layout import Number, Table
from ctxprof.render.terminal.lines import Part, heading, line, print_prose
from ctxprof.units import shortened

_NARROWEST_NAME = 12
_GAP = "  "


def print_table(console: Console, table: Table, *, below: int = 0) -> None:
    """The first column gives way to the others. The last `below` columns are prose, set under their row."""
    if not table.rows:
        return
    count = len(table.columns) - below
    rows = [[_text(cell) for cell in row] for row in [table.columns, *table.rows]]
    widths = [max(cell_len(row[column]) for row in rows) for column in range(count)]
    room = console.width - sum(widths[1:]) - len(_GAP) * count
    widths[0] = min(widths[0], max(room, _NARROWEST_NAME))
    console.line()
    heading(console, table.title, table.note)
    for number, row in enumerate(rows):
        cells: list[Part] = [_GAP + set_cell_size(shortened(row[0], widths[0]), widths[0])]
        for column in range(1, count):
            is_number = isinstance(table.rows[0][column], Number)
            cells.append(_GAP + (row[column].rjust if is_number else row[column].ljust)(widths[column]))
        if number == 0:
            line(console, ("".join(map(str, cells)), "dim"))
            continue
        line(console, *cells)
        for prose in row[count:]:
            print_prose(console, prose, "dim", indent=4)


def _text(cell: str | Number) -> str:
    if isinstance(cell, Number):
        return cell.text
    return cell[: len(cell) - len(cell.lstrip(" "))][:2] + excerpt(cell, 500)  # a part of the row above is indented
