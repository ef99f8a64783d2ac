"""Counts blocks with the tokenizer of their model, or with the one that the usage shows to have been used."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate, groupby, pairwise

from ctxprof.model.session import Block, Session, Thread
from ctxprof.tokens import TokenCounter, counter_for

# One model for each tokenizer that can be estimated. A gateway may serve any of them under another's name.
_STAND_INS = ("claude-sonnet-4-6", "claude-opus-4-8", "gpt-5")
_SMALLEST_STEP = 300  # tokens; in less, framing and reminders outweigh the text
_FEWEST_STEPS = 3
_CLEARLY_OFF = 0.12

Step = tuple[list[Block], int]  # the blocks that came with a request, and how many tokens they added


def count(session: Session, *, exact: bool) -> dict[Thread, list[TokenCounter]]:
    """Set each block's size. Returns the counter of each turn."""
    counters = {thread: _named(thread, exact) for thread in session.threads}
    for thread, named in counters.items():
        _size(thread, named)
    if not exact and (used := _swaps(counters)):
        for thread, named in counters.items():
            named[:] = [used.get(counter, counter) for counter in named]
            _size(thread, named)
    return counters


def _named(thread: Thread, exact: bool) -> list[TokenCounter]:
    """A turn that names no model goes by the one before it."""
    model = next((turn.model for turn in thread.turns if turn.model), None)
    return [counter_for(model := turn.model or model, exact) for turn in thread.turns]


def _size(thread: Thread, counters: list[TokenCounter]) -> None:
    by_start = counters + counters[-1:]  # what came after the last turn goes by that
    for counter, group in groupby(thread.blocks, lambda block: by_start[block.start]):
        blocks = list(group)
        for block, tokens in zip(blocks, counter.size_blocks(blocks), strict=True):
            block.tokens = tokens


def _swaps(counters: dict[Thread, list[TokenCounter]]) -> dict[TokenCounter, TokenCounter]:
    """For each named counter that the usage speaks against, the one that it shows."""
    steps: defaultdict[TokenCounter, list[Step]] = defaultdict(list)
    for thread, named in counters.items():
        for index, step in _plain_steps(thread):
            steps[named[index]].append(step)
    return {one: other for one in steps if (other := _shown_by_usage(steps[one], one))}


def _shown_by_usage(steps: list[Step], named: TokenCounter) -> TokenCounter | None:
    """Text that is not logged adds to some steps. Only another tokenizer explains an error that grows with them."""
    if len(steps) < _FEWEST_STEPS or _error(steps, lambda blocks: [block.tokens for block in blocks]) < _CLEARLY_OFF:
        return None
    for counter in (counter_for(model, False) for model in _STAND_INS):
        if counter.family.weights != named.family.weights and _error(steps, counter.size_blocks) <= _CLEARLY_OFF / 2:
            return counter
    return None


def _error(steps: list[Step], size: Callable[[list[Block]], list[int]]) -> float:
    """The median over tokens, so that the large steps decide."""
    errors = sorted((abs(sum(size(blocks)) / grown - 1), grown) for blocks, grown in steps)
    passed = list(accumulate(grown for _, grown in errors))
    return errors[bisect_left(passed, passed[-1] / 2)][0]


def _plain_steps(thread: Thread) -> Iterator[tuple[int, Step]]:
    """By turn, those in which nothing left the window, and all that came beside the model's own output is text."""
    new: defaultdict[int, list[Block]] = defaultdict(list)
    unclear = set()
    for block in thread.blocks:
        unclear.add(block.end)
        if block.turn is None:
            new[block.start].append(block)
            if block.opaque or block.images:
                unclear.add(block.start)
    for index, (before, turn) in enumerate(pairwise(thread.turns), 1):
        if before.usage and turn.usage and before.output_final and before.model == turn.model and index not in unclear:
            grown = turn.usage.prompt - before.usage.prompt - before.usage.output
            if grown >= _SMALLEST_STEP:
                yield index, (new[index], grown)
