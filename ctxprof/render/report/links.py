"""Where a line of a report points."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxprof.model.samples import Sample, Weight
from ctxprof.model.session import Block, Thread


class Pick(NamedTuple):
    """What stands behind a figure: some blocks, or else some turns. The weightiest come first."""

    title: str
    blocks: Sequence[Block] = ()
    turns: Sequence[tuple[Thread, int]] = ()


class Link(NamedTuple):
    """To one turn and a block in it. With a `weight` it is to a part of the whole session: a pick or a prompt."""

    thread: Thread
    turn: int
    block: Block | None = None
    quote: str = ""  # words to mark in the block's text
    pick: Pick | None = None
    prompt: int | None = None  # its number
    weight: Weight | None = None


def to_block(thread: Thread, block: Block, turn: int = 0) -> Link:
    """To the turn nearest `turn` that held the block; for output that was never sent, to the one that wrote it."""
    if block.end > block.start:
        return Link(thread, min(max(turn, block.start), block.end - 1), block)
    return Link(thread, min(block.first_turn, len(thread.turns) - 1), block)


def to_parts(title: str, group: Sample, weight: Weight = "carried") -> Link:
    """To all that a group of samples is made of. Output that was never sent has a width only by its cost."""
    parts = sorted(group.parts, key=lambda one: (-one.weight(weight), -one.weight("usd")))
    link = to_block(group.thread, group.block)
    pick = Pick(title, [one.block for one in parts])
    return link._replace(block=None, pick=pick, weight=weight if group.weight(weight) else "usd")
