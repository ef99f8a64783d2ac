import pytest
from pytest import approx

import ctxprof
from ctxprof.cost import find_cache_misses
from ctxprof.model.options import Options
from ctxprof.model.session import Usage
from tests.helpers import prose
from tests.sized_sessions import FIXED, FRESH, READ, WRITE, WRITE_1H, Run


def misses(run, options=FIXED):
    return find_cache_misses(run.session(), options)


def test_a_warm_cache_and_no_cache_have_no_misses():
    assert misses(Run().work(5, 3_000)) == []
    uncached = Run(lifetime=None).work(3, 3_000)
    uncached.request(after=200_000, model="another", cache_cause="system_changed")
    assert misses(uncached) == []


@pytest.mark.parametrize(("lifetime", "rate"), [("5m", WRITE), ("1h", WRITE_1H), ("automatic", FRESH)])
def test_a_miss_is_what_was_cached_and_not_read(lifetime, rate):
    run = Run(10_000, lifetime=lifetime).work(3, 2_000)
    run.add("user", 700)
    run.request(read=10_000)
    [miss] = misses(run)
    assert (miss.turn, miss.tokens, miss.cause) == (3, 6_000, "unknown")
    assert miss.cost_usd == approx(6_000 * (rate - READ))
    assert misses(run, Options())[0].cost_usd is None


@pytest.mark.parametrize(
    ("model", "lifetime", "request_fields", "cause"),
    [
        ("claude", "5m", {"after": 301}, "expired"),
        ("claude", "5m", {"after": 299}, "unknown"),
        ("claude", "1h", {"after": 3_000}, "unknown"),
        ("claude", "1h", {"after": 3_700}, "expired"),
        ("claude", "unlogged", {"after": 3_000}, "unknown"),
        ("claude", "unlogged", {"after": 3_700}, "expired"),
        ("gpt", "automatic", {"after": 7_200}, "unknown"),
        ("gpt", "automatic", {"after": 90_000}, "expired"),
        ("claude", "5m", {"model": "another"}, "model_changed"),
        ("claude", "5m", {"cache_cause": "tools_changed"}, "tools_changed"),
        ("claude", "5m", {"cache_cause": "history_changed"}, "history_changed"),
        ("claude", "5m", {"cache_cause": "system_changed", "after": 400}, "expired"),
    ],
)
def test_a_cause_needs_evidence(model, lifetime, request_fields, cause):
    run = Run(model=model, lifetime=lifetime).work(3)
    run.request(read=0, **request_fields)
    assert ["unknown" if miss.likely else miss.cause for miss in misses(run)] == [cause]


def test_an_automatic_cache_may_round_down_and_lag():
    run = Run(10_000, lifetime="automatic")
    for read in (0, 0, 9_984, 9_984, 24_960):
        run.add("user", 5_000)
        run.request(read=read)
    assert misses(run) == []


@pytest.mark.parametrize(
    ("segment", "mark"), [("user", "full"), ("user", "partial"), ("user", "rewind"), ("thinking", None)]
)
def test_history_that_was_cut_on_purpose_is_no_miss(segment, mark):
    run = Run(10_000).work(1, 0)
    gone = run.add(segment, 4_000)
    run.work(3, 3_000)
    run.drop(gone, mark=mark)
    run.request(read=10_000)
    assert misses(run) == []


def test_a_rewind_does_not_hide_an_expired_cache():
    run = Run(10_000).work(2, 1_000)
    gone = run.add("user", 4_000)
    run.request()
    run.drop(gone, mark="rewind")
    run.request(read=0, after=600)
    assert [(miss.cause, miss.tokens) for miss in misses(run)] == [("expired", 12_000)]


def test_it_is_the_first_pass_that_misses():
    run = Run(10_000).work(2, 0)
    turn = run.request(after=600)
    turn.passes = [Usage(cache_write=10_000), turn.usage]
    assert [miss.tokens for miss in misses(run)] == [10_000]


def logged_requests(system, window):
    """A cached chat with short replies, in which `system(step)` is sent and only the last `window` messages."""
    history, log = [], []
    for step in range(6):
        history.append({"role": "user", "content": prose(1_500, step)})
        sent = history[-window:]
        usage = {"cache_creation_input_tokens": 3_000 + 1_505 * (len(sent) // 2 + 1), "output_tokens": 3}
        reply = {"role": "assistant", "content": [{"type": "text", "text": f"Noted {step}."}]}
        request = {"model": "claude-sonnet-4-6", "system": system(step), "messages": sent}
        log.append({"request": request, "response": {"id": f"m{step}", "type": "message", "usage": usage, **reply}})
        history.append(reply)
    return ctxprof.profile(log)


def test_a_clock_in_the_system_prompt_loses_that_prompt_too():
    misses = logged_requests(lambda step: f"It is 9:0{step}. {prose(3_000)}", 99).cache_misses
    assert [miss.cause for miss in misses] == ["system_changed"] * 5
    assert misses[0].tokens > 4_300


def test_a_sliding_history_with_short_replies_is_one_thread_that_breaks_its_cache():
    profile = logged_requests(lambda step: prose(3_000), 5)
    assert len(profile.session.threads) == 1
    assert [miss.cause for miss in profile.cache_misses][-3:] == ["history_changed"] * 3
