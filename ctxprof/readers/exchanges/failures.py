"""Requests that got no answer. They are no turns, but some say that the figures lack something."""

import re
from dataclasses import dataclass

from ctxprof.model.session import Gap, Place
from ctxprof.readers.content import fields
from ctxprof.readers.exchanges.pool import Message

_TOO_LONG = re.compile(
    r"(?:prompt|input|request|context|message)s?[ _](?:is |was )?too[ _](?:long|large|big)"
    r"|context[ _]?(?:length|window|limit|size)|input token count|maximum prompt length|too many input tokens",
    re.IGNORECASE,
)
_STATED_SIZE = re.compile(
    r"(?:too long: |resulted in |you requested (?:about )?|token count \(|contains |context limit: )(\d[\d,]{0,12})"
)
_LONGEST_ERROR = 4_000


@dataclass(slots=True)
class Failure:
    at: Place
    history: list[Message]
    error: str  # empty if no response came at all


def gaps(failures: list[Failure], answered: list[list[Message]]) -> list[Gap]:
    """An error is not billed, and one that was overcome by sending the same again hides nothing."""
    if not failures:
        return []
    retried = set(map(_identity, answered))
    largest = max(map(_characters, answered), default=0)
    found = []
    for failure in failures:
        if failure.history and _identity(failure.history) in retried:
            continue
        error = failure.error[:_LONGEST_ERROR]
        if _TOO_LONG.search(error):
            size = _STATED_SIZE.search(error)
            found.append(Gap("refused", failure.at, tokens=fields.count(size[1].replace(",", "")) if size else 0))
        elif not error:
            found.append(Gap("calls", failure.at))
        elif _characters(failure.history) > largest:
            found.append(Gap("refused", failure.at))
    return found


def _identity(history: list[Message]) -> int:
    return hash(tuple([key for message in history for key in message.trail]))


def _characters(history: list[Message]) -> int:
    return sum(message.characters for message in history)
