from ctxprof.readers import read, read_path
from ctxprof.readers.files.source import Source
from tests.helpers import save
from tests.readers.agent_logs import gemini_header, gemini_reply, gemini_user, sent, sizes

OPENING = [gemini_header(), gemini_user("u1", "one"), gemini_reply("r1", "1", 1000)]


def parse(*records):
    return read(Source("test", value=list(records)))


def response(text):
    return [{"functionResponse": {"id": "c1", "name": "read_file", "response": {"output": text}}}]


def calling(text="body", **more):
    call = {"id": "c1", "name": "read_file", "args": {"file_path": "a"}, "result": response(text), "status": "success"}
    return gemini_reply("r2", "", 1100, toolCalls=[call | more])


def test_cached_tokens_are_inside_the_input_and_thoughts_are_outside_the_output():
    tokens = {"cached": 600, "output": 5, "thoughts": 40, "tool": 70}
    turn = parse(gemini_header(), gemini_reply("r", "ok", 1000, tokens=tokens)).threads[0].turns[0]
    assert (turn.usage.fresh, turn.usage.cache_read, turn.usage.output, turn.usage.reasoning) == (400, 600, 45, 40)
    assert turn.billed_input_tokens == 1070


def test_the_document_and_the_change_log_agree():
    end = gemini_reply("r3", "3", 1200)
    document = parse(gemini_header(messages=[*OPENING[1:], {"type": "info", "content": "on screen"}, calling(), end]))
    draft = gemini_reply("r2", "", 7)
    log = parse(*OPENING, draft, {"$set": {"lastUpdated": "x"}}, calling(), gemini_user("u2", response("body")), end)
    for session in (document, log):
        assert sizes(session) == [[1000, 1100, 1200]]
        assert sent(session.threads[0], 2) == ["one", "1", "file_path: a", "body"]
        assert len(session.threads[0].calls) == 1


def test_thoughts_are_sent_back_only_with_a_call():
    thinking = {"tokens": {"input": 1100, "thoughts": 50}}
    thread = parse(*OPENING[:2], OPENING[2] | thinking, calling() | thinking, gemini_reply("r3", "3", 1200)).threads[0]
    assert [block.end - block.start for block in thread.blocks if block.segment == "thinking"] == [0, 1]


def test_a_rewind_keeps_the_spend_and_cuts_the_history():
    undone = [gemini_user("u2", "two"), gemini_reply("r2", "2", 1100), {"$rewindTo": "u2"}]
    session = parse(*OPENING, *undone, {"$set": {"messages": OPENING[1:]}}, gemini_reply("r3", "3", 1050))
    assert sizes(session) == [[1000, 1100, 1050]] and sent(session.threads[0], 2) == ["one", "1"]
    assert [one.kind for one in session.threads[0].compactions] == ["rewind"]


def test_resuming_restates_the_history_and_changes_nothing():
    restated = OPENING[2] | {"content": [{"text": "hm", "thought": True}, {"text": "1"}]}
    thread = parse(*OPENING, {"$set": {"messages": [OPENING[1], restated]}}, gemini_reply("r2", "2", 1100)).threads[0]
    assert [(block.text, block.start) for block in thread.blocks] == [("one", 0), ("1", 1), ("2", 2)]
    assert not thread.compactions


def test_compression_keeps_a_summary_and_the_newest_messages():
    said = {"id": "n2", "type": "gemini", "content": [{"text": "Got it."}]}
    new = [gemini_user("n1", "summary"), said, gemini_user("n3", "two")]
    before = [*OPENING, gemini_user("u2", "two")]
    thread = parse(*before, {"$set": {"messages": new}}, gemini_reply("r2", "2", 600)).threads[0]
    assert sent(thread, 1) == ["summary", "Got it.", "two"]
    assert [block.segment for block in thread.blocks if block.text == "summary"] == ["system"]
    assert [one.kind for one in thread.compactions] == ["full"]


def test_a_masked_result_replaces_only_itself():
    masked = {"$set": {"messages": [*OPENING[1:], calling("masked")]}}
    thread = parse(*OPENING, calling(), gemini_reply("r3", "", 1200), masked, gemini_reply("r4", "", 1150)).threads[0]
    assert sent(thread, 2)[-1] == "body" and sent(thread, 3) == ["one", "1", "file_path: a", "masked"]
    assert thread.calls[0].result.text == "body"
    assert [one.kind for one in thread.compactions] == ["partial"]


def test_zero_usage_is_not_reported_and_the_clis_own_messages_are_not_turns():
    own = {"id": "s", "type": "gemini", "content": [{"text": "Binary content received."}], "tokens": None}
    command = {"id": "c", "type": "user", "content": "/stats"}
    session = parse(*OPENING, own, command, gemini_reply("r2", "2", 0))
    assert sizes(session) == [[1000, None]] and "/stats" not in sent(session.threads[0], 1)


def test_joined_sessions_are_threads_of_their_own():
    assert sizes(parse(*OPENING, gemini_header("g2"), *OPENING[1:])) == [[1000], [1000]]


def test_a_subagent_rolls_up(tmp_path):
    launch = calling(
        "Report.", name="invoke_agent", args={"agent_name": "scout", "prompt": "Look around."}, agentId="k"
    )
    save(tmp_path / "g1" / "k.jsonl", [gemini_header("k", kind="subagent"), gemini_reply("x", "Report.", 700)])
    main, child = read_path(save(tmp_path / "session-1.jsonl", [*OPENING, launch])).threads
    run = main.calls[0].delegation
    assert (child.parent, run.thread, run.prompt, run.answer) == (main, child, "Look around.", "Report.")


def test_a_patch_that_follows_a_summary_is_a_compression():
    stamp, thanks = {"$set": {"lastUpdated": "now"}}, {"id": "t", "type": "gemini", "content": [{"text": "Noted."}]}
    rewrite = [
        gemini_user("s", "summary"),
        thanks,
        {"$patch": {"removeIds": ["u1", "r1"], "orderIds": ["s", "t", "u2"]}},
    ]
    session = parse(*OPENING, gemini_user("u2", "two"), stamp, *rewrite, gemini_reply("r3", "3", 900))
    assert sent(session.threads[0], 1) == ["summary", "Noted.", "two"]
    assert [gap.kind for gap in session.gaps] == ["side_calls"]


def test_a_patch_masks_an_old_result_and_the_newest_is_sent_once():
    patch = {"$patch": {"updates": [{"id": "u1", "content": [{"text": "masked"}]}]}}
    later = [gemini_user("u2", response("body")), gemini_reply("r3", "3", 1200)]
    window = sent(parse(*OPENING, calling(), patch, *later).threads[0], 2)
    assert (window.count("body"), "masked" in window, "one" in window) == (1, True, False)


def test_a_time_stamp_that_follows_no_change_shows_a_removed_message():
    stamp = {"$set": {"lastUpdated": "now"}}
    assert parse(*OPENING, stamp).gaps == []
    assert [gap.kind for gap in parse(*OPENING, stamp, stamp).gaps] == ["records"]


def test_a_subagent_that_reached_its_goal_has_handed_back_in_its_file(tmp_path):
    launch = calling("Termination Reason: GOAL", name="invoke_agent", args={"prompt": "Look around."}, agentId="k")
    save(tmp_path / "g1" / "k.jsonl", [gemini_header("k", kind="subagent"), gemini_reply("x", "Hm.", 700)])
    assert [gap.kind for gap in read_path(save(tmp_path / "session-1.jsonl", [*OPENING, launch])).gaps] == ["records"]
