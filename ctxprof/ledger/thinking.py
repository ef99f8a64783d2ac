"""Some models drop earlier thinking at a new user message, and some clients never send it back. Usage shows which."""

import re

from ctxprof.ledger.window import Window
from ctxprof.model.session import Block, Compaction, Turn

_DROPS_BY_DEFAULT = re.compile(r"claude-3|haiku|(sonnet-4(-5|-0|-2|$)|opus-4(-1|-0|-2|$))|^o\d|gpt-5(?!\.[6-9])")


class Thinking:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._drops: bool | None = None  # what usage last showed

    def follow(self, marker: Compaction) -> None:
        """The file says how many of the oldest blocks left."""
        self._window.remove(self._window.thinking()[: marker.blocks])

    def assume(self, turn: Turn, new: list[Block]) -> None:
        """For a turn without usage."""
        if self._usually_drops(turn) and _has_prompt(new):
            self._window.remove_as_a_guess(self._window.thinking())

    def decide(self, turn: Turn, reported: int, allowance: int, new: list[Block], *, marked: bool) -> None:
        window = self._window
        shortfall, everything = window.total - reported, window.thinking_tokens
        if marked or _has_prompt(new):
            # Unlogged text that comes with the prompt can hide a part of the drop.
            dropped = 2 * shortfall > everything or (4 * shortfall > everything and self._usually_drops(turn))
            if everything > allowance and not marked:
                self._drops = dropped
            if dropped:
                window.remove_as_a_guess(window.thinking())
        elif shortfall > allowance:
            latest = [block for block in new if block.segment == "thinking" and block in window.live]
            if any(block.size_guessed for block in latest):
                return
            if abs(shortfall - sum([block.tokens for block in latest])) <= allowance:
                window.remove_as_a_guess(latest)
            elif abs(shortfall - everything) <= allowance:
                window.remove_as_a_guess(window.thinking())

    def _usually_drops(self, turn: Turn) -> bool:
        return bool(_DROPS_BY_DEFAULT.search(turn.model or "")) if self._drops is None else self._drops


def _has_prompt(new: list[Block]) -> bool:
    return "user" in [block.segment for block in new]
