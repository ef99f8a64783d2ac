"""Where each prompt begins. A notification or a summary is none, as readers file those under `system`."""

from itertools import pairwise

from ctxprof.model.kinds import Kind
from ctxprof.model.prose import Prose
from ctxprof.model.session import Block, Prompt, Session, Thread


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


def title_of(session: Session) -> Prose:
    """The title that the agent logged, or else the first prompt."""
    typed = (one.block.text for one in prompts_of(session.threads[0]) if one.block and one.block.text.strip())
    return session.title or Prose(next(typed, ""))
