"""Sudden growth of the window."""

from itertools import pairwise

from ctxprof.model.session import Block, Session
from ctxprof.model.timing import Jump

_SMALLEST_JUMP = 5_000
_SMALLEST_SHARE = 0.1  # of the window before it
_ALWAYS_A_JUMP = 20_000


def find_jumps(session: Session) -> list[Jump]:
    """The biggest first."""
    jumps = []
    for thread in session.threads:
        growth = {
            index: grown
            for index, (before, turn) in enumerate(pairwise(thread.turns), 1)
            if (grown := turn.input_tokens - before.input_tokens) >= _SMALLEST_JUMP
            and grown >= min(_SMALLEST_SHARE * before.input_tokens, _ALWAYS_A_JUMP)
        }
        if not growth:
            continue
        biggest: dict[int, Block] = {}
        for block in thread.blocks:
            arrived = block.start in growth and block.end > block.start
            if arrived and block.tokens > biggest.setdefault(block.start, block).tokens:
                biggest[block.start] = block
        jumps += [Jump(thread, turn, growth[turn], block) for turn, block in sorted(biggest.items())]
    return sorted(jumps, key=lambda jump: -jump.tokens)
