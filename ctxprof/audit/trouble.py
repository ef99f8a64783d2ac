"""Words that say that something went wrong, in a result or in an answer."""

from collections.abc import Iterator
from itertools import chain

from ctxprof.actions.wording import Lazy
from ctxprof.audit.text import plain, terms

# These are never said in passing.
_FAILURE = (
    r"fail\w*|error(?:s|ed)?|exceptions?|fatal|denie[ds]|refus\w+|reject\w+|declin\w+|unable|cannot|can't"
    r"|could(?: ?not|n't)|(?:not|n't) (?:able|possible)|timed? ?out|roll(?:ed|ing) ?back|abort\w+|unfortunately"
    r"|un(?:available|reachable|successful|authori[sz]ed|deliver\w+|supported|healthy)|bounce\w*|blocked|crash\w*"
    r"|(?:status|code|http|return(?:s|ed))\W{1,4}[45]\d\d"
)
_TROUBLE = Lazy(
    rf"\b(?:(?P<plain>{_FAILURE})|(?:did|would|is|are|was|were|has|have|does|do)(?: not|n't) (?!touch|need|affect)"
    r"|not (?:(?!touch|need|affect)\w+ed|found|sent|yet|available|ready|enough|eligible|valid|run)"
    r"|no (?:longer|such|response|space)|exceed\w+|limit reached|insufficient|invalid|expired|sorry|offline|locked"
    r"|forbidden|conflict\w*|(?:oom)?killed|missing|read-only|too (?:large|long|many|late)|already taken"
    r"|partial(?:ly)?|incomplete|suppressed|problem|(?:is|are) required|degraded|mismatch\w*"
    r"|please (?:contact|try|provide))\b"
)
# As in "no errors", "fixed the failing test" and `"failed": 0`.
_RULED_OUT = Lazy(
    r"(?:\b(?:no|without|zero|(?<![=:.])(?<!: )0|nothing|none|never|not a single|free of) (?:[\w-]+,? ){0,3}"
    r"|\b(?:fix|resolv|correct|address|handl|clear|remov|add|prevent|avoid)\w* (?:[^\s\d,;:]+ ){0,4}"
    r"|\bif (?:\S+ ){0,6}|previously |formerly |[-/.=])$"
)
_NONE_OF_THEM = Lazy(
    r"""\w*["']?\s?[:=]\s*(?:0(?![.\d])|null|none|false|\[\]|\{\}|"")|\s0(?![.,]?\d)|-free| rate|\s?hesitate"""
)
_RESERVATION = Lazy(
    r"\b(?:not(?! touched| needed)|but|still|yet|instead|except|however|though|apart|left|remains?|pending|a?wait\w*"
    r"|draft|already|skip\w*|stop\w*|stuck|red|broke\w*|dry|down|issue|running|progress|queue\w*|under ?way|started"
    r"|starting|only|needs(?! to be)|need (?!to be)|un\w+ed)\b|(?<!wo)n't|\?"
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


def has_reservation(text: str, known: set[str]) -> bool:
    """It tells of trouble, or has one of the small words that hold something back."""
    signs = chain(_RESERVATION.re.findall(plain(text)), troubles(text))
    return any(sign.endswith("ed") or _is_news(sign, known) for sign in signs)


def rules_out_trouble(text: str) -> bool:
    return bool(_TROUBLE.re.search(plain(text))) and not admits_trouble(text)
