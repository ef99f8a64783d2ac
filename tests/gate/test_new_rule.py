"""A waste rule needs only its function and its place in the list."""

from ctxprof import waste
from ctxprof.model.rule import rule
from ctxprof.waste.claims import LineClaim
from tests.helpers import CASES, run


@rule("redundant", "Ask less.")
def wordy(inspection):
    """Every prompt."""
    claims = [
        LineClaim(block, range(len(inspection.texts[block].lines)), range(block.start, block.end), block, "A prompt.")
        for block in inspection.blocks
        if block.segment == "user"
    ]
    return inspection.items_from(wordy, claims)


def test_the_gate_counts_it_and_gives_its_fix(monkeypatch):
    monkeypatch.setattr(waste, "RULES", (wordy,))
    done = run("check", CASES / "warm-cache.jsonl", "--max-redundant", "0")
    assert done.exit_code == 1
    assert "wordy: user: prompt" in done.stdout
    assert "fix: Ask less." in done.stdout
