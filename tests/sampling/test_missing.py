"""What a session is found to lack once it is sized and priced, and how that is said."""

import pytest
from pytest import approx

from ctxprof.model.gaps import Missing
from ctxprof.model.kinds import Kind
from ctxprof.model.options import Options
from ctxprof.model.session import Action, Call, Gap, Place, Usage
from ctxprof.profiles import Profile
from ctxprof.sampling.gaps import spend_gaps
from tests.sized_sessions import AT, FIXED, OUTPUT, WRITE_1H, Run


def gaps_of(*runs, options=FIXED):
    return Profile(runs[0].session(*runs[1:]), options, "given").gaps


@pytest.mark.parametrize(("hidden", "gaps"), [(500, []), (501, [Gap("growth", AT)])])
def test_more_unlogged_growth_than_logged_in_all_threads_is_a_gap(hidden, gaps):
    main = Run().work(2, 500)
    child = Run(parent=main).work(1)
    child.add("unlogged", hidden)
    child.request()
    assert gaps_of(main, child) == gaps


def test_a_session_with_no_content_and_no_price_has_both_gaps():
    assert gaps_of(Run().work(2, 0), options=Options()) == [Gap("growth", AT), Gap("prices", AT, 2)]


@pytest.mark.parametrize(
    ("kind", "turn", "tokens", "is_lost"),
    [("read", 1, 201, True), ("read", 1, 200, False), ("read", 0, 201, False), ("search", 1, 201, False)],
)
def test_growth_after_a_call_with_no_result_is_a_lost_record(kind, turn, tokens, is_lost):
    run = Run().work(2, 1_000)
    run.thread.calls.append(Call("1", "tool", {}, run.add("tool_call", 300, turn=turn), action=Action(kind)))
    run.add("unlogged", tokens, kind=Kind.HIDDEN_GROWTH)
    run.request()
    assert gaps_of(run) == [Gap("records", AT, tokens=201, thread=run.thread)] * is_lost


@pytest.mark.parametrize(
    ("listed", "own", "side_calls", "known", "found"),
    [
        (100, None, 0, None, None),
        (100, 101, 0, None, None),
        (100, 102, 0, None, "side_calls"),
        (100, 115, 0, None, "side_calls"),
        (100, 116, 0, None, "calls"),
        (100, 116, 1, "side_calls", None),
        (100, 117, 1, "side_calls", "calls"),
        (100, 900, 0, "subagents", None),
        (0.01, 0.05, 0, None, "side_calls"),
        (0.01, 0.07, 0, None, "calls"),
    ],
)
def test_the_agents_own_total_shows_errands_up_to_15_percent_or_5_cents(listed, own, side_calls, known, found):
    run = Run()
    run.request(output_reported=True)
    last = run.request(output_reported=True)
    last.at = Place("last")
    session = run.session()
    session.own_cost_usd, session.gaps = own, [Gap(known, AT)] * bool(known)
    assert list(spend_gaps(session, listed, side_calls)) == [Gap(found, last.at)] * bool(found)
    last.output_reported = False
    assert "calls" not in [gap.kind for gap in spend_gaps(session, listed, side_calls)]


@pytest.mark.parametrize(("options", "paid"), [(Options(), True), (FIXED, False)])
def test_an_own_total_is_held_against_list_prices_and_pays_for_all_but_lost_records(options, paid):
    run = Run(model="gpt-4o", lifetime=None).work(1)
    run.thread.turns[0].output_reported = True
    session = run.session()
    session.own_cost_usd, session.gaps = 0.1, [Gap("records", AT)]  # the list says 2.5 cents, and the user's price 10
    assert Profile(session, options, "given").gaps == [Gap("records", AT), Gap("calls", AT, paid=paid)]


def test_a_side_call_sends_at_most_the_peak_and_a_summary_and_writes_one():
    run = Run(9_900).work(1)
    run.thread.turns[0].usage = Usage(10_000)
    session = run.session()
    session.gaps = [Gap("side_calls", AT, 2), Gap("side_calls", AT, tokens=50_000), Gap("calls", AT)]
    sent = 2 * 10_000 + 50_000 + 3 * 32_000
    assert Profile(session, FIXED, "given").side_calls_ceiling == approx(sent * WRITE_1H + 3 * 32_000 * OUTPUT)


def test_a_run_has_its_own_gaps_and_those_that_may_be_anyones():
    one, other = Run().work(1), Run().work(1)
    session = one.session(other)
    session.gaps = [Gap("calls", AT), Gap("content", AT, thread=one.thread), Gap("refused", AT, thread=other.thread)]
    session.own_cost_usd, session.unstarted = 9, [Run().thread]
    whole = Profile(session, FIXED, "given")
    part = whole.of_threads([one.thread]).session
    assert (part.threads, part.gaps, part.own_cost_usd, part.unstarted) == ([one.thread], session.gaps[:2], None, [])
    assert whole.of_threads(session.threads) is whole


def test_gaps_are_summed_and_told_the_gravest_first():
    missing = Missing.of([Gap("prices", AT, 1_000), Gap("refused", AT), Gap("prices", AT, 200)])
    assert missing == ({"refused": 1, "prices": 1_200}, ["cost", "peak"])
    assert missing.sentences() == ["1 request that failed or went over the limit", "no price for 1,200 requests"]
    assert missing.sentences(remedies=True) == [
        missing.sentences()[0],
        "no price for 1,200 requests; give one with --price",
    ]
    assert (missing.hedge("cost"), missing.hedge("waste")) == ("at least ", "")
    assert Missing.of([Gap("side_calls", AT, paid=True)]).measures == ["tokens"]
