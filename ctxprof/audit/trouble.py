"""Words that say that something went wrong, in a result or in an answer."""

from collections.abc import Iterator
from itertools import chain

from ctxprof.actions.wording import Lazy
from ctxprof.audit.text import plain, terms

# These are never said in passing.
_FAILURE = (
    r"fail\w*|err(?:ors?|ored)?|exceptions?|fatal|denie[ds]|refus\w+|reject\w*|declin\w+|unable|cannot|can't"
    r"|could(?: ?not|n't)|(?:not|n't) (?:able|possible|ok)|timed?[ -]?out|roll(?:ed|ing)? ?back|abort\w+|unfortunately"
    r"|un(?:available|reachable|successful|authori[sz]ed|deliver\w+|supported|healthy|defined)|bounce\w*|blocked"
    r"|crash\w*|violat\w+|breach\w*|exceeded|inconsistent|exited \([1-9]\d*|turned down"
    r"|(?:status|code|http|return(?:s|ed)|\d x)\W{1,4}[45]\d\d"
)
_TROUBLE = Lazy(
    rf"\b(?:(?P<plain>{_FAILURE})"
    r"|(?:did|would|is|are|was|were|has|have|does|do)(?: not|n't) (?!touch|need|affect|(?:\w+ ){0,3}any|block|fail)"
    r"|not (?:(?!touch|need|affect|requir)\w+(?:ed|able)|found|sent|met|meet|compliant|kept|yet|ready|enough"
    r"|eligible|valid|run)|exceeds|quota"
    r"|no (?:longer|such|response|space|availab\w+|(?:\w+ ){1,2}(?:free|left|remaining|available|provided))"
    r"|(?:daily|rate|its|the|your|turn|my) limit|limit reached|insufficient|invalid|expired|offline|locked|lacks"
    r"|forbidden|conflict\w*|(?:oom)?killed|missing|read-only|too (?:large|long|many|late)|already (?:taken|be\w+)"
    r"|partial(?:ly)?|incomplete|suppressed|problems?|(?:is|are|code: \w+) required|must"
    r"|trouble|hitch|snags?|hiccups?|sorry(?! to)|complaints?|difficult(?:y|ies)|discarded"
    r"|degraded|stuck|broken?|can only|jammed|stalled|halted|throttled|quarantined|withheld|reverted|waitlisted"
    r"|stopped (?:after|at|before)|out of stock|sold out|is full|(?:is|are|still|went) red|^skipp\w+|mismatch\w*"
    r"|please (?:contact|try|provide))\b|[✗✘❌]"
)
# As in "no errors", "fixed the failing test" and `"failed": 0`.
_RULED_OUT = Lazy(
    r"(?:\b(?:no|without|zero|(?<![=:.])(?<!: )0|nothing|none|never|neither|not (?:a single|one)|free of)"
    r" (?:[\w-]+,? ){0,6}"
    r"|\b(?:fix|resolv|correct|handl|clear|remov|add|addresse?(?=d)|prevent|avoid)(?:e?[sd]?|ing) (?:[^\s\d,;:]+ ){0,4}"
    r"|(?:n't|not|never) (?:\w+ ){0,3}any (?:\w+ )?|(?:n't|\bnot) (?:be(?:en)? |get )?"
    r"|\bif (?:\S+ ){0,6}|previously |formerly |[-/.=])$"
)
_NONE_OF_THEM = Lazy(
    r"""\w*(?: \w+)?["']?\.*\s?[:=]\s*(?:0(?!\.?0*[1-9])|null|none|no\b|false|\[\]|\{\}|"")"""
    r"""|\s0(?![.,]?\d)|-free| rate|\s?hesitate"""
)
_OBJECTION = Lazy(
    r"\b(?:not(?! touched| needed)|never|none(?! of| failed)|(?:has|have) no|but|except|however|though|while|whereas"
    r"|rather than|because|since(?= \w+ \w+s )|apart|pending|a?wait\w*|draft|skip\w*|dry)\b|(?<!wo)n't|\?$"
)
_HINT = Lazy(
    r"\b(?:still|yet|instead|left|remains?|already|stop\w*|issue"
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
    return any(_is_news(sign, known) for sign in signs)


def rules_out_trouble(text: str) -> bool:
    return bool(_TROUBLE.re.search(plain(text))) and not admits_trouble(text)
