"""What to change, and what a replay of the session shows that it would save."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ctxprof.model.rule import Severity
from ctxprof.model.session import Block, Thread


@dataclass(slots=True)
class Recommendation:
    rule: str
    severity: Severity
    headline: str  # holds nothing from the transcript but figures
    names: str  # the files, commands, tools or servers that lead it, masked and short; may be empty
    action: str  # holds no transcript text but tool and server names
    saved_tokens: int
    saved_usd: float | None
    assumption: str  # of the replay behind the saving
    thread: Thread | None = None
    turns: list[int] = field(default_factory=list)  # of `thread`: that of the thing named, then by saving
    blocks: list[Block] = field(default_factory=list)  # likewise
    saved_seconds: float | None = None  # of a time saver
    is_setting: bool = False  # it names a setting, which holds for other sessions too

    @property
    def title(self) -> str:
        return f"{self.headline}: {self.names}" if self.names else self.headline


class Trial(NamedTuple):
    """What a standing setting or instruction would have done to one session. A loss is a negative saving."""

    rule: str
    setting: str  # its name among the agent's, or `INSTRUCTION`
    value: str | int  # for an instruction, its line
    saved_tokens: int = 0
    saved_usd: float | None = None
    rules_out: bool = False  # the session used this server or skill


INSTRUCTION = "instruction"


@dataclass(slots=True)
class Advice:
    recommendations: list[Recommendation] = field(default_factory=list)  # best first
    not_worth_it: list[Recommendation] = field(default_factory=list)  # would cut tokens, yet cost money
    trade_offs: list[Recommendation] = field(default_factory=list)  # cheaper, at a cost in quality that is not known
    time_savers: list[Recommendation] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)  # for a scan to add up
    combined_tokens: int = 0  # all recommendations together, counting nothing twice
    combined_usd: float | None = None
