"""Counts as vendors, gateways, tracers and converters log them. All inputs are synthetic."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ctxprof
from ctxprof.readers import read_path
from ctxprof.readers.content import usage
from tests.helpers import ClaudeLog
from tests.readers.api_logs import item_says, pair, read, responses_pair, result, run, says, user, uses, window


def counts(one):
    return one.fresh, one.cache_read, one.cache_write, one.output


def spellings(fresh, hit, written, text, thought):
    sent, made = fresh + hit + written, text + thought
    total = sent + made
    anthropic = {"cache_read_input_tokens": hit, "cache_creation_input_tokens": written, "output_tokens": made}
    details = {"prompt_tokens_details": {"cached_tokens": hit, "cache_write_tokens": written}, "total_tokens": total}
    thinking = {"completion_tokens_details": {"reasoning_tokens": thought}}
    bedrock = {"cacheReadInputTokens": hit, "cacheWriteInputTokens": written, "totalTokens": total}
    return [
        anthropic | {"input_tokens": fresh},
        anthropic | {"input_tokens": sent, "total_tokens": total},
        anthropic | {"input_tokens": fresh, "prompt_tokens": sent},
        details | thinking | {"prompt_tokens": sent, "completion_tokens": made},
        details | thinking | {"prompt_tokens": sent, "completion_tokens": text},
        details | {"prompt_tokens": fresh + hit, "completion_tokens": made},
        bedrock | {"inputTokens": fresh, "outputTokens": made},
        {"input": fresh, "cacheRead": hit, "cacheWrite": written, "output": made, "totalTokens": total},
        {
            "input_tokens": sent,
            "output_tokens": made,
            "input_token_details": {"cache_read": hit, "cache_creation": written},
        },
    ]


@settings(derandomize=True, max_examples=60)
@given(st.integers(1, 9), *[st.integers(0, 9)] * 4)
def test_every_spelling_gives_the_same_counts(fresh, hit, written, text, thought):
    truth = fresh * 10_007, hit * 1_009, written * 101, text * 11, thought  # no sum of some equals another
    for logged in spellings(*truth):
        found = usage.read(logged)
        assert (*counts(found), found.modifiers) == (*truth[:3], truth[3] + truth[4], ()), logged


@pytest.mark.parametrize(
    ("more", "modifiers"),
    [
        ({"service_tier": "standard", "inference_geo": "not_available", "cost": 3, "queue_time": 2}, ()),
        ({"prompt_tokens_details": {"text_tokens": 90, "image_tokens": 10, "audio_tokens": 0}}, ()),
        ({"completion_tokens_details": {"accepted_prediction_tokens": 4}, "tokens_per_second": 80.5}, ()),
        ({"claude_cache_creation_5_m_tokens": 10, "request_count": 1}, ()),
        ({"service_tier": "turbo"}, ("turbo",)),
        ({"trafficType": "ON_DEMAND_FLEX"}, ("flex",)),
        ({"input_token_details": {"priority": 100}}, ("priority",)),
        ({"prompt_tokens_details": {"audio_tokens": 40}}, ("audio",)),
        ({"input_tokens_details": {"cache_write_tokens_details": {"ttl_12h_tokens": 9}}}, ("ttl-12h",)),
        ({"cache_creation": {"ephemeral_24h_input_tokens": 9}}, ("ttl-24h",)),
        ({"citation_tokens": 7}, ("citation_tokens",)),
        ({"num_sources_used": 7}, ("num_sources_used",)),
        ({"total_tokens": 900}, ("unexplained-total",)),
    ],
)
def test_what_may_change_the_price_is_passed_on(more, modifiers):
    assert usage.read({"input_tokens": 100, "output_tokens": 5} | more).modifiers == modifiers


def test_geminis_openai_endpoint_shows_thinking_only_in_the_total():
    logged = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 405}
    (turn,) = (
        read([pair([user("Go")], says("Hi"), model="gemini-2.5-pro", response={"usage": logged})]).threads[0].turns
    )
    assert (turn.usage.output, turn.usage.reasoning, turn.usage.modifiers) == (305, 300, ())


def through_gateway(*logged):
    """Each result is about 1,000 tokens."""
    history = [user("Go")]
    for n in range(len(logged) - 1):
        history += [uses(f"c{n}", n=n), result(f"c{n}", "word" * 1000)]
    log = run([*history, says("Done")])
    for line, one in zip(log, logged, strict=True):
        line["response"]["body"]["usage"] = one
    return [turn.usage.prompt for turn in read(log).threads[0].turns]


@pytest.mark.parametrize(
    "rows",
    [
        [(20_000, 0, 0), (21_000, 19_968, 0), (22_000, 20_992, 0)],
        [(20_000, 0, 0), (21_000, 8_000, 0), (22_000, 8_000, 0)],
        [(20_000, 0, 19_997), (21_000, 19_997, 1_000), (22_000, 20_997, 1_000)],
        [(3, 0, 19_997), (20_000, 19_997, 1_000), (21_000, 20_997, 1_000)],
        [(20_000, 0, 0), (13_000, 8_000, 0), (14_000, 8_000, 0)],
        [(12_000, 0, 8_000), (13_000, 8_000, 0), (14_000, 8_000, 0)],
    ],
    ids=["inside", "prefix inside", "writes inside too", "only reads inside", "apart", "apart with writes"],
)
def test_the_session_shows_whether_the_input_count_holds_the_cache(rows):
    names = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    assert through_gateway(*[dict(zip(names, row, strict=True)) for row in rows]) == [20_000, 21_000, 22_000]


def test_one_count_with_no_room_for_the_cache_decides_for_all():
    rows = [(1_500, 500), (1_000, 2_000)]
    logged = [{"prompt_tokens": sent, "prompt_tokens_details": {"cached_tokens": hit}} for sent, hit in rows]
    assert through_gateway(*logged) == [2_000, 3_000]


@pytest.mark.parametrize(
    ("category", "output", "dollars"),
    [("cyber", 0, 0), (None, 0, 0), ("bio", 0, 0.3), ("cyber", 1000, 0.315), ("new_kind", 0, None)],
)
def test_a_refusal_before_any_output_is_billed_by_its_category(category, output, dollars):
    response = {"stop_reason": "refusal", "stop_details": {"category": category}}
    response["usage"] = {"input_tokens": 100_000, "output_tokens": output}
    totals = ctxprof.as_dict(ctxprof.profile([pair([user("Go")], {"content": []}, response=response)]))["totals"]
    assert (totals["peak_tokens"], totals["cost_usd"]) == (100_000, pytest.approx(dollars))


@pytest.mark.parametrize(
    ("category", "output", "billed"), [("cyber", 0, ["b"]), ("bio", 0, ["a", "b"]), ("cyber", 9, ["a", "b"])]
)
def test_the_window_of_a_fallback_is_that_of_the_model_that_answered(category, output, billed):
    declined = {"type": "message", "model": "a", "input_tokens": 130, "output_tokens": output}
    answered = {"type": "fallback_message", "model": "b", "input_tokens": 100, "output_tokens": 5}
    content = [{"type": "fallback", "trigger": {"category": category}}, {"type": "text", "text": "Hi"}]
    response = {"model": "a", "usage": {"input_tokens": 100, "output_tokens": 5, "iterations": [declined, answered]}}
    (thread,) = read([pair([user("Go")], {"content": content}, response=response)]).threads
    (turn,) = thread.turns
    assert (turn.model, turn.usage.prompt, [one.model for one in turn.billed]) == ("b", 100, billed)
    assert [block.text for block in thread.blocks] == ["Go", "Hi"]


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        ("reasoning_effort_changed", "effort_changed"),
        ("verbosity_changed", "settings_changed"),
        ("input_changed", "history_changed"),
    ],
)
def test_openai_names_the_cause_of_a_miss(reason, cause):
    line = responses_pair("r", [user("Go")], [item_says("Hi")])
    line["response"]["prompt_cache_diagnostics"] = {"type": "cache_miss", "reason": reason}
    assert read([line]).threads[0].turns[0].cache_cause == cause


def test_a_programs_output_is_a_tool_result():
    made = [
        {"type": "program", "call_id": "c", "code": "go()"},
        {"type": "program_output", "call_id": "c", "result": "rows"},
    ]
    log = [responses_pair("a", [user("Go")], made), responses_pair("b", [user("Go"), *made, user("More")], [])]
    assert window(read(log).threads[0], 1, "tool_call", "tool_result") == ["go()", "rows"]


def trajectory(agent, metrics, **more):
    steps = [{"source": "user", "message": "Go"}, {"source": "agent", "message": "Hi", "metrics": metrics}]
    return read({"schema_version": "ATIF-v1.7", "agent": {"name": agent}, "steps": steps, **more})


@pytest.mark.parametrize(
    ("agent", "sent", "made", "extra"),
    [
        ("opencode", 900, 30, {"cache_write_tokens": 100, "reasoning_tokens": 20}),
        ("openclaw", 900, 50, {"cache_write_tokens": 100}),
        ("pi", 1000, 50, {"cache_write_tokens": 100, "reasoning_tokens": 20}),
        ("kimi-cli", 1000, 50, {"input_cache_creation": 100}),
        (
            "claude-code",
            1000,
            50,
            {"cache_read_input_tokens": 400, "cache_creation": {"ephemeral_1h_input_tokens": 100}},
        ),
    ],
)
def test_harbors_converters(agent, sent, made, extra):
    metrics = {"prompt_tokens": sent, "cached_tokens": 400, "completion_tokens": made, "extra": extra}
    found = trajectory(agent, metrics).threads[0].turns[0].usage
    assert (counts(found), found.cache_write_1h) == ((500, 400, 100, 50), 100 if agent == "claude-code" else None)


def test_usage_that_only_the_total_of_a_trajectory_shows_is_a_gap():
    (gap,) = trajectory("goose", {"prompt_tokens": 100}, final_metrics={"total_prompt_tokens": 900}).gaps
    assert (gap.kind, gap.tokens) == ("calls", 800)


@pytest.mark.parametrize(
    "names",
    [
        ("gen_ai.usage.cache_read_tokens", "gen_ai.usage.cache_write_tokens"),
        ("gen_ai.usage.input_tokens.cached", "gen_ai.usage.input_tokens.cache_write"),
        ("gen_ai.usage.prompt_tokens_details.cached_tokens", "gen_ai.usage.cache_creation.input_tokens"),
        ("ai.usage.cachedInputTokens", "ai.usage.inputTokenDetails.cacheWriteTokens"),
    ],
)
def test_spans_in_any_spelling_with_their_tier_and_provider(names):
    attributes = dict(zip(names, (400, 100), strict=True)) | {
        "gen_ai.usage.input_tokens": 1000,
        "gen_ai.system": "openai",
    }
    attributes |= {"openai.response.service_tier": "flex", "openai.request.service_tier": "priority"}
    (turn,) = read([{"spanId": "1", "attributes": attributes}]).threads[0].turns
    assert (counts(turn.usage), turn.usage.modifiers, turn.provider) == ((500, 400, 100, 0), ("flex",), "openai")


@pytest.mark.parametrize(
    ("asked", "answered", "modifiers", "long"),
    [
        ({"service_tier": "flex"}, {}, ("flex",), None),
        ({"service_tier": "priority"}, {"service_tier": "default"}, (), None),
        ({"prompt_cache_options": {"ttl": "12h"}}, {}, ("ttl-12h",), None),
        ({"cache_control": {"type": "ephemeral", "ttl": "1h"}}, {}, (), 60),
    ],
)
def test_the_request_gives_the_terms_that_the_response_leaves_out(asked, answered, modifiers, long):
    logged = {"prompt_tokens": 100, "prompt_tokens_details": {"cache_write_tokens": 60}}
    (turn,) = read([pair([user("Go")], says("Hi"), response={"usage": logged} | answered, **asked)]).threads[0].turns
    assert (turn.usage.modifiers, turn.usage.cache_write_1h) == (modifiers, long)


def test_an_input_count_that_always_equals_the_cache_holds_it(tmp_path):
    log = ClaudeLog()
    for size, hit in ((20_000, 0), (20_700, 20_000), (21_400, 20_700)):
        log.user("Go on.")
        counts = {"input_tokens": size + 3, "cache_read_input_tokens": hit, "cache_creation_input_tokens": size - hit}
        log.reply(size, "Yes.", usage=counts)
    turns = read_path(log.save(tmp_path / "s.jsonl")).threads[0].turns
    assert [turn.usage.prompt for turn in turns] == [20_003, 20_703, 21_403]
