"""Makes transcript text safe to print or write. Every output goes through here."""

import re
from typing import Any

from ctxprof import units
from ctxprof.privacy import credentials

MASK = "[masked]"

_SHAPES = credentials.CERTAIN + credentials.LIKELY
_CLUES = frozenset(clue for shape in _SHAPES for clue in shape.clues.split())
_SEALED_KEYS = ("signature", "encrypted_content")  # the API refuses these if a character differs
_TERMINAL_ESCAPE = re.compile(r"\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\))")
# What a CI runner obeys in a log: `::name ...::`, which wrapping can bring to the start of a line, and `##[name]`.
_LOG_COMMAND = re.compile(r"(?<![\w>):]):(?=:[\w-]+(?: [^\n]{0,1000}?)?::)|##(?=(?i:vso)?\[)")
# Control characters, and the marks that reorder text on screen.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LONGEST_CREDENTIAL = 700  # of what a pattern must see before it matches
_LONGEST_NAME = 2_000


def mask(text: str) -> str:
    """The text with credentials of the common kinds replaced."""
    return _mask(text, _SHAPES)


def mask_json(value: Any, key: str = "") -> Any:
    """A copy of a JSON value for a trace. Only sure credentials are masked, since a replay depends on the rest."""
    if isinstance(value, str | int) and value is not True and value and re.search(credentials.SECRET_FIELD, key):
        return MASK
    if isinstance(value, str):
        return value if key in _SEALED_KEYS else _mask(value, credentials.CERTAIN)
    if isinstance(value, dict):
        label = value.get("name") or value.get("key")  # of {"name": "DB_PASSWORD", "value": ...}
        fields = {"value": label} if isinstance(label, str) else {}
        return {name: mask_json(one, fields.get(name) or name) for name, one in value.items()}
    return [mask_json(one, key) for one in value] if isinstance(value, list) else value


def _mask(text: str, shapes: tuple[credentials.Shape, ...]) -> str:
    # No credential's name ends in "tokens", which ctxprof itself keeps saying. Both ends may belong to another clue.
    if found := set(filter(text.lower().replace("tokens", "t s").__contains__, _CLUES)):
        for clues, pattern in shapes:
            if not found.isdisjoint(clues.split()):
                text = re.sub(pattern, _masked, text)  # compiled on first use, which most patterns never see
    return text


def _masked(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start(match.lastindex or 0)] + MASK


def clean(text: str) -> str:
    """Masked, with nothing in it that a terminal or a CI runner would act on. Line feeds and tabs stay."""
    if not text.isprintable():
        text = _CONTROL.sub("\ufffd", _TERMINAL_ESCAPE.sub("", text.replace("\r\n", "\n").replace("\r", "\n")))
    return _defused(mask(text))


def _defused(text: str) -> str:
    return _LOG_COMMAND.sub(r"\g<0> ", text) if "::" in text or "##" in text else text


def excerpt(text: str, width: int = 120) -> str:
    """Clean, on one line, and at most `width` characters. Masking comes first: a cut secret is no longer recognised."""
    line = " ".join(clean(text[: width * 4 + _LONGEST_CREDENTIAL]).split())
    line = _defused(line[: width + 1])  # joining lines may have completed a command
    return line if len(line) <= width else line[: width - 1] + "…"


def masked_name(text: str, width: int = 200) -> str:
    """A path, a command or another name: like an excerpt, but cut in the middle."""
    return units.shortened(excerpt(text, _LONGEST_NAME), width)
