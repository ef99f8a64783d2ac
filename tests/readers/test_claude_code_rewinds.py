import pytest

import ctxprof
from tests.helpers import ClaudeLog, prose

LONG = prose(5_000)


@pytest.mark.parametrize(("size", "went_back"), [(6_020, True), (6_005, True), (6_004, False), (950, False)])
@pytest.mark.parametrize("kind", ["prompt", "reminder"])
def test_a_parent_from_before_a_compaction_is_a_rewind_only_if_the_old_history_was_sent(size, went_back, kind):
    """The old history is a request of 6,000 tokens and its reply of 5."""
    log = ClaudeLog()
    log.user(LONG)
    old = log.reply(6_000, "Read it")
    log.record("system", subtype="compact_boundary", parentUuid=None)
    log.user("Summary", isCompactSummary=True)
    log.user("Next", parentUuid=old, isMeta=kind == "reminder")
    log.reply(size)
    thread = ctxprof.profile(log.records).session.threads[0]
    sent = [block.text for block in thread.window(1) if block.segment != "unlogged"]
    assert sent == ([LONG, "Read it", "Next"] if went_back else ["Summary", "Next"])
