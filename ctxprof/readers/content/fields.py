"""Checked access to JSON values, so that no wrong type gets into the model."""

import re
from datetime import UTC, datetime
from typing import Any

import orjson

from ctxprof.model.session import Place

MAX_COUNT = 10**9  # no request is this large, and sums of such counts still fit 64 bits
MAX_TOTAL = 10**15  # a long session's running total passes the limit for one request
_MAX_SECONDS = 32_503_680_000  # the year 3000
_WORD = re.compile(r"[\w.:/-]{1,60}")


def text(value: object) -> str:
    return value if type(value) is str else ""


def name(value: object) -> str | None:
    return value if type(value) is str and value else None


def word(value: object) -> str:
    """A type or a setting that may be shown as a name. Nothing for what could be free text."""
    return value if type(value) is str and _WORD.fullmatch(value) else ""


def mapping(value: object) -> dict[str, Any]:
    return value if type(value) is dict else {}


def mappings(value: object) -> list[dict[str, Any]]:
    return [item for item in value if type(item) is dict] if type(value) is list else []


def first(values: dict[str, Any], *keys: str) -> Any:
    """The value under the first of several spellings that has one."""
    return next((value for key in keys if (value := values.get(key)) is not None), None)


def count(value: object, most: int = MAX_COUNT) -> int:
    """A token count, or 0 for what cannot be one."""
    if type(value) is int:
        return value if 0 <= value <= most else 0
    if type(value) is str and value.isdecimal() and len(value) < 12:
        return count(int(value), most)
    return int(value) if type(value) is float and 0 <= value <= most else 0


def seconds(value: object) -> float | None:
    """An ISO date, or a number of seconds, milliseconds, microseconds or nanoseconds since the epoch."""
    if type(value) is str:
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            return seconds(int(value)) if value.isdecimal() and len(value) < 20 else None
        value = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        return value if 0 <= value < _MAX_SECONDS else None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < _MAX_SECONDS * 1e9:
        return None
    while value >= _MAX_SECONDS:
        value /= 1000
    return float(value)


def as_text(value: object) -> str:
    """A string as it is, nothing for null, and anything else as compact JSON."""
    if type(value) is str:
        return value
    return "" if value is None else orjson.dumps(value).decode()


def decoded(value: object) -> Any:
    """The value of JSON in a string. Any other string or value stays as it is."""
    if type(value) is not str:
        return value
    try:
        return orjson.loads(value)
    except orjson.JSONDecodeError:
        return value


def inside(at: Place, field: str) -> Place:
    """The place of a field of what stands `at`."""
    return Place(at.file, at.line, at.message, f"{at.field}.{field}" if at.field else field)
