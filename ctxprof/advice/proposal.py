"""What a rule hands back. It may yield several, the mildest first, and one of them is shown."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from ctxprof.advice.change import Change
from ctxprof.agents.remedies import SettingName
from ctxprof.model.session import Block

NEVER_SHOWN = float("inf")  # as a least share: the session is too little evidence, though it counts in a history


class Proposal(NamedTuple):
    headline: str  # holds no names
    action: str
    assumption: str
    change: Change
    names: str = ""
    lead: Sequence[Block] = ()  # the blocks that `names` stands for, if they need not be the biggest cuts
    turns: Sequence[int] = ()  # those to look at, if they are not where the cuts begin
    kind: Literal["saving", "trade_off", "time"] = "saving"
    seconds: float | None = None  # that it saves
    least_share: float = 0.02  # of the bill, below which it is not worth the trouble
    supposed: bool = False  # its cut is a "what if", where the others' are measured
    if_dearer: tuple[str, str] | None = None  # the headline and the action, should a loss be worth a warning
    # What would stand for later sessions too.
    instruction: str = ""  # a line for the agent's instruction file
    setting: SettingName | None = None
    values: Mapping[str | int, float] = {}  # of the setting, with their weights in the saving


Proposals = Iterator[Proposal]
