"""What each request was charged."""

from collections.abc import Iterator
from typing import NamedTuple

from ctxprof.cost.prices import Rates, Tariff, quote, rates_at, settings_of, tariff_for
from ctxprof.model.options import Options
from ctxprof.model.session import Thread, Turn, Usage

NO_RATES = Rates(0, 0, 0, 0, 0, 0, None)


class Charge(NamedTuple):
    """A window is, in this order, tokens read from the cache, tokens written to it, and fresh ones."""

    read: int
    written: int
    long_share: float  # of what it writes, or would write, the part that is kept for an hour
    tariff: Tariff  # of the window; empty when the price of any pass is unknown
    dollars: tuple[float, ...]  # by `KINDS`, over all passes
    unpriced: str = ""  # the model, with its settings, whose price is unknown
    price_list: str = ""  # whose prices these are: "Anthropic", "AWS Bedrock", "your own"; empty if unknown


KINDS = ("cache_read", "cache_write", "fresh_input", "output", "server")
_NOTHING = (0.0,) * len(KINDS)


def charges(thread: Thread, options: Options, *, coding_agent: bool = False) -> Iterator[Charge]:
    """A coding agent is taken to use the cache, unless its usage shows otherwise."""
    reads = [turn.usage.cache_read for turn in thread.turns if turn.usage]
    caches = any(reads) if reads else coding_agent
    long_share = 0.0
    before = 0
    for turn in thread.turns:
        window = turn.usage or _unreported_window(turn, before if caches else 0)
        if window.cache_write:
            long_share = (window.cache_write_1h or 0) / window.cache_write
        yield Charge(window.cache_read, window.cache_write, long_share, *_price(turn, window, options))
        before = turn.input_tokens


def _unreported_window(turn: Turn, cached: int) -> Usage:
    """Split like the passes that were billed; with none, it is taken to have read what the turn before it sent."""
    size = turn.input_tokens
    if billed := sum(one.prompt for one in turn.passes):
        read = size * sum(one.cache_read for one in turn.passes) // billed
        written = size * sum(one.cache_write for one in turn.passes) // billed
        return Usage(size - read - written, read, written, modifiers=turn.passes[0].modifiers)
    read = min(cached, size)
    return Usage(size - read, read, 0, turn.output_tokens)


def _price(turn: Turn, window: Usage, options: Options) -> tuple[Tariff, tuple[float, ...], str, str]:
    read = write = fresh = output = server = 0.0
    logged_output = 0
    own, price_list = quote(turn, window, options)
    for usage in turn.passes or (window,):
        tariff = own if usage is window else tariff_for(turn, usage, options)
        # Usage that sums unlisted passes says nothing of the size of any one prompt.
        rates = rates_at(tariff, usage.prompt if turn.usage else window.prompt) if tariff else None
        if rates is None or not own or (usage.web_searches and rates.web_search is None):
            return (), _NOTHING, _name(turn, usage if own else window, with_search=bool(own and rates)), ""
        read += usage.cache_read * rates.read
        write += usage.cache_write * rates.write_rate(usage)
        fresh += usage.fresh * rates.fresh
        output += usage.output * rates.output
        server += usage.web_searches * (rates.web_search or 0)
        logged_output += usage.output
    if turn.output_tokens > logged_output:  # the logged count was a stub
        output += (turn.output_tokens - logged_output) * rates_at(own, window.prompt).output
    return own, (read, write, fresh, output, server), "", price_list


def _name(turn: Turn, usage: Usage, *, with_search: bool) -> str:
    settings = ("web search",) if with_search else settings_of(usage)
    name = usage.model or turn.model or "unnamed model"
    return f"{name} ({', '.join(settings)})" if settings else name
