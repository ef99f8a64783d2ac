"""What a token of the first request costs over a session."""

from ctxprof.cost.prices import rates_at, tariff_for
from ctxprof.model.options import Options
from ctxprof.model.session import Place, Turn, Usage
from ctxprof.model.startup import Startup


def session_rate(startup: Startup, requests: int, options: Options) -> float | None:
    """Dollars, if it is written to the cache once and read by every later request. None without a price."""
    tariff = tariff_for(Turn(None, startup.model, Place("")), Usage(), options)
    if not tariff:
        return None
    rates = rates_at(tariff, startup.tokens)
    return rates.write + (requests - 1) * rates.read
