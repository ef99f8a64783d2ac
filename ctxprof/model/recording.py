"""What a replay needs of a run, where a trace keeps the very values and not only their text."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ctxprof.model.session import Turn


@dataclass(slots=True, eq=False)
class Attempt:
    """One request, and what came of it."""

    turn: "Turn | None" = None  # None if it failed
    reply: Any = None  # as returned, or the body of an error
    events: list[dict[str, Any]] = field(default_factory=list)  # in place of `reply`, for a stream
    echo: dict[str, Any] = field(default_factory=dict)  # what a Responses object repeated of its request
    error: str | None = None
    status: int | None = None  # of an error that came over HTTP
    masked: bool = False  # a credential in the reply was replaced
    settings: dict[str, Any] = field(default_factory=dict)
    history: list[Any] = field(default_factory=list)  # shared with later requests; this one sent the first `length`
    length: int = 0


@dataclass(slots=True)
class ToolRun:
    name: str
    arguments: dict[str, Any]
    result: Any = None
    error: str | None = None  # what the tool raised
    masked: bool = False  # a credential in either was replaced


@dataclass(slots=True)
class Recording:
    attempts: list[Attempt] = field(default_factory=list)  # in the order of their requests
    plain: bool = True  # the replies were JSON values, not an SDK's objects
    tool_runs: list[ToolRun] = field(default_factory=list)
    whole: bool = True  # False where requests are not logged, and results may be previews
