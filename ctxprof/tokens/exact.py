"""The real tokenizers behind --exact: tiktoken for OpenAI and ctok for Claude."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache

from ctxprof.errors import CtxprofError

Tokenizer = Callable[[str], int]

_INSTALL = "install ctxprof with its `exact` extra (see docs/counting.md)"
# tiktoken overflows its stack on a long run of spaces, and ctok needs hundreds of bytes for each character.
_PIECE = 20_000
# Both tokenizers end a token here, so a cut changes the count by one at most.
_WORD_END = re.compile(r"[a-z](?= [a-z])")
_SEARCHED = 2_000


def count(texts: Sequence[str], tokenizer: Tokenizer) -> list[int]:
    return [sum(map(tokenizer, _pieces(text))) for text in texts]


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + _PIECE
        if end < len(text) and (word := _WORD_END.search(text, end - _SEARCHED, end)):
            end = word.end()
        yield text[start:end]
        start = end


@cache
def load(vocabulary: str) -> Tokenizer:
    """The tokenizer for a tiktoken encoding, or for "ctok " and a version."""
    version = vocabulary.removeprefix("ctok ")
    tokenizer = _tiktoken(vocabulary) if version == vocabulary else _ctok(version)
    return lru_cache(maxsize=512)(tokenizer)  # tool names, reminders and long runs repeat


def _tiktoken(name: str) -> Tokenizer:
    try:
        import tiktoken
    except ImportError as error:
        raise CtxprofError(f"--exact needs tiktoken for OpenAI models: {_INSTALL}") from error
    try:
        encoding = tiktoken.get_encoding(name)
    except (OSError, ValueError) as error:
        raise CtxprofError(
            f"--exact cannot get tiktoken's {name} vocabulary, which is downloaded on first use: "
            "go online once, or set TIKTOKEN_CACHE_DIR to a folder that holds it"
        ) from error
    return lambda text: len(encoding.encode_ordinary(text))


def _ctok(version: str) -> Tokenizer:
    try:
        from ctok import token_count
    except ImportError as error:
        python = sys.version_info
        remedy = _INSTALL if python >= (3, 12) else f"it runs on Python 3.12 or later, and this is 3.{python[1]}"
        raise CtxprofError(f"--exact needs ctok for Claude models: {remedy}") from error
    framing = token_count("a", version) - 1  # ctok counts a text as a whole request
    return lambda text: max(int(token_count(text, version) - framing), 1)
