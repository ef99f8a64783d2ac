"""Each turn's cost as prices for one token, from which a page can price any set of turns."""

from typing import NamedTuple

import numpy as np

from ctxprof.cost.requests import Requests, part_rates
from ctxprof.cost.spans import Floats
from ctxprof.model.session import Turn


class TokenRates(NamedTuple):
    """Dollars. Times the tokens that they apply to, they add up to the turn's cost.

    They equal the blocks' true shares where the cache held just the earlier blocks, or none. Else they are shared out.
    """

    held: float  # for each token of the window
    new: float  # on top of that, for each token that came with this turn
    written: float  # for each token of the blocks that the model wrote


def token_rates(requests: Requests) -> dict[Turn, TokenRates]:
    count, window = len(requests.turns), requests.window
    is_sent = requests.start < requests.end
    new = np.bincount(requests.start[is_sent], requests.tokens[is_sent], count)
    made, turn = requests.outputs
    written = np.bincount(turn, requests.tokens[made], count).astype(float)

    cost = requests.dollars.sum(axis=1)
    read_rate = part_rates(requests.rates, requests.long_share)[0] * requests.passes
    premium = np.maximum(cost - requests.fixed - window * read_rate, 0)  # paid for what the cache did not hold
    new_rate = _ratio(premium, np.maximum(window - requests.read, new))
    written_rate = _ratio(requests.fixed, written)
    held_rate = _ratio(cost - new_rate * new - written_rate * written, window)
    return dict(
        zip(requests.turns, map(TokenRates, *np.stack((held_rate, new_rate, written_rate)).tolist()), strict=True)
    )


def _ratio(dollars: Floats, tokens: Floats) -> Floats:
    rates: Floats = np.divide(dollars, tokens, out=np.zeros(len(dollars)), where=tokens > 0)
    return rates
