"""Every request of a session as arrays: where its blocks stand, and what each part of it costs.

The threads are laid end to end, so that one set of array operations serves any number of them. Here a *turn* counts
through the whole session, and a *place* is a block's index in `blocks`.
"""

from functools import cached_property

import numpy as np

from ctxprof.cost.charges import KINDS, NO_RATES, charges
from ctxprof.cost.prices import Rates, rates_at
from ctxprof.cost.spans import Floats, Ints, Points, SpanTree
from ctxprof.model.options import Options
from ctxprof.model.session import Session, Thread


class Requests:
    def __init__(self, session: Session, options: Options) -> None:
        self.session, self.options, threads = session, options, session.threads
        self.turns = [turn for thread in threads for turn in thread.turns]
        self.blocks = [block for thread in threads for block in thread.blocks]
        known = session.agent is not None
        self.charges = [charge for thread in threads for charge in charges(thread, options, coding_agent=known)]

        lengths = np.array([len(thread.turns) for thread in threads], np.int64)
        firsts = np.cumsum(lengths) - lengths
        self.first_turn: dict[Thread, int] = dict(zip(threads, firsts.tolist(), strict=True))
        self.shift: Ints = np.repeat(firsts, [len(thread.blocks) for thread in threads])  # of each block's thread
        self.start: Ints = np.array([block.start for block in self.blocks], np.int64) + self.shift
        self.end: Ints = np.array([block.end for block in self.blocks], np.int64) + self.shift
        self.tokens: Floats = np.array([block.tokens for block in self.blocks], np.float64)

        self.window: Floats = np.array([turn.input_tokens for turn in self.turns], np.float64)
        self.read: Floats = np.array([charge.read for charge in self.charges], np.float64)
        self.written: Floats = np.array([charge.written for charge in self.charges], np.float64)
        self.long_share: Floats = np.array([charge.long_share for charge in self.charges], np.float64)
        self.priced = np.array([bool(charge.tariff) for charge in self.charges], bool)
        self.dollars: Floats = np.array([charge.dollars for charge in self.charges]).reshape(-1, len(KINDS))
        tiers = [
            rates_at(charge.tariff, turn.input_tokens) if charge.tariff else NO_RATES
            for turn, charge in zip(self.turns, self.charges, strict=True)
        ]
        self.rates = rate_table(tiers)

        # Server-side passes send the window again, so each of its tokens bears its share of them.
        window_cost = input_cost(self.rates, self.long_share, self.window, self.read, self.written)
        billed = self.dollars[:, :3].sum(axis=1)
        self.passes: Floats = np.divide(billed, window_cost, out=np.ones(len(billed)), where=window_cost > 0)
        self.fixed: Floats = np.maximum(self.dollars.sum(axis=1) - window_cost * self.passes, 0)  # output and fees

    def dearest(self, input_tokens: int, output_tokens: int) -> float:
        """What so many tokens cost at the highest prices that any of these requests paid."""
        return float(input_tokens * self.rates[:, 1:5].max() + output_tokens * self.rates[:, 5].max())

    @cached_property
    def outputs(self) -> tuple[Ints, Ints]:
        """The places of the blocks that the model wrote, and the turn that wrote each."""
        turn = np.array([-1 if block.turn is None else block.turn for block in self.blocks], np.int64)
        places = np.flatnonzero(turn >= 0)
        return places, turn[places] + self.shift[places]

    @property
    def spans(self) -> tuple[Ints, Ints, Ints, Floats]:
        """Each block's place, start, end and size."""
        return np.arange(len(self.blocks)), self.start, self.end, self.tokens

    @cached_property
    def layout(self) -> SpanTree:
        return SpanTree(*self.spans, len(self.blocks), len(self.turns))

    @cached_property
    def boundaries(self) -> "Boundaries":
        return Boundaries(self, self.read, self.read + self.written)


class Boundaries:
    """Where each turn's cache reads end, followed by where each turn's cache writes end."""

    def __init__(self, requests: Requests, read: Floats, cached: Floats) -> None:
        self._places, self._turns = len(requests.blocks), len(requests.turns)
        self.turn: Ints = np.arange(2 * self._turns) % self._turns
        # The place that each runs through, and how many of the tokens there come first.
        self.place, self.into = requests.layout.locate(np.concatenate((read, cached)), self.turn)

    @cached_property
    def points(self) -> Points:
        return Points(self.place, self.turn, self._places, self._turns)

    @cached_property
    def points_after(self) -> Points:
        """At the places that follow."""
        return Points(np.minimum(self.place + 1, self._places), self.turn, self._places, self._turns)


def rate_table(rows: list[Rates]) -> Floats:
    """With the columns of `Rates` that are about tokens. A session has few distinct rows."""
    numbers = {rates: number for number, rates in enumerate(dict.fromkeys(rows))}
    distinct = np.array([rates[:6] for rates in numbers], np.float64).reshape(-1, 6)
    return distinct.take([numbers[rates] for rates in rows], axis=0)


def part_rates(rates: Floats, long_share: Floats) -> tuple[Floats, Floats, Floats]:
    """For each turn, the price of a token that is read, one that is written and one that is fresh."""
    _, read, write, write_1h, fresh, _ = rates.T
    return read, write + (write_1h - write) * long_share, fresh


def input_cost(rates: Floats, long_share: Floats, window: Floats, read: Floats, written: Floats) -> Floats:
    read_rate, write_rate, fresh_rate = part_rates(rates, long_share)
    return read * read_rate + written * write_rate + (window - read - written) * fresh_rate
