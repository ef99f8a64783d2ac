"""What a prompt cost: twice, while it was answered and in all that carried its results later."""

from dataclasses import dataclass, field

from ctxprof.model.samples import Sample
from ctxprof.model.session import Activity, Prompt, Thread, Turn
from ctxprof.model.totals import Totals


@dataclass(slots=True)
class PromptCost:
    number: int  # from 1, through the whole session
    thread: Thread
    prompt: Prompt
    turns: list[Turn]  # its own, and those of all that it set off
    totals: Totals  # of those turns
    by_activity: dict[Activity, Totals]  # the dearest first
    brought: Sample  # all that it brought in, wherever that was carried, and the time that it took
    later_tokens: int  # the part of that which later prompts carried
    later_usd: float | None
    limit_points: dict[int, float] = field(default_factory=dict)  # the rise of each usage limit, by its minutes

    @property
    def time(self) -> float | None:
        return (self.prompt.block and self.prompt.block.time) or self.turns[0].started or self.turns[0].ended
