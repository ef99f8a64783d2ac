"""`ctxprof.record` and `ctxprof.replay`: streams, retries, concurrency, other traffic and secrets."""

import asyncio
import inspect
import json
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import anthropic
import httpx2
import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxprof
from ctxprof import ReplayError
from ctxprof.tracing.http.calls import recognise
from ctxprof.tracing.recording.masking import masked
from tests.helpers import ROOT, prose
from tests.tracing import mock_api
from tests.tracing.mock_api import ANSWER, pieces
from tests.tracing.programs import CLAUDE, GPT, KEY, anthropic_loop, openai_chat, openai_stored_responses

SECRET = "ghp_" + "a1" * 18


def asking(question="Hi", **more):
    return {"model": CLAUDE, "max_tokens": 9, "messages": [{"role": "user", "content": question}], **more}


@pytest.fixture
def client(server):
    with anthropic.Anthropic(api_key=KEY, base_url=server.url) as opened:
        yield opened


def sizes(trace):
    return sorted(turn.input_tokens for thread in ctxprof.profile(trace).session.threads for turn in thread.turns)


def gaps(trace):
    return [gap.kind for gap in ctxprof.profile(trace).session.gaps]


@pytest.mark.parametrize("gzip", [False, True])
def test_a_stream_stays_live(gzip, server, client, trace):
    server.gzip, server.pause_after = gzip, 3
    with ctxprof.record(trace), client.messages.stream(**asking()) as stream:
        assert [server.go_on.set() or text for text in stream.text_stream] == pieces(ANSWER)
    assert not server.waited_in_vain
    assert stream.response.elapsed.total_seconds() > 0


@pytest.mark.parametrize("gzip", [False, True])
def test_a_stream_that_is_left_early_keeps_what_came(gzip, server, client, trace):
    server.gzip, server.pause_after = gzip, 3
    with ctxprof.record(trace), client.messages.stream(**asking()) as stream:
        first = next(iter(stream.text_stream))
    (thread,) = ctxprof.profile(trace).session.threads
    assert (thread.turns[0].input_tokens, thread.turns[0].output_final) == (server.sizes[0], False)
    assert [block.text for block in thread.blocks if block.segment == "assistant"] == [first]


def test_a_stream_that_breaks_off_does_so_in_the_replay_too(server, client, trace):
    server.hang_up_after = 4

    def read():
        said = []
        with pytest.raises(Exception) as caught, client.messages.stream(**asking()) as stream:
            said += stream.text_stream
        return said, caught.type

    with ctxprof.record(trace):
        live = read()
    with ctxprof.replay(trace):
        assert read() == live
    assert live[0] == pieces(ANSWER)[:2]


def test_a_retry_is_one_turn_and_no_gap(server, trace):
    def overloaded_next(city):
        server.errors += [(529, "Overloaded"), (429, "Slow down")]
        return prose(50)

    server.steps = 4
    with ctxprof.record(trace):
        anthropic_loop(server.url, False, tool=overloaded_next)
    assert (sizes(trace), gaps(trace), len(server.requests)) == (server.sizes, [], 10)
    with ctxprof.replay(trace) as replay:
        assert anthropic_loop(server.url, False, tool=lambda city: prose(50)) == [ANSWER]
    assert (replay.step, len(server.requests)) == (4, 10)


def test_a_request_that_was_too_long_is_a_gap(server, client, trace):
    with ctxprof.record(trace):
        server.errors = [(400, "prompt is too long: 250000 tokens > 200000 maximum")]
        with pytest.raises(anthropic.BadRequestError):
            client.messages.create(**asking(prose(500)))
        client.messages.create(**asking())
    assert [(gap.kind, gap.tokens) for gap in ctxprof.profile(trace).session.gaps] == [("refused", 250_000)]


def test_a_time_out_is_raised_again(server, client, trace):
    server.delay, hasty = 1, client.with_options(timeout=0.02, max_retries=0)
    for block in (ctxprof.record, ctxprof.replay):
        with pytest.raises(anthropic.APITimeoutError), block(trace):
            hasty.messages.create(**asking())


def test_calls_from_threads_and_tasks_replay_in_any_order(server, client, trace):
    server.answer = lambda body: f"{body.get('system')} {body['messages'][0]['content']}"
    requests = [asking(f"Question {number // 2}", system=f"Agent {number % 2}") for number in range(12)]
    answers = list(map(server.answer, requests))
    with ctxprof.record(trace), ThreadPoolExecutor(6) as pool:
        assert [one.content[0].text for one in pool.map(lambda one: client.messages.create(**one), requests)] == answers
    assert (sizes(trace), gaps(trace)) == (sorted(server.sizes), [])

    async def backwards():
        async with anthropic.AsyncAnthropic(api_key=KEY, base_url=server.url) as other:
            return await asyncio.gather(*[other.messages.create(**one) for one in reversed(requests)])

    with ctxprof.replay(trace):
        assert [one.content[0].text for one in asyncio.run(backwards())] == answers[::-1]
    assert len(server.requests) == 12


def test_agents_that_run_side_by_side_keep_their_own_histories(server, trace):
    server.steps, server.delay = 4, 0.01
    questions = [f"How warm is city {number}?" for number in range(4)]
    with ctxprof.record(trace), ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda question: anthropic_loop(server.url, True, question), questions))
    assert [len(thread.turns) for thread in ctxprof.profile(trace).session.threads] == [4] * 4
    with ctxprof.replay(trace) as replay:
        for question in reversed(questions):
            anthropic_loop(server.url, True, question)
    assert (replay.remaining, sizes(trace)) == (0, sorted(server.sizes))


def test_blocks_that_are_open_at_once_get_their_own_calls_and_a_gap_for_a_call_of_neither(client, tmp_path):
    together = threading.Barrier(3, timeout=20)

    def run(name):
        with ctxprof.record(tmp_path / f"{name}.jsonl"):
            together.wait()
            client.messages.create(**asking(name))
            together.wait()

    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(run, ["one", "two"])
        together.wait()
        client.messages.create(**asking("stray"))
        together.wait()
        list(runs)
    for name in ("one", "two"):
        session = ctxprof.profile(tmp_path / f"{name}.jsonl").session
        assert [block.text for one in session.threads for block in one.blocks if block.segment == "user"] == [name]
        assert [gap.kind for gap in session.gaps] == ["calls"]


def test_other_traffic_is_untouched_and_seeing_no_call_is_said(server, client, trace, capsys):
    with ctxprof.record(trace):
        assert httpx2.post(f"{server.url}/v1/embeddings", json={"model": "m", "input": "private"}).json()["other"]
        client.messages.count_tokens(model=CLAUDE, messages=asking("private")["messages"])
    assert "private" not in trace.read_text()
    assert "saw no model call" in (said := capsys.readouterr().err) and "boto3" in said
    client.messages.create(**asking("after the block"))
    assert "after the block" not in trace.read_text()


@pytest.mark.parametrize(
    ("url", "body", "expected"),
    [
        ("https://x.test/openai/deployments/d/chat/completions?api-version=1", {"messages": []}, ("chat", "d")),
        ("https://x.test/v1/messages?beta=true", {"model": "m", "messages": []}, ("anthropic", "m")),
        ("https://x.test/v1/p/models/c@1:rawPredict", {"anthropic_version": "v", "messages": []}, ("anthropic", "c@1")),
        ("https://x.test/model/a.b%3A0/invoke", {"anthropic_version": "v", "messages": []}, ("anthropic", "a.b:0")),
        ("https://x.test/v1beta/models/g:generateContent?key=k", {"contents": ["\ud83d"]}, ("gemini", "g")),
        ("https://x.test/v1/responses", {"model": "m", "input": "Hi", "background": True}, (None, None)),
        ("https://x.test/api/chat", {"model": "m", "messages": []}, (None, None)),
        ("https://x.test/model/a.b/converse", {"messages": []}, (None, None)),
        ("https://x.test/v1/completions", {"model": "m", "prompt": "Hi"}, (None, None)),
        ("https://x.test/api/channels/1/messages", {"content": "Hi"}, None),
        ("https://x.test/chats/1/messages", {"content": "Hi", "model": "m"}, None),
        ("https://x.test/v1/messages", {"to": "+47", "messages": ["Hi"]}, None),
        ("https://x.test/surveys/1/responses", {"input": "Yes"}, None),
        ("https://x.test/model/a.embed/invoke", {"inputText": "Hi"}, None),
    ],
)
def test_what_is_a_model_call(url, body, expected):
    call = recognise("POST", url, lambda: json.dumps(body))
    assert (call and (call.api, call.body.get("model"))) == expected


def test_a_call_through_another_client_is_a_gap_and_never_goes_out_in_a_replay(server, client, trace, capsys):
    def by_urllib():
        with urllib.request.urlopen(f"{server.url}/v1/messages", json.dumps(asking()).encode()) as response:
            return json.load(response)["content"][0]["text"]

    with ctxprof.record(trace):
        client.messages.create(**asking())
        assert by_urllib() == ANSWER
    assert gaps(trace) == ["calls"]
    assert "1 of 2 model calls could not be recorded" in capsys.readouterr().err
    with pytest.raises(ReplayError, match="was not sent"), ctxprof.replay(trace):
        by_urllib()
    assert len(server.requests) == 2


def test_a_replay_keeps_calls_in_after_another_tool_has_put_the_clients_method_back(server, client, trace, monkeypatch):
    with ctxprof.record(trace):
        client.messages.create(**asking())
    monkeypatch.setattr(httpx2.Client, "send", inspect.unwrap(httpx2.Client.send))
    with ctxprof.replay(trace):
        assert client.messages.create(**asking()).content[0].text == ANSWER
    assert len(server.requests) == 1


def test_a_departure_names_its_step_and_is_not_retried(server, trace):
    with ctxprof.record(trace):
        anthropic_loop(server.url, False)
    with ctxprof.replay(trace) as replay, pytest.raises(ReplayError, match=r"step 2: .*'21 degrees in Oslo'.*'snow'"):
        anthropic_loop(server.url, False, tool=lambda city: "snow")
    assert len(replay.departures) == 1
    with ctxprof.replay(trace, strict=False) as replay:
        assert anthropic_loop(server.url, False, tool=lambda city: "snow") == [ANSWER]
    assert ([one.step for one in replay.departures], len(server.requests)) == ([2], 2)


def test_no_key_is_stored_wherever_it_stands(server, trace):
    client = openai.OpenAI(api_key=KEY, base_url=server.url, default_query={"key": "in-the-query"}, max_retries=0)
    remote = {"type": "mcp", "server_label": "shop", "headers": {"X-Shop": "in-a-tool"}, "authorization": "in-a-tool"}
    with ctxprof.record(trace):
        client.responses.create(model=GPT, input="Hi", tools=[remote], extra_body={"vendor_login": "in-the-body"})
        server.errors = [(401, f"Unknown: {KEY} or in-the-query")]
        with pytest.raises(openai.AuthenticationError):
            client.responses.create(model=GPT, input="Hi")
    assert [one for one in (KEY, "in-the-query", "in-a-tool", "in-the-body") if one in trace.read_text()] == []


@pytest.mark.parametrize("program", [anthropic_loop, openai_chat, openai_stored_responses])
@pytest.mark.parametrize("stream", [False, True])
def test_a_masked_reply_is_never_handed_back_unasked(program, stream, server, tmp_path):
    server.answer = lambda body: f"Use {SECRET} to log in."
    with ctxprof.record(tmp_path / "masked") as run:
        program(server.url, stream)
    assert "a1a1" not in run.path.read_text()
    with pytest.raises(ReplayError, match=r"step 2 has \[masked\]"), ctxprof.replay(run.path, strict=False):
        program(server.url, stream)
    with ctxprof.replay(run.path, allow_masked=True):
        assert "".join(program(server.url, stream)) == "Use [masked] to log in."
    with ctxprof.record(tmp_path / "whole", mask=False):
        program(server.url, stream)
    with ctxprof.replay(tmp_path / "whole"):
        assert SECRET in "".join(program(server.url, stream))


def test_a_secret_in_the_prompt_or_the_word_masked_in_a_reply_does_not_stop_a_replay(server, trace):
    server.answer = lambda body: "It says [masked]."
    with ctxprof.record(trace):
        openai_stored_responses(server.url, True, system=f"Log in with {SECRET}.")
    assert SECRET not in trace.read_text()
    with ctxprof.replay(trace):
        assert (
            "".join(openai_stored_responses(server.url, True, system=f"Log in with {SECRET}.")) == "It says [masked]."
        )


@given(st.integers(0, 20), st.sampled_from(sorted(mock_api.APIS)))
def test_a_secret_is_masked_wherever_a_stream_cuts_it(offset, api):
    reply, events = mock_api.APIS[api]
    whole = reply(1, None, "x" * offset + f" {SECRET} end", False) | {"responseId": "r", "modelVersion": "m"}
    assert "a1a" not in json.dumps(masked({"events": list(events(whole))}))


def test_a_step_adds_to_the_trace_only_what_is_new(server, tmp_path):
    client, system = openai.OpenAI(api_key=KEY, base_url=server.url), prose(2_000)
    server.steps = 40
    with ctxprof.record(tmp_path) as growing:
        anthropic_loop(server.url, False, system=system)
    with ctxprof.record(tmp_path) as echoing:
        for _ in range(40):
            client.responses.create(model=GPT, instructions=system, input="Hi")
    assert max(run.path.stat().st_size for run in (growing, echoing)) < 2 * len(system) + 40 * 1_000


def test_a_wrapped_call_is_recorded_once_and_hides_no_other(server, client, trace):
    async def side_by_side(run):
        async with anthropic.AsyncAnthropic(api_key=KEY, base_url=server.url) as other:
            await asyncio.gather(run.model(other.messages.create)(**asking("a")), other.messages.create(**asking("b")))

    def generator(**request):
        yield from client.messages.create(stream=True, **request)

    with ctxprof.record(trace) as run:
        run.model(client.messages.create)(**asking("wrapped"))
        with run.model(client.messages.stream)(**asking("a wrapped stream")) as stream:
            client.messages.create(**asking("while the stream is open"))
            stream.until_done()
        list(run.model(generator)(**asking("a generator")))
        asyncio.run(side_by_side(run))
    assert (sizes(trace), gaps(trace)) == (sorted(server.sizes), [])


@pytest.mark.parametrize("stream", [False, True])
def test_a_trace_of_format_1_replays(stream, server, client):
    with ctxprof.replay(ROOT / "fixtures/formats/ctxprof-trace-v1.jsonl"):
        if stream:
            with client.messages.stream(**asking("Where is parcel 1005?")) as events:
                reply = events.get_final_message()
        else:
            reply = client.messages.create(**asking("Where is parcel 1005?"))
    assert (reply.content[0].name, reply.content[0].input, server.requests) == ("get_parcel", {"id": "1005"}, [])
