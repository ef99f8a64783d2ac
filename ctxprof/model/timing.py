"""Where the time went, and where the window leapt."""

from dataclasses import dataclass
from typing import Literal

from ctxprof.model.session import Block, Call, Thread


@dataclass(slots=True)
class TimeStep:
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
    slowest: list[TimeStep]
    steps: list[TimeStep]  # every moment once


@dataclass(slots=True)
class Jump:
    """A sudden growth of the window, and the biggest block that came with it."""

    thread: Thread
    turn: int
    tokens: int
    block: Block
