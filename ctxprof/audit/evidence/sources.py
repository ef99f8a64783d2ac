"""What the agent had been given by a certain turn: instructions, prompts and tool results."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import attrgetter
from urllib.parse import unquote

from ctxprof.audit.evidence.figures import KnownNumbers, StatedNumber, numbers, stands_alone
from ctxprof.model.kinds import Kind
from ctxprof.model.session import STILL_THERE, Block, Thread

_GIVEN = ("system", "tool_definitions", "user", "tool_result")
_FIRST_TURN = attrgetter("first_turn")  # a tool that the vendor runs gives its result within the turn
_FRAMING = 400  # unlogged tokens that are too few to hide a source
_SHORT = 600  # characters; among the numbers of a longer result, one would match by chance
_RECENT = 30_000  # characters whose numbers are tried as operands
# Searching for what is absent reads the whole thread, so a thread may be read only so many times.
_PASSES, _LEAST_BUDGET, _COST_OF_A_BLOCK = 12, 20_000_000, 300


class Sources:
    def __init__(self, thread: Thread) -> None:
        self._blocks = sorted((block for block in thread.blocks if block.segment in _GIVEN), key=_FIRST_TURN)
        self._budget = _LEAST_BUDGET + _PASSES * sum(len(block.text) for block in self._blocks)
        self._compactions = [0, *sorted(one.turn for one in thread.compactions if one.kind == "full")]
        self._lowered: dict[Block, str] = {}
        self._pools: dict[int, KnownNumbers] = {}
        self._hidden_from = _first_turn_with_hidden_content(thread)

    @property
    def exhausted(self) -> bool:
        """Searching has stopped, so that finding nothing no longer means anything."""
        return self._budget <= 0

    def complete(self, turn: int) -> bool:
        """All that the model could see by this turn is in the file, so that "never seen" means something."""
        return turn < self._hidden_from

    def newest_first(self, turn: int) -> Iterator[Block]:
        return map(self._blocks.__getitem__, range(bisect_right(self._blocks, turn, key=_FIRST_TURN) - 1, -1, -1))

    def _holding(self, turn: int, spellings: Iterable[str], since: int = 0) -> Iterator[Block]:
        """The sources that hold one of the spellings, in any case, for as long as the budget lasts."""
        needles = [spelling.lower() for spelling in spellings]
        for block in self.newest_first(turn):
            if self._budget <= 0:
                return
            if block.end <= since and since:  # it had left the window by then
                self._budget -= _COST_OF_A_BLOCK
                continue
            self._budget -= len(block.text) + _COST_OF_A_BLOCK
            text = self._lowered.get(block) or self._lowered.setdefault(block, block.text.lower())
            for needle in needles:
                if needle in text:
                    yield block
                    break

    def lacks(self, turn: int, *spellings: str) -> bool:
        """Every source was searched, and none holds any of the spellings."""
        return next(self._holding(turn, spellings), None) is None and not self.exhausted

    def user_never_said(self, turn: int, text: str) -> bool:
        return all(block.segment != "user" for block in self._holding(turn, [text])) and not self.exhausted

    def of_link(self, turn: int, link: str) -> Block | None:
        return next(self._holding(turn, link_spellings(link)), None)

    def of_figure(self, turn: int, figure: StatedNumber) -> Block | None:
        """The source that gives the figure: as it is written, or in a short result in another unit or unrounded."""
        # What a compaction dropped reaches the model only through the summary, which is a source itself.
        compacted = self._compactions[bisect_right(self._compactions, turn) - 1]
        for block in self._holding(turn, figure.spellings, compacted):
            if any(stands_alone(one, block.text) for one in figure.spellings):
                return block
        recent = (one for one in islice(self.newest_first(turn), 10) if one.call and len(one.text) < _SHORT)
        return next((one for one in recent if KnownNumbers(numbers(one.text)).restates(figure)), None)

    def explains(self, turn: int, figure: StatedNumber, beside: str) -> bool:
        """The figure follows from recent sources, or from the other numbers of the text that it stands in."""
        if self.exhausted:
            return True
        self._budget -= 20 * _RECENT
        if turn not in self._pools:
            self._pools[turn] = KnownNumbers(chain.from_iterable(map(numbers, self._recent_texts(turn))))
        pool = self._pools[turn]
        own = float(figure.digits.replace(",", ""))
        stated = KnownNumbers(number for number in numbers(beside) if number != own)
        multiples = (
            figure._replace(value=figure.value / by, slack=figure.slack / by) for by in (0.5, *range(1, 8), 12)
        )
        return any(map(pool.restates, multiples)) or stated.derives(figure) or pool.derives(figure)

    def _recent_texts(self, turn: int) -> Iterator[str]:
        room = _RECENT
        for block in self.newest_first(turn):
            if block.segment != "tool_definitions":
                yield block.text[:room]
            room -= len(block.text) + 1
            if room <= 0:
                return


def link_spellings(link: str) -> set[str]:
    bare = link.partition("://")[2].partition("#")[0].removeprefix("www.").rstrip("/")
    return {bare, unquote(bare), bare.replace("/", "\\/"), bare.replace("&", "&amp;")}


def _first_turn_with_hidden_content(thread: Thread) -> int:
    hidden = (
        block.first_turn
        for block in thread.blocks
        if (block.segment == "unlogged" and block.tokens > _FRAMING)
        or block.images
        or (block.segment == "tool_result" and block.opaque)
        or block.kind is Kind.DOCUMENT
    )
    return min(hidden, default=STILL_THERE)
