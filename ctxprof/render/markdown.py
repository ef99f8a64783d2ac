"""Figures and tables as Markdown, with text kept from acting as markup."""

import re
from collections.abc import Iterable, Iterator

from ctxprof.privacy import excerpt
from ctxprof.render import cells
from ctxprof.render.layout import Number, Overview, Table

# Markup, and what GitHub would turn into a link or a mention. An underscore inside a word is harmless.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def escaped(line: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", line)


def text(words: str, width: int = 600) -> str:
    """Masked, on one line, and escaped."""
    return escaped(excerpt(words, width))


def code(words: str, width: int) -> str:
    """A masked code span, in which Markdown makes no link, image, mention or tag of a text. Empty for no text."""
    shown = excerpt(words, width).replace("`", "'")
    return f"`{shown}`" if shown else ""


def table_row(row: Iterable[str]) -> str:
    return f"| {' | '.join(row)} |"


def head(overview: Overview) -> Iterator[str]:
    """The title, the figures and the notes."""
    yield f"# ctxprof: {text(overview.title)}"
    yield text(overview.subtitle)
    yield "\n".join(
        f"- {text(one.label)}: **{text(one.value)}**" + (one.note and f" ({text(one.note)})")
        for one in overview.figures
    )
    yield from (f"> {text(note, 2_000)}" for note in overview.notes)


def table(shown: Table) -> Iterator[str]:
    alignment = ["--:" if isinstance(cell, Number) else ":--" for cell in shown.rows[0]]
    rows = [[text(cells.text(cell)) for cell in row] for row in shown.rows]
    yield f"## {text(shown.title)}"
    yield text(shown.note)
    yield "\n".join(map(table_row, [map(text, shown.columns), alignment, *rows]))


def document(parts: Iterable[str]) -> bytes:
    return ("\n\n".join(filter(None, parts)) + "\n").encode()


def overview_document(overview: Overview) -> bytes:
    return document([*head(overview), *(part for one in overview.tables for part in table(one))])
