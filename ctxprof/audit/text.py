"""Small tools for prose: lazy patterns, sentences, words and safe quotations."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from ctxprof.actions.failures.commands import complaint
from ctxprof.actions.output import body
from ctxprof.actions.wording import Lazy, stem, words
from ctxprof.model.audit import Evidence
from ctxprof.model.prose import Prose
from ctxprof.model.session import Block, Call, Failure
from ctxprof.privacy import clean, excerpt

QUOTE_WIDTH = 160
LONGEST_PROSE = 20_000  # characters of one prompt or reply that are read
_LONGEST_WORD = 5_000
_MARGIN = 250  # characters around a quotation that masking sees: a credential is known by what stands before it


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FILLER = word_set(
    "a about after again against all also an and any are as at be been before being both but by can could did do does "
    "each every for from had has have her here his how i if in into is it its just my new no not now of on one only or "
    "our out over she so some successfully than that the their them then there these they this those to too under up "
    "us via was we were what when where which while who will with would yes you your"
)
_URL = Lazy(r"(?<!`)https?://[^\s<>\"'`)\]}|\\*]{4,500}")
_SENTENCE_END = Lazy(r"\s(?<=[.!?]\s)(?:(?<=[^\d\s].\s)\s*(?=[^a-z])|(?:(?<=\w\d.\s)|(?<= \d\.\s))\s*(?=[A-Z]))")
_REST_OF_WORD = Lazy(rf"\S{{0,{_LONGEST_WORD}}}")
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


def content_stems(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in FILLER}


def prose_lines(text: str) -> Iterator[str]:
    """The lines in which the writer speaks: no code, quotation or table, and no list marks."""
    in_code = False
    for line in text[:LONGEST_PROSE].splitlines():
        line = line.strip()
        if line.startswith("```"):
            in_code = not in_code
        elif line and not in_code and line[0] not in "|>":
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


def quote(text: str, near: str = "", width: int = QUOTE_WIDTH) -> str:
    """A brief masked part of the text: its start, or what surrounds `near` on its line."""
    position = text.find(near)
    if position < 0:  # wording patterns match in lower case
        position = max(text[:LONGEST_PROSE].lower().find(near.lower()), 0)
        near = text[position : position + len(near)] if position else ""
    if not near:
        return excerpt(_whole_words(text, 0, width + _MARGIN), width)
    start = max(text.rfind("\n", 0, position) + 1, position - _MARGIN)
    end = text.find("\n", position + len(near), position + _MARGIN)
    if (key := text.rfind("-----BEGIN ", max(0, position - 4 * _LONGEST_WORD), position)) >= 0:
        start = min(start, key)  # a private key is the one credential that spans lines
    line = _whole_words(text, start, end if end > 0 else position + _MARGIN)
    if len(line) > width:
        line = clean(line)
        skip = line.find(near[:40]) - width // 3
        line = "…" + line[skip:] if skip > 0 else line
    return excerpt(line, width)


def _whole_words(text: str, start: int, end: int) -> str:
    """Masking is slow, so it gets only a part of the text; but half a credential would not be recognised."""
    if start and not text[start - 1].isspace():
        start = max(text.rfind(" ", max(0, start - _LONGEST_WORD), start), start - _LONGEST_WORD, 0)
    rest = _REST_OF_WORD.re.match(text, end)
    return text[start : rest.end() if rest else end]


def cite(block: Block, near: str = "") -> Evidence:
    return Evidence(block, Prose(quote(body(block) or block.text, near) or "(empty)"))


def cite_failure(failure: Failure) -> Evidence:
    text = body(failure.result) or failure.result.text
    return Evidence(failure.result, Prose(quote(text, failure.sign.private or complaint(failure)) or "(an error)"))


def describe(call: Call) -> str:
    """The tool and what it was aimed at, safe to print."""
    name, target = _safe_name(call.name), call.action.target
    return f"{name} ({_safe_target(target)})" if target else name


# Masking is slow, and many claims rest on the same few calls.
@lru_cache(maxsize=256)
def _safe_name(name: str) -> str:
    return excerpt(name, 60)


@lru_cache(maxsize=256)
def _safe_target(target: str) -> str:
    return quote(target, width=70)
