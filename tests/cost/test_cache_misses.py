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


@pytest.mark.parametrize("lifetime", ["5m", "automatic"])
@pytest.mark.parametrize(("lost", "found"), [(1_023, []), (1_024, [1_024])])
def test_a_miss_is_at_least_the_smallest_prefix_that_is_cached(lifetime, lost, found):
    run = Run(10_000, lifetime=lifetime).work(2, 0)
    run.request(read=10_000 - lost)
    assert [miss.tokens for miss in misses(run)] == found


def test_an_automatic_cache_loses_what_it_never_showed_only_for_a_known_cause():
    for fields, found in (({}, []), ({"model": "another"}, [5_000])):
        run = Run(10_000, lifetime="automatic").work(2, 0)
        run.add("user", 5_000)
        run.request()
        run.request(read=10_000, **fields)
        assert [miss.tokens for miss in misses(run)] == found


def test_only_what_was_written_to_a_cache_that_logs_writes_can_be_lost():
    run = Run(10_000)
    run.request().usage = Usage(fresh=4_000, cache_write=6_000)
    run.request(read=0, after=4_000, model="another").usage = Usage(fresh=7_500, cache_write=2_500)
    [miss] = misses(run)
    assert (miss.thread, miss.tokens, miss.idle_seconds) == (run.thread, 6_000, 4_000)
    assert miss.cost_usd == approx(2_500 * WRITE + 3_500 * FRESH - 6_000 * READ)


def test_a_miss_is_found_after_any_turn_that_says_nothing():
    run = Run(10_000).work(1, 0)
    run.request(read=0, compacts=True)
    summed = run.request(read=0)
    summed.usage, summed.passes = None, [summed.usage]
    run.request(read=0)
    run.request()
    run.request().usage = None
    run.request(read=0, after=77)
    assert [(miss.turn, miss.idle_seconds) for miss in misses(run)] == [(6, 77)]


def test_nothing_is_known_of_a_cache_across_an_unreported_turn_that_cut_the_history():
    run = Run(10_000)
    gone = run.add("user", 100)
    run.request()
    run.drop(gone)
    run.request().usage = None
    run.request(read=0)
    assert misses(run) == []


def test_a_pass_on_another_model_has_a_cache_of_its_own():
    run = Run(10_000).work(2, 0)
    turn = run.request()
    turn.passes = [Usage(cache_write=10_000, model="advisor"), turn.usage]
    assert misses(run) == []


@pytest.mark.parametrize(
    ("segment", "mark", "cause", "found"),
    [
        ("user", None, None, [13_000]),
        ("user", "full", "tools_changed", []),
        ("user", "rewind", "history_changed", []),
        ("user", "partial", "history_changed", [13_000]),
        ("thinking", None, None, [11_000]),  # only what stood before it
        ("thinking", None, "history_changed", [11_000]),
        ("thinking", None, "tools_changed", [13_000]),
    ],
)
def test_what_left_the_window_was_not_lost(segment, mark, cause, found):
    run = Run(10_000).work(1, 0).work(1, 1_000)
    gone = run.add(segment, 4_000)
    run.work(2, 1_000)
    run.drop(gone, mark=mark)
    run.add("user", 9_000)
    run.request(read=0, cache_cause=cause)
    assert [miss.tokens for miss in misses(run)] == found


@pytest.mark.parametrize(("after", "lost"), [((7_000,), 7_000), ((7_000, 1_000), 8_000), ((12_000,), 10_000)])
def test_the_rest_of_a_prefix_that_shrank_was_lost(after, lost):
    run = Run(10_000).work(1, 0)
    run.drop(run.prefix)
    for tokens in after:
        run.add("unlogged", tokens, pinned=True)
    run.add("user", 9_000)
    run.request(read=0)
    assert [miss.tokens for miss in misses(run)] == [lost]


@pytest.mark.parametrize(
    ("label", "edited", "lost"),
    [
        ("rules", "abcXefghij", 9_000),
        ("rules", "Xbcdefg", 0),
        ("rules", "abcdefghij-abcdefghij", 10_000),
        ("rules", "abcj", 4_000),
        ("other", "abcdefghij", 0),
    ],
)
def test_an_edited_system_prompt_loses_what_stands_before_and_after_the_edit(label, edited, lost):
    run = Run(2_000)
    old = run.add("system", 10_000, "rules", pinned=True)
    run.request()
    run.drop(old)
    new = run.add("system", 20_000, label, pinned=True)
    old.text, new.text = "abcdefghij", edited
    run.request(read=0)
    assert [miss.tokens for miss in misses(run)] == [2_000 + lost]


def test_thinking_that_was_there_from_the_start_leaves_nothing_to_reuse():
    run = Run(10_000)
    gone = run.add("thinking", 100)
    run.work(2)
    run.drop(gone)
    run.request(read=0)
    assert misses(run) == []


def test_the_pause_is_unknown_if_either_request_has_no_time():
    run = Run().work(1)
    run.request(read=0)
    run.thread.turns[0].started = run.thread.turns[0].ended = None
    assert [(miss.cause, miss.idle_seconds) for miss in misses(run)] == [("unknown", None)]
