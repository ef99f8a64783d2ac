"""Where each prompt begins. A notification or a summary is none, as readers file those under `system`."""

from itertools import pairwise

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Prompt, Thread


def prompts_of(thread: Thread) -> list[Prompt]:
    """Messages that one request was the first to send are one prompt, named by the last of them that was typed."""
    first: dict[int, Block | None] = {0: None}
    for block in thread.blocks:
        if block.segment == "user" and not block.copied and block.start < block.end:
            earlier = first.get(block.start)
            if block.kind is Kind.PROMPT or not earlier:
                first[block.start] = block
    edges = [*sorted(first), len(thread.turns)]
    return [Prompt(first[start], start, end) for start, end in pairwise(edges) if start < end]
