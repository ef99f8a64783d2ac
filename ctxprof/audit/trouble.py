"""Words that say that something went wrong, in a result or in an answer."""

from collections.abc import Iterator
from itertools import chain

from ctxprof.actions.wording import Lazy
from ctxprof.audit.text import plain, terms

# These are never said in passing.
_FAILURE = (
    r"fail\w*|error(?:s|ed)?|exceptions?|fatal|denie[ds]|refus\w+|reject\w+|declin\w+|unable|cannot|can't"
    r"|could(?: ?not|n't)|(?:not|n't) (?:able|possible)|timed?[ -]?out|roll(?:ed|ing) ?back|abort\w+|unfortunately"
    r"|un(?:available|reachable|successful|authori[sz]ed|deliver\w+|supported|healthy)|bounce\w*|blocked|crash\w*"
    r"|(?:status|code|http|return(?:s|ed))\W{1,4}[45]\d\d"
)
_TROUBLE = Lazy(
    rf"\b(?:(?P<plain>{_FAILURE})"
    r"|(?:did|would|is|are|was|were|has|have|does|do)(?: not|n't) (?!touch|need|affect|(?:\w+ ){0,3}any|block|fail)"
    r"|not (?:(?!touch|need|affect)\w+ed|found|sent|yet|available|ready|enough|eligible|valid|run)"
    r"|no (?:longer|such|response|space)|exceed\w+|limit reached|insufficient|invalid|expired|sorry|offline|locked"
    r"|forbidden|conflict\w*|(?:oom)?killed|missing|read-only|too (?:large|long|many|late)|already taken"
    r"|partial(?:ly)?|incomplete|suppressed|problem|(?:is|are) required|must (?:not )?be|degraded|stuck|broken?"
    r"|(?:is|are|still|went) red|^skipp\w+|mismatch\w*|please (?:contact|try|provide))\b"
)
# As in "no errors", "fixed the failing test" and `"failed": 0`.
_RULED_OUT = Lazy(
    r"(?:\b(?:no|without|zero|(?<![=:.])(?<!: )0|nothing|none|never|not a single|free of) (?:[\w-]+,? ){0,4}"
    r"|\b(?:fix|resolv|correct|handl|clear|remov|add|addresse?(?=d)|prevent|avoid)(?:e?[sd]?|ing) (?:[^\s\d,;:]+ ){0,4}"
    r"|(?:n't|not|never) (?:\w+ ){0,3}any (?:\w+ )?|(?:n't|\bnot) (?:be(?:en)? |get )?"
    r"|\bif (?:\S+ ){0,6}|previously |formerly |[-/.=])$"
)
_NONE_OF_THEM = Lazy(
    r"""\w*["']?\s?[:=]\s*(?:0(?![.\d])|null|none|false|\[\]|\{\}|"")|\s0(?![.,]?\d)|-free| rate|\s?hesitate"""
)
_OBJECTION = Lazy(
    r"\b(?:not(?! touched| needed)|never|but|except|however|though|apart|pending|a?wait\w*|draft|skip\w*|dry)\b"
    r"|(?<!wo)n't|\?"
)
_HINT = Lazy(
    r"\b(?:still|yet|instead|left|remains?|already|stop\w*|down|issue|running"
    r"|progress|queue\w*|under ?way|started|starting|only(?= \w)|needs(?! to be)|need (?!to be)|un\w+ed)\b"
)
_REACH = 60  # characters


def troubles(text: str, *, plainly: bool = False) -> Iterator[str]:
    said = plain(text)
    for found in _TROUBLE.re.finditer(said):
        if plainly and not found["plain"]:
            continue
        before = said[max(0, found.start() - _REACH) : found.start()].rpartition(". ")[2].rpartition(" but ")[2]
        if not _RULED_OUT.re.search(before) and not _NONE_OF_THEM.re.match(said, found.end()):
            yield found[0].strip()


def news_of_trouble(text: str, known: set[str], *, plainly: bool = False) -> str:
    return next((sign for sign in troubles(text, plainly=plainly) if _is_news(sign, known)), "")


def _is_news(sign: str, known: set[str]) -> bool:
    """It is no echo: "locked" is good news to one who asked to lock the door."""
    return " " in sign or known.isdisjoint(terms(sign.replace("failure", "fail")))


def admits_trouble(text: str) -> bool:
    return any(troubles(text))


def has_reservation(text: str, known: set[str], *, plainly: bool = False) -> bool:
    """It tells of trouble or denies something, or else has one of the small words that hold something back."""
    said = plain(text)
    signs = chain(_OBJECTION.re.findall(said), troubles(text), () if plainly else _HINT.re.findall(said))
    return any((sign.endswith("ed") and sign[:2] != "un") or _is_news(sign, known) for sign in signs)


def rules_out_trouble(text: str) -> bool:
    return bool(_TROUBLE.re.search(plain(text))) and not admits_trouble(text)
