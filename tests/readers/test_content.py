import pytest

from ctxprof.model.session import Place
from ctxprof.readers.content import messages, openai

AT = Place("file", 1)
PIXEL = "data:image/gif;base64,R0lGODlhAwACAAAAACw="  # a header that says 3 by 2


def decode(*listed):
    calls = {}
    return [block for message in listed for block in messages.message_blocks(message, AT, calls)]


def chat_call(id, name, arguments="{}"):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


@pytest.mark.parametrize(
    "exchange",
    [
        [
            {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "find", "input": {"q": 1}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "found"}]},
        ],
        [
            {"role": "assistant", "content": None, "tool_calls": [chat_call("a", "find", '{"q": 1}')]},
            {"role": "tool", "tool_call_id": "a", "content": [{"type": "text", "text": "found"}]},
        ],
        [
            {"role": "assistant", "content": "", "function_call": {"name": "find", "arguments": '{"q": 1}'}},
            {"role": "function", "name": "find", "content": "found"},
        ],
        [
            {"type": "function_call", "call_id": "a", "name": "find", "arguments": '{"q": 1}'},
            {"type": "function_call_output", "call_id": "a", "output": [{"type": "input_text", "text": "found"}]},
        ],
    ],
    ids=["anthropic", "chat", "legacy chat", "responses"],
)
def test_every_dialect_gives_the_same_call(exchange):
    call, answer = decode(*exchange)
    assert (call.call.name, call.call.arguments, answer.text) == ("find", {"q": 1}, "found")
    assert call.call.result is answer
    assert [messages.is_output(message) for message in exchange] == [True, False]


def test_calls_without_ids_are_answered_in_order():
    asks = {"role": "assistant", "tool_calls": [chat_call(None, "a"), chat_call(None, "b"), chat_call(None, "a")]}
    answers = [{"role": "tool", "tool_call_id": f"x{n}", "content": str(n)} for n in range(3)]
    assert [block.call.result.text for block in decode(asks, *answers)[:3]] == ["0", "1", "2"]


def test_a_result_for_an_unknown_id_takes_no_other_call():
    asks = {"role": "assistant", "tool_calls": [chat_call("a", "find")]}
    call, stray = decode(asks, {"role": "tool", "tool_call_id": "b", "content": "?"})
    assert call.call.result is None
    assert stray.call.block is None


def test_binary_content_is_never_text():
    parts = [{"type": "image_url", "image_url": {"url": PIXEL}}, {"type": "file", "file": {"file_data": "QUJD" * 99}}]
    image, file = decode({"role": "user", "content": parts})
    assert (image.text, image.images[0][:2]) == ("", (3, 2))
    assert (file.text, file.images[0].stands_for) == ("", "document")


def test_a_tools_own_json_is_kept_whole():
    (block,) = decode({"role": "tool", "tool_call_id": "a", "content": [{"type": "file", "path": "a.py"}]})
    assert block.text == '[{"type":"file","path":"a.py"}]'


def test_reasoning_and_compaction_items_are_sized_from_usage():
    summary = [{"type": "summary_text", "text": "Plan"}]
    thought, compaction = decode(
        {"type": "reasoning", "summary": summary, "encrypted_content": "x" * 900},
        {"type": "compaction", "encrypted_content": "y" * 700},
    )
    assert (thought.segment, thought.text, thought.opaque) == ("thinking", "Plan", 900)
    assert (compaction.segment, compaction.text, compaction.opaque) == ("system", "", 700)


def test_an_mcp_namespace_names_its_tools_and_their_calls_alike():
    namespace = {"type": "namespace", "name": "mcp__shop", "tools": [{"type": "function", "name": "find"}]}
    (definition,) = messages.tool_blocks({"tools": [namespace]}, AT)
    (call,) = decode({"type": "function_call", "call_id": "a", "namespace": "mcp__shop", "name": "find"})
    assert (definition.definition.name, definition.definition.server) == (call.call.name, "shop")


@pytest.mark.parametrize(
    ("logged", "fresh_read_written"),
    [
        ({"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60}}, (40, 60, 0)),
        ({"input_tokens": 100, "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30}}, (10, 60, 30)),
        ({"input_tokens": 100, "cached_input_tokens": 60}, (40, 60, 0)),
        ({"prompt_tokens": 100, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 36}, (4, 60, 36)),
        ({"prompt_tokens": 64, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 36}, (4, 60, 36)),
        ({"prompt_tokens": 4, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 36}, (4, 60, 36)),
        ({"prompt_tokens": 100, "prompt_cache_hit_tokens": 64}, (36, 64, 0)),
    ],
)
def test_cached_tokens_are_counted_once(logged, fresh_read_written):
    usage = openai.usage(logged)
    assert (usage.fresh, usage.cache_read, usage.cache_write) == fresh_read_written


@pytest.mark.parametrize(
    "made",
    [
        {"output": [{"type": "web_search_call", "action": {"type": "search"}}]},
        {"output": [{"type": "tool_search_call", "execution": "server"}]},
        {"content": [{"type": "server_tool_use"}, {"type": "bash_code_execution_tool_result"}]},
    ],
)
def test_usage_around_a_server_side_tool_is_spend_and_no_window(made):
    turn = messages.response_turn(made | {"usage": {"input_tokens": 9000}}, AT)
    assert (turn.usage, turn.billed_input_tokens) == (None, 9000)
