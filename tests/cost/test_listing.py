"""From genai-prices' entries to plain rates, with a synthetic list, and the file that keeps them."""

import stat
from datetime import UTC, date, time, timedelta, timezone
from decimal import Decimal

import pytest
from genai_prices import types
from pytest import approx

from ctxprof.cost import listing, listing_cache


@pytest.fixture
def sells(monkeypatch):
    """Makes "acme" the only seller. Returns the names and sellers that were asked for."""

    def offer(prices=None, **fields):
        model, asked = types.ModelInfo("m-free", types.ClauseEquals("m"), prices=prices, **fields), []

        def calc_price(usage, name, provider_id=None, provider_api_url=None):
            asked.append((name, provider_id or provider_api_url))
            if prices is None:
                raise LookupError
            return model.calc_price(usage, types.Provider("acme", "Acme", "acme", models=[model]))

        monkeypatch.setattr(listing, "calc_price", calc_price)
        return asked

    return offer


def price(**dollars):
    return types.ModelPrice(**{key: Decimal(one) if type(one) is int else one for key, one in dollars.items()})


def per_million(rows):
    return [[above, *(round(rate * 1e6, 6) for rate in rates), search] for above, *rates, search in rows]


def tiered(base, start, above):
    return types.TieredPrices(Decimal(base), [types.Tier(start, Decimal(above))])


@pytest.mark.parametrize(
    ("prices", "rows"),
    [
        (price(input_mtok=3), [[0, 3, 3, 3, 3, 0, None]]),
        (price(input_mtok=3, output_mtok=9, cache_write_mtok=4, web_searches_kcount=10), [[0, 3, 4, 4, 3, 9, 0.01]]),
        (
            price(input_mtok=tiered(3, 100, 6), output_mtok=tiered(9, 500, 12), cache_read_mtok=1),
            [[0, 1, 3, 3, 3, 9, None], [100, 1, 6, 6, 6, 9, None], [500, 1, 6, 6, 6, 12, None]],
        ),
        (price(input_mtok=3, output_mtok=9, requests_kcount=5), []),  # a fee that the rates cannot hold
        (price(output_mtok=9), []),
    ],
)
def test_rates_by_tier(sells, prices, rows):
    sells(prices, context_window=8_000)
    entry = listing.look_up("m-free", None, ())
    [[found]] = entry.pop("tariffs")
    assert per_million(found) == rows
    assert entry == {"name": "Acme", "window": 8_000, "days": [0], "seconds": [0]}


def test_a_schedule_is_in_days_since_the_epoch_and_seconds_of_the_utc_day(sells):
    cheap_hours = types.TimeOfDateConstraint(time(1, 2, 3, tzinfo=UTC), time(5, tzinfo=timezone(timedelta(hours=2))))
    sells(
        [
            types.ConditionalPrice(prices=price(input_mtok=3)),
            types.ConditionalPrice(cheap_hours, prices=price(input_mtok=1)),
            types.ConditionalPrice(types.StartDateConstraint(date(1971, 1, 1)), prices=price(input_mtok=5)),
        ]
    )
    entry = listing.look_up("m", None, ())
    assert (entry["days"], entry["seconds"]) == ([0, 365], [0, 3_723, 10_800])
    assert [[rows[0][4] * 1e6 for rows in day] for day in entry["tariffs"]] == [approx([3, 1, 3]), approx([5, 5, 5])]


def test_a_setting_in_the_name_counts_once(sells):
    fast, batch = {"speed": "fast"}, {"processing": "batch"}
    variants = [(fast, 8), (batch, 1)]
    sells(
        price(input_mtok=2), price_variants=[types.PriceVariant(when, price(input_mtok=one)) for when, one in variants]
    )
    for name, settings, dollars in (("M-FAST", (), 8), ("m-fast", ("fast",), 8), ("m", ("batch",), 1)):
        assert listing.look_up(name, None, settings)["tariffs"][0][0][0][4] * 1e6 == approx(dollars)


@pytest.mark.parametrize(
    ("name", "provider", "expected"),
    [
        ("M", None, [("m", None), ("m", "openai")]),
        ("us.acme.m", None, [("us.acme.m", "aws"), ("us.acme.m", None), ("us.acme.m", "openai")]),
        ("a/b/m", None, [("b/m", "a"), ("m", None), ("a/b/m", None), ("m", "openai"), ("a/b/m", "openrouter")]),
        (
            "m",
            "My_Vertex",
            [("m", "google"), ("m", "https://my_vertex"), ("m", "my-vertex"), ("m", None), ("m", "openai")],
        ),
        ("m", "http://host", [("m", "http://host"), ("m", None), ("m", "openai")]),
        ("ollama/m", None, []),
    ],
)
def test_the_logged_seller_is_asked_before_the_models_maker(sells, name, provider, expected):
    asked = sells()
    assert listing.look_up(name, provider, ()) == {}
    assert list(dict.fromkeys(asked)) == expected


@pytest.fixture
def looked_up(tmp_path, monkeypatch):
    """What the library was asked, with the cache in an empty folder."""
    asked = []
    monkeypatch.setattr(listing_cache.platformdirs, "user_cache_path", lambda name: tmp_path / "caches" / name)
    monkeypatch.setattr(listing, "look_up", lambda *key: asked.append(key) or {"name": key[0]})
    listing_cache._load.cache_clear()
    yield asked
    listing_cache._load.cache_clear()


def in_a_new_run(model, provider=None, modifiers=()):
    listing_cache._load.cache_clear()
    return listing_cache.listing(model, provider, modifiers)["name"]


def test_an_entry_is_looked_up_once_and_again_if_the_file_is_damaged(looked_up, tmp_path):
    keys = [("one", None, ()), ("one", "acme", ()), ("one", None, ("fast",))]
    assert [in_a_new_run(*key) for key in keys * 2] == ["one"] * 6
    assert looked_up == keys
    file = tmp_path / "caches/ctxprof/prices"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]
    file.write_bytes(file.read_bytes().replace(b'"one"', b'"two"'))
    assert in_a_new_run("one") == "one"


def test_a_cache_that_cannot_be_written_changes_no_answer(looked_up, tmp_path):
    (tmp_path / "caches").touch()
    assert [in_a_new_run("one"), in_a_new_run("one")] == ["one", "one"]


def test_a_full_file_starts_again(looked_up, monkeypatch):
    monkeypatch.setattr(listing_cache, "_MOST_ENTRIES", 3)
    for model in "ababca":
        in_a_new_run(model)
    assert [model for model, _, _ in looked_up] == list("abca")
