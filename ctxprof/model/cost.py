"""Money, time and what to change. Dollars are API list prices."""

from dataclasses import dataclass, field
from typing import Literal

from ctxprof.model.session import Block, CacheCause, Call, Thread, Turn

Severity = Literal["high", "medium", "low"]


@dataclass(slots=True)
class Bill:
    total: float | None = None  # of the turns that have a price; None when none has
    unrequested: float = 0  # what the agent's own total shows beyond that: spend with no request in the file
    unpriced_turns: int = 0
    unpriced_models: list[str] = field(default_factory=list)
    estimated_turns: int = 0  # priced without reported usage
    by_kind: dict[str, float] = field(default_factory=dict)  # cache_read, cache_write, fresh_input, output, server
    by_turn: dict[Turn, float] = field(default_factory=dict)  # unpriced turns are absent

    def of_thread(self, thread: Thread) -> float | None:
        priced = [self.by_turn[turn] for turn in thread.turns if turn in self.by_turn]
        return sum(priced) if priced else None


@dataclass(slots=True)
class CacheMiss:
    thread: Thread
    turn: int
    tokens: int  # cached before and still in the window, yet not read
    cost_usd: float | None  # what it cost above reading them
    cause: CacheCause
    detail: str  # the evidence, in a few words
    idle_seconds: float | None = None  # since the request before it
    likely: bool = False  # the cause is what usually does this, and the file does not prove it


@dataclass(slots=True)
class Step:
    """One wait: for the model, a tool's `call`, the user, or nothing that the file shows."""

    thread: Thread
    turn: int
    seconds: float
    call: Call | None = None
    part: Literal["model", "tools", "user", "other"] = "model"


@dataclass(slots=True)
class Timing:
    """Seconds. The four parts add up to `total`; work done in parallel counts once."""

    total: float
    model: float
    tools: float
    user: float
    other: float
    by_tool: dict[str, float]
    slowest: list[Step]
    steps: list[Step]  # every moment once


@dataclass(slots=True)
class Jump:
    """A sudden growth of the window, and the biggest block that came with it."""

    thread: Thread
    turn: int
    tokens: int
    block: Block


@dataclass(slots=True)
class Recommendation:
    rule: str
    severity: Severity
    title: str  # may name tools and targets
    action: str  # holds no transcript text but tool and server names
    saved_tokens: int
    saved_usd: float | None
    assumption: str  # of the replay behind the saving
    thread: Thread | None = None
    turns: list[int] = field(default_factory=list)  # of `thread`
    blocks: list[Block] = field(default_factory=list)  # those concerned, the biggest saving first


@dataclass(slots=True)
class Advice:
    recommendations: list[Recommendation] = field(default_factory=list)  # best first
    not_worth_it: list[Recommendation] = field(default_factory=list)  # would cut tokens, yet cost money
    combined_tokens: int = 0  # all recommendations together, counting nothing twice
    combined_usd: float | None = None
