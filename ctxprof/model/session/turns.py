"""A model request, and what was billed for it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ctxprof.model.session.places import Place

CacheCause = Literal[
    "expired",
    "model_changed",
    "tools_changed",
    "system_changed",
    "history_changed",
    "effort_changed",
    "settings_changed",
    "unknown",
]
Activity = Literal["look", "edit", "check", "run", "poll", "plan", "delegate", "failed", "answer", "compact"]


class Allowance(NamedTuple):
    """How much of a plan's usage limit was gone after a request."""

    minutes: int  # the period that the limit is for
    percent: float
    resets: float | None = None


@dataclass(slots=True)
class Usage:
    """What the API billed for one pass. The three input counts do not overlap."""

    fresh: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0  # reasoning included
    cache_write_1h: int | None = None  # the part of `cache_write` kept for an hour; None if lifetimes are not logged
    reasoning: int | None = None
    model: str | None = None  # set when the pass ran on another model than its turn
    web_searches: int = 0
    modifiers: tuple[str, ...] = ()  # logged settings that change the price: "fast", "us", "batch", "priority", "flex"
    logged_input: int | None = field(default=None, compare=False)  # set if it is open whether that count held the cache

    @property
    def prompt(self) -> int:
        return self.fresh + self.cache_read + self.cache_write


@dataclass(slots=True, eq=False)
class Turn:
    """One model request."""

    id: str | None  # the API's response id
    model: str | None
    at: Place
    usage: Usage | None = None  # the pass whose prompt is the window; the ledger clears one that cannot be true
    passes: list[Usage] = field(default_factory=list)  # all that was billed, when that is not just `usage`
    output_final: bool = True  # False when the logged output count is only a lower bound
    started: float | None = None
    ended: float | None = None
    stop_reason: str | None = None
    provider: str | None = None  # the provider, gateway or host that the log names, as it spells it; never a guess
    effort: str | None = None  # the reasoning effort that was asked for, as the log spells it
    branch: str | None = None  # of git, where it is logged with each request
    compacts: bool = False  # it asks for the summary that replaces the history
    cache_cause: CacheCause | None = None  # evidence in the file of why a cached prefix changed
    limit: int | None = None  # the model's window size, if logged
    allowances: tuple[Allowance, ...] = ()
    reply: dict[str, Any] | None = None  # the API's response body, where a log holds it
    activity: Activity = "answer"  # filled by `actions`
    # Filled by the ledger.
    input_tokens: int = 0
    output_tokens: int = 0
    output_reported: bool = False  # else `output_tokens` is estimated from the reply

    @property
    def reported(self) -> bool:
        return self.usage is not None

    @property
    def billed(self) -> list[Usage]:
        return self.passes or ([self.usage] if self.usage else [])

    @property
    def billed_input_tokens(self) -> int:
        return (sum(one.prompt for one in self.passes) if self.passes else 0) or self.input_tokens
