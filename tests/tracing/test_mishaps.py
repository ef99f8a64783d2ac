"""The recorder never breaks the program, and what it cannot record is a gap."""

import asyncio
import collections
import datetime
import decimal
import enum
import errno
import json
import shutil
import subprocess
import sys

import anthropic
import openai
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxprof
from ctxprof import RecordedTools, Recorder, ReplayError, ReplayModel, readers
from ctxprof.tracing.budget import BudgetedRun
from ctxprof.tracing.recording.trace_file import TraceFile
from ctxprof.tracing.recording.values import Copier, plain
from tests.helpers import ROOT, save
from tests.tracing.mock_api import ANSWER, OUTPUT, pieces
from tests.tracing.programs import CLAUDE, GPT, KEY

TASK = [{"role": "user", "content": "Hi"}]
SECRET = "ghp_" + "a1" * 18


class Forecast(pydantic.BaseModel):
    degrees: int


def reply(size=100):
    return {"role": "assistant", "content": "Hello", "usage": {"input_tokens": size, "output_tokens": 2}}


def read(trace):
    session = ctxprof.profile(trace).session
    return session.threads[0], [gap.kind for gap in session.gaps]


def texts(thread, segment):
    return [block.text for block in thread.blocks if block.segment == segment]


@pytest.fixture
def gpt(server):
    with openai.OpenAI(api_key=KEY, base_url=server.url) as client:
        yield client


def test_a_class_as_the_output_format_is_recorded_as_its_schema(server, gpt, tmp_path):
    server.answer = lambda body: '{"degrees": 21}'
    with Recorder(tmp_path) as chat, Recorder(tmp_path) as responses:
        completion = chat.model(gpt.chat.completions.parse)(model=GPT, messages=TASK, response_format=Forecast)
        response = responses.model(gpt.responses.parse)(model=GPT, input="Hi", text_format=Forecast)
    assert completion.choices[0].message.parsed == response.output_parsed == Forecast(degrees=21)
    for run in (chat, responses):
        thread, gaps = read(run.path)
        assert ('"degrees"' in texts(thread, "system")[0], gaps) == (True, [])


def drain(stream):
    with stream as events:
        list(events)


CALLS = {
    "chat helper": lambda wrap, gpt: drain(wrap(gpt.chat.completions.stream)(model=GPT, messages=TASK)),
    "responses helper": lambda wrap, gpt: drain(wrap(gpt.responses.stream)(model=GPT, input=TASK)),
    "stream=True": lambda wrap, gpt: list(wrap(gpt.chat.completions.create)(model=GPT, messages=TASK, stream=True)),
    "raw": lambda wrap, gpt: wrap(gpt.responses.with_raw_response.create)(model=GPT, input=TASK).parse(),
    "raw stream": lambda wrap, gpt: (
        wrap(gpt.responses.with_streaming_response.create)(model=GPT, input=TASK).__enter__().parse()
    ),
    "generator": lambda wrap, gpt: list(
        wrap(lambda messages: (yield from gpt.chat.completions.create(model=GPT, messages=messages, stream=True)))(TASK)
    ),
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("cut", [False, True], ids=["whole", "at the token limit"])
def test_every_way_of_calling_is_recorded(call, cut, server, gpt, trace):
    server.cut = cut
    with Recorder(trace) as run:
        CALLS[call](run.model, gpt)
    thread, gaps = read(trace)
    assert [(turn.input_tokens, turn.output_tokens) for turn in thread.turns] == [(server.sizes[0], OUTPUT)]
    assert (texts(thread, "assistant"), gaps) == ([ANSWER], [])


def test_a_function_that_yields_text_is_recorded(trace):
    async def speak(question):
        for piece in pieces(ANSWER):
            yield piece

    async def main(run):
        return [piece async for piece in run.model(speak)("Hi")]

    with Recorder(trace) as run:
        assert asyncio.run(main(run)) == pieces(ANSWER)
    assert texts(read(trace)[0], "assistant") == [ANSWER]


def test_a_tool_runner_is_a_gap_and_still_runs(server, trace):
    client = anthropic.Anthropic(api_key=KEY, base_url=server.url)
    with Recorder(trace) as run:
        run.model(lambda messages: reply())(TASK)
        runner = run.model(client.beta.messages.tool_runner)(model=CLAUDE, max_tokens=9, messages=TASK, tools=[])
        assert runner.until_done().content[0].text == ANSWER
    thread, gaps = read(trace)
    assert (len(thread.turns), gaps) == (1, ["calls"])


@pytest.mark.parametrize(
    ("function", "arguments", "said"),
    [
        (lambda question: reply(), ["Hi"], ["Hi"]),
        (lambda api_key, words: reply(), ["not to be kept", "Hi"], ["Hi"]),
        (lambda system_prompt, ask, stop: reply(), ["Be brief.", {"role": "user", "content": "Hi"}, None], ["Hi"]),
        (lambda prompt, stop: reply(), ["Hi", ["END"]], ["Hi"]),
        (lambda prompt, history: reply(), ["And then?", TASK], ["Hi", "And then?"]),
        (lambda messages: reply(), [collections.deque(TASK)], ["Hi"]),
        (lambda log: reply(), [tuple(TASK)], ["Hi"]),
    ],
)
def test_the_messages_are_found(function, arguments, said, trace):
    Recorder(trace).model(function)(*arguments)
    thread, gaps = read(trace)
    assert (texts(thread, "user"), gaps, "not to be kept" in trace.read_text()) == (said, [], False)


@pytest.mark.parametrize("messages", [iter(TASK), [object()], [{"role": "user", "content": b"\xff"}]])
def test_messages_that_cannot_be_copied_are_a_gap(messages, trace):
    given = Recorder(trace).model(lambda messages: reply() | {"given": len(list(messages))})(messages)["given"]
    assert (given, "content" in read(trace)[1]) == (1, True)


def test_history_that_the_server_holds_is_followed(trace):
    with Recorder(trace) as run:
        run.model(lambda **_: reply() | {"id": "m1"})(messages=TASK, system="Be brief.", thread={"type": "create"})
        thread = {"type": "continue", "previous_message_id": "m1"}
        run.model(lambda **_: reply(120))(messages=[{"role": "user", "content": "More"}], extra_body={"thread": thread})
    held = [block.text for block in read(trace)[0].window(1) if block.segment != "unlogged"]
    assert held == ["Be brief.", "Hi", "Hello", "More"]


@pytest.mark.parametrize(
    ("result", "kept"),
    [
        ({datetime.date(2026, 1, 2): 5, (1, 2): 6, 3: 7}, {"2026-01-02": 5, "[1,2]": 6, "3": 7}),
        (collections.deque([1, {2}]), [1, [2]]),
        ({"a": 1}.items(), [["a", 1]]),
        (
            [float("nan"), decimal.Decimal("1.10"), enum.Enum("Colour", {"RED": "red"}).RED, b"ok"],
            ["nan", "1.10", "red", "ok"],
        ),
        (Forecast(degrees=21), {"degrees": 21}),
    ],
)
def test_a_tools_result_is_kept_whole(result, kept, trace):
    with Recorder(trace) as run:
        run.log_reply(reply(), step=run.log_request(TASK))
        assert run.tool(lambda: result, "look")() is result
    assert (RecordedTools(trace)["look"](), ctxprof.profile(trace).session.diagnostics) == (kept, [])


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError


def test_a_result_that_cannot_be_kept_is_returned_and_noted(trace):
    cycle, deep, lazy = {"name": "a"}, [], iter([1])
    cycle["self"] = cycle
    for _ in range(5_000):
        deep = [deep]
    with Recorder(trace) as run:
        run.log_reply(reply(), step=run.log_request(TASK))
        for result in (cycle, deep, lazy, Unprintable(), {1: "a", "1": "b"}, 10**5_000, "\ud800"):
            assert run.tool(lambda given: given, "look")(result) is result
        run.log_tool("look", {}, error=Unprintable())
    lines = [json.loads(line) for line in trace.read_text().splitlines()[3:-2]]
    assert (["lost" in line or line["kind"] == "gap" for line in lines[:-1]], list(lazy)) == ([True] * 6, [1])
    assert [one.kind for one in ctxprof.profile(trace).session.diagnostics] == ["unrecorded-value"]


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


@given(json_values)
def test_json_is_copied_as_it_is_even_where_it_stands_twice(value):
    copier = Copier()
    assert (copier.copy([value, value]), copier.lost) == ([value, value], set())
    assert plain(value) == json.loads(json.dumps(value))


def test_a_removed_folder_costs_only_what_was_in_it(tmp_path, capsys):
    def removing(messages):
        shutil.rmtree(tmp_path / "runs")
        return reply(200)

    with Recorder(tmp_path / "runs", system="Be brief.") as run:
        run.model(lambda messages: reply())(TASK)
        assert run.model(removing)(TASK) == reply(200)
        run.model(lambda messages: reply(300))(TASK)
    session = ctxprof.profile(run.path).session
    assert sorted(turn.input_tokens for thread in session.threads for turn in thread.turns) == [200, 300]
    assert ["Be brief."] in [texts(thread, "system") for thread in session.threads]
    assert ([gap.kind for gap in session.gaps], capsys.readouterr().err.count("incomplete")) == (["records"], 1)


def test_a_budget_does_not_pass_on_a_trace_that_could_not_be_written(trace, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run = BudgetedRun(trace)
    run.model(lambda messages: reply())(TASK)
    monkeypatch.setattr(TraceFile, "_append", full)
    assert run.model(lambda messages: reply(9_000))(TASK) == reply(9_000)
    with pytest.raises(AssertionError, match="could not be written"):
        run.assert_budget(max_peak=1_000)


def test_a_full_disk_leaves_a_gap_and_recording_goes_on_after_it(trace):
    program = f"""
import resource
from tests.tracing.test_mishaps import Recorder, TASK, reply
with Recorder({str(trace)!r}) as run:
    model, usual = run.model(lambda messages, size: reply(size)), resource.getrlimit(resource.RLIMIT_FSIZE)
    model(TASK, 100)
    resource.setrlimit(resource.RLIMIT_FSIZE, (run.path.stat().st_size + 20, usual[1]))
    print(model([*TASK, reply(), *TASK], 200)["content"])
    resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    model([*TASK, reply(), *TASK, reply(), *TASK], 300)
"""
    done = subprocess.run([sys.executable, "-W", "error", "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout, "incomplete" in done.stderr) == (0, "Hello\n", True)
    thread, gaps = read(trace)
    assert ([turn.input_tokens for turn in thread.turns], set(gaps)) == ([100, 300], {"records"})


def test_a_masked_text_or_result_is_never_handed_back_unasked(trace):
    with Recorder(trace) as run:
        run.model(lambda question: f"Use {SECRET}")("Hi")
        run.tools({"secret": lambda: {"password": "hunter2"}})["secret"]()
        run.tool(lambda: "It says [masked]", "word")()
    for call in (lambda: ReplayModel(trace, strict=False)("Hi"), RecordedTools(trace)["secret"]):
        with pytest.raises(ReplayError, match=r"has \[masked\] in place of a credential"):
            call()
    assert ReplayModel(trace, allow_masked=True)("Hi") == "Use [masked]"
    assert RecordedTools(trace)["word"]() == "It says [masked]"


def test_a_run_that_crashes_on_its_first_request_still_counts(trace):
    def failing(messages):
        raise ConnectionError("no route to Jane Doe's server")

    with Recorder(trace, scenario="refund") as run:
        run.model(lambda messages: reply())(TASK)
    with pytest.raises(ConnectionError), Recorder(trace, scenario="refund") as run:
        run.model(failing)(TASK)
    run.stop(passed=False)
    Recorder(trace).stop()  # no run: nothing was tried
    session = readers.read_path(trace)
    crashed = [(one.scenario, one.passed, one.stop_reason, one.turns, one.parent) for one in session.unstarted]
    assert (len(session.threads), crashed) == (1, [("refund", False, "error: ConnectionError", [], None)])


@pytest.mark.parametrize(
    ("logged", "shown"),
    [
        ("max_steps", "max_steps"),
        ("gave up early", "gave up early"),
        ("error: ValueError: Jane Doe has no account", "error: ValueError"),
        ("error: Jane Doe has no account", "error"),
        ("KeyError('Jane Doe')", "KeyError"),
        ("Jane Doe has no account", "other"),
        ("stopped after hitting the limit of 20 steps for Jane Doe", "limit"),
    ],
)
def test_a_stop_reason_holds_no_free_text(logged, shown, tmp_path):
    with Recorder(tmp_path) as run:
        run.model(lambda messages: reply())(TASK)
        run.stop(logged)
    events = [{"kind": "model", "reply": "Hello", "tokens_in": 9}, {"kind": "stop", "reason": logged}]
    by_hand = save(tmp_path / "events.jsonl", [{"run_id": "r", **event} for event in events])
    assert [read(path)[0].stop_reason for path in (run.path, by_hand)] == [shown] * 2


def test_replaying_an_empty_file_names_it(tmp_path):
    (path := tmp_path / "run.jsonl").touch()
    with pytest.raises(ctxprof.CtxprofError, match=r"run\.jsonl"):
        ctxprof.ReplayModel(path)
