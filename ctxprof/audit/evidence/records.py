"""Counts the records in a JSON result."""

from collections import Counter
from typing import Any

import orjson

from ctxprof.actions.arguments import values

_FEW = 3  # values of a field, as in a flag or a status, for which "all but these" is a natural group
_LONGEST = 200_000  # characters


def group_sizes(text: str) -> tuple[int, set[int]]:
    """How many records there are, and how many have each value of each field, or lack a flag or status."""
    records = records_in(text)
    groups = Counter(pair for record in records for pair in set(values(record)))
    variety = Counter(field for field, _ in groups)
    rests = (len(records) - size for (field, _), size in groups.items() if variety[field] <= _FEW)
    return len(records), {len(records), *groups.values(), *rests}


def records_in(text: str) -> list[dict[str, Any]]:
    try:
        return _records(orjson.loads(text)) if len(text) < _LONGEST else []
    except orjson.JSONDecodeError:
        return []


def _records(value: Any, depth: int = 2) -> list[dict[str, Any]]:
    """The largest list or table of objects near the top."""
    members = list(value.values()) if type(value) is dict else value if type(value) is list else []
    if len(members) > 1 and all(type(member) is dict for member in members):
        return members
    return max((_records(member, depth - 1) for member in members), key=len, default=[]) if depth else []
