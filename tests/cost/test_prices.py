"""List prices change, so the expected values here come from genai-prices' own arithmetic."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import genai_prices
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from ctxprof.cost.charges import charges
from ctxprof.model.options import Options, Price
from ctxprof.model.session import Block, Session, Thread, Turn, Usage
from tests.sized_sessions import AT, bill_for

NOVEMBER = datetime(2026, 11, 1, tzinfo=UTC)
MODELS = ["claude-sonnet-4-5-20250929", "claude-opus-4-6", "claude-fable-5-1", "gpt-4o", "gpt-5.4", "gpt-5.6-sol"]
MODELS += ["gemini-2.5-pro", "deepseek-chat", "o3"]


def thread_of(model, usage, when=NOVEMBER, provider=None):
    turn = Turn(None, model, AT, usage, started=when.timestamp(), provider=provider)
    turn.input_tokens, turn.output_tokens = usage.prompt, usage.output
    return Thread("main", turns=[turn], blocks=[Block("user", "", AT, end=1, tokens=usage.prompt)])


def bill_of(model, usage, when=NOVEMBER, options=None, provider=None):
    thread = thread_of(model, usage, when, provider)
    return bill_for(Session("synthetic", threads=[thread]), options or Options())


def listed(model, usage, when=NOVEMBER, **request):
    counts = genai_prices.Usage(
        input_tokens=usage.prompt,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        cache_write_1h_tokens=usage.cache_write_1h or 0,
        output_tokens=usage.output,
        web_searches=usage.web_searches,
    )
    return float(genai_prices.calc_price(counts, model, genai_request_timestamp=when, **request).total_price)


@settings(max_examples=200)
@given(
    st.sampled_from(MODELS),
    st.tuples(*[st.integers(0, 150_000) | st.sampled_from([0, 1, 100_000, 136_000])] * 5),
    st.datetimes(datetime(2025, 1, 1), datetime(2027, 6, 1), timezones=st.just(UTC)),
)
def test_a_request_costs_what_genai_prices_says(model, counts, when):
    fresh, read, short, long, output = counts
    usage = Usage(fresh, read, short + long, output, long if model.startswith("claude") else None)
    assert bill_of(model, usage, when).total == approx(listed(model, usage, when))


@pytest.mark.parametrize(
    ("model", "when"),
    [("claude-opus-4-6", f"2026-03-{day}") for day in ("12T23:59", "13T00:00")]
    + [("deepseek-chat", f"2025-06-01T{hour}") for hour in ("00:29", "00:30", "16:29", "16:30")],
)
def test_prices_change_on_the_listed_day_and_hour(model, when):
    usage, moment = Usage(300_000), datetime.fromisoformat(f"{when}Z")
    assert bill_of(model, usage, moment).total == approx(listed(model, usage, moment))


@pytest.mark.parametrize(
    ("model", "modifier", "context"),
    [
        ("claude-opus-4-8", "fast", {"speed": "fast"}),
        ("claude-opus-4-8", "batch", {"processing": "batch"}),
        ("gpt-5.4", "priority", {"service_tier": "priority"}),
        ("gpt-6.2-sol", "ultrafast", {"service_tier": "ultrafast"}),
        ("gpt-5.4", "flex", {"service_tier": "flex"}),
    ],
)
def test_logged_settings_change_the_price(model, modifier, context):
    usage = Usage(1_000, 20_000, 0, 500, modifiers=(modifier,))
    assert bill_of(model, usage).total == approx(listed(model, usage, price_context=context))
    assert bill_of(model, usage).total != approx(listed(model, usage))


def test_us_only_inference_costs_a_tenth_more():
    usage = Usage(1_000, 20_000, 3_000, 500, modifiers=("us",))
    assert bill_of("claude-opus-4-8", usage).total == approx(1.1 * listed("claude-opus-4-8", usage))


def test_sonnet_4_has_its_long_context_tier():
    assert bill_of("claude-sonnet-4-20250514", Usage(250_000, output=2_000)).total == approx(1.5 + 0.045)


def test_a_setting_with_no_listed_price_is_unknown():
    bill = bill_of("claude-3-5-haiku-20241022", Usage(1_000, modifiers=("fast",)))
    assert (bill.total, bill.unpriced_models) == (None, ["claude-3-5-haiku-20241022 (fast)"])


@pytest.mark.parametrize(
    ("model", "usage"),
    [
        ("gpt-5.4", Usage(1_000, modifiers=("a-tier-of-next-year",))),
        ("gpt-5.4", Usage(1_000, modifiers=("us",))),
        ("gpt-5.6-sol", Usage(cache_write=1_000, modifiers=("ttl-90h",))),
        ("gpt-4o", Usage(cache_write=1_000, cache_write_1h=1_000)),
    ],
)
def test_what_is_not_understood_never_has_the_standard_price(model, usage):
    assert bill_of(model, usage).total is None


def test_the_usual_tier_has_the_standard_price():
    assert bill_of("gpt-4o", Usage(1_000, modifiers=("Default",))).total == approx(listed("gpt-4o", Usage(1_000)))


@pytest.mark.parametrize(
    ("model", "logged", "seller"),
    [
        ("openai/gpt-oss-120b", "groq", "groq"),
        ("openai/gpt-oss-120b", "api.groq.com", "groq"),
        ("openai/gpt-oss-120b", "https://openrouter.ai/api/v1", "openrouter"),
        ("gpt-4o", "azure-openai-responses", "azure"),
        ("claude-sonnet-4-5", "google-vertex-anthropic", "google"),
        ("us.openai.gpt-6-sol", None, "aws"),
        ("gpt-4o", "my-proxy", "openai"),
        ("claude-sonnet-4-5", "openai", "anthropic"),
    ],
)
def test_the_logged_provider_chooses_the_list_if_it_sells_the_model(model, logged, seller):
    expected = genai_prices.calc_price(
        genai_prices.Usage(input_tokens=1_000), model, provider_id=seller, genai_request_timestamp=NOVEMBER
    )
    [charge] = charges(thread_of(model, Usage(1_000), provider=logged), Options())
    assert (sum(charge.dollars), charge.price_list) == (approx(float(expected.total_price)), expected.provider.name)


def test_a_self_hosted_model_has_no_list_price():
    assert bill_of("deepseek-chat", Usage(1_000), provider="ollama").total is None


def test_web_searches_are_charged_also_beside_a_users_own_price():
    usage = Usage(1_000, web_searches=3)
    assert bill_of("claude-opus-4-8", usage).total == approx(listed("claude-opus-4-8", usage))
    own = bill_of("claude-opus-4-8", usage, options=Options(prices={"*": Price(0, 0)}))
    assert own.total == approx(listed("claude-opus-4-8", Usage(web_searches=3)))


@pytest.mark.parametrize(
    ("logged", "model", "provider"),
    [
        ("litellm_proxy/claude-sonnet-4-20250514", "claude-sonnet-4-20250514", None),
        ("openai/gpt-4o", "gpt-4o", None),
        ("models/gemini-2.5-pro", "gemini-2.5-pro", None),
        ("claude-opus-4-6[1m]", "claude-opus-4-6", None),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "aws"),
    ],
)
def test_names_are_found_behind_a_routers_prefix(logged, model, provider):
    usage = Usage(1_000, output=100)
    assert bill_of(logged, usage).total == approx(listed(model, usage, provider_id=provider))


def test_a_users_price_for_the_model_comes_before_that_for_all():
    options = Options(prices={"*": Price(1, 1), "gpt-4o": Price(7, 1)})
    assert bill_of("gpt-4o", Usage(0, 1_000_000), options=options).total == approx(7)
    assert bill_of(None, Usage(1_000_000), options=options).total == approx(1)


PROBE = """
import sys
from ctxprof.cost.listing_cache import listing
print(listing("gpt-4o", None, ()), listing("a-private-name", "a-private-name", ()))
print("genai_prices" in sys.modules)
"""


def look_up_in_a_new_process(home, **variables):
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(home)) | variables
    done = subprocess.run([sys.executable, "-c", PROBE], env=os.environ | folders, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    answer, imported = done.stdout.splitlines()
    return answer, imported == "True"


def test_the_disk_cache_spares_the_import_and_never_changes_the_answer(tmp_path):
    answer, imported = look_up_in_a_new_process(tmp_path)
    assert imported
    assert look_up_in_a_new_process(tmp_path) == (answer, False)

    [file] = tmp_path.rglob("prices")
    assert b"a-private-name" not in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(b"128000", b"999000"))
    assert look_up_in_a_new_process(tmp_path) == (answer, True)
    assert look_up_in_a_new_process(file) == (answer, True)  # no folder can be made inside a file


def test_the_disk_cache_notices_an_upgrade_that_keeps_every_date(tmp_path):
    packages = tmp_path / "packages"
    shutil.copytree(Path(genai_prices.__file__).parent, packages / "genai_prices")
    path = os.pathsep.join([str(packages), *sys.path])
    assert [look_up_in_a_new_process(tmp_path, PYTHONPATH=path)[1] for _ in range(2)] == [True, False]
    (packages / "genai_prices-99.dist-info").mkdir()
    (packages / "genai_prices-99.dist-info/METADATA").write_text("Name: genai-prices\nVersion: 99\n")
    assert look_up_in_a_new_process(tmp_path, PYTHONPATH=path)[1]


def test_a_tier_at_the_end_of_a_models_name_is_a_setting():
    usage = Usage(1_000, output=100)
    fast = listed("claude-opus-4-8", usage, price_context={"speed": "fast"})
    assert bill_of("anthropic/claude-opus-4.8-fast", usage).total == approx(fast)
    assert bill_of("claude-opus-4-8-flex", usage).total is None


def test_a_coding_agent_that_logs_no_usage_is_taken_to_use_the_cache():
    thread = Thread("main", turns=[Turn(None, "gpt-4o", AT, input_tokens=size) for size in (9_000, 10_000)])
    reads = [[one.read for one in charges(thread, Options(), coding_agent=known)] for known in (True, False)]
    assert reads == [[0, 9_000], [0, 0]]
