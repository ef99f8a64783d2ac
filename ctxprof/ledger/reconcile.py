"""Walks a thread turn by turn, and explains each change in the reported size.

New blocks are corrected within the counter's known error. Growth beyond that is `unlogged`; a shortfall beyond it is a
fall, which `falls` takes from the likeliest blocks.
"""

from ctxprof.ledger import falls
from ctxprof.ledger.prefix import add_hidden_prefix
from ctxprof.ledger.thinking import Thinking
from ctxprof.ledger.window import Window
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Diagnostic, Thread, Turn
from ctxprof.tokens import TokenCounter

_FRAMING_SLACK = 24  # tokens by which the framing around a step's messages varies
_GUESS_RANGE = 2.0  # a size guessed from a signature is right within this factor
_IMPOSSIBLE_SHARE = 0.25  # usage below this share of the text that was newly sent cannot be true
_LEAST_REAL_PROMPT = 1_000  # no agent that had a long history falls below this
_ODD_TEXT_ERROR = 0.25  # how far the count can be off for text unlike any that was fitted
_NOTABLE_TOKENS = 500  # a smaller disagreement with usage is not worth a diagnostic


class Reconciler:
    def __init__(self, thread: Thread, counters: list[TokenCounter], diagnostics: list[Diagnostic]) -> None:
        self._thread = thread
        self._counters = counters
        self._diagnostics = diagnostics
        self._window = Window(thread)
        self._markers = {one.turn: one.kind for one in thread.compactions if not one.blocks}
        self._counted_drops = {one.turn: one for one in thread.compactions if one.blocks}
        self._anchored = False  # whether an earlier turn had usage
        self._thinking = Thinking(self._window)
        self._logged_so_far = 0
        self._prefix_left_out = 0  # by a compaction request, which may be sent without tools
        self._restart = 0  # the turn since which the window has only grown

    def run(self) -> list[Block]:
        """Returns the unlogged blocks."""
        window = self._window
        for index, turn in enumerate(self._thread.turns):
            new = window.advance(index, cleared=self._markers.get(index) in ("full", "rewind"))
            self._logged_so_far += sum([block.tokens for block in new])
            if index in self._counted_drops:
                self._thinking.follow(self._counted_drops[index])
                new = [block for block in new if block in window.live]
            if turn.usage and not self._can_be_true(turn.usage.prompt, new):
                self._report(
                    "implausible-usage", f"usage of {turn.usage.prompt:,} tokens is too low for the text", turn
                )
                turn.usage, turn.passes = None, []
            if turn.usage:
                self._reconcile(index, turn, turn.usage.prompt, new)
                self._anchored = True
            else:
                self._estimate(index, turn, new)
            turn.input_tokens = window.total
            if index and turn.input_tokens < self._thread.turns[index - 1].input_tokens:
                self._restart = index
        return window.unlogged

    def _can_be_true(self, reported: int, new: list[Block]) -> bool:
        window = self._window
        if not reported:
            return False
        if reported >= _IMPOSSIBLE_SHARE * window.total:
            return True
        if self._anchored and reported >= _LEAST_REAL_PROMPT:
            # Old content may have been cleared without a trace; the prefix and what was just added cannot have been.
            certain = [block for block in {*new, *window.pinned()} if not block.size_guessed]
            logged = sum(block.tokens for block in certain if block.segment != "unlogged")
        else:
            logged = window.total - window.unlogged_tokens - window.thinking_tokens
        return reported >= _IMPOSSIBLE_SHARE * logged or self._logged_so_far - reported < _NOTABLE_TOKENS

    def _estimate(self, index: int, turn: Turn, new: list[Block]) -> None:
        window, counter = self._window, self._counters[index]
        if index == 0:
            has_tools = any(block.definition for block in new)
            window.add_unlogged(counter.request_framing + counter.tool_preamble * has_tools, Kind.FRAMING, pinned=True)
            if not any(one.usage for one in self._thread.turns):
                parts = self._thread.prefix_parts
                add_hidden_prefix(window, sum(part.tokens for part in parts), parts)
        self._thinking.assume(turn, new)

    def _reconcile(self, index: int, turn: Turn, reported: int, new: list[Block]) -> None:
        window = self._window
        guessed, counted, size = [], [], 0
        for block in new:
            if block.size_guessed:
                guessed.append(block)
            elif block.segment != "thinking":
                counted.append(block)
                size += block.tokens
        allowance = round(self._counters[index].error * size) + _FRAMING_SLACK
        if self._anchored and window.thinking_tokens:
            self._thinking.decide(turn, reported, allowance, new, marked=self._markers.get(index) == "thinking")
            guessed = guessed and [block for block in guessed if block in window.live]
        if guessed:
            self._correct_guesses(guessed, reported)
        gap = reported - window.total
        if not self._anchored and gap > 0 and any(block.definition for block in window.live):
            preamble = min(gap, self._counters[index].tool_preamble)
            window.add_unlogged(preamble, Kind.FRAMING, pinned=True)
            gap -= preamble
        # A few tokens of slack must not multiply a tiny block.
        if gap and abs(gap) <= allowance and abs(gap) < size:
            window.resize(counted, gap)
        elif gap > 0:
            self._add_unlogged(gap, index, new)
        elif gap < 0:
            self._fall(index, turn, reported, counted, allowance)

    def _correct_guesses(self, guessed: list[Block], reported: int) -> None:
        window = self._window
        guess = sum([block.tokens for block in guessed])
        room = round(guess * (_GUESS_RANGE - 1)) if self._anchored else 0  # at first, the rest is the prefix
        window.resize(guessed, max(-guess, min(reported - window.total, room)))
        attached = [block for block in guessed if any(image.stands_for for image in block.images)]
        if attached and self._anchored and reported > window.total:  # nothing but usage can size a PDF
            window.resize(attached, reported - window.total)

    def _add_unlogged(self, tokens: int, index: int, new: list[Block]) -> None:
        if not self._anchored:
            add_hidden_prefix(self._window, tokens, self._thread.prefix_parts)
        elif self._markers.get(index) == "full":
            returned, self._prefix_left_out = min(tokens, self._prefix_left_out), 0
            self._window.add_unlogged(returned, Kind.HIDDEN_PREFIX, pinned=True)
            self._window.add_unlogged(tokens - returned, Kind.AFTER_COMPACTION)
        else:
            self._window.add_unlogged(tokens, Kind.HIDDEN_GROWTH, subject=self._occasion(index, new))

    def _occasion(self, index: int, new: list[Block]) -> str:
        """What came with some unlogged growth, as a clue to what it is."""
        if self._thread.turns[index].model != self._thread.turns[index - 1].model:
            return "with a change of model"
        for segment in ("system", "tool_result", "user"):
            if labels := [block.label for block in new if block.segment == segment]:
                return f"with {labels[-1]}"
        return ""

    def _fall(self, index: int, turn: Turn, reported: int, counted: list[Block], allowance: int) -> None:
        window = self._window
        shortfall = window.total - reported
        before = self._thread.turns[index - 1]
        size, marker = sum([block.tokens for block in counted]), self._markers.get(index)
        prefix_changed = turn.model != before.model or turn.cache_cause in ("tools_changed", "system_changed")
        if turn.compacts:
            hidden = sum(block.tokens for block in window.pinned() if block.kind is Kind.HIDDEN_PREFIX)
            self._prefix_left_out = min(shortfall, hidden)
            prefix_changed = prefix_changed or hidden > 0
        explained = prefix_changed or turn.compacts or marker is not None or index in self._counted_drops
        nothing_left = not self._anchored or falls.old_content_is_intact(before, turn)
        miscounted = shortfall <= _ODD_TEXT_ERROR * size or falls.is_a_miscount(window, shortfall)
        if shortfall < size and (nothing_left or (miscounted and not explained)):
            # The new text was cut before it was sent, or is cheaper than it looks.
            window.resize(counted, -shortfall)
            return
        unchanged = falls.unchanged_until(self._thread.turns, index, self._restart, size)
        slack = min(allowance, size // 2)
        falls.take(window, shortfall, slack, falls.Clues(prefix_changed or marker == "full", unchanged))
        self._close_gap_after_fall(reported, counted, slack)
        if shortfall - allowance > _NOTABLE_TOKENS and not explained:
            where = f"turn {index + 1}" + (f" of {self._thread.id}" if self._thread.parent else "")
            self._report("unexplained-fall", f"{shortfall:,} tokens left the window at {where}, with no marker", turn)

    def _close_gap_after_fall(self, reported: int, counted: list[Block], slack: int) -> None:
        """Blocks leave whole, so a little too much or too little has gone."""
        window = self._window
        counted = [block for block in counted if block in window.live]
        if (gap := reported - window.total) <= slack and sum([block.tokens for block in counted]) > abs(gap):
            window.resize(counted, gap)
        else:
            falls.take(window, -gap, 0, falls.Clues(False, None))
            window.add_unlogged(reported - window.total, Kind.HIDDEN_GROWTH, subject="left after a fall")

    def _report(self, kind: str, text: str, turn: Turn) -> None:
        self._diagnostics.append(Diagnostic(kind, text, turn.at))
