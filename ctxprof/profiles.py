"""Everything that can be known of one session. A part is worked out when it is first asked for."""

import gc
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, TypeVar

from ctxprof import cost
from ctxprof.model.advice import Advice
from ctxprof.model.cost import Bill, CacheMiss
from ctxprof.model.gaps import Missing
from ctxprof.model.kinds import Kind
from ctxprof.model.options import Options
from ctxprof.model.prompt_cost import PromptCost
from ctxprof.model.samples import Samples, source
from ctxprof.model.session import SEGMENTS, Gap, Segment, Session, Thread, Turn
from ctxprof.model.timing import Jump, Timing
from ctxprof.model.totals import Totals
from ctxprof.model.waste import WasteItem
from ctxprof.sampling import gaps, prompts, table, turns
from ctxprof.sampling.causes import Causes
from ctxprof.sampling.stacks import Stacks

if TYPE_CHECKING:
    from ctxprof.model.audit import Audit, Finding

Value = TypeVar("Value")


@contextmanager
def collector_paused() -> Iterator[None]:
    """All that is made here lives on, so the collector would only walk it again and again, in more than linear time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _lazy(compute: Callable[["Profile"], Value]) -> cached_property[Value]:
    return cached_property(collector_paused()(compute))


@dataclass(eq=False)
class Profile:
    session: Session  # with its actions described and its blocks sized
    options: Options
    counter: str  # how text was counted, in a few words
    left_out: Collection[Turn] = ()  # of the totals, samples and findings

    def part(self, kept: Collection[Turn]) -> "Profile":
        """The profile of some turns: those of some days, or those that no other file holds."""
        left_out = {turn for thread in self.session.threads for turn in thread.turns if turn not in kept}
        return replace(self, left_out=left_out) if left_out else self

    def of_threads(self, threads: list[Thread]) -> "Profile":
        """The profile of one run. Its blocks keep their names in the file."""
        whole = self.session
        if len(threads) == len(whole.threads):
            return self
        own_gaps = [gap for gap in whole.gaps if gap.thread is None or gap.thread in threads]
        if whole.own_cost_usd is not None and all(gap.kind != "calls" for gap in own_gaps):
            # The work that only the agent's total shows may belong to any run.
            own_gaps += [replace(gap, paid=False) for gap in self.gaps if gap.kind == "calls" and gap.thread is None]
        return replace(self, session=replace(whole, threads=threads, gaps=own_gaps, own_cost_usd=None, unstarted=[]))

    def counts(self, turn: Turn) -> bool:
        return turn not in self.left_out

    # The analyses. Those that only some commands need are imported when they are asked for.

    @_lazy
    def waste(self) -> list[WasteItem]:
        """The most carried first."""
        from ctxprof.waste import find_waste

        return find_waste(self.session, self.options)

    @_lazy
    def requests(self) -> cost.Requests:
        return cost.Requests(self.session, self.options)

    @_lazy
    def bill(self) -> Bill:
        return cost.price_session(self.requests)

    @_lazy
    def cache_misses(self) -> list[CacheMiss]:
        return cost.find_cache_misses(self.session, self.options)

    @_lazy
    def timing(self) -> Timing | None:
        """None without timestamps."""
        from ctxprof.timing import split_time

        return split_time(self.session)

    @_lazy
    def jumps(self) -> list[Jump]:
        from ctxprof.timing import find_jumps

        return find_jumps(self.session)

    @_lazy
    def advice(self) -> Advice:
        from ctxprof.advice import Case, advise

        return advise(Case(self.requests, self.waste, self.bill, self.cache_misses, self.timing))

    @_lazy
    def audit(self) -> "Audit":
        from ctxprof.audit import audit_session

        return audit_session(self.session, self.options)

    @property
    def findings(self) -> list["Finding"]:
        return [one for one in self.audit.findings if self.counts(one.thread.turns[one.turn])]

    # By turn.

    @_lazy
    def sizes(self) -> dict[Thread, turns.Sizes]:
        return {thread: turns.segment_sizes(thread) for thread in self.session.threads}

    @_lazy
    def growth(self) -> dict[Thread, turns.Growth]:
        return {thread: turns.growth(thread, sizes["unlogged"]) for thread, sizes in self.sizes.items()}

    @_lazy
    def by_turn(self) -> dict[Turn, Totals]:
        return turns.turn_totals(self.sizes, self.growth, self.waste, self.bill)

    @_lazy
    def counted_turns(self) -> dict[Turn, Totals]:
        """The figures that add up to the totals."""
        counted = {turn: totals for turn, totals in self.by_turn.items() if self.counts(turn)}
        if self.unrequested_usd:
            last = self.session.threads[0].turns[-1]
            counted[last] = Totals.sum([counted[last], Totals(priced_usd=self.unrequested_usd)])
        return counted

    @_lazy
    def totals(self) -> Totals:
        return Totals.sum(self.counted_turns.values())

    @property
    def unrequested_usd(self) -> float:
        """Spend that only the agent's own total shows. It counts with the last turn, after which that was logged."""
        return self.bill.unrequested if self.counts(self.session.threads[0].turns[-1]) else 0

    @_lazy
    def peak(self) -> tuple[Thread, int]:
        """The first turn with the largest window."""
        every = ((thread, index) for thread in self.session.threads for index in range(len(thread.turns)))
        return max(every, key=lambda one: one[0].turns[one[1]].input_tokens)

    def window_limit(self, thread: Thread) -> cost.WindowLimit | None:
        """The size of the window at the thread's peak, if known."""
        return cost.window_limit(self.session, thread, self.options)

    # By block and by prompt.

    @_lazy
    def causes(self) -> Causes:
        return Causes(self.session)

    @_lazy
    def stacks(self) -> Stacks:
        return Stacks(self.session, self.causes)

    @_lazy
    def samples_with_waiting(self) -> Samples:
        costs = cost.block_costs(self.requests, left_out=self.left_out)
        samples = table.block_samples(self.session, self.causes, self.waste, costs, self.counts)
        if self.timing:
            table.add_time(samples, self.timing, self.causes, self.counts)
        if self.unrequested_usd:
            samples.append(table.unrequested_sample(self.session, self.unrequested_usd))
        return samples

    @_lazy
    def samples(self) -> Samples:
        """In prompt order, thread by thread. They add up to the totals, and to the time but for the user's."""
        return self.samples_with_waiting.where(lambda one: one.block.kind is not Kind.WAITING)

    @_lazy
    def consumers(self) -> Samples:
        """The blocks of each segment, tool and target, the most carried first."""
        blocks = self.samples.where(lambda one: one.block.ref and (one.block.start < one.block.end or one.usd))
        return blocks.ranked().group(source).ranked()

    @_lazy
    def carried_by_segment(self) -> dict[Segment, int]:
        """From the turns' sizes, so that the gate needs no samples for it."""
        carried = dict.fromkeys(SEGMENTS, 0)
        for thread, by_segment in self.sizes.items():
            counted = list(map(self.counts, thread.turns))
            for segment, sizes in by_segment.items():
                carried[segment] += sum(compress(sizes, counted))
        return carried

    @_lazy
    def prompts(self) -> list[PromptCost]:
        later = prompts.later_turns(self.samples, self.causes)
        later_usd = cost.block_costs(self.requests, since=later) if later else {}
        return prompts.prompt_costs(self.causes, self.by_turn, self.samples, later, later_usd)

    # What is not known.

    @_lazy
    def gaps(self) -> list[Gap]:
        listed = self.bill
        if self.options.prices and self.session.own_cost_usd is not None:  # the agent's total is at list prices
            listed = replace(self, options=replace(self.options, prices={})).bill
        return gaps.find_gaps(self.session, self.growth.values(), self.bill, listed, self.side_calls_ceiling)

    @_lazy
    def missing(self) -> Missing:
        return Missing.of(self.gaps)

    @property
    def side_calls_ceiling(self) -> float:
        return cost.side_calls_ceiling(self.requests)
