"""Requests that got no answer. They are no turns, but some say that the figures lack something."""

from dataclasses import dataclass

from ctxprof.model.session import Gap, Place
from ctxprof.readers.content import overflow
from ctxprof.readers.exchanges.pool import Message


@dataclass(slots=True)
class FailedRequest:
    at: Place
    history: list[Message]
    error: str  # empty if no response came at all


def gaps(failures: list[FailedRequest], answered: list[list[Message]]) -> list[Gap]:
    """An error is not billed, and one that was overcome by sending the same again hides nothing."""
    if not failures:
        return []
    retried = set(map(_identity, answered))
    largest = max(map(_characters, answered), default=0)
    found = []
    for failure in failures:
        if failure.history and _identity(failure.history) in retried:
            continue
        if refused := overflow.gaps(failure.error, failure.at):
            found += refused
        elif not failure.error:
            found.append(Gap("calls", failure.at))
        elif _characters(failure.history) > largest:
            found.append(Gap("refused", failure.at))
    return found


def _identity(history: list[Message]) -> int:
    return hash(tuple([key for message in history for key in message.trail]))


def _characters(history: list[Message]) -> int:
    return sum(message.characters for message in history)
