"""The hidden prefix, split into the parts that the agent named, where those fit in it."""

from ctxprof.ledger.window import Window
from ctxprof.model.kinds import Kind
from ctxprof.model.session import PrefixPart

ROUNDING = 1.1  # parts are rounded and counted apart, so their sum may pass the whole by this factor


def add_hidden_prefix(window: Window, tokens: int, parts: list[PrefixPart]) -> None:
    """Parts that are too large together are from another set-up, and none of them can be trusted."""
    named = sum(part.tokens for part in parts)
    left = tokens
    if named <= ROUNDING * tokens:
        seen = 0
        for part in parts:
            seen += part.tokens
            size = seen * min(tokens, named) // max(named, 1) - (tokens - left)
            window.add_unlogged(size, Kind.HIDDEN_PREFIX, subject=part.name, pinned=True)
            left -= size
    window.add_unlogged(left, Kind.HIDDEN_PREFIX, pinned=True)
