import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.tokens import counter_for
from tests.helpers import ROOT

TEXTS = json.loads((ROOT / "fixtures/tokens/texts.json").read_text(encoding="utf-8"))["texts"]
MODELS = ("claude-sonnet-4-5", "claude-opus-4-8", "gpt-5")
any_text = st.text(st.characters(exclude_categories=())) | st.sampled_from(["", "\0", "\ud83d", "語" * 40_000])


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", TEXTS)
def test_a_short_text_is_close_to_the_real_tokenizer(kind, model):
    (size,) = counter_for(model).count([TEXTS[kind]["text"]])
    assert size == pytest.approx(TEXTS[kind]["tokens"][model], rel=0.12)


@pytest.mark.parametrize("model", MODELS)
def test_errors_cancel_over_mixed_text(model):
    sizes = counter_for(model).count([sample["text"] for sample in TEXTS.values()])
    assert sum(sizes) == pytest.approx(sum(sample["tokens"][model] for sample in TEXTS.values()), rel=0.03)


@pytest.mark.parametrize(
    ("character", "real"), [(" ", (3127, 3127, 393)), ("\n", (394, 1565, 3127)), ("=", (784, 3127, 783))]
)
def test_a_long_run_is_as_cheap_as_it_really_is(character, real):
    sizes = [counter_for(model).count([f"a{character * 50_000}b"])[0] for model in MODELS]
    assert sizes == pytest.approx(real, rel=0.1)


@pytest.mark.parametrize(
    ("text", "real"),
    [
        ("".join(f"{mark} Sending files..." + "\b" * 18 for mark in "|/-\\") * 100, 8800),
        ("".join(f"\x1b[2K\x1b[1G\x1b[36m{mark}\x1b[39m Fetching metadata" for mark in "⠋⠙⠹⠸⠼⠴") * 60, 7920),
        ("".join(f"\r{done:3}%|{'█' * (done // 3):<33}| {done}/100" for done in range(100)), 1571),
        ("\n".join(str(row * 7919 % 100_000) for row in range(2000)), 5976),
    ],
    ids=["backspaces", "colours", "bars", "numbers"],
)
def test_terminal_output_is_close_to_tiktoken(text, real):
    assert counter_for("gpt-5").count([text]) == [pytest.approx(real, rel=0.15)]


@given(st.lists(any_text, max_size=8), st.sampled_from(MODELS))
def test_a_size_does_not_depend_on_the_batch(texts, model):
    count = counter_for(model).count
    assert count(texts) == [count([text])[0] for text in texts]


@given(any_text, st.sampled_from(MODELS))
def test_only_an_empty_text_is_free(text, model):
    (size,) = counter_for(model).count([text])
    assert type(size) is int
    assert size > 0 if text else size == 0


def test_a_huge_text_is_counted_in_little_memory():
    counter, line = counter_for("gpt-5"), TEXTS["english"]["text"] + "\n"
    (one,) = counter.count([line * 10])
    huge = line * 20_000
    tracemalloc.start()
    (size,) = counter.count([huge])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == pytest.approx(one * 2_000, rel=0.01)
    assert peak < len(huge) / 4
