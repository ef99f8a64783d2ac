"""What a session cost at API list prices, and which blocks and cache rebuilds the money went to."""

from ctxprof.cost.bill import block_costs, price_session, side_calls_ceiling
from ctxprof.cost.cache import find_cache_misses
from ctxprof.cost.requests import Requests
from ctxprof.cost.window_limit import WindowLimit, window_limit

__all__ = [
    "Requests",
    "WindowLimit",
    "block_costs",
    "find_cache_misses",
    "price_session",
    "side_calls_ceiling",
    "window_limit",
]
