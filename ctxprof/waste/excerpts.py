"""The stretches of a file that reads show, and which lines of an older one a newer one replaces."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ctxprof.actions import output
from ctxprof.model.session import Block, LineRange
from ctxprof.waste.text import BLANK, Text

FEWEST_MOVED = 5  # lines that must be found again to believe that a stretch has moved away
_SILENT_LIMIT = 2_000  # lines; several agents' read tools stop here without saying so
_TRIMMED_LINES = 3  # harnesses trim blank lines, so a read that is only this much short has not met the file's end


@dataclass(eq=False)
class Excerpt:
    """Consecutive lines of a file. A read with its middle cut out gives two."""

    block: Block
    offset: int  # of its first line in the block's text
    lines: "array[int]"
    first: int | None  # the number of that line in the file
    at_end: bool  # its last line is the file's last
    edits: int  # how many edits the file was known to have had

    @property
    def whole(self) -> bool:
        return self.first == 1 and self.at_end

    def mark_replaced(self, lines: range, until: int) -> bool:
        """Note that these lines are stale up to a turn. False if that was known."""
        known = self._replaced_until[lines.start : lines.stop]
        if known.min() >= until:
            return False
        np.maximum(known, until, out=known)
        return True

    @property
    def is_spent(self) -> bool:
        """All of it is stale for as long as it stays."""
        return bool(self._replaced_until.min() >= self.block.end)

    @cached_property
    def _replaced_until(self) -> NDArray[np.int32]:
        return np.zeros(len(self.lines), np.int32)

    @cached_property
    def landmarks(self) -> dict[int, int]:
        """The position of each line that occurs only once."""
        last = dict(zip(self.lines, range(len(self.lines)), strict=True))
        first = dict(zip(reversed(self.lines), reversed(range(len(self.lines))), strict=True))
        return {line: index for line, index in last.items() if first[line] == index and line != BLANK}


def excerpts_of(text: Text, asked: LineRange, edits: int, *, partial: bool) -> Iterator[Excerpt]:
    """`partial` says that the harness gave less than was asked for."""
    first, last = asked
    start, stop = 0, len(text.lines)
    if text.first_number:
        start, first = text.first_number
    cuts = [line for line in output.cuts(text.body) if line >= start]
    shown = stop - start
    ran_out = last is None or (first is not None and shown + _TRIMMED_LINES <= last - first)
    at_end = ran_out and not partial and not cuts and shown != _SILENT_LIMIT
    for end in [*cuts, stop]:
        lines = text.lines[start:end]
        while lines and lines[-1] == BLANK:
            lines.pop()
        if lines:
            yield Excerpt(text.block, start, lines, first, at_end, edits)
        start, first = end + 1, None


def replaced(old: Excerpt, new: Excerpt) -> range | None:
    """The lines of `old` that `new` covers, unless both show the same there and no edit has moved it."""
    edited = old.edits != new.edits
    if old.first == new.first and old.lines == new.lines:
        return None
    if old.whole and new.whole:
        cut_short = not edited and old.lines[: len(new.lines)] == new.lines
        return None if cut_short else range(len(old.lines))
    if not edited and _agree_by_number(old, new):
        return None
    if not new.whole:
        return _replaced_by_content(old, new)
    if edited and old.first:
        unchanged = new.lines[old.first - 1 : old.first - 1 + len(old.lines)] == old.lines
    else:
        unchanged = old.lines.tobytes() in new.lines.tobytes()
    return None if unchanged else range(len(old.lines))


def _agree_by_number(old: Excerpt, new: Excerpt) -> bool:
    """True if no line number has different text in the two, as with pages of an unchanged file."""
    if old.first is None or new.first is None:
        return False
    both = _shared_numbers(old, new)
    if not both:
        return True
    before = old.lines[both.start - old.first : both.stop - old.first]
    return before == new.lines[both.start - new.first : both.stop - new.first]


def _shared_numbers(old: Excerpt, new: Excerpt) -> range:
    if old.first is None or new.first is None:
        return range(0)
    return range(max(old.first, new.first), min(old.first + len(old.lines), new.first + len(new.lines)))


def _replaced_by_content(old: Excerpt, new: Excerpt) -> range | None:
    anchors = _anchors(old, new)
    # Code repeats itself, so it takes more to believe that the lines have moved beyond the numbers that they had.
    fewest_anchors, least_shared = (1, 0.5) if _shared_numbers(old, new) else (FEWEST_MOVED, 0.8)
    if len(anchors) < fewest_anchors:
        return None
    (old_top, new_top), (old_bottom, new_bottom) = anchors[0], anchors[-1]
    old_rest, new_rest = len(old.lines) - old_bottom - 1, len(new.lines) - new_bottom - 1
    # Two views of one file overlap until one of them ends. Pages that only share boilerplate differ on most of that.
    above, below = min(old_top, new_top), min(old_rest, new_rest)
    before = old.lines[old_top - above : old_bottom + 1 + below]
    after = new.lines[new_top - above : new_bottom + 1 + below]
    lost_top, lost_bottom = new.first == 1 and old_top > above, new.at_end and old_rest > below
    moved = bool(old.first and new.first and old.first + old_top != new.first + new_top)
    if before == after and not (old.edits != new.edits and (moved or lost_top or lost_bottom)):
        return None
    old_lines, new_lines = set(before), set(after)
    if len(old_lines & new_lines) < least_shared * min(len(old_lines), len(new_lines)):
        return None
    # Lines that differ at an edge were either changed or pushed out of view. Only the first makes them stale.
    start = old_top - _alike(before[:above][::-1], after[:above][::-1])
    stop = old_bottom + 1 + _alike(before[len(before) - below :], after[len(after) - below :])
    from_top = new.first == 1 or old_top == new_top
    to_bottom = new.at_end or (old_rest == new_rest and len(before) == len(after))
    return range(0 if from_top else start, len(old.lines) if to_bottom else stop)


def _alike(one: "array[int]", other: "array[int]") -> int:
    """How many lines the two have in common at their start."""
    return next((index for index, (a, b) in enumerate(zip(one, other, strict=True)) if a != b), len(one))


def _anchors(old: Excerpt, new: Excerpt) -> list[tuple[int, int]]:
    """Where the lines that occur once in each stand in both, as in a patience diff."""
    before, after = old.landmarks, new.landmarks
    pairs = _longest_rising(sorted([(before[line], after[line]) for line in before.keys() & after.keys()]))
    # One at either end is a chance match unless its neighbour, or its line number, bears it out.
    shifts = [after - before for before, after in pairs]
    unmoved = old.first - new.first if old.first and new.first else None
    borne_out = [
        index
        for index, shift in enumerate(shifts)
        if shift == unmoved or shift in shifts[index + 1 : index + 2] or (index and shift == shifts[index - 1])
    ]
    return pairs[borne_out[0] : borne_out[-1] + 1] if borne_out else []


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of pairs, not necessarily adjacent, whose second members rise."""
    tops: list[int] = []
    depths = []
    for _, value in pairs:
        depth = bisect_left(tops, value)
        tops[depth : depth + 1] = [value]
        depths.append(depth)
    chain: list[tuple[int, int]] = []
    for pair, depth in zip(reversed(pairs), reversed(depths), strict=True):
        if depth == len(tops) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]
