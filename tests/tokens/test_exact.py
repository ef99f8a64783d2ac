import json
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.errors import CtxprofError
from ctxprof.tokens import counter_for, exact
from tests.helpers import CASES, ROOT, run

TEXTS = json.loads((ROOT / "fixtures/tokens/texts.json").read_text(encoding="utf-8"))["texts"]


@pytest.fixture(autouse=True)
def forget_loaded_tokenizers():
    counter_for.cache_clear()
    exact.load.cache_clear()


@pytest.fixture
def offline(monkeypatch):
    """tiktoken may use a vocabulary that it has cached, but not download one."""
    load = pytest.importorskip("tiktoken.load")

    def refuse(address):
        raise ConnectionError(address)

    monkeypatch.setattr(load, "read_file", refuse)


@pytest.fixture
def gpt(offline):
    try:
        return counter_for("gpt-5", True)
    except CtxprofError:
        pytest.skip("tiktoken's vocabulary is not cached")


def test_openai_is_counted_by_tiktoken(gpt):
    assert gpt.count([one["text"] for one in TEXTS.values()]) == [one["tokens"]["gpt-5"] for one in TEXTS.values()]
    assert gpt.count(["", "<|endoftext|>"]) == [0, 7]


def test_cutting_a_long_text_leaves_tiktokens_count(gpt):
    import tiktoken

    text = (TEXTS["english"]["text"] + TEXTS["code"]["text"]) * 100
    assert gpt.count([text]) == [len(tiktoken.get_encoding("o200k_base").encode(text))]


def test_a_million_spaces_do_not_crash_tiktoken(gpt):
    assert gpt.count([" " * 1_000_000 + "a"]) == [pytest.approx(1_000_000 / 128, rel=0.01)]


@pytest.mark.parametrize("model", ["claude-sonnet-4-5", "claude-opus-4-8"])
def test_claude_is_counted_by_ctok(model):
    pytest.importorskip("ctok")
    counter = counter_for(model, True)
    assert "ctok" in counter.name
    assert counter.count([one["text"] for one in TEXTS.values()]) == [one["tokens"][model] for one in TEXTS.values()]


@given(st.lists(st.tuples(st.sampled_from([" ", "a", "ab cd ", "語"]), st.integers(0, 30_000)), max_size=4))
def test_a_tokenizer_gets_all_of_a_text_in_bounded_pieces(runs):
    text, pieces = "".join(unit * times for unit, times in runs), []
    exact.count([text], lambda piece: pieces.append(piece) or 1)
    assert "".join(pieces) == text
    assert all(0 < len(piece) <= 20_000 for piece in pieces)


@pytest.mark.parametrize(
    ("model", "cause"),
    [(None, "names none"), ("gemini-2.5-pro", "no tokenizer for gemini-2.5-pro"), ("sonnet", "unknown version")],
)
def test_a_model_with_no_real_tokenizer_is_refused(model, cause):
    with pytest.raises(CtxprofError, match=cause):
        counter_for(model, True)


@pytest.mark.parametrize(("python", "cause"), [((3, 11, 9), "Python 3.12 or later"), ((3, 13, 0), "`exact` extra")])
def test_tiktoken_never_stands_in_for_ctok(monkeypatch, python, cause):
    monkeypatch.setitem(sys.modules, "ctok", None)
    monkeypatch.setattr(exact, "sys", SimpleNamespace(version_info=python))
    with pytest.raises(CtxprofError, match=cause):
        counter_for("claude-opus-4-6", True)


def test_a_missing_extra_is_one_line_and_exit_2(monkeypatch):
    monkeypatch.setitem(sys.modules, "tiktoken", None)
    result = run(CASES / "codex-repeats.jsonl", "--exact")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.count("\n") == 1
    assert "needs tiktoken" in result.stderr


def test_an_unreachable_vocabulary_is_named(offline, monkeypatch, tmp_path):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("tiktoken.registry.ENCODINGS", {})
    with pytest.raises(CtxprofError, match=r"cl100k_base.*TIKTOKEN_CACHE_DIR"):
        counter_for("gpt-4", True)
