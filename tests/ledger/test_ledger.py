import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxprof
from tests.helpers import ClaudeLog, check_invariants, prose, tool_use


def segments(profile, turn):
    return {name: sizes[turn] for name, sizes in profile.sizes[profile.session.threads[0]].items()}


def after_a_read(next_size, model="claude-sonnet-4-6"):
    """A 10,000-token first request, then a result of about 3,000 tokens."""
    log = ClaudeLog(model=model)
    log.user("Go")
    log.reply(10_000, tool_use("a", file_path="a.txt"))
    log.result("a", prose(3000))
    log.reply(next_size)
    return log


def test_growth_within_the_known_error_corrects_the_new_blocks():
    estimated = ctxprof.profile(after_a_read(None).records).totals.peak_tokens
    profile = ctxprof.profile(after_a_read(estimated + 100).records)
    assert segments(profile, 1)["unlogged"] == segments(profile, 0)["unlogged"]


def test_growth_beyond_it_is_unlogged_and_not_spread_over_the_new_blocks():
    last = segments(ctxprof.profile(after_a_read(33_000).records), 1)
    assert last["tool_result"] < 4_000
    assert last["unlogged"] > 28_900


def test_a_fall_with_no_marker_is_reported_and_taken_from_old_results():
    log = after_a_read(13_100)
    log.user("Next")
    log.reply(10_150)
    profile = ctxprof.profile(log.records)
    assert [one.kind for one in profile.session.diagnostics] == ["unexplained-fall"]
    assert segments(profile, 2)["tool_result"] == 0


@pytest.mark.parametrize("size", [0, 12])
def test_usage_that_cannot_be_true_counts_as_not_reported(size):
    turn = ctxprof.profile(after_a_read(size).records).session.threads[0].turns[1]
    assert not turn.reported
    assert 12_500 < turn.input_tokens < 14_000


@pytest.mark.parametrize(("next_size", "kept"), [(12_010, True), (10_020, False)])
def test_hidden_thinking_is_sized_from_usage_which_also_shows_whether_it_stays(next_size, kept):
    log = ClaudeLog()
    log.user("Go")
    log.reply(10_000, {"type": "thinking", "thinking": "", "signature": "x" * 400}, "Yes.", output=2_000)
    log.user("Next")
    log.reply(next_size)
    profile = ctxprof.profile(log.records)
    assert segments(profile, 1)["thinking"] == (pytest.approx(2_000, abs=20) if kept else 0)
    assert not profile.session.diagnostics


def test_supplied_tools_come_out_of_unlogged(tmp_path):
    tools = tmp_path / "tools.json"
    tools.write_text(json.dumps([{"name": "find", "description": prose(900), "input_schema": {"type": "object"}}]))
    plain = segments(ctxprof.profile(after_a_read(13_100).records), 0)
    named = segments(ctxprof.profile(after_a_read(13_100).records, ctxprof.Options(tools=(str(tools),))), 0)
    assert 850 < named["tool_definitions"] == plain["unlogged"] - named["unlogged"] < 1_200


STEPS = st.lists(
    st.tuples(
        st.sampled_from(["result", "prompt", "thinking", "compact", "clear", "rewind"]),
        st.integers(0, 400),
        st.none() | st.integers(0, 6_000),
    ),
    min_size=1,
    max_size=14,
)


@given(STEPS)
def test_blocks_add_up_to_whatever_was_reported(steps):
    log = ClaudeLog()
    start = log.user("Go")
    for number, (kind, words, size) in enumerate(steps):
        thinking = [{"type": "thinking", "thinking": "", "signature": "x" * words}] * (kind == "thinking")
        log.reply(size, *thinking, tool_use(f"c{number}", file_path=f"{words % 3}.py"), output=words)
        log.result(f"c{number}", prose(words, number % 2))
        if kind == "compact":
            log.record("system", subtype="compact_boundary", parentUuid=None)
        elif kind == "clear":
            log.record("system", subtype="microcompact_boundary", microcompactMetadata={"compactedToolIds": ["c0"]})
        elif kind != "result":
            log.user(prose(words), **({"parentUuid": start} if kind == "rewind" else {}))
    profile = ctxprof.profile(log.records)
    check_invariants(profile)
    assert profile.totals.requests == len(steps)


def test_a_servers_tool_list_gets_the_names_that_the_agent_calls(tmp_path):
    tools = tmp_path / "listed.json"
    tools.write_text(json.dumps({"tools": [{"name": name, "inputSchema": {}} for name in ("click", "scroll")]}))
    log = ClaudeLog()
    log.user("Go")
    log.reply(9_000, tool_use("a", "mcp__browser__click"))
    blocks = ctxprof.profile(log.records, ctxprof.Options(tools=(str(tools),))).session.threads[0].blocks
    assert [one.definition.name for one in blocks if one.definition] == ["mcp__browser__click", "mcp__browser__scroll"]


def reading(*files):
    """A cached 10,000-token prefix, then one result of about `words` tokens a turn. Returns the log and its size."""
    log, size = ClaudeLog(), 10_000
    log.user("Go")
    for number, words in enumerate(files):
        log.reply(1, tool_use(f"c{number}"), usage={"cache_read_input_tokens": size})
        log.result(f"c{number}", prose(words, number))
        size += words + 55
    return log, size


def held_calls(profile):
    thread = profile.session.threads[0]
    return [block.call.id for block in thread.window(len(thread.turns) - 1) if block.segment == "tool_result"]


def test_a_fall_that_a_large_new_result_hides_is_not_taken_out_of_that_result():
    log, size = reading(3_000, 8_000)
    log.reply(size - 3_000)
    profile = ctxprof.profile(log.records)
    assert held_calls(profile) == ["c1"]
    assert segments(profile, 2)["tool_result"] > 7_500


def test_a_fall_spares_what_the_cache_read_shows_to_be_there():
    log, size = reading(3_000, 3_000, 3_000, 100)
    read = 10_000 + 3_055
    log.reply(size - 3_000 - read, usage={"cache_read_input_tokens": read})
    assert held_calls(ctxprof.profile(log.records)) == ["c0", "c2", "c3"]


def test_a_fall_comes_out_of_the_hidden_prefix_when_the_api_says_that_the_tools_changed():
    log, size = reading(3_000, 3_000, 100)
    log.reply(size - 5_000)
    log.records[-1]["message"]["diagnostics"] = {"cache_miss_reason": {"type": "tools_changed"}}
    assert held_calls(ctxprof.profile(log.records)) == ["c0", "c1", "c2"]


def test_one_stub_count_does_not_evict_the_history():
    log, size = reading(3_000, 20)
    log.reply(100)
    log.user("Next")
    log.reply(size + 20)
    profile = ctxprof.profile(log.records)
    assert held_calls(profile) == ["c0", "c1"]
    assert [turn.reported for turn in profile.session.threads[0].turns] == [True, True, False, True]


def test_a_logged_thinking_drop_takes_just_the_blocks_that_it_counts():
    log = ClaudeLog()
    for turn in range(3):
        log.user("Go")
        log.reply(10_000 + 1_005 * turn, {"type": "thinking", "signature": f"s{turn}"}, "Yes", output=1_000)
    log.user("Go")
    log.attachment("thinking_drop", newlyDropped={"blockCount": 2})
    log.reply(11_020)
    assert segments(ctxprof.profile(log.records), 3)["thinking"] == pytest.approx(1_000, abs=20)
