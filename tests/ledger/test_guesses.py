import ctxprof
from tests.helpers import ClaudeLog, prose, tool_use


def blocks(log, tmp_path, segment):
    thread = ctxprof.profile(log.save(tmp_path / "s.jsonl")).session.threads[0]
    return [block for block in thread.blocks if block.segment == segment]


def test_only_a_removal_that_the_file_does_not_name_is_marked_as_a_guess(tmp_path):
    marks = []
    for cleared in ([], ["c"]):
        log = ClaudeLog()
        log.user("Go.")
        log.reply(3_000, tool_use("c"))
        log.result("c", prose(5_000))
        log.reply(8_050)
        log.record("system", subtype="microcompact_boundary", microcompactMetadata={"compactedToolIds": cleared})
        log.reply(3_060)
        marks += [(block.end, block.end_guessed) for block in blocks(log, tmp_path, "tool_result")]
    assert marks == [(2, True), (2, False)]


def test_thinking_is_a_guess_until_usage_sizes_it(tmp_path):
    log = ClaudeLog()
    log.user("Go.")
    for size, stop in ((900, "end_turn"), (1_400, None)):
        log.reply(size, {"type": "thinking", "signature": str(size) * 500}, output=500 if stop else 1, stop=stop)
    assert [block.size_guessed for block in blocks(log, tmp_path, "thinking")] == [False, True]


def test_the_growth_that_comes_with_a_pdf_is_its_size(tmp_path):
    log = ClaudeLog()
    log.user("Go.")
    log.reply(900, tool_use("c"))
    log.result(
        "c", [{"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "JVBE"}}]
    )
    log.reply(20_900)
    [result] = blocks(log, tmp_path, "tool_result")
    assert result.size_guessed and 19_900 < result.tokens < 20_000
