"""What a waste rule gets to look at."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any

from ctxprof.model.options import Options
from ctxprof.model.rule import Rule
from ctxprof.model.session import Block, Thread
from ctxprof.model.waste import WasteItem
from ctxprof.waste.claims import LineClaim, settle
from ctxprof.waste.text import Texts


class Inspection:
    """One thread, and what the rules have found in it so far."""

    def __init__(self, thread: Thread, options: Options) -> None:
        self.thread = thread
        self.options = options
        sent = [block for block in thread.blocks if block.start < block.end and block.tokens]
        self.blocks = sorted(sent, key=attrgetter("start"))  # in order of arrival
        self.texts = Texts(thread.turns[0].model if thread.turns else None)
        self.items: dict[Block, list[WasteItem]] = {}
        self.claims: dict[Block, list[LineClaim]] = {}
        self.superseding: set[Block] = set()  # the results that made others stale

    def items_from(self, rule: Rule[Any, Any], claims: Iterable[LineClaim]) -> Iterator[WasteItem]:
        """One item for each block, without what earlier rules have claimed."""
        by_block: dict[Block, list[LineClaim]] = {}
        for claim in claims:
            by_block.setdefault(claim.block, []).append(claim)
        for block, new in by_block.items():
            earlier = self.claims.setdefault(block, [])
            if spans := settle(self.texts[block], new, earlier):
                end = spans[-1].end  # an earlier rule may have taken the later turns
                main = max(new, key=lambda claim: len(claim.lines) * (min(claim.turns.stop, end) - claim.turns.start))
                yield WasteItem.of(rule, self.thread, block, spans, main.reason, main.other)
            earlier += new
