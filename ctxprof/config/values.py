"""What each setting may be. A parser takes a flag's or a TOML value, and raises ValueError with what it expected."""

import math
import re
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from ctxprof.model.options import Price

_HIGHEST_PRICE = 100_000  # far above any model's, and low enough that a bill in microdollars fits 64 bits


def _amount(value: object, expected: str = "a number, 0 or more") -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError(f"expected {expected}, not {value!r}")
    return number


def _growth(value: object) -> float:
    text = str(value).strip()
    expected = "a ratio such as 0.25 or 25%"
    if text.endswith("%"):
        # Moving the point gives the very number that the other spelling does; dividing may not.
        return float(f"{_amount(text[:-1], expected):.12f}e-2")
    ratio = _amount(text, expected)
    if ratio > 1 or text == "1":
        raise ValueError(f"{text} is ambiguous; write {text}% or {ratio / 100:g}")
    return ratio


def _ratio(value: object) -> float:
    ratio = _growth(value)
    if ratio > 1:
        raise ValueError(f"{value} is more than the whole, so nothing could exceed it")
    return ratio


def _dollars(value: object) -> float:
    return _amount(str(value).removeprefix("$"), "dollars, such as 2.50")


def _price(value: object) -> float:
    if (price := _dollars(value)) > _HIGHEST_PRICE:
        raise ValueError(f"expected dollars per million tokens, {_HIGHEST_PRICE:,} at most, not {value!r}")
    return price


def _token_limit(value: object) -> int:
    match = re.fullmatch(r"(\d{1,12})|(\d{1,9}(?:\.\d{1,3})?)([kKM])", str(value).replace("_", ""))
    if not match:
        raise ValueError(f"expected a number of tokens, such as 50000 or 50k, not {value!r}")
    return int(match[1]) if match[1] else round(float(match[2]) * (1e6 if match[3] == "M" else 1e3))


def _count(value: object) -> int:
    if not re.fullmatch(r"\d{1,12}", str(value)):
        raise ValueError(f"expected a whole number, such as 40, not {value!r}")
    return int(str(value))


def _size(value: object) -> int:
    if not (size := _token_limit(value)):
        raise ValueError("expected 1 or more")
    return size


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, not {value!r}")
    return value


def _path(value: object) -> str:
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError(f"expected a path, not {value!r}")
    return value


def _strings(value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        raise ValueError(f"expected a list of strings, not {value!r}")
    return tuple(value)


def _rule_names(value: object) -> tuple[str, ...]:
    return tuple(name for item in _strings(value) for name in item.replace(",", " ").split())


def _severity(value: object) -> object:
    if value not in ("high", "medium", "low"):
        raise ValueError(f"expected high, medium or low, not {value!r}")
    return value


def _prices(value: object) -> dict[str, Price]:
    """A table of tables, or a list of `[MODEL=]IN,OUT[,READ,WRITE]`."""
    if isinstance(value, dict):
        return {model: _price_table(model, table) for model, table in value.items()}
    prices = {}
    for text in _strings(value):
        model, _, numbers = text.rpartition("=")
        amounts = numbers.split(",")
        if not 2 <= len(amounts) <= len(fields(Price)):
            raise ValueError(f"expected [MODEL=]IN,OUT[,READ,WRITE], such as 3,15,0.30,3.75, not {text!r}")
        prices[model.strip() or "*"] = Price(*map(_price, amounts))
    return prices


def _price_table(model: str, table: object) -> Price:
    try:
        return Price(**{key.replace("-", "_"): _price(value) for key, value in table.items()})  # type: ignore[attr-defined]
    except (AttributeError, TypeError):
        raise ValueError(
            f"{model!r} needs input and output, and may have cache-read, cache-write and cache-write-1h"
        ) from None


PARSERS: dict[str, Callable[[Any], Any]] = {
    "exact": _switch,
    "tools": lambda value: tuple(map(_path, _strings(value))),
    "tool_result_cap": _size,
    "schema_cap": _size,
    "tool_def_budget": _size,
    "window": _size,
    "prices": _prices,
    "select": _rule_names,
    "ignore": _rule_names,
    "max_waste": _ratio,
    "max_redundant": _ratio,
    "max_peak": _token_limit,
    "max_cost": _dollars,
    "max_turns": _count,
    "max_tool_defs": _token_limit,
    "fail_on": _severity,
    "baseline": _path,
    "max_growth": _growth,
}
