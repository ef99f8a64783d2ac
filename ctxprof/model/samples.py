"""The table that every ranking, flamegraph, export, scan and diff reads, as a pprof profile's samples are."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ctxprof.model.session import Block, Place, Prompt, Thread

FrameKind = Literal[
    "segment",
    "tool",
    "folder",
    "file",
    "program",
    "command",
    "target",
    "prompt",
    "subagent",
    "skill",
    "word",
    "project",
    "session",
]
Weight = Literal["carried", "usd", "seconds"]
Stack = tuple[Any, ...]  # the root first
Row = tuple[Stack, float, float, float | None, float, float]  # what is kept of a sample outside its session

_NO_BLOCK, _NO_THREAD = Block("unlogged", "", Place("")), Thread("")


class Frame(NamedTuple):
    """One level of a flamegraph's stack. Its name is whole ("src/app/", "gh api"), so that it can stand alone."""

    kind: FrameKind
    name: str


@dataclass(slots=True, eq=False)
class Sample:
    """The values of one block, or of a group of samples. A group has the labels of its most carried part."""

    stack: Stack = ()
    carried: float = 0  # tokens, times the turns that sent them
    waste: float = 0  # a part of `carried`
    usd: float | None = None
    seconds: float = 0
    calls: float = 0
    tokens: int = 0
    block: Block = _NO_BLOCK
    thread: Thread = _NO_THREAD
    prompt: Prompt | None = None  # what brought it in; None for what was there before a word was typed
    parts: "Samples | tuple[()]" = field(default=(), repr=False)

    def weight(self, weight: Weight) -> float:
        return getattr(self, weight) or 0

    def row(self) -> Row:
        return self.stack, self.carried, self.waste, self.usd, self.seconds, self.calls


class Samples(list[Sample]):
    @classmethod
    def merge(cls, tables: Iterable[Iterable[Row]], weights: Iterable[float] | None = None) -> "Samples":
        """Rows with the same stack are added up, each table's times its weight."""
        sums: dict[Stack, Sample] = {}
        factors = iter(weights or ())
        for rows in tables:
            factor = next(factors, 1)
            for stack, carried, waste, usd, seconds, calls in rows:
                one = sums.get(stack) or sums.setdefault(stack, Sample(stack))
                one.carried += carried * factor
                one.waste += waste * factor
                one.seconds += seconds * factor
                one.calls += calls * factor
                if usd is not None:
                    one.usd = (one.usd or 0) + usd * factor
        return cls(sums.values())

    def minus(self, other: "Samples") -> "Samples":
        return self.merge([self.rows(), other.rows()], [1, -1])

    def rows(self) -> list[Row]:
        return [one.row() for one in self]

    def where(self, test: Callable[[Sample], object]) -> "Samples":
        return Samples(filter(test, self))

    def group(self, stack_of: Callable[[Sample], Stack | None]) -> "Samples":
        """One sample for each stack, in the order first seen. Those with no stack are left out."""
        groups: dict[Stack, Samples] = {}
        for one in self:
            if (stack := stack_of(one)) is not None:
                (groups.get(stack) or groups.setdefault(stack, Samples())).append(one)
        return Samples(parts.total(stack) for stack, parts in groups.items())

    def total(self, stack: Stack = ()) -> Sample:
        carried: float = 0  # whole numbers stay whole
        waste = seconds = calls = carried
        usd, tokens, lead = None, 0, self[0] if self else Sample()
        for one in self:
            carried += one.carried
            waste += one.waste
            seconds += one.seconds
            calls += one.calls
            tokens += one.tokens
            if one.usd is not None:
                usd = (usd or 0) + one.usd
            if one.carried > lead.carried:
                lead = one
        return Sample(stack, carried, waste, usd, seconds, calls, tokens, lead.block, lead.thread, lead.prompt, self)

    def ranked(self, weight: Weight = "carried") -> "Samples":
        return Samples(sorted(self, key=lambda one: one.weight(weight), reverse=True))


def source(sample: Sample) -> tuple[str, str, str]:
    """The segment, tool and target, by which blocks count as one consumer."""
    block = sample.block
    return block.segment, block.label, block.target
