"""Small tools for prose: sentences, and the terms by which they are tied to calls."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from ctxprof.actions.wording import Lazy, stem

LONGEST_PROSE = 20_000  # characters of one prompt or reply that are read


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FILLER = word_set(
    "a about after again against all also am an and any are as at be been before being both but by can com could did "
    "do does each every for from had has have her here his how http https i if in into is it its just ll me my new no "
    "not now of on one only or our out over re she so some successfully than that the their them then there these "
    "they this those to too under up us ve via was we were what when where which while who will with would www yes "
    "you your "
)
_TERM_LENGTH = 6
_LETTERS = bytes(code if bytes([code]).isalpha() else ord(" ") for code in range(256))  # much faster than a pattern
_WORD = Lazy(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[A-Z][a-z]")
_URL = Lazy(r"(?<!`)https?://[^\s<>\"'`)\]}|\\*]{4,500}")
_SENTENCE_END = Lazy(
    r"\s(?<=[.!?]\s)(?:(?<=[^\d\s].\s)\s*(?=[^a-z])|(?<=[a-z]{4}\.\s)|(?:(?<=\w\d.\s)|(?<= \d\.\s))\s*(?=[A-Z]))"
)
_LIST_MARK = Lazy(r"(?:[-*+•✅✓✔☑️\s]|\d{1,3}[.)] |\[[xX ]\])*")


def plain(text: str) -> str:
    """The form that wording patterns are written for."""
    return text.lower().replace("’", "'").replace("*", "")


def unaccented(text: str) -> str:
    if "\\u" in text:  # JSON that escapes everything but ASCII
        text = text.encode("ascii", "backslashreplace").decode("raw_unicode_escape", "ignore")
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()


def is_compound(name: str) -> bool:
    """It is in snake_case or camelCase."""
    return "_" in name or (name[:1].islower() and not name.islower())


def terms(text: str) -> set[str]:
    """Its words of content, cut so that "migrated" and "migration" are one."""
    return set[str]().union(*map(_terms_of_word, set(text.encode(errors="replace").translate(_LETTERS).split())))


@lru_cache(maxsize=1 << 15)
def _terms_of_word(word: bytes) -> frozenset[str]:
    return frozenset(map(term, _WORD.re.findall(word.decode()))) - {""}


@lru_cache(maxsize=4096)
def term(word: str) -> str:
    word = word.lower()
    return "" if word in FILLER else stem(word)[:_TERM_LENGTH]


def prose_lines(text: str) -> Iterator[str]:
    """The lines in which the writer speaks: no code or quotation, and no list marks."""
    in_code = False
    for line in text[:LONGEST_PROSE].splitlines():
        line = line.strip()
        if line.startswith("```"):
            in_code = not in_code
        elif line and not in_code and line[0] != ">":
            mark = None if line[0].isalpha() else _LIST_MARK.re.match(line)
            yield line[mark.end() if mark else 0 :].replace("**", "")


def sentences(line: str) -> list[str]:
    return _SENTENCE_END.re.split(line) if ". " in line or "! " in line or "? " in line else [line]


def urls(text: str) -> list[str]:
    """The addresses of pages that the text cites: not home pages, local servers, patterns or what is in code."""
    found = dict.fromkeys(url.rstrip(".,;:!?") for url in _URL.re.findall(text)) if "://" in text else ()
    return list(filter(_is_citation, found))


def _is_citation(link: str) -> bool:
    host, _, path = link.partition("://")[2].partition("/")
    is_pattern = any(mark in link for mark in ("...", "{", "$", "…"))
    return bool(path) and "." in host and not host[0].isdigit() and not is_pattern


def is_english(text: str) -> bool:
    """Or too short to tell. Other languages share a few of its small words."""
    found = plain(text[:400]).split()
    return len(found) < 8 or bool(FILLER.intersection(found) - {"a", "in", "no", "me", "so", "was", "an", "also"})
