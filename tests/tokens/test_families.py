import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.model.session import Block, Image, Place
from ctxprof.tokens import counter_for
from ctxprof.tokens.families import family_of

VOCABULARIES = {
    "ctok 3.0": [
        "claude-3-5-haiku-20241022",
        "claude-3-opus-20240229",
        "claude-opus-4-20250514",
        "claude-sonnet-4@20250514",
        "claude-opus-4-1-20250805",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "anthropic/claude-4.5-sonnet",
        "claude-opus-4-6[1m]",
    ],
    "ctok 4.8": ["claude-opus-4-7", "anthropic/claude-opus-4.8", "claude-opus-4-10", "claude-fable-5", "Sonnet 5"],
    "o200k_base": ["gpt-4o-mini", "gpt-4.1", "o3", "openai/o4-mini", "gpt-5.3-codex", "codex-auto-review", "gpt-6"],
    "cl100k_base": ["gpt-4", "gpt-4-turbo", "gpt-3.5-turbo", "gpt-35-turbo"],
    None: [None, "", "sonnet", "opus[1m]", "claude-2.1", "gemini-2.5-pro", "deepseek-chat", "gpt-neo", "octopus-v2"],
}


@pytest.mark.parametrize(
    ("model", "vocabulary"), [(model, name) for name, models in VOCABULARIES.items() for model in models]
)
def test_model_names_lead_to_their_tokenizer(model, vocabulary):
    assert family_of(model).vocabulary == vocabulary


def test_a_borrowed_estimate_admits_a_wider_error():
    known = max(counter_for(model).error for model in ("claude-opus-4-6", "claude-opus-4-8", "gpt-5"))
    assert all(counter_for(model).error > 2 * known for model in ("gemini-2.5-pro", "deepseek-chat", "sonnet", None))


@pytest.mark.parametrize(
    ("model", "published"),
    [
        ("claude-opus-5", 286),
        ("claude-opus-4-8", 290),
        ("claude-opus-4-7", 675),
        ("claude-sonnet-5", 354),
        ("claude-haiku-4-5", 496),
        ("claude-opus-4-1", 313),
    ],
)
def test_the_tool_preamble_is_the_published_one(model, published):
    assert counter_for(model).tool_preamble == published


def image_size(model, *size):
    return counter_for(model).size_blocks([Block("user", "", Place("f"), images=(Image(*size),))])[0]


@pytest.mark.parametrize(
    ("model", "width", "height", "published"),
    [
        ("claude-sonnet-4-6", 1000, 1000, 1296),
        ("claude-sonnet-4-6", 1920, 1080, 1560),
        ("claude-sonnet-4-6", 2160, 3840, 1560),
        ("claude-opus-4-7", 1000, 1000, 1296),
        ("claude-opus-4-7", 1920, 1080, 2691),
        ("claude-opus-4-7", 3840, 2160, 4784),
        ("gpt-5.4", 1024, 1024, 1229),
        ("gpt-5-mini", 1280, 720, 1104),
        ("gpt-4o", 1024, 1024, 765),
        ("gpt-4o", 2048, 4096, 1105),
        ("gemini-2.5-pro", 300, 200, 258),
        ("gemini-2.5-pro", 960, 540, 1548),
        ("gemini-3.5-flash", 960, 540, 1120),
    ],
)
def test_images_cost_what_the_vendors_say(model, width, height, published):
    assert image_size(model, width, height) == published


@given(
    st.integers(0, 100_000), st.integers(0, 100_000), st.sampled_from(["claude-opus-4-7", "gpt-4o", "gpt-5.4", None])
)
def test_any_image_costs_something_and_no_more_than_the_cap(width, height, model):
    assert 0 < image_size(model, width, height) <= 4784
