"""What a log of requests lacks is a gap, and what loses nothing is not. All inputs are synthetic."""

import pytest

from ctxprof.readers.content import images
from tests.readers.api_logs import pair, read, result, run, says, shape, user, uses

ANSWERED = pair([user("Name this chat")], says("Rates"))
LONG = [user("Check the rates. " * 50)]
PDF = {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "QUJD"}}


def gaps(records):
    return [(gap.kind, gap.tokens) for gap in read(records).gaps]


def failed(history, status, message):
    return pair(history, {}) | {"response": {"status_code": status, "body": {"error": {"message": message}}}}


@pytest.mark.parametrize(
    ("status", "message", "tokens"),
    [
        (400, "prompt is too long: 213,000 tokens > 200000 maximum", 213_000),
        (400, "The maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.", 9_000),
        (400, "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).", 1_200_000),
        (400, "Input is too long for requested model.", 0),
        (413, "", 0),
    ],
)
def test_a_request_that_was_too_long(status, message, tokens):
    assert gaps([ANSWERED, failed([user("Go")], status, message)]) == [("refused", tokens)]


def test_another_failure_counts_only_if_nothing_as_large_was_answered():
    overloaded = failed(LONG, 529, "Overloaded")
    assert gaps([ANSWERED, overloaded]) == [("refused", 0)]
    assert gaps([overloaded, pair(LONG, says("Done"))]) == []
    assert gaps([failed(LONG, 429, "Request too large for tokens per min"), pair(LONG, says("Done"))]) == []


def test_a_request_with_no_response_may_have_been_billed():
    assert gaps([ANSWERED, pair(LONG, {}) | {"response": None}]) == [("calls", 0)]


def test_a_span_that_was_too_long():
    chat = {"gen_ai.operation.name": "chat"}
    refused = {"spanId": "2", "attributes": chat, "status": {"code": 2, "message": "context_length_exceeded"}}
    assert gaps([{"spanId": "1", "attributes": chat | {"gen_ai.usage.input_tokens": 9}}, refused]) == [("refused", 0)]


@pytest.mark.parametrize(
    ("request_", "response", "expected"),
    [
        ({"model": "m", "chat": "Go"}, {"said": "Hi", "usage": {"in": 9}}, [("calls", 0)]),
        ({"url": "https://a.example/api/generate", "body": {"prompt": "Go"}}, {"body": "not JSON"}, [("calls", 0)]),
        (
            {"url": "https://a.example/v1/messages/count_tokens", "body": {"messages": LONG}},
            {"body": {"input_tokens": 9}},
            [],
        ),
        ({"model": "text-embedding-3-small", "input": "Go"}, {"data": [], "usage": {"prompt_tokens": 9}}, []),
        ({"url": "https://chat.example/rooms/1/messages", "body": {"text": "Hi"}}, {"body": {"ok": True}}, []),
        ({"url": "https://a.example/events", "body": {"model": "m"}}, {"status_code": 500, "body": "no"}, []),
    ],
)
def test_only_a_model_call_that_cannot_be_read_is_a_gap(request_, response, expected):
    assert gaps([ANSWERED, {"request": request_, "response": response}]) == expected


@pytest.mark.parametrize(
    "message",
    [
        user([PDF]),
        result("a", [PDF]),
        user([{"type": "input_file", "file_id": "file-1"}]),
        user([{"type": "input_audio", "input_audio": {"data": "QUJD"}}]),
        user([{"fileData": {"mimeType": "video/mp4", "fileUri": "gs://a/b"}}]),
        user([{"document": {"format": "pdf", "name": "a", "source": {"bytes": "QUJD"}}}]),
        user([{"type": "file", "mediaType": "application/pdf", "data": "QUJD"}]),
    ],
)
def test_content_of_unknown_size_is_a_gap_unless_usage_sizes_it(message):
    assert gaps([message, says("Done")]) == [("content", 0)]
    assert gaps([pair([message], says("Done"))]) == []


def test_an_unknown_part_in_a_request_without_usage():
    assert gaps([pair([user([{"type": "hologram"}])], says("Hi"), response={"usage": {}})]) == [("content", 0)]


def test_a_subagent_that_a_trajectory_only_names():
    observation = {"results": [{"content": "Done", "subagent_trajectory_ref": [{"trajectory_id": "gone"}]}]}
    trajectory = {"schema_version": "ATIF-v1.7", "steps": [{"source": "agent", "observation": observation}]}
    assert gaps(trajectory) == [("subagents", 0)]


def test_images_are_equal_only_if_all_their_data_is():
    data = "QUJD" * 100_000
    assert images.dimensions(data) == images.dimensions("data:image/png;base64," + data)
    assert images.dimensions(data) != images.dimensions(data[:300_000] + "x" + data[300_001:])


def test_requests_whose_responses_were_not_logged_are_turns():
    log = [{"request": line["request"]} for line in run([user("Go"), uses("a"), result("a", "text"), says("Done")])]
    assert (shape(read(log)), gaps(log)) == ([2], [])


def test_a_row_with_only_a_model_and_its_counts_is_a_call_that_was_not_read():
    assert gaps([ANSWERED, {"model": "gpt-4.1", "prompt_tokens": 50_000, "completion_tokens": 3}]) == [("calls", 0)]
