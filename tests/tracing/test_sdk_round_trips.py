"""Record, profile, replay and replay-then-live, with the real clients against a mock."""

import asyncio
import json

import anthropic
import openai
import pytest

import ctxprof
from ctxprof import RecordedTools, Recorder, ReplayModel, ReplayThenLive
from tests.helpers import check_invariants
from tests.tracing.mock_api import ANSWER, ARGUMENTS

KEY = "not-a-real-key-5f2c"
TASK = {"role": "user", "content": "How warm is Oslo?"}
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
HEADERS = {"extra_headers": {"X-Key": KEY}}
TOOLS = {"weather": lambda city: f"21 degrees in {city}"}


def anthropic_loop(create, tools):
    messages, definitions = [TASK], [{"name": "weather", "input_schema": SCHEMA}]
    while True:
        reply = create(
            model="claude-sonnet-4-6",
            max_tokens=99,
            system="Be brief.",
            tools=definitions,
            messages=messages,
            **HEADERS,
        )
        assert isinstance(reply, anthropic.types.Message)
        if reply.stop_reason != "tool_use":
            return reply.content[0].text
        call = reply.content[0]
        result = {"type": "tool_result", "tool_use_id": call.id, "content": tools[call.name](**call.input)}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]


def chat_loop(create, tools):
    messages = [{"role": "system", "content": "Be brief."}, TASK]
    definitions = [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}]
    while True:
        reply = create(model="gpt-4.1", tools=definitions, messages=messages, **HEADERS)
        assert isinstance(reply, openai.types.chat.ChatCompletion)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        call = message.tool_calls[0]
        result = tools[call.function.name](**json.loads(call.function.arguments))
        messages += [message, {"role": "tool", "tool_call_id": call.id, "content": result}]


def responses_loop(create, tools, stored=False):
    items, definitions, link = [TASK], [{"type": "function", "name": "weather", "parameters": SCHEMA}], {}
    while True:
        reply = create(model="gpt-4.1", instructions="Be brief.", tools=definitions, input=items, **link, **HEADERS)
        assert isinstance(reply, openai.types.responses.Response)
        call = reply.output[0]
        if call.type != "function_call":
            return reply.output_text
        result = tools[call.name](**json.loads(call.arguments))
        items = [] if stored else items + reply.output
        items.append({"type": "function_call_output", "call_id": call.call_id, "output": result})
        link = {"previous_response_id": reply.id} if stored else {}


def stored_loop(create, tools):
    return responses_loop(create, tools, stored=True)


def live_model(loop, server):
    if loop is anthropic_loop:
        return anthropic.Anthropic(api_key=KEY, base_url=server.url).messages.create
    client = openai.OpenAI(api_key=KEY, base_url=server.url)
    return client.chat.completions.create if loop is chat_loop else client.responses.create


def record(loop, model, folder):
    with Recorder(folder) as run:
        assert loop(run.model(model), run.tools(TOOLS)) == ANSWER
    return run.path


@pytest.mark.parametrize("loop", [anthropic_loop, chat_loop, responses_loop, stored_loop])
def test_round_trip(loop, server, tmp_path):
    trace = record(loop, live_model(loop, server), tmp_path)
    assert KEY not in trace.read_text()

    profile = ctxprof.profile(trace)
    check_invariants(profile)
    (thread,) = profile.session.threads
    assert [(turn.id, turn.input_tokens) for turn in thread.turns] == [
        *zip(["reply_0", "reply_1"], server.sizes, strict=True)
    ]
    logged = {block.segment for block in thread.window(1)}
    assert logged >= {"system", "tool_definitions", "user", "tool_call", "tool_result"}

    tools = RecordedTools(trace)
    assert loop(ReplayModel(trace), tools) == ANSWER
    assert (tools.calls, len(server.requests)) == ([("weather", ARGUMENTS)], 2)

    assert loop(ReplayThenLive(trace, live_model(loop, server), until_step=1), TOOLS) == ANSWER
    assert server.requests[2:] == [server.requests[1]]


@pytest.mark.parametrize(("api", "loop"), [("chat", chat_loop), ("responses", responses_loop)])
def test_replies_can_take_another_apis_shape(api, loop, server, tmp_path):
    trace = record(anthropic_loop, live_model(anthropic_loop, server), tmp_path)
    assert loop(ReplayModel(trace, api=api), TOOLS) == ANSWER


def test_a_recorded_stream_is_replayed_as_its_final_message(server, tmp_path):
    client = anthropic.Anthropic(api_key=KEY, base_url=server.url)
    request = {"model": "claude-sonnet-4-6", "max_tokens": 9, "messages": [TASK]}
    with Recorder(tmp_path) as run, run.model(client.messages.stream)(**request) as stream:
        assert len(list(stream)) >= 5
    assert ReplayModel(run.path)(messages=[TASK]).content[0].text == ANSWER


def test_async_clients_streams_and_tools(server, tmp_path):
    async def weather(city):
        return "21 degrees"

    async def main():
        client = anthropic.AsyncAnthropic(api_key=KEY, base_url=server.url)
        request = {"model": "claude-sonnet-4-6", "max_tokens": 9, "messages": [TASK], "tools": [{"name": "weather"}]}
        with Recorder(tmp_path) as run:
            reply = await run.model(client.messages.create)(**request)
            assert await run.tool(weather)(**reply.content[0].input) == "21 degrees"
            async with run.model(client.messages.stream)(**request) as stream:
                await stream.until_done()
        model = ReplayThenLive(run.path, client.messages.create, until_step=1)
        assert [(await model.call_async(**request)).id for _ in range(2)] == ["reply_0", "reply_2"]
        assert await RecordedTools(run.path).asynchronous()["weather"]("Oslo") == "21 degrees"
        assert ctxprof.profile(run.path).totals.requests == 2

    asyncio.run(main())
    assert len(server.requests) == 3
