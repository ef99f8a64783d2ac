"""Money. Dollars are API list prices."""

from dataclasses import dataclass, field

from ctxprof.model.session import CacheCause, Thread, Turn


@dataclass(slots=True)
class Bill:
    total: float | None = None  # of the turns that have a price; None when none has
    unrequested: float = 0  # what the agent's own total shows beyond that: spend with no request in the file
    unpriced_turns: int = 0
    unpriced_models: list[str] = field(default_factory=list)
    price_lists: list[str] = field(default_factory=list)  # the names of those used, the most used first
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
