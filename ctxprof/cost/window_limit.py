"""How large a thread's window could grow."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctxprof.agents import agent_named
from ctxprof.cost.prices import listed_window
from ctxprof.model.options import Options
from ctxprof.model.session import Session, Thread, Turn

_NEARLY_FULL = 0.75  # an agent that compacts a window emptier than this was told to, which says nothing of its size


class WindowLimit(NamedTuple):
    tokens: int
    inferred: bool  # neither the user nor the file states it


def window_limit(session: Session, thread: Thread, options: Options) -> WindowLimit | None:
    """The first size that the thread's peak does not disprove: the user's, the file's, the agent's or the model's."""
    peak = max(thread.turns, key=lambda turn: turn.input_tokens)
    sizes = [(options.window, False), (peak.limit, False), *((size, True) for size in _inferred(session, thread, peak))]
    return next((WindowLimit(size, inferred) for size, inferred in sizes if size and size >= peak.input_tokens), None)


def _inferred(session: Session, thread: Thread, peak: Turn) -> Iterator[int | None]:
    by_model = agent_named(session.agent).windows
    usual = next((sizes for models, sizes in by_model.items() if re.search(models, peak.model or "")), ())
    listed = listed_window(peak.model)
    if compacted_at := max((compaction.automatic_at for compaction in thread.compactions), default=0):
        possible = {size for sizes in by_model.values() for size in sizes}
        yield from (size for size in possible if _NEARLY_FULL * size <= compacted_at <= size)
    yield from usual
    yield listed
