"""One model's entry in genai-prices, as plain data. Only this module imports the library, which is slow to load."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from genai_prices import Usage, calc_price
from genai_prices.types import ModelPrice, PriceCalculation, StartDateConstraint, TieredPrices, TimeOfDateConstraint

_EPOCH = date(1970, 1, 1)
_PER_TOKEN = ("input_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok", "output_mtok")
_US_ONLY_PREMIUM = 1.1  # Anthropic's, on every kind of token; genai-prices does not list it
# Sonnet 4 had the prices of 4.5, long-context tier included, which its own entry lacks.
_PRICED_LIKE = {("anthropic", "claude-sonnet-4-0"): "claude-sonnet-4-5"}
# A cloud's name often stands beside the vendor's, which the library would take: "azure-openai".
_CLOUDS = {"azure": "azure", "az.ai": "azure", "bedrock": "aws", "vertex": "google"}
_SELF_HOSTED = re.compile(r"ollama|lm-?studio|llama[.-]?cpp|vllm")
_TIER_SUFFIX = re.compile(r"[-:](fast|ultrafast|flex|priority|batch|free)$")
_BEDROCK_ID = re.compile(r"(?:[a-z-]+\.)+[a-z]")  # us.openai.gpt-5


def look_up(name: str, provider: str | None, modifiers: tuple[str, ...]) -> dict[str, Any]:
    """The list's name, the window size and every price that the model has had; empty for one that is not listed.

    `tariffs[i][j]` holds from day `days[i]` (since the epoch) and, each day, from second `seconds[j]`.
    """
    found = _find(name.lower(), (provider or "").lower())
    if found is None:
        return {}
    # The list matches by prefix, so it would give "opus-4.8-fast" the price of the plain model.
    tier = _TIER_SUFFIX.search(name.lower())
    if tier and tier[1] not in found.model.id and tier[1] not in modifiers:
        modifiers = (*modifiers, tier[1])
    if like := _PRICED_LIKE.get((found.provider.id, found.model.id)):
        found = _find(like, found.provider.id) or found
    model = found.model
    conditional = [*(model.prices if isinstance(model.prices, list) else ()), *(model.price_variants or ())]
    days, seconds = {0}, {0}
    for constraint in (one.constraint for one in conditional):
        if isinstance(constraint, StartDateConstraint):
            days.add((constraint.start_date - _EPOCH).days)
        elif isinstance(constraint, TimeOfDateConstraint):
            seconds |= {_second_of_day(constraint.start_time), _second_of_day(constraint.end_time)}
        elif constraint is not None:  # from a newer library
            return {}
    tariffs = [
        [_tariff(found, datetime.fromtimestamp(day * 86_400 + second, UTC), modifiers) for second in sorted(seconds)]
        for day in sorted(days)
    ]
    schedule = {"days": sorted(days), "seconds": sorted(seconds), "tariffs": tariffs}
    return {"name": found.provider.name, "window": model.context_window} | schedule


def _second_of_day(moment: time) -> int:
    offset = moment.utcoffset() or timedelta()
    return (moment.hour * 3_600 + moment.minute * 60 + moment.second - int(offset.total_seconds())) % 86_400


def _find(name: str, provider: str) -> PriceCalculation | None:
    if _SELF_HOSTED.match(provider) or _SELF_HOSTED.match(name):
        return None
    for model, seller in _candidates(name, provider):
        with suppress(LookupError):
            if seller and "://" in seller:
                return calc_price(Usage(), model, provider_api_url=seller)
            return calc_price(Usage(), model, provider_id=seller)
    return None


def _candidates(name: str, provider: str) -> Iterator[tuple[str, str | None]]:
    """Spellings of the model, each with an id or a URL for the list to try: the logged provider's, then its maker's."""
    prefix, _, rest = name.partition("/")  # routers put a provider in front: "openrouter/openai/gpt-5"
    bare = name.rpartition("/")[2]
    if provider:
        sellers = [cloud for word, cloud in _CLOUDS.items() if word in provider]
        sellers += [provider if "://" in provider else f"https://{provider}", provider.replace("_", "-")]
        yield from ((model, seller) for seller in sellers for model in (name, rest or name, bare))
    if rest:
        yield rest, prefix
    if _BEDROCK_ID.match(bare):
        yield bare, "aws"
    yield from ((bare, None), (name, None), (bare, "openai"))
    if rest:
        yield name, "openrouter"


def _tariff(found: PriceCalculation, moment: datetime, modifiers: tuple[str, ...]) -> list[list[Any]]:
    """Rows in the order of `prices.Rates`, one a long-context tier; none when the price is not known."""
    prices, factor = _prices(found, moment, {}), 1.0
    context: dict[str, str] = {}
    for modifier in modifiers:
        if modifier == "us" and found.model.id.startswith("claude"):
            factor = _US_ONLY_PREMIUM
        elif modifier != "ttl-1h":
            for variant in found.model.price_variants or ():
                if modifier in variant.when.values():
                    context |= variant.when
            before, prices = prices, _prices(found, moment, context)
            if prices == before:  # the setting changes the price, and the list does not say how
                return []
    if (
        prices.input_mtok is None
        or prices.requests_kcount
        or ("ttl-1h" in modifiers and not prices.cache_write_1h_mtok)
    ):
        return []
    tiered = [price for key in _PER_TOKEN if isinstance(price := getattr(prices, key), TieredPrices)]
    starts = sorted({0, *(tier.start for price in tiered for tier in price.tiers)})
    return [_rates(prices, start, factor) for start in starts]


def _prices(found: PriceCalculation, moment: datetime, context: dict[str, str]) -> ModelPrice:
    priced = found.model.calc_price(Usage(), found.provider, genai_request_timestamp=moment, price_context=context)
    return priced.model_price


def _rates(prices: ModelPrice, above: int, factor: float) -> list[Any]:
    def per_token(key: str, default: float) -> float:
        price = getattr(prices, key)
        if isinstance(price, TieredPrices):
            price = [price.base, *(tier.price for tier in price.tiers if tier.start <= above)][-1]
        return default if price is None else float(price) * factor / 1e6

    fresh = per_token("input_mtok", 0)
    write = per_token("cache_write_mtok", fresh)
    search: Any = prices.web_searches_kcount
    return [
        above,
        per_token("cache_read_mtok", fresh),
        write,
        per_token("cache_write_1h_mtok", write),
        fresh,
        per_token("output_mtok", 0),
        None if search is None else float(search) / 1e3,
    ]
