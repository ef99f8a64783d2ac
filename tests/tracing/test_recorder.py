import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxprof
from ctxprof import CtxprofError, RecordedToolError, RecordedTools, Recorder, ReplayError, ReplayModel, readers
from tests.helpers import CASES, ROOT, check_invariants, prose


def fake_model(messages):
    call = {"type": "tool_use", "id": f"c{hash(str(messages[-1]))}", "name": "look", "input": {"n": len(messages)}}
    return {"role": "assistant", "content": [call]}


def loop(model, look, steps, rewrite=lambda messages: messages):
    messages, sent = [{"role": "user", "content": "Go"}], []
    for _ in range(steps):
        messages = rewrite(messages)
        sent.append(list(messages))
        call = model(messages)["content"][0]
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": look(**call["input"])}
        messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    return sent


def look(n):
    return f"{n} {prose(60, n)}"


def record(path, steps, **options):
    with Recorder(path, system="Be brief.", model="gpt-4.1") as run:
        sent = loop(run.model(fake_model), run.tool(look), steps, **options)
    return run.path, sent


def restamp(messages):
    return [{"role": "user", "content": f"Go ({len(messages)})"}, *messages[1:]]


@pytest.mark.parametrize("options", [{}, {"rewrite": restamp}])
def test_size_grows_linearly_even_when_the_start_of_the_history_keeps_changing(tmp_path, options):
    short, long = (record(tmp_path, steps, **options)[0].stat().st_size for steps in (20, 200))
    assert long < 10.5 * short


@given(st.lists(st.integers(0, 3), min_size=2, max_size=8))
def test_each_window_holds_the_results_that_were_sent_however_history_was_trimmed(tmp_path_factory, cuts):
    remaining = iter(cuts)

    def trim(messages):
        return messages[:1] + messages[1 + 2 * min(next(remaining), max(len(messages) // 2 - 1, 0)) :]

    path, sent = record(tmp_path_factory.mktemp("trace"), len(cuts), rewrite=trim)
    profile = ctxprof.profile(path)
    check_invariants(profile)
    (thread,) = profile.session.threads
    for turn, messages in enumerate(sent):
        held = [block.text for block in thread.window(turn) if block.segment == "tool_result"]
        assert held == [message["content"][0]["content"] for message in messages[2::2]]
    assert {block.label for block in thread.blocks if block.segment == "unlogged"} == {"API framing"}


def test_a_killed_run_leaves_everything_up_to_the_kill(tmp_path):
    program = f"""
import os, signal
from ctxprof import Recorder
from tests.tracing.test_recorder import fake_model, loop
run = Recorder({str(tmp_path / "t.jsonl")!r})
loop(run.model(fake_model), run.tool(lambda n: "ok" if n < 5 else os.kill(os.getpid(), signal.SIGKILL), "look"), 9)
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == -9
    (thread,) = ctxprof.profile(tmp_path / "t.jsonl").session.threads
    assert (len(thread.turns), thread.stop_reason) == (3, "unfinished")


def test_parallel_runs_can_share_a_private_file(tmp_path):
    path = tmp_path / "runs" / "all.jsonl"
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: record(path, 10), range(6)))
    session = ctxprof.profile(path).session
    assert ([len(thread.turns) for thread in session.threads], session.diagnostics) == ([10] * 6, [])
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    with pytest.raises(ReplayError, match="holds 6 runs"):
        ReplayModel(path)
    assert ReplayModel(path, run=session.threads[2].id).remaining == 10


def test_it_never_appends_to_another_kind_of_file(tmp_path):
    (tmp_path / "session.jsonl").write_text('{"type":"user"}\n')
    with pytest.raises(CtxprofError, match="not a ctxprof trace"):
        Recorder(tmp_path / "session.jsonl")


def test_credentials_are_not_stored_and_a_replay_still_matches(tmp_path):
    secret = "ghp_" + "a1" * 18
    tools = [{"type": "mcp", "server_label": "shop", "headers": {"X-Auth": "plain-value"}}]
    with Recorder(tmp_path, tools=tools) as run:
        loop(run.model(fake_model), run.tool(lambda n: f"found {secret}", "look"), 2)
        run.log_tool("login", {"password": "hunter2"}, "ok")
    assert not any(text in run.path.read_text() for text in (secret, "plain-value", "hunter2"))
    assert len(loop(ReplayModel(run.path), lambda n: f"found {secret}", 2)) == 2
    assert RecordedTools(run.path)["login"](password="hunter2") == "ok"


def test_errors_are_recorded_and_raised_again(tmp_path):
    def broken(n):
        raise TimeoutError("no answer")

    with pytest.raises(TimeoutError), Recorder(tmp_path) as run:
        loop(run.model(fake_model), run.tool(broken, "look"), 2)
    (thread,) = ctxprof.profile(run.path).session.threads
    assert (thread.stop_reason, thread.calls[0].is_error) == ("error: TimeoutError", True)
    with pytest.raises(TimeoutError) as caught:
        RecordedTools(run.path)["look"](n=1)
    assert f"{type(caught.value).__name__}: {caught.value}" == "TimeoutError: no answer"
    assert isinstance(caught.value, RecordedToolError)


def test_ordinary_arguments_replay_unchanged_and_a_masked_one_is_never_handed_over_in_silence(tmp_path):
    ordinary = {"page_token": "p2Xy9Zq", "code": "token = next(tokens)\nconnect(password=password)"}
    with Recorder(tmp_path) as run:
        for arguments in (ordinary, {"password": "hunter2"}):
            run.model(lambda messages, arguments=arguments: {"tool": "look", "args": arguments})([])
    model = ReplayModel(run.path)
    assert model([])["args"] == ordinary
    with pytest.raises(ReplayError, match=r"step 2 has \[masked\]"):
        model([])


def test_a_replay_says_where_it_departs_and_when_it_runs_out(tmp_path):
    path, _ = record(tmp_path, 3)
    with pytest.raises(ReplayError, match=r"ran out at step 4"):
        loop(ReplayModel(path), look, 4)
    with pytest.raises(ReplayError, match=r"at step 3: the recording has '3 .* but the run sent 'changed'"):
        loop(ReplayModel(path), lambda n: "changed" if n == 3 else look(n), 3)
    lenient = ReplayModel(path, strict=False)
    loop(lenient, lambda n: "changed", 3)
    assert [one.step for one in lenient.departures] == [2, 3]
    with pytest.raises(ReplayError, match=r'no recorded call of look has \{"n":2\}'):
        RecordedTools(path)["look"](n=2)


def test_other_transcripts_replay_too():
    reply = ReplayModel(CASES / "rewind.jsonl")([])
    assert (type(reply).__name__, reply.content[0].text) == ("Message", "Which module should I start with?")
    assert ReplayModel(CASES / "event-trace.jsonl", run="r2")([]) == {"tool": "get_parcel", "args": {"id": "7731"}}
    assert RecordedTools(CASES / "event-trace.jsonl", run="r1")["get_parcel"]("7731") == "at the depot"
    assert ReplayModel(CASES / "step-trace.jsonl", raw=True)([])["content"][0]["name"] == "read_file"
    assert ReplayModel(CASES / "codex-repeats.jsonl")([]).output[0].type == "function_call"


def test_a_trace_of_format_1_opens_whole():
    profile = ctxprof.profile(ROOT / "fixtures/formats/ctxprof-trace-v1.jsonl")
    (thread,) = profile.session.threads
    assert (thread.id, thread.scenario, thread.passed) == ("injected-refund", "orders in a result", False)
    assert [call.name for call in thread.calls if call.result] == ["get_parcel", "refund_parcel"]
    assert not profile.session.diagnostics and not profile.session.skipped


@given(st.lists(st.lists(st.sampled_from("abcd"), max_size=6), min_size=1, max_size=8))
def test_every_history_comes_back_as_it_was_sent(tmp_path_factory, histories):
    sent = [[{"role": "user", "content": text} for text in history] for history in histories]
    with Recorder(tmp_path_factory.mktemp("trace")) as run:
        for messages in sent:
            run.log_reply("Done", step=run.log_request(messages))
    attempts = readers.read_path(run.path).threads[0].recording.attempts
    assert [one.history[: one.length] for one in attempts] == sent
