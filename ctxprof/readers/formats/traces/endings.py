"""How a recorded call or run ended."""

import re
from dataclasses import replace

from ctxprof.model.session import Turn, Usage
from ctxprof.readers.content import fields

_NAME = re.compile(r"[A-Za-z][\w.-]{0,39}(?: [A-Za-z][a-z_-]{0,15}){0,2}")
_CLASS = re.compile(r"[A-Z]\w{0,60}(?:Error|Exception|Exit|Interrupt|Exceeded|Timeout|Group)\b|(?:[A-Z][a-z]+){2,8}$")
_LIMIT = re.compile(r"(?i)\b(?:max[_ ]?(?:turn|step|iteration|token)s?|limit|budget|quota|too long|time[d ]{0,2}out)\b")


def stop_reason(logged: object) -> str | None:
    """A name of up to three words, and an exception's class. Loops also put its message here, which is free text."""
    if not (text := fields.text(logged).strip()[:300]):
        return None
    head, rest = [*re.split(r"\s*[:(\n]\s*", text, maxsplit=1), ""][:2]
    if not _NAME.fullmatch(head):
        named = _CLASS.match(head) or _LIMIT.search(text)
        return named[0] if named else "other"
    named = _CLASS.match(rest) or _LIMIT.search(rest)
    return f"{head}: {named[0]}" if named else head


def recount(turn: Turn, difference: dict[str, object]) -> None:
    """A replayed reply has the usage of the request that was recorded. Make it that of the one that was sent."""
    turn.model = fields.name(difference.get("model")) or turn.model
    added = difference.get("added")
    if type(added) is not int or abs(added) > fields.MAX_COUNT:  # so the ledger counts it afresh
        turn.usage, turn.passes = None, []
        return
    turn.usage = turn.usage and _grown(turn.usage, added)
    turn.passes = [_grown(one, added) for one in turn.passes]


def _grown(usage: Usage, added: int) -> Usage:
    """With the same share cached."""
    size = max(usage.prompt + added, 1)
    read, write, long = (
        (count or 0) * size // max(usage.prompt, 1)
        for count in (usage.cache_read, usage.cache_write, usage.cache_write_1h)
    )
    long_lived = usage.cache_write_1h and long
    return replace(usage, fresh=size - read - write, cache_read=read, cache_write=write, cache_write_1h=long_lived)
