"""Patterns that compile when they are needed, and words in a form that can be compared."""

import re
from functools import cached_property, lru_cache


class Lazy:
    """A pattern that is compiled at its first use. Compiling is slow, and most runs need few of them."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def re(self) -> re.Pattern[str]:
        return re.compile(self.source)


_WORD = Lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def words(text: str) -> list[str]:
    """In lower case, with snake_case and camelCase taken apart."""
    return " ".join(_WORD.re.findall(text)).lower().split()


def tool_words(name: str) -> list[str]:
    """The words of a tool's name, without the `mcp__server__` before it."""
    return words(name.rpartition("__")[2])


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """Enough to make "cancelled", "cancels" and "cancel" equal."""
    for ending in ("ing", "ied", "ies", "ed", "s"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word.removesuffix(ending)
            break
    word = word.rstrip("ey") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word
