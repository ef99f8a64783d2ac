"""Joins requests into threads by the history that they share, for every format that logs whole requests.

ApiExchange -> Request (pool.py stores each message once) -> lineage.py finds what it continues
         -> conversation.py turns the difference between two requests into blocks that come and go
"""

from ctxprof.readers.exchanges.exchange import ApiExchange
from ctxprof.readers.exchanges.log import Log

__all__ = ["ApiExchange", "Log"]
