"""A gateway can serve one model under another's name. The sizes here are what the second model's counter gives."""

import pytest

import ctxprof
from ctxprof.tokens import counter_for
from tests.helpers import ClaudeLog, tool_use

SOURCE = "def total_{n}(weight):\n    return round(weight * RATES['zone'], 2)  # Cents are rounded half up.\n"


def session(path, served, reminder=0):
    log, size = ClaudeLog(model="claude-sonnet-4-6"), 20_000
    log.user("Read them.")
    for step, lines in enumerate((40, 200, 90, 400)):
        text = "".join(SOURCE.format(n=f"{step}_{n}") for n in range(lines))
        log.reply(size, tool_use(f"c{step}", file_path=f"{step}.py"), output=50)
        log.result(f"c{step}", text)
        size += 50 + counter_for(served).count([text])[0] + 10 + reminder
    log.reply(size)
    return ctxprof.profile(log.save(path))


def test_growth_in_proportion_is_another_tokenizer_and_not_hidden_text(tmp_path):
    profile = session(tmp_path / "s.jsonl", "claude-opus-4-8")
    assert "4.7 and later" in profile.counter
    assert profile.totals.unlogged_growth_tokens < 0.01 * profile.totals.growth_tokens


@pytest.mark.parametrize("reminder", [0, 400, 1_500])
def test_text_that_comes_with_every_step_stays_unlogged(tmp_path, reminder):
    profile = session(tmp_path / "s.jsonl", "claude-sonnet-4-6", reminder)
    assert "before 4.7" in profile.counter
    assert profile.totals.unlogged_growth_tokens >= 0.4 * 4 * reminder
