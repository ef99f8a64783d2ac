"""The cells of a table that both a terminal and a page can show."""

from ctxprof import units
from ctxprof.render.layout import Number


def text(cell: str | Number) -> str:
    return cell.text if isinstance(cell, Number) else cell


def count(number: int) -> Number:
    return Number(f"{number:,}", number)


def tokens(number: float, *, partial: bool = False) -> Number:
    return Number(">" * partial + units.tokens(number), number)


def usd(amount: float | None, *, partial: bool = False) -> Number:
    return Number((">" if partial and amount is not None else "") + units.usd(amount), amount)
