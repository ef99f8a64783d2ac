import base64
import json

import pytest

from ctxprof.readers.formats.request_log import streams
from tests.readers.api_logs import MODEL, pair, read, says, shape, user, window

REQUEST = {"model": MODEL, "messages": [user("Hi")]}
RESPONSE = {"id": "m1", "type": "message", "usage": {"input_tokens": 12, "output_tokens": 3}, **says("Hello")}
COMPLETION = {"choices": [{"message": {"content": "Hello"}}], "usage": {"prompt_tokens": 12}}
STREAM = [
    {
        "type": "message_start",
        "message": {"id": "m1", "content": [], "usage": {"input_tokens": 12, "output_tokens": 1}},
    },
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Hel"}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "lo"}},
    {
        "type": "message_delta",
        "delta": {"stop_reason": "end_turn"},
        "usage": {"output_tokens": 3, "input_tokens": None},
    },
]


def sse(events):
    return "".join(f"event: x\r\ndata: {json.dumps(event)}\r\n\r\n" for event in events) + "data: [DONE]\r\n"


def streamed(events):
    return {"request": {"url": "/v1/messages", "body": REQUEST}, "response": {"body_raw": sse(events)}}


def blob(name):
    return {"__claude_tap_blob_ref__": {"hash": name}}


CONTAINERS = {
    "plain": {"request": REQUEST, "response": RESPONSE},
    "bodies as text": {"request_body": json.dumps(REQUEST), "response_body": json.dumps(RESPONSE)},
    "claude-trace": streamed(STREAM),
    "claude-tap": {
        "request": {"path": "/v1/messages", "body": REQUEST},
        "response": {"status": 200, "body": None, "sse_events": [{"event": "x", "data": one} for one in STREAM]},
    },
    "claude-tap bundle": {
        "__claude_tap_compact_trace__": {"version": 1},
        "records": [{"record": {"request": {"body": {"messages": [blob("h")]}}, "response": {"body": RESPONSE}}}],
        "blobs": {"h": {"payload": user("Hi")}},
    },
    "har": {
        "log": {
            "entries": [
                {"request": {"url": "https://example.com/"}, "response": {"status": 200, "content": {"text": "<p>"}}},
                {
                    "request": {"url": "https://example.com/v1/messages", "postData": {"text": json.dumps(REQUEST)}},
                    "response": {
                        "status": 200,
                        "content": {"encoding": "base64", "text": base64.b64encode(sse(STREAM).encode()).decode()},
                    },
                },
            ]
        }
    },
    "litellm": REQUEST | {"response": COMPLETION},
    "stored completion": REQUEST | COMPLETION,
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_same_turn(name):
    (thread,) = read(CONTAINERS[name]).threads
    assert [turn.usage.prompt for turn in thread.turns] == [12]
    assert [block.text for block in thread.blocks] == ["Hi", "Hello"]


def test_only_answered_model_calls_are_turns_and_each_counts_once():
    good = pair([user("Hi")], says("Hello"), "m1")
    sent = good["request"]
    log = [
        {"request": sent | {"url": "/v1/messages/count_tokens"}, "response": {"body": {"input_tokens": 9}}},
        {"request": {"url": "/v1/embeddings", "body": {"input": "Hi"}}, "response": {"body": {"data": []}}},
        {"request": sent, "response": {"status_code": 529, "body": {"type": "error", "error": {"type": "overloaded"}}}},
        {"request": sent, "response": {"status_code": 502, "body_raw": "<html>"}},
        {"request": sent, "response": {"status_code": 200, "body_raw": sse([{"type": "error", "error": {"a": 1}}])}},
        {"request": sent, "response": None},
        good,
        good,
        {"request": {"url": "/v1/messages/m1"}, "response": good["response"]},
    ]
    session = read(log)
    assert (shape(session), session.skipped.total(), session.diagnostics) == ([1], 6, [])


def test_headers_stay_out_of_the_session():
    record = pair([user("Hi")], says("Hello"))
    record["request"]["headers"] = record["response"]["headers"] = {"x-api-key": "hunter2"}
    session = read(record)
    assert session.threads[0].turns[0].reply == record["response"]["body"]
    assert "hunter2" not in repr(session)


def test_a_stream_that_was_cut_is_a_turn_whose_output_is_a_lower_bound():
    whole, cut = (read(streamed(events)).threads[0].turns[0] for events in (STREAM, STREAM[:3]))
    assert (whole.usage.output, whole.output_final, cut.usage.prompt, cut.output_final) == (3, True, 12, False)


def test_a_streams_opening_usage_is_the_window_when_the_last_sums_passes():
    summed = {"type": "message_delta", "usage": {"input_tokens": 9000, "server_tool_use": {"web_search_requests": 1}}}
    (turn,) = read(streamed([*STREAM, summed])).threads[0].turns
    assert (turn.usage.prompt, turn.billed_input_tokens) == (12, 9000)


def test_streamed_arguments_are_joined():
    anthropic = [
        STREAM[0],
        {"type": "content_block_start", "index": 0, "content_block": {"type": "tool_use", "name": "f", "input": {}}},
        *({"type": "content_block_delta", "index": 0, "delta": {"partial_json": text}} for text in ('{"a"', ": 1}")),
    ]
    assert streams.assemble(anthropic)["content"][0]["input"] == {"a": 1}
    pieces = [
        {"index": 0, "id": "a", "function": {"name": "f", "arguments": '{"a"'}},
        {"index": 1, "id": "b", "function": {"name": "g", "arguments": "{}"}},
        {"index": 0, "function": {"arguments": ": 1}"}},
    ]
    chunks = [{"choices": [{"index": 0, "delta": {"tool_calls": [piece]}}], "usage": None} for piece in pieces]
    (thread,) = read(streamed([*chunks, {"choices": [], "usage": {"prompt_tokens": 12}}])).threads
    assert [(call.id, call.name, call.arguments) for call in thread.calls] == [("a", "f", {"a": 1}), ("b", "g", {})]
    assert thread.turns[0].usage.prompt == 12


def test_a_responses_stream_may_leave_its_items_out_of_the_last_snapshot():
    done = {"type": "response.output_item.done", "item": {"type": "function_call", "call_id": "a", "name": "f"}}
    last = {"type": "response.completed", "response": {"output": [], "usage": {"input_tokens": 12}}}
    assert [call.name for call in read(streamed([done, last])).threads[0].calls] == ["f"]


@pytest.mark.parametrize(
    "record",
    [
        CONTAINERS["plain"] | {"timestamp": "2026-01-01T00:00:04Z", "duration_ms": 4000},
        CONTAINERS["litellm"] | {"timestamp": 1767225604.0, "latency_sec": 4.0},
        CONTAINERS["litellm"] | {"startTime": 1767225600.0, "endTime": 1767225604.0},
        CONTAINERS["plain"] | {"startedDateTime": "2026-01-01T00:00:00Z", "time": 4000.0},
        {
            "request": {"timestamp": 1767225600.0, "body": REQUEST},
            "response": {"timestamp": 1767225601.0, "body_raw": sse(STREAM)},
            "logged_at": "2026-01-01T00:00:04Z",
        },
    ],
)
def test_times(record):
    (turn,) = read(record).threads[0].turns
    assert (turn.started, turn.ended) == (1767225600, 1767225604)


def test_history_before_the_first_logged_request_is_context():
    (thread,) = read(pair([user("1"), says("One"), user("2")], says("Two"))).threads
    assert (len(thread.turns), window(thread, 0)) == (1, ["1", "One", "2"])
