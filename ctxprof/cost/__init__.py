"""What a session cost at API list prices, and which blocks and cache rebuilds the money went to."""

from ctxprof.cost.bill import block_costs, price_session
from ctxprof.cost.cache import find_cache_misses
from ctxprof.cost.prices import window_limit
from ctxprof.cost.requests import Requests

__all__ = ["Requests", "block_costs", "find_cache_misses", "price_session", "window_limit"]
