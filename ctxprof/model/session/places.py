"""Where something stands in a file, and what is wrong there."""

from dataclasses import dataclass
from typing import NamedTuple


class Place(NamedTuple):
    """Where something stands in the source."""

    file: str
    line: int | None = None  # from 1
    message: int | None = None  # index in a message list, from 0
    field: str | None = None


@dataclass(slots=True)
class Diagnostic:
    """Damage, or something that the profile could not explain."""

    kind: str
    text: str
    at: Place
    lost: bool = False  # records are missing, so totals may be too low
