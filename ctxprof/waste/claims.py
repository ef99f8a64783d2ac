"""Turns claims on a block's lines into tokens per turn, counting each line once in any turn."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from ctxprof.model.session import Block
from ctxprof.model.waste import Span
from ctxprof.waste.text import Text


class LineClaim(NamedTuple):
    """These lines of the block are waste in these turns, because of `other`."""

    block: Block
    lines: range
    turns: range
    other: Block
    reason: str


def settle(text: Text, claims: list[LineClaim], earlier: list[LineClaim]) -> list[Span]:
    """The tokens in `claims` that are not in `earlier`. Lines weigh by their share of the block's characters."""
    size = text.size
    stretches = [_characters(text, claim.lines, size) for claim in claims + earlier]
    tokens = text.block.tokens
    if len(stretches) == 1:
        start, end = stretches[0]
        share = tokens * (end - start) // size
        return [Span(claims[0].turns.start, claims[0].turns.stop, share)] if share else []
    edges = sorted({edge for stretch in stretches for edge in stretch})
    position = {edge: index for index, edge in enumerate(edges)}
    # Between two neighbouring edges, every character is claimed for the same turns.
    wanted: list[list[range]] = [[] for _ in edges]
    taken: list[list[range]] = [[] for _ in edges]
    for number, (claim, (start, end)) in enumerate(zip(claims + earlier, stretches, strict=True)):
        for turns in (wanted if number < len(claims) else taken)[position[start] : position[end]]:
            turns.append(claim.turns)
    changes: dict[int, int] = defaultdict(int)
    for (start, end), wanted_turns, taken_turns in zip(pairwise(edges), wanted, taken, strict=False):
        for first, last in _without(wanted_turns, taken_turns):
            changes[first] += end - start
            changes[last] -= end - start
    spans = [Span(start, end, tokens * characters // size) for start, end, characters in levels(changes)]
    return [span for span in spans if span.tokens]


def levels(changes: Mapping[int, int]) -> Iterator[Span]:
    """The stretches of turns in which the running sum of `changes` is above zero."""
    level = 0
    for start, end in pairwise(sorted(turn for turn, change in changes.items() if change)):
        level += changes[start]
        if level > 0:
            yield Span(start, end, level)


def _characters(text: Text, lines: range, size: int) -> tuple[int, int]:
    if len(lines) == len(text.lines):  # with all of the text go its header and framing
        return 0, size
    return min(text.offsets[lines.start], size), min(text.offsets[lines.stop], size)


def _without(wanted: list[range], taken: list[range]) -> list[tuple[int, int]]:
    """The turns that are in one of `wanted` and in none of `taken`."""
    if len(wanted) <= 1 and not taken:
        return [(turns.start, turns.stop) for turns in wanted]
    changes: dict[int, int] = defaultdict(int)
    for group, weight in ((wanted, 1), (taken, -len(wanted))):
        for turns in group:
            changes[turns.start] += weight
            changes[turns.stop] -= weight
    return [(start, end) for start, end, _ in levels(changes)]
