"""Among many rows some stand out by chance, so each is held to a share of the 5% (Bonferroni)."""

import pytest

from tests.compare.test_diff import diff, runs
from tests.helpers import ClaudeLog, prose, tool_use


def reading_five_files(folder, sizes):
    for number, words in enumerate(sizes):
        log = ClaudeLog()
        log.user("Go")
        log.reply(None, *(tool_use(name, name) for name in "abcde"))
        for name in "abcde":
            log.result(name, prose(words))
        log.reply(None)
        log.save(folder / f"{number}.jsonl")
    return folder


def test_each_of_five_rows_has_a_99_percent_interval(tmp_path):
    found = diff(
        reading_five_files(tmp_path / "a", [100, 200, 300]), reading_five_files(tmp_path / "b", [400, 500, 600])
    )
    low, high = found["totals"]["input_tokens"]["interval"]
    assert found["totals"]["input_tokens"]["verdict"] == "higher"
    assert [row["verdict"] for row in found["tools"]] == ["within noise"] * 5
    # A row is a fifth of the total. Student's t for four degrees of freedom is 2.776 at 95% and 4.604 at 99%.
    widths = [row["interval"][1] - row["interval"][0] for row in found["tools"]]
    assert widths == pytest.approx([(high - low) / 5 * 4.604 / 2.776] * 5, rel=0.01)


@pytest.mark.parametrize(("scenarios", "verdict"), [("ab", "lower"), ("abcdefghij", "within noise")])
def test_one_scenario_among_many_needs_stronger_evidence(tmp_path, scenarios, verdict):
    """From 3 of 3 to 0 of 3, Newcombe's interval ends at -1 + 1.414 z² / (3 + z²): -0.11 at 97.5%, +0.02 at 99.5%."""
    names = [name for name in scenarios for _ in range(3)]
    sizes = [1_000] * len(names)
    before = runs(tmp_path / "a", sizes, passed=len(names), scenarios=names)
    after = runs(tmp_path / "b", sizes, passed=len(names) - 3, scenarios=names)
    assert diff(before, after)["success_by_scenario"][-1]["verdict"] == verdict
