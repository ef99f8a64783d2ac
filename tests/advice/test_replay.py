from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ctxprof.advice.change import Change, Cuts, combine
from ctxprof.advice.replay import most_saved, replay
from ctxprof.cost.requests import Requests
from ctxprof.model.options import Options
from ctxprof.model.session import Session
from ctxprof.model.waste import Span, WasteItem
from tests.sized_sessions import (
    FIXED,
    FRESH,
    OUTPUT,
    READ,
    WRITE,
    Run,
    advice_for,
    bill_for,
    parts,
    sessions,
    threads,
    write_rate,
)


def change_of(rows, waste=False):
    place, start, end, tokens = np.array(rows, np.int64).reshape(-1, 4).T
    return Change(Cuts(place, start, end, tokens.astype(float)), waste)


def draw_cuts(data, thread):
    rows = []
    for place, block in enumerate(thread.blocks):
        if block.carried and data.draw(st.booleans()):
            start = data.draw(st.integers(block.start, block.end - 1))
            end = data.draw(st.integers(start + 1, block.end))
            rows.append((place, start, end, data.draw(st.integers(1, block.tokens))))
    return rows


def depths(rows):
    return Counter({(place, turn): tokens for place, start, end, tokens in rows for turn in range(start, end)})


@given(sessions())
def test_a_replay_with_no_change_gives_the_actual_cost(session):
    outcome = replay(Requests(session, FIXED), Change())
    assert outcome.cost == approx(bill_for(session, FIXED).total)
    assert outcome.input_tokens == sum(turn.input_tokens for thread in session.threads for turn in thread.turns)


@given(sessions(), st.data())
def test_no_saving_exceeds_the_actual_cost(session, data):
    rules = st.sampled_from(["stale", "duplicate", "bloat"])
    waste = [
        WasteItem(data.draw(rules), thread, thread.blocks[place], [Span(*span)], "")
        for thread in session.threads
        for place, *span in draw_cuts(data, thread)
    ]
    advice, total = advice_for(session, waste), bill_for(session, FIXED).total
    sent = sum(turn.input_tokens for thread in session.threads for turn in thread.turns)
    dollars = [one.saved_usd for one in advice.recommendations]
    assert dollars == sorted(dollars, reverse=True)
    assert all(0 < saved <= advice.combined_usd <= total + 1e-9 for saved in dollars)
    assert all(0 <= one.saved_tokens <= sent for one in advice.recommendations)
    assert 0 <= advice.combined_tokens <= sent
    assert all(one.saved_usd < 0 for one in advice.not_worth_it)


@given(threads(), st.data())
def test_a_replay_equals_rebuilding_every_prompt(thread, data):
    rows = draw_cuts(data, thread)
    cut, cost, rate = depths(rows), 0, WRITE
    for index, turn in enumerate(thread.turns):
        rate = write_rate(turn.usage) if turn.usage.cache_write else rate
        intact = True
        for block, read, written, fresh in parts(thread, index):
            place = thread.blocks.index(block)
            intact &= index == block.start or cut[place, index] == cut[place, index - 1]
            left = 1 - cut[place, index] / max(block.tokens, 1)
            cost += left * (read * (READ if intact else rate) + written * rate + fresh * FRESH)
        cost += turn.usage.output * OUTPUT
    outcome = replay(Requests(Session("synthetic", threads=[thread]), FIXED), change_of(rows))
    assert outcome.cost == approx(cost, abs=1e-9)
    assert outcome.input_tokens == sum(turn.input_tokens for turn in thread.turns) - cut.total()


@given(threads(), st.data())
def test_combining_counts_no_token_twice(thread, data):
    first, second = draw_cuts(data, thread), draw_cuts(data, thread)
    both = combine([change_of(first), change_of(second)], len(thread.turns))
    assert depths(zip(*both.cuts, strict=True)) == depths(first) | depths(second)


def test_waste_of_different_rules_adds_up():
    both = combine([change_of([(1, 0, 4, 300)], waste=True), change_of([(1, 2, 4, 500)], waste=True)], 4)
    assert list(zip(*both.cuts, strict=True)) == [(1, 0, 2, 300), (1, 2, 4, 800)]


def test_a_smaller_prompt_may_fall_into_a_cheaper_tier():
    def session(tokens):
        run = Run(150_000, model="claude-sonnet-4-5")
        run.result(tokens)
        return run.work(2, 0).session()

    outcome = replay(Requests(session(100_000), Options()), change_of([(1, 0, 2, 90_000)]))
    assert outcome.cost == approx(bill_for(session(10_000), Options()).total)


@given(threads(), st.data())
def test_no_replay_saves_more_than_its_quick_ceiling(thread, data):
    change = change_of(draw_cuts(data, thread))
    change.skipped = [turn for turn in range(len(thread.turns) - 1) if data.draw(st.booleans())]
    requests = Requests(Session("synthetic", threads=[thread]), FIXED)
    saved = replay(requests, Change()).cost - replay(requests, change).cost
    assert saved <= most_saved(requests, change) + 1e-9
