import pytest

from ctxprof.readers import read, read_path
from ctxprof.readers.files.source import Source
from tests.helpers import ROOT
from tests.readers.agent_logs import START, sent, sizes


def at(offset):
    return (START + offset) * 1000


def text(words, **more):
    return {"type": "text", "text": words, **more}


def user(id, *parts):
    return {"info": {"id": id, "role": "user", "time": {"created": at(1)}}, "parts": list(parts)}


def tokens(size, **more):
    return {"input": size // 2, "output": 10, "reasoning": 0, "cache": {"read": size // 4, "write": size // 4}, **more}


def step(size, *parts, **more):
    return [{"type": "step-start"}, *parts, {"type": "step-finish", "tokens": tokens(size, **more)}]


def reply(id, parts, offset=2, **info):
    head = {"id": id, "role": "assistant", "modelID": "gpt-5.4", "time": {"created": at(offset)}, "tokens": tokens(8)}
    return {"info": head | info, "parts": parts}


def tool(name="bash", **state):
    return {"type": "tool", "callID": "c", "tool": name, "state": {"status": "completed", "output": "out", **state}}


def export(*messages, id="ses_1", **info):
    return {"info": {"id": id, "time": {"created": at(0)}, **info}, "messages": list(messages)}


def parse(*exports):
    return read(Source("test", value=list(exports)))


def test_each_step_is_a_request_and_its_results_reach_the_next():
    prompt = user("u", text("go"), text("hidden", ignored=True))
    session = parse(export(prompt, reply("r", step(1000, tool(metadata={"exit": 2})) + step(1100, text("ok")))))
    thread = session.threads[0]
    assert sizes(session) == [[1000, 1100]] and thread.calls[0].exit_code == 2
    assert sent(thread, 0) == ["go"] and sent(thread, 1) == ["go", "", "out"]


@pytest.mark.parametrize(("total", "output"), [(1014, 14), (None, 14), (1010, 10)])
def test_the_total_tells_whether_reasoning_is_inside_the_output(total, output):
    session = parse(export(reply("r", step(1000, text("ok"), reasoning=4, total=total))))
    assert session.threads[0].turns[0].usage.output == output


def test_a_reply_that_failed_without_usage_is_not_a_turn():
    failed = reply("f", [text("half")], tokens=tokens(0), error={"name": "MessageAbortedError"})
    assert sizes(parse(export(failed, reply("r", step(1000, text("ok")))))) == [[1000]]


def test_a_pruned_result_leaves_at_the_time_it_was_pruned():
    replies = [reply("b", step(1100), 5), reply("c", step(1000), 20)]
    thread = parse(export(reply("a", step(1000, tool(time={"compacted": at(10)}))), *replies)).threads[0]
    assert "out" in sent(thread, 1) and sent(thread, 2) == ["", "[Old tool result content cleared]"]


def test_compaction_keeps_the_tail_and_its_own_call_is_a_thread():
    before = [user("u1", text("one")), reply("r1", step(1000, text("1"))), user("u2", text("two"))]
    compaction = [
        user("u3", {"type": "compaction", "tail_start_id": "u2"}),
        reply("s", step(800, text("S")), summary=True),
    ]
    session = parse(export(*before, *compaction, reply("r2", step(400))))
    assert sizes(session) == [[1000, 400], [800]] and sent(session.threads[0], 1) == ["S", "two"]


def test_a_fork_inherits_the_messages_older_than_itself():
    messages = reply("old", step(1000, text("1")), -50), reply("new", step(1100))
    assert sizes(parse(export(*messages, title="Fix it (fork #1)"))) == [[1100]]


def test_a_joined_subagent_export_rolls_up():
    launch = tool("task", input={"prompt": "Look.", "description": "scout"}, metadata={"sessionId": "ses_2"})
    child = export(reply("k", step(700), 6), id="ses_2", parentID="ses_1", time={"created": at(5)})
    main, thread = parse(child, export(reply("r", step(1000, launch)))).threads
    assert (thread.parent, main.calls[0].delegation.thread, main.calls[0].delegation.answer) == (main, thread, "out")


def test_of_two_exports_of_one_session_the_later_counts():
    first = reply("a", step(1000))
    assert sizes(parse(export(first), export(first, reply("b", step(1100))))) == [[1000, 1100]]


def test_messages_older_than_their_session_are_a_forks_copy_whatever_its_title():
    session = parse(export(reply("a", step(1000)), reply("b", step(1100), 9), title="renamed", time={"created": at(5)}))
    assert (sizes(session), session.threads[0].kind, session.gaps) == ([[1100]], "fork", [])


def test_the_second_generation_and_the_title_call_that_only_its_total_shows():
    session = read_path(ROOT / "fixtures/formats/opencode-2.json")
    assert (sizes(session), session.project) == ([[3000, 3070, 3020], [3200]], "/app")
    assert sent(session.threads[0], 2) == ["The fault is the surcharge.", "Thanks."]
    assert [(gap.kind, gap.tokens) for gap in session.gaps] == [("side_calls", 400)]
