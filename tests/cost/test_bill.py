from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ctxprof.model.options import Options, Price
from ctxprof.model.session import Usage
from tests.sized_sessions import (
    FIXED,
    FRESH,
    OUTPUT,
    READ,
    WRITE,
    Run,
    bill_for,
    costs_for,
    live,
    parts,
    sessions,
    write_rate,
)


@given(sessions())
def test_block_costs_add_up_to_the_total(session):
    bill = bill_for(session, FIXED)
    usages = [turn.usage for thread in session.threads for turn in thread.turns]
    assert bill.total == approx(
        sum(u.cache_read * READ + u.cache_write * write_rate(u) + u.fresh * FRESH + u.output * OUTPUT for u in usages)
    )
    for shares in (costs_for(session, FIXED), bill.by_turn, bill.by_kind):
        assert sum(shares.values()) == approx(bill.total)
        assert min(shares.values()) >= 0


@given(sessions())
def test_each_block_pays_by_its_place_in_every_prompt_and_for_its_making(session):
    expected = Counter()
    for thread in session.threads:
        for index, turn in enumerate(thread.turns):
            for block, read, written, fresh in parts(thread, index):
                expected[block] += read * READ + written * write_rate(turn.usage) + fresh * FRESH
            makers = [block for block in thread.blocks if block.turn == index] or live(thread, index)
            size = sum(block.tokens for block in makers)
            for block in makers:
                expected[block] += turn.usage.output * OUTPUT * (block.tokens / size if size else 1 / len(makers))
    for block, cost in costs_for(session, FIXED).items():
        assert cost == approx(expected[block], abs=1e-6)


@given(sessions(), st.data())
def test_a_block_pays_only_for_the_turns_that_are_asked_about(session, data):
    turns = [turn for thread in session.threads for turn in thread.turns]
    for turn in turns:
        turn.usage.output = turn.output_tokens = 0
    left_out = set(data.draw(st.lists(st.sampled_from(turns))))
    since = {one: data.draw(st.integers(one.start, one.end)) for thread in session.threads for one in thread.blocks}
    expected = Counter()
    for thread in session.threads:
        for index, turn in enumerate(thread.turns):
            for block, read, written, fresh in parts(thread, index):
                if turn not in left_out and index >= since[block]:
                    expected[block] += read * READ + written * write_rate(turn.usage) + fresh * FRESH
    for block, cost in costs_for(session, FIXED, left_out=left_out, since=since).items():
        assert cost == approx(expected[block], abs=1e-6)


def test_an_unknown_model_is_unknown_and_not_free():
    bill = bill_for(Run(model="no-such-model").work(2).session(), Options())
    assert (bill.total, bill.unpriced_turns, bill.unpriced_models) == (None, 2, ["no-such-model"])
    assert costs_for(Run(model="no-such-model").work(2).session(), Options()) == {}


def test_a_total_says_what_it_leaves_out():
    run = Run(1_000, model="mine")
    priced, _ = run.request(), run.request(model="no-such-model")
    bill = bill_for(run.session(), Options(prices={"mine": Price(2, 8)}))
    assert bill.total == approx(0.002)
    assert (list(bill.by_turn), bill.unpriced_turns, bill.unpriced_models) == ([priced], 1, ["no-such-model"])


def test_each_pass_pays_its_own_models_price():
    run = Run(1_000, model="small")
    turn = run.request(read=1_000, output=30)
    turn.passes = [Usage(900, output=10), Usage(2_000, output=100, model="large"), turn.usage]
    turn.output_tokens = 140
    options = Options(prices={"small": Price(1, 5, 0.1), "large": Price(10, 50)})
    bill = bill_for(run.session(), options)
    assert bill.total == approx((900 + 50 + 20_000 + 5_000 + 100 + 150) / 1e6)
    assert costs_for(run.session(), options)[run.prefix] == approx(bill.total)


def test_one_unpriced_pass_makes_its_turn_unknown():
    run = Run(1_000, model="small")
    turn = run.request()
    turn.passes = [Usage(2_000, model="no-such-model"), turn.usage]
    bill = bill_for(run.session(), Options(prices={"small": Price(1, 5)}))
    assert (bill.total, bill.unpriced_models) == (None, ["no-such-model"])


def test_a_stub_output_count_is_replaced_by_the_estimate():
    run = Run(1_000)
    run.request(output=2, output_final=False).output_tokens = 400
    assert bill_for(run.session(), FIXED).by_kind["output"] == approx(400 * OUTPUT)


@pytest.mark.parametrize(("lifetime", "expected"), [("5m", 10_000 * READ + 500 * FRESH), (None, 10_500 * FRESH)])
def test_a_turn_without_usage_is_cached_like_its_thread(lifetime, expected):
    run = Run(10_000, lifetime=lifetime).work(2, 0)
    run.add("user", 500)
    turn = run.request()
    turn.usage = None
    bill = bill_for(run.session(), FIXED)
    assert (bill.by_turn[turn], bill.estimated_turns) == (approx(expected), 1)


def test_subagents_are_part_of_the_total():
    main = Run(1_000).work(1, 0)
    sub = Run(3_000, parent=main).work(2, 0)
    bill = bill_for(main.session(sub), FIXED)
    assert bill.total == approx(4_000 * WRITE + 3_000 * READ)
    assert costs_for(main.session(sub), FIXED)[sub.prefix] == approx(3_000 * (WRITE + READ))
