"""Record, profile and replay unchanged programs, with the real clients and frameworks against a mock."""

import asyncio
import json
import os
from importlib import import_module

import pytest

import ctxprof
from ctxprof import ReplayError
from tests.helpers import check_invariants
from tests.tracing import programs
from tests.tracing.mock_api import ANSWER, OUTPUT, pieces

NEEDS = {
    programs.anthropic_loop: "anthropic",
    programs.anthropic_runner: "anthropic",
    programs.openai_chat: "openai",
    programs.openai_stored_responses: "openai",
    programs.openai_on_httpx: "httpx",
    programs.gemini: "google.genai",
    programs.gemini_on_aiohttp: "google.genai",
    programs.langchain_anthropic: "langchain_anthropic",
    programs.langchain_openai: "langchain_openai",
    programs.pydantic_anthropic: "pydantic_ai",
    programs.pydantic_responses: "pydantic_ai",
    programs.pydantic_gemini: "pydantic_ai",
    programs.openai_agents: "agents",
}
pytestmark = pytest.mark.filterwarnings("ignore:Inheritance class", "ignore:Model .* is deprecated")
streamed_or_not = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


def need(module):
    """The `frameworks` extra has these. CI installs it, so there a missing one is a failure."""
    return import_module(module) if os.environ.get("CI") == "true" else pytest.importorskip(module)


@pytest.fixture(params=NEEDS, ids=lambda program: program.__name__)
def program(request):
    need(NEEDS[request.param])
    return request.param


def check_profile(trace, sizes):
    profile = ctxprof.profile(trace)
    check_invariants(profile)
    (thread,) = profile.session.threads
    assert [(turn.input_tokens, turn.output_tokens) for turn in thread.turns] == [(size, OUTPUT) for size in sizes]
    assert (profile.session.gaps, profile.session.diagnostics, bool(profile.bill.total)) == ([], [], True)
    return thread


@streamed_or_not
def test_record_profile_and_replay(program, stream, server, trace):
    server.gzip = True
    printed = program(server.url, stream)
    assert "".join(printed) == ANSWER
    with ctxprof.record(trace):
        assert program(server.url, stream) == printed
    assert programs.KEY not in trace.read_text()

    thread = check_profile(trace, server.sizes[2:])
    window = {block.segment: block for block in thread.window(1)}
    said = [window[segment].text for segment in ("system", "user", "tool_result")]
    assert said == [programs.SYSTEM, programs.QUESTION, "21 degrees in Oslo"]
    assert (window["tool_definitions"].definition.name, window["tool_call"].call.name) == ("weather", "weather")

    again = trace.with_name("again.jsonl")
    with ctxprof.record(again), ctxprof.replay(trace) as replay:
        assert program(server.url, stream) == printed
    assert (len(server.requests), replay.remaining, replay.departures) == (4, 0, [])
    check_profile(again, server.sizes[2:])


@streamed_or_not
def test_a_recording_also_answers_a_run_that_streams_otherwise(program, stream, server, trace):
    with ctxprof.record(trace):
        program(server.url, not stream)
    with ctxprof.replay(trace):
        assert "".join(program(server.url, stream)) == ANSWER
    assert len(server.requests) == 2


@streamed_or_not
def test_a_call_past_the_recording_goes_out_only_when_asked(program, stream, server, trace):
    with ctxprof.record(trace):
        program(server.url, stream)
    with pytest.raises(ReplayError, match="ran out at step 3"), ctxprof.replay(trace):
        program(server.url, stream)
        program(server.url, stream)
    assert len(server.requests) == 2
    with ctxprof.replay(trace, until_step=1):
        assert "".join(program(server.url, stream)) == ANSWER
    assert len(server.requests) == 3


@streamed_or_not
def test_an_apis_error_is_raised_again(program, stream, server, trace):
    server.errors = [(400, "No such thing")]
    with pytest.raises(Exception, match="No such thing") as live, ctxprof.record(trace):
        program(server.url, stream)
    with pytest.raises(live.type, match="No such thing"), ctxprof.replay(trace):
        program(server.url, stream)
    assert len(server.requests) == 1


@pytest.mark.parametrize("other", [programs.openai_chat, programs.openai_agents, programs.gemini])
def test_replies_take_the_shape_of_the_api_that_is_called(other, server, trace):
    need(NEEDS[other])
    with ctxprof.record(trace):
        programs.anthropic_loop(server.url, False)
    with ctxprof.replay(trace):
        assert other(server.url, True) == [ANSWER]


def test_a_stream_through_aiohttp_stays_live(server, trace):
    need("google.genai")
    server.pause_after = 1

    async def main(client):
        async with client.aio as aio:
            chunks = await aio.models.generate_content_stream(model=programs.GEMINI, contents="Hi")
            return [server.go_on.set() or chunk.text async for chunk in chunks]

    with ctxprof.record(trace):
        assert asyncio.run(main(programs.gemini_client(server.url))) == pieces(ANSWER)
    assert not server.waited_in_vain


@pytest.mark.parametrize("hang_up_after", [None, 3])
def test_a_plain_aiohttp_session_reads_the_same_lines_when_recorded_and_replayed(hang_up_after, server, trace):
    aiohttp = need("aiohttp")
    server.hang_up_after, server.pause_after = hang_up_after, hang_up_after
    body = {"model": programs.GPT, "messages": [{"role": "user", "content": "Hi"}], "stream": True}

    async def main():
        events = []
        async with aiohttp.ClientSession(f"{server.url}/v1/") as http, http.post("chat/completions", json=body) as got:
            try:
                async for line in got.content:
                    events += [json.loads(line[5:])] if b"{" in line else []
                    if len(events) == hang_up_after:
                        server.go_on.set()
            except aiohttp.ClientPayloadError:
                events.append("cut")
        return events

    with ctxprof.record(trace):
        live = asyncio.run(main())
    with ctxprof.replay(trace):
        assert asyncio.run(main()) == live
    assert (len(live), len(server.requests)) == (4 if hang_up_after else 7, 1)


def test_httpx_over_aiohttp_is_recorded_once(server, trace):
    import httpx2

    aiohttp = need("aiohttp")

    class Transport(httpx2.AsyncBaseTransport):
        async def handle_async_request(self, request):
            async with aiohttp.request("POST", str(request.url), data=request.content) as response:
                return httpx2.Response(response.status, content=await response.read())

    body = {"model": programs.GPT, "messages": [{"role": "user", "content": "Hi"}]}
    with ctxprof.record(trace):
        asyncio.run(httpx2.AsyncClient(transport=Transport()).post(f"{server.url}/chat/completions", json=body))
    check_profile(trace, server.sizes)


def test_a_wrapped_langchain_model_keeps_its_tool_results_apart_from_the_system_prompt(server, trace):
    messages = need("langchain_core.messages")
    model = need("langchain_openai").ChatOpenAI(model=programs.GPT, api_key=programs.KEY, base_url=server.url)
    history = [messages.SystemMessage(programs.SYSTEM), messages.HumanMessage(programs.QUESTION)]
    with ctxprof.Recorder(trace) as run:
        invoke = run.model(model.bind_tools([programs.weather]).invoke)
        invoke([*history, invoke(history), messages.ToolMessage("21 degrees", tool_call_id="call_1")])
    window = {block.segment: block.text for block in check_profile(trace, server.sizes).window(1)}
    assert (window["system"], window["tool_result"]) == (programs.SYSTEM, "21 degrees")
