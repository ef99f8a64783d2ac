"""Which lines of which files `cat`, `head`, `tail`, `sed -n` and their like print."""

import re
from itertools import pairwise

from ctxprof.model.session import LineRange

_WHOLE: LineRange = (1, None)
_SED_RANGE = re.compile(r"(\d{1,9})(?:,(\+?\d{1,9}|\$))? ?p;?$")
_COUNT = re.compile(r"(?:-n ?|--lines[= ]|-)(\+?\d{1,9})$")
_POWERSHELL_PLAIN = frozenset(("-Raw", "-Path", "-LiteralPath"))
_GREPS = ("grep", "egrep", "fgrep", "rg")
_GIVES_PATTERN = re.compile(r"-[a-zA-Z]*[ef]$|--regexp|--file(?:=|$)")
_TAKES_VALUE = re.compile(r"(?:-[a-zA-Z]*[ABCMmgtef]|--(?:regexp|file|glob|type|include|exclude|context|max-count))$")


def operands(words: tuple[str, ...]) -> list[str]:
    """The arguments that are not options."""
    return [word for word in words[1:] if not word.startswith("-")]


def searched(words: tuple[str, ...]) -> list[str]:
    """Where a search looks; "." if it does not say."""
    if words[0] not in _GREPS:
        return ["."]
    names = [word for before, word in pairwise(words) if not word.startswith("-") and not _TAKES_VALUE.match(before)]
    return (names if any(map(_GIVES_PATTERN.match, words)) else names[1:]) or ["."]


def selection(words: tuple[str, ...]) -> tuple[list[str], LineRange | None]:
    """The files named, and the lines printed if they are one stretch, printed as they are."""
    program, names = words[0], operands(words)
    options = [word for word in words[1:] if word.startswith("-")]
    if program == "sed":
        files = names[max(1, sum(option.endswith("e") for option in options)) :]  # each -e brings a script
        return files, _sed_range(names[0]) if names and options in (["-n"], ["-n", "-e"], ["-ne"]) else None
    numbers = [name for name in names if name.lstrip("+").isdecimal()]
    names = [name for name in names if not name.lstrip("+").isdecimal()]
    if program not in ("head", "tail"):
        plain = all(option in ("-n", "-ba", "--") or option in _POWERSHELL_PLAIN for option in options)
        return names, _WHOLE if plain else None
    count = _COUNT.match(" ".join(options + numbers) or "-10")
    if not count:
        return names, None
    if program == "head":
        return names, (1, int(count[1]))
    return names, (int(count[1]) if count[1].startswith("+") else None, None)


def within(outer: LineRange | None, inner: LineRange | None) -> LineRange | None:
    """The lines of the file that are left when one selection is piped into another."""
    if not outer or not inner:
        return None
    (start, end), (first, last) = outer, inner
    if start is None or first is None:
        return (None, None) if end is None and last is None else None
    if last is not None:
        end = start + last - 1 if end is None else min(end, start + last - 1)
    return start + first - 1, end


def _sed_range(script: str) -> LineRange | None:
    found = _SED_RANGE.match(script)
    if not found:
        return None
    first, last = int(found[1]), found[2] or found[1]
    return first, None if last == "$" else int(last) + (first if last.startswith("+") else 0)
