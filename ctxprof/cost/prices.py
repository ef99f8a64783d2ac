"""The price and the window size of a model: the user's own, or else the listed ones."""

import time
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from ctxprof.cost.listing_cache import listing
from ctxprof.model.options import Options, Price
from ctxprof.model.session import Turn, Usage

_DAY = 86_400
_LONGEST_NAME = 200
_USUAL = frozenset(("standard", "default", "auto", "global", "on_demand", "not_available"))  # these change no price


class Rates(NamedTuple):
    """Dollars a token, for prompts of more than `above` tokens."""

    above: int
    read: float
    write: float
    write_1h: float
    fresh: float
    output: float
    web_search: float | None  # dollars a search

    def write_rate(self, usage: Usage) -> float:
        """The mean over the lifetimes that a request wrote with."""
        long_share = usage.cache_write_1h / usage.cache_write if usage.cache_write_1h and usage.cache_write else 0
        return self.write + (self.write_1h - self.write) * long_share


Tariff = tuple[Rates, ...]  # by rising `above`; empty when the price is unknown


class _Schedule(NamedTuple):
    name: str
    window: int | None
    days: list[int]
    seconds: list[int]
    tariffs: list[list[Tariff]]


def tariff_for(turn: Turn, usage: Usage, options: Options) -> Tariff:
    return quote(turn, usage, options)[0]


def quote(turn: Turn, usage: Usage, options: Options) -> tuple[Tariff, str]:
    """The prices of one of a turn's passes, and whose they are. Without a timestamp, those of today at noon UTC."""
    model = usage.model or turn.model
    if options.prices and (own := _own_price(model, options)):
        listed = _listed(model, turn, ())[0] if usage.web_searches else ()
        return (_own_rates(own, listed[0].web_search if listed else None),), "your own"
    return _listed(model, turn, settings_of(usage))


def _own_price(model: str | None, options: Options) -> Price | None:
    return options.prices.get(model or "*") or options.prices.get("*")


def settings_of(usage: Usage) -> tuple[str, ...]:
    """What the list must have a price for."""
    logged = usage.modifiers and tuple(one.lower() for one in usage.modifiers if one.lower() not in _USUAL)
    return (*logged, "ttl-1h") if usage.cache_write_1h else logged


def rates_at(tariff: Tariff, prompt: int) -> Rates:
    """A prompt that passes a tier's threshold pays that tier's price for all its tokens."""
    for rates in tariff[:0:-1]:
        if prompt > rates.above:
            return rates
    return tariff[0]


def listed_window(model: str | None) -> int | None:
    schedule = _schedule(model, None, ())
    return schedule.window if schedule else None


def _listed(model: str | None, turn: Turn, modifiers: tuple[str, ...]) -> tuple[Tariff, str]:
    schedule = _schedule(model, turn.provider, modifiers)
    if schedule is None:
        return (), ""
    day, second = divmod(max(turn.started or turn.ended or (time.time() // _DAY + 0.5) * _DAY, 0), _DAY)
    by_time = schedule.tariffs[bisect_right(schedule.days, day) - 1]
    return by_time[bisect_right(schedule.seconds, second) - 1], schedule.name


@lru_cache(maxsize=1_024)
def _schedule(model: str | None, provider: str | None, modifiers: tuple[str, ...]) -> _Schedule | None:
    provider = provider and provider[:_LONGEST_NAME]
    entry = listing(model, provider, modifiers) if model and len(model) <= _LONGEST_NAME else None
    if not entry:
        return None
    tariffs = [[tuple(Rates(*row) for row in rows) for rows in day] for day in entry["tariffs"]]
    return _Schedule(entry["name"], entry["window"], entry["days"], entry["seconds"], tariffs)


def _own_rates(price: Price, web_search: float | None) -> Rates:
    read = price.input if price.cache_read is None else price.cache_read
    write = price.input if price.cache_write is None else price.cache_write
    write_1h = write if price.cache_write_1h is None else price.cache_write_1h
    return Rates(0, read / 1e6, write / 1e6, write_1h / 1e6, price.input / 1e6, price.output / 1e6, web_search or 0)
