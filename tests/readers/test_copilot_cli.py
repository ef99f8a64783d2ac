import json

from ctxprof.readers import read
from ctxprof.readers.files.source import Source
from tests.helpers import ROOT
from tests.readers.agent_logs import sent, sizes

EVENTS = list(map(json.loads, (ROOT / "fixtures/formats/copilot-cli.jsonl").read_text().splitlines()))
ASKED = "Why does the quote test fail?"


def parse(events):
    return read(Source("test", value=events))


def event(type, **data):
    return {"type": type, "data": data}


def shutdown(requests, input, started=1):
    usage = {"inputTokens": input, "cacheReadTokens": input // 2, "outputTokens": 10 * requests}
    metrics = {"gpt-5.4": {"requests": {"count": requests}, "usage": usage}}
    return event("session.shutdown", sessionStartTime=started, modelMetrics=metrics)


def exchange(words):
    return [event("user.message", content=words), event("assistant.message", content="ok", outputTokens=10)]


def test_each_request_has_its_usage_with_the_cache_inside_the_input():
    session = parse(EVENTS)
    assert sizes(session) == [[3000, 3100, 3020], [3300], [2000]]
    assert [thread.kind for thread in session.threads] == ["main", "compaction", "subagent"]
    turn = session.threads[0].turns[1]
    assert (turn.usage.fresh, turn.usage.cache_read, turn.limit, turn.provider) == (200, 2900, 128000, "openai")
    assert (session.gaps, session.project) == ([], "/app")


def test_a_subagent_in_the_same_file_has_a_window_of_its_own():
    main, _, child = parse(EVENTS).threads
    assert (main.calls[1].delegation.thread, child.name, child.parent) == (child, "explore", main)
    assert sent(child, 0) == ["Find who calls quote()."]
    assert not any("a copy" in block.text for block in main.blocks)


def test_a_compaction_keeps_the_prompts_and_what_came_while_it_ran():
    during = next(index for index, one in enumerate(EVENTS) if one["type"] == "session.compaction_complete")
    events = [*EVENTS[:during], event("system.notification", content="Meanwhile."), *EVENTS[during:]]
    assert sent(parse(events).threads[0], 2)[-4:] == ["The fault is the surcharge.", ASKED, "Meanwhile.", "Thanks."]


def test_a_reply_in_chunks_is_one_request():
    chunks = [event("assistant.message", content=words, apiCallId="r") for words in "ab"]
    assert len(parse([event("user.message", content="go"), *chunks]).threads[0].turns) == 1


def test_older_totals_run_on_after_a_resume_and_are_billed_once():
    session = parse([*exchange("one"), shutdown(1, 1001), *exchange("two " * 50), shutdown(2, 2503)])
    first, second = session.threads[0].turns
    assert (first.reported, first.passes[0].output, second.model) == (False, 10, "gpt-5.4")
    assert first.passes[0].prompt < second.passes[0].prompt == 2503 - first.passes[0].prompt


def test_totals_beyond_the_logged_requests_are_a_gap():
    (gap,) = parse([*EVENTS[:-1], shutdown(7, 20_000)]).gaps
    assert (gap.kind, gap.count, gap.tokens) == ("calls", 2, 20_000 - 14_420)
