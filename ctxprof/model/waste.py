"""What the waste rules find."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ctxprof.model.rule import Rule
from ctxprof.model.session import Block, Thread


class Span(NamedTuple):
    """So many tokens in each of the turns `start <= turn < end`."""

    start: int
    end: int
    tokens: int


@dataclass(slots=True, eq=False)
class WasteItem:
    """All that one rule claims of one block. In any turn, a block's items add up to its size at most."""

    rule: str
    thread: Thread
    block: Block
    spans: list[Span]  # in order, not overlapping, inside the block's own span
    reason: str  # a short sentence that holds no transcript text
    other: Block | None = None  # the copy or the newer result that makes it waste
    redundant: bool = False  # else it is over a budget

    @classmethod
    def of(
        cls,
        rule: Rule[Any, Any],
        thread: Thread,
        block: Block,
        spans: list[Span],
        reason: str,
        other: Block | None = None,
    ) -> "WasteItem":
        return cls(rule.name, thread, block, spans, reason, other, rule.group == "redundant")

    @property
    def tokens(self) -> int:
        return max(span.tokens for span in self.spans)

    @property
    def carried(self) -> int:
        return sum(tokens * (end - start) for start, end, tokens in self.spans)
