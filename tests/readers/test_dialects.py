"""One synthetic run in every dialect. Those of LangChain, Pydantic AI, Google's client, the Vercel AI SDK and OpenAI
Agents were saved by the libraries themselves, around a scripted model.
"""

import base64
import json
import struct

import pytest

import ctxprof
from ctxprof import readers
from tests.helpers import ROOT
from tests.readers.api_logs import read, says, user, window

RATES = "zone north costs 4 a parcel\nzone south costs 6 a parcel\n" * 4
WITH_SYSTEM = [
    "formats/langchain.json",
    "formats/pydantic-ai.json",
    "formats/gemini-requests.jsonl",
    "formats/bedrock-requests.jsonl",
    "formats/langfuse.json",
    "api/frameworks/langchain-dict.json",
    "api/frameworks/langgraph-state.json",
    "api/frameworks/cline.json",
]
WITH_USAGE = [*WITH_SYSTEM, "formats/amp.json"]
LISTS = [
    "formats/vercel-ui-messages.json",
    "formats/openai-agents-js.json",
    "api/frameworks/vercel-model.json",
    "api/frameworks/gemini-history.json",
]


def sample(name):
    return ROOT / "fixtures" / name


def check_dialogue(thread):
    (call,) = thread.calls
    assert (call.name, call.arguments, call.turn, call.result.text) == ("read_rates", {"path": "rates.txt"}, 0, RATES)
    assert window(thread, 1, "user", "tool_result") == ["What does north cost?", RATES]


@pytest.mark.parametrize("name", WITH_USAGE + LISTS)
def test_every_dialect_gives_the_same_run(name):
    session = readers.read_path(sample(name))
    (thread,) = session.threads
    check_dialogue(thread)
    assert len(thread.turns) == 2 and not session.gaps and not session.diagnostics
    assert [block.text for block in thread.blocks if block.segment == "assistant"] == ["North costs 4."]
    if name in WITH_SYSTEM:
        assert [(one.text, one.start, one.end) for one in thread.blocks if one.segment == "system"] == [
            ("Be brief.", 0, 2)
        ]
    if name in WITH_USAGE:
        counts = [(turn.usage.prompt, turn.usage.cache_read, turn.usage.output) for turn in thread.turns]
        assert counts == [(1200, 0, 20), (1300, 1024, 30)]
        assert all(turn.model and not turn.usage.modifiers for turn in thread.turns)


@pytest.mark.parametrize(
    "name", ["formats/gemini-requests.jsonl", "formats/bedrock-requests.jsonl", "formats/langfuse.json"]
)
def test_tool_definitions_keep_their_schema(name):
    (tool,) = [block.definition for block in readers.read_path(sample(name)).threads[0].blocks if block.definition]
    assert (tool.name, list(tool.schema["properties"])) == ("read_rates", ["path"])


@pytest.mark.parametrize("name", ["formats/langchain.json", "formats/pydantic-ai.json", *LISTS[1:]])
def test_a_request_log_may_hold_the_same_messages(name):
    history = json.loads(sample(name).read_text())
    log = [
        {"request": {"model": "m", "messages": history[:end]}, "response": history[end]}
        for end in (len(history) - 3, len(history) - 1)
    ]
    session = read(log)
    (thread,) = session.threads
    check_dialogue(thread)
    assert not session.gaps


def test_bedrocks_binary_frames_are_read_from_a_har_file():
    def frame(kind, payload):
        headers = {":event-type": kind, ":content-type": "application/json", ":message-type": "event"}
        head = b"".join(
            bytes([len(name)]) + name.encode() + b"\x07" + struct.pack(">H", len(value)) + value.encode()
            for name, value in headers.items()
        )
        body = json.dumps(payload).encode()
        return struct.pack(">III", len(head + body) + 16, len(head), 0x7BFF80FE) + head + body + b"\xf0{\x22\x9c"

    first = json.loads(sample("formats/bedrock-requests.jsonl").read_text().splitlines()[0])
    frames = b"".join(frame(*next(iter(event.items()))) for event in first["response"]["stream"])
    request = {
        "url": "https://bedrock-runtime.us-east-1.amazonaws.com/model/amazon.nova-pro-v1%3A0/converse-stream",
        "postData": {"text": json.dumps({"messages": first["request"]["messages"]})},
    }
    response = {"status": 200, "content": {"encoding": "base64", "text": base64.b64encode(frames).decode()}}
    (thread,) = read({"log": {"entries": [{"request": request, "response": response}]}}).threads
    (turn,) = thread.turns
    assert (turn.model, turn.provider) == ("amazon.nova-pro-v1:0", "bedrock-runtime.us-east-1.amazonaws.com")
    assert (turn.usage.prompt, thread.calls[0].arguments) == (1200, {"path": "rates.txt"})


def test_parallel_gemini_calls_without_ids_get_their_own_results():
    calls = [{"functionCall": {"name": "find", "args": {"q": n}}} for n in (1, 2)]
    results = [{"functionResponse": {"name": "find", "response": {"result": text}}} for text in ("one", "two")]
    (thread,) = read({"contents": ["Go", {"role": "model", "parts": calls}, {"parts": results}]}).threads
    assert [call.result.text for call in thread.calls] == ["one", "two"]


def test_a_call_that_langchain_holds_twice_is_one_call():
    part = {"type": "tool_use", "id": "a", "name": "find", "input": {}}
    reply = {"type": "ai", "content": [part], "tool_calls": [{"id": "a", "name": "find", "args": {}}]}
    assert len(read([{"type": "human", "content": "Go"}, reply]).threads[0].calls) == 1


@pytest.mark.parametrize(
    "result",
    [
        {"toolResult": {"toolUseId": "a", "status": "error", "content": [{"text": "No."}]}},
        {"type": "tool-result", "toolCallId": "a", "output": {"type": "error-text", "value": "No."}},
        {"part_kind": "retry-prompt", "tool_call_id": "a", "tool_name": "find", "content": "No."},
        {"type": "tool_result", "toolUseID": "a", "run": {"status": "error", "error": "No."}},
        {"functionResponse": {"id": "a", "name": "find", "response": {"error": "No."}}},
    ],
)
def test_a_failure_is_kept(result):
    asks = {"role": "assistant", "tool_calls": [{"id": "a", "name": "find", "args": {}}]}
    (call,) = read([user("Go"), asks, user([result])]).threads[0].calls
    assert (call.is_error, call.result.text) == (True, "No.")


@pytest.mark.parametrize(
    ("message", "named"),
    [
        (user([{"type": "hologram", "frames": "x"}]), "`hologram`"),
        (user([{"toolOutcome": {"text": "x"}}]), "`toolOutcome`"),
        (user([{"type": "call me at home", "frames": "x"}]), "no type"),
        ({"type": "tool_outcome", "text": "x"}, "`tool_outcome`"),
        ({"kind": "request", "parts": [{"part_kind": "speech", "transcript": "x"}]}, "`speech`"),
        ({"role": "user", "text": "x"}, "`text`"),
        (says("Hi") | {"usage": {"tokIn": 900, "tokOut": 9}}, "`tokOut`|`tokIn`"),
    ],
)
def test_a_list_that_is_not_understood_is_refused_by_name(message, named):
    with pytest.raises(ctxprof.CtxprofError, match=f"message 1 has .*({named})"):
        read([user("Go"), message, says("Done")])


@pytest.mark.parametrize(
    "step",
    [
        [
            {"role": "assistant", "toolCalls": [{"id": "a", "function": {"name": "find", "arguments": "{}"}}]},
            {"role": "tool", "toolCallId": "a", "content": "Found"},
        ],
        [
            {
                "role": "assistant",
                "toolInvocations": [{"toolCallId": "a", "toolName": "find", "args": {}, "result": "Found"}],
            }
        ],
    ],
)
def test_calls_in_camel_case(step):
    (thread,) = read({"messages": [["human", "Go"], *step, says("Done")]}).threads
    assert (thread.calls[0].name, window(thread, 1, "user", "tool_result")) == ("find", ["Go", "Found"])


@pytest.mark.parametrize(
    "output", [[{"type": "file", "name": "a.py"}], {"type": "source", "id": 1}, {"image": {"w": 1}}]
)
def test_a_tools_own_json_is_not_taken_for_parts(output):
    part = {"part_kind": "tool-return", "tool_call_id": "a", "content": output}
    (thread,) = read([{"kind": "request", "parts": [part]}]).threads
    assert [(json.loads(block.text), block.images) for block in thread.blocks] == [(output, ())]


def test_an_image_that_a_langchain_tool_returns_is_no_text():
    shot = {
        "type": "tool",
        "tool_call_id": "a",
        "content": [{"type": "image", "base64": "QUJD", "mime_type": "image/png"}],
    }
    (block,) = read([shot]).threads[0].blocks
    assert (block.text, len(block.images)) == ("", 1)
