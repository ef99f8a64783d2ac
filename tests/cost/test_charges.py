"""What a request is charged, from a synthetic price list whose figures are round."""

import pytest
from hypothesis import given
from pytest import approx

from ctxprof.cost import Requests, find_cache_misses, prices
from ctxprof.cost.charges import charges
from ctxprof.cost.token_rates import token_rates
from ctxprof.model.options import Options, Price
from ctxprof.model.session import Session, Thread, Turn, Usage
from tests.sized_sessions import AT, FIXED, OUTPUT, READ, WRITE, WRITE_1H, Run, bill_for, costs_for, live, sessions

DAY = 86_400
# Above so many tokens: dollars a token that is read, written, written for an hour, fresh and output; and a search.
TIERS = [[0, 1, 12, 20, 10, 50, 7], [1_000, 2, 24, 40, 20, 75, 7], [5_000, 3, 36, 60, 30, 90, 7]]


def flat(price):
    return [[0, price, price, price, price, price, None]]


LIST = {
    "tiered": {"name": "Acme", "days": [0], "seconds": [0], "tariffs": [[TIERS]]},
    "flat": {"name": "Bolt", "days": [0], "seconds": [0], "tariffs": [[flat(1)]]},
    "dated": {
        "name": "Acme",
        "days": [0, 10],
        "seconds": [0, DAY // 2, DAY // 2 + 1],
        "tariffs": [[flat(1), flat(2), flat(3)], [flat(4), flat(5), flat(6)]],
    },
}


@pytest.fixture(autouse=True)
def synthetic_list(monkeypatch):
    def listing(model, provider, modifiers):
        is_listed = model in LIST and set(modifiers) <= {"ttl-1h", "flex"}
        return LIST[model] | {"window": None} | ({"name": provider} if provider else {}) if is_listed else {}

    monkeypatch.setattr(prices, "listing", listing)
    prices._schedule.cache_clear()
    yield
    prices._schedule.cache_clear()


def turn(usage, model="tiered", **fields):
    sizes = {"input_tokens": usage.prompt, "output_tokens": usage.output} if usage else {}
    return Turn(None, model, AT, usage, **sizes | fields)


def charged(*turns, options=None, **agent):
    return list(charges(Thread("main", turns=list(turns)), options or Options(), **agent))


@pytest.mark.parametrize(
    ("fresh", "dollars"),
    [
        (300, (600, 75 * 12 + 25 * 20, 3_000, 500, 14)),  # 1,000 tokens in all
        (301, (1_200, 75 * 24 + 25 * 40, 6_020, 750, 14)),
        (4_300, (1_200, 75 * 24 + 25 * 40, 86_000, 750, 14)),
        (4_301, (1_800, 75 * 36 + 25 * 60, 129_030, 900, 14)),
    ],
)
def test_a_tier_begins_one_token_above_its_threshold_and_holds_for_all_tokens(fresh, dollars):
    [charge] = charged(turn(Usage(fresh, 600, 100, 10, cache_write_1h=25, web_searches=2)))
    assert charge.dollars == approx(dollars)
    assert (charge.read, charge.written, charge.long_share, charge.unpriced) == (600, 100, 0.25, "")


def test_each_pass_has_the_tier_of_its_own_prompt():
    passes = [Usage(1_000, 500, 100, 1, web_searches=1), Usage(100, 200, 300, 2, web_searches=2)]
    [charge] = charged(turn(passes[1], passes=passes, output_tokens=7))
    assert charge.dollars == approx((1_000 + 200, 2_400 + 3_600, 20_000 + 1_000, 75 + 100 + 4 * 50, 21))


def test_a_sum_of_passes_is_split_and_tiered_by_the_window():
    [charge] = charged(turn(None, passes=[Usage(300, 2_001, 699)], input_tokens=1_000))
    assert (charge.read, charge.written) == (667, 233)
    assert charge.dollars == approx((2_001, 699 * 12, 3_000, 0, 0))


@pytest.mark.parametrize(("agent", "reads"), [({"coding_agent": True}, [0, 400, 300]), ({}, [0, 0, 0])])
def test_without_usage_a_coding_agent_reads_what_it_sent_before(agent, reads):
    sizes = (400, 900, 300)
    found = charged(*(turn(None, input_tokens=size, output_tokens=2) for size in sizes), **agent)
    assert [one.dollars for one in found] == [
        (read, 0, 10 * (size - read), 100, 0) for size, read in zip(sizes, reads, strict=True)
    ]


def test_a_request_that_writes_nothing_keeps_the_last_lifetime():
    usages = Usage(9), Usage(cache_write=8, cache_write_1h=8), Usage(9), Usage(cache_write=8)
    assert [one.long_share for one in charged(*map(turn, usages))] == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("unpriced", "name"),
    [
        (turn(Usage(5), None), "unnamed model"),
        (turn(Usage(5, web_searches=1), "flat"), "flat (web search)"),
        (turn(Usage(5, web_searches=1), "other"), "other"),
        (turn(Usage(5, cache_write_1h=1, modifiers=("Standard", "FAST"))), "tiered (fast, ttl-1h)"),
        (turn(Usage(5), "other", passes=[Usage(5, model="flat")]), "other"),
        (turn(None, passes=[Usage(5, modifiers=("fast",)), Usage(5)], input_tokens=5), "tiered (fast)"),
    ],
)
def test_what_has_no_price_is_named(unpriced, name):
    [charge] = charged(unpriced)
    assert (charge.unpriced, charge.tariff, charge.price_list, sum(charge.dollars)) == (name, (), "", 0)


@pytest.mark.parametrize(
    ("times", "price"),
    [
        ({"started": -5}, 1),
        ({"started": DAY / 2 - 1, "ended": DAY / 2}, 1),
        ({"ended": DAY / 2}, 2),
        ({"started": 10 * DAY - 1}, 3),
        ({"started": 10 * DAY}, 4),
        ({}, 5),  # today at noon
    ],
)
def test_the_price_is_that_of_the_moment_of_the_request(times, price):
    assert sum(charged(turn(Usage(1), "dated", **times))[0].dollars) == price


@pytest.mark.parametrize(
    ("price", "rates"),
    [(Price(3, 7), (3, 3, 3)), (Price(3, 7, 0, 4), (0, 4, 4)), (Price(3, 7, 1, 4, 6), (1, 4, 6))],
)
def test_a_users_price_falls_back_on_the_nearest_that_is_given(price, rates):
    read, write, write_1h = rates
    usage = Usage(1_000_000, 1_000_000, 3_000_000, 1_000_000, cache_write_1h=1_000_000, web_searches=1)
    [charge] = charged(turn(usage, None), options=Options(prices={"*": price}))
    assert charge.dollars == approx((read, 2 * write + write_1h, 3, 7, 0), abs=1e-9)


def test_the_bill_names_its_price_lists_the_most_used_first():
    turns = [turn(Usage(1), model) for model in ("tiered", "flat", "flat", "mine", "other")]
    turns.append(turn(Usage(1), provider="Cloud"))
    bill = bill_for(Session("synthetic", threads=[Thread("main", turns=turns)]), Options(prices={"mine": Price(1, 1)}))
    assert bill.price_lists == ["Bolt", "Acme", "your own", "Cloud"]


@pytest.mark.parametrize(
    ("own", "options", "unrequested"),
    [(25, Options(), 15), (5, Options(), 0), (None, Options(), 0), (25, FIXED, 0)],
)
def test_the_agents_own_total_shows_spend_with_no_request_only_at_list_prices(own, options, unrequested):
    session = Session("synthetic", threads=[Thread("main", turns=[turn(Usage(1))])], own_cost_usd=own)
    assert bill_for(session, options).unrequested == unrequested


def test_the_dearest_prices_are_of_any_request_and_any_kind_of_input():
    session = Session("synthetic", threads=[Thread("main", turns=[turn(Usage(1)), turn(Usage(2_000))])])
    assert Requests(session, Options()).dearest(100, 10) == 100 * 40 + 10 * 75
    for price, dearest in ((Price(9, 1, 1, 1), 9), (Price(1, 1, 9, 1), 9), (Price(1, 9, 1, 1), 1)):
        assert Requests(session, Options(prices={"*": price})).dearest(1_000_000, 0) == approx(dearest)


def test_a_turn_that_is_left_out_takes_its_output_along():
    run = Run(1_000)
    first = run.request(output=40)
    reply = run.add("assistant", 40, turn=0)
    run.request(output=0)
    assert costs_for(run.session(), FIXED, left_out={first})[reply] == approx(40 * WRITE)


def test_a_token_pays_the_read_price_while_held_and_the_rest_when_new():
    main = Run(1_000).work(1, 0)
    run = Run(1_000, lifetime="1h", parent=main)
    run.request(output=1)
    run.add("assistant", 1, turn=0)
    run.add("user", 299)
    run.drop(run.add("user", 5_000))  # never sent
    run.request(output=20)
    run.add("user", 700)
    run.request(read=0)
    run.lifetime = None
    run.request(read=2_000)
    rates = token_rates(Requests(main.session(run), FIXED))
    assert [rates[one] for one in run.thread.turns] == [
        approx((READ, WRITE_1H - READ, OUTPUT)),
        approx((READ + 20 * OUTPUT / 1_300, WRITE_1H - READ, 0)),  # output that left no block is spread
        approx((READ + (WRITE_1H - READ) * 1_300 / 2_000, WRITE_1H - READ, 0)),
        approx((READ, 0, 0)),
    ]


@given(sessions())
def test_the_rates_of_a_turns_tokens_add_up_to_its_cost(session):
    rates, bill = token_rates(Requests(session, FIXED)), bill_for(session, FIXED)
    for thread in session.threads:
        for index, one in enumerate(thread.turns):
            new = sum(block.tokens for block in live(thread, index) if block.start == index)
            written = sum(block.tokens for block in thread.blocks if block.turn == index)
            held_rate, new_rate, written_rate = rates[one]
            assert held_rate * one.input_tokens + new_rate * new + written_rate * written == approx(bill.by_turn[one])


def test_a_miss_is_priced_at_the_tier_of_its_prompt():
    run = Run(6_000, model="tiered").work(1, 0)
    run.request(read=0)
    assert [miss.cost_usd for miss in find_cache_misses(run.session(), Options())] == [6_000 * (36 - 3)]


def test_a_session_of_a_known_agent_is_billed_as_one():
    turns = [turn(None, input_tokens=100), turn(None, input_tokens=100)]
    assert (
        bill_for(Session("synthetic", agent="codex", threads=[Thread("main", turns=turns)]), Options()).total == 1_100
    )
