"""What an audit rule yields: a hit, with its evidence and the names of calls in a form that is safe to print."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ctxprof.actions.failures.commands import complaint
from ctxprof.actions.output import body
from ctxprof.actions.wording import Lazy
from ctxprof.audit.text import LONGEST_PROSE
from ctxprof.model.audit import Evidence
from ctxprof.model.prose import Prose
from ctxprof.model.rule import Severity
from ctxprof.model.session import Block, Call, Failure
from ctxprof.privacy import clean, excerpt

_WIDTH = 160
_LONGEST_WORD = 5_000
_MARGIN = 250  # characters around a quotation that masking sees: a credential is known by what stands before it
_REST_OF_WORD = Lazy(rf"\S{{0,{_LONGEST_WORD}}}")


class Hit(NamedTuple):
    severity: Severity
    text: str  # any transcript text in it has been through `excerpt`
    where: Block | Call  # the message or the call that made the mistake
    evidence: Sequence[Evidence] = ()


def cite(block: Block, near: str = "", text: str = "") -> Evidence:
    """`text` is the part of the block that is meant, where that is not its whole body."""
    return Evidence(block, lambda: Prose(quote(text or body(block) or block.text, near) or "(empty)"))


def cite_failure(failure: Failure) -> Evidence:
    return cite(failure.result, failure.sign.private or complaint(failure))


def quote(text: str, near: str = "") -> str:
    """A brief masked part of the text: its start, or what surrounds `near` on its line."""
    position = text.find(near)
    if position < 0:  # wording patterns match in lower case
        position = max(text[:LONGEST_PROSE].lower().find(near.lower()), 0)
        near = text[position : position + len(near)] if position else ""
    if not near:
        return excerpt(_whole_words(text, 0, _WIDTH + _MARGIN), _WIDTH)
    start = max(text.rfind("\n", 0, position) + 1, position - _MARGIN)
    end = text.find("\n", position + len(near), position + _MARGIN)
    if (key := text.rfind("-----BEGIN ", max(0, position - 4 * _LONGEST_WORD), position)) >= 0:
        start = min(start, key)  # a private key is the one credential that spans lines
    line = _whole_words(text, start, end if end > 0 else position + _MARGIN)
    if len(line) > _WIDTH:
        line = clean(line)
        skip = line.find(near[:40]) - _WIDTH // 3
        line = "…" + line[skip:] if skip > 0 else line
    return excerpt(line, _WIDTH)


def _whole_words(text: str, start: int, end: int) -> str:
    """Masking is slow, so it gets only a part of the text; but half a credential would not be recognised."""
    if start and not text[start - 1].isspace():
        start = max(text.rfind(" ", max(0, start - _LONGEST_WORD), start), start - _LONGEST_WORD, 0)
    rest = _REST_OF_WORD.re.match(text, end)
    return text[start : rest.end() if rest else end]


def describe(call: Call) -> str:
    """The tool and what it was aimed at, safe to print."""
    return _described(call.name, call.action.target)


@lru_cache(maxsize=256)  # masking is slow, and many claims rest on the same few calls
def _described(name: str, target: str) -> str:
    return f"{excerpt(name, 60)} ({excerpt(target, 70)})" if target else excerpt(name, 60)
