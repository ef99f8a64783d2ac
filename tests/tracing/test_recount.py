"""A budget test on a replay must give the verdict that a live run would. The mock's own count is the reference."""

import anthropic
import pytest

import ctxprof
from ctxprof import Recorder, ReplayModel
from tests.helpers import CASES, run
from tests.tracing.programs import CLAUDE, KEY, anthropic_loop, openai_chat, openai_stored_responses

SYSTEM = "Answer questions about the weather politely, and always name the city. " * 12
TASK = [{"role": "user", "content": "How warm is Oslo?"}]


def peak(trace):
    return max(turn.input_tokens for turn in ctxprof.profile(trace).session.threads[0].turns)


@pytest.mark.parametrize("program", [anthropic_loop, openai_chat, openai_stored_responses])
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("system", "verdict"), [(SYSTEM * 3, 1), (SYSTEM + "Thanks.", 0), (SYSTEM, 0), ("Be brief.", 0)]
)
def test_a_replay_over_http_counts_the_change(program, stream, system, verdict, server, tmp_path):
    old, new, baseline = tmp_path / "old.jsonl", tmp_path / "new.jsonl", tmp_path / "baseline.json"
    with ctxprof.record(old):
        program(server.url, stream, system=SYSTEM)
    with ctxprof.replay(old), ctxprof.record(new):
        program(server.url, stream, system=system)
    program(server.url, stream, system=system)
    assert peak(new) - peak(old) == pytest.approx(server.sizes[-1] - server.sizes[1], rel=0.3, abs=3)
    assert bool(ctxprof.profile(new).session.diagnostics) == (system != SYSTEM)
    assert run("check", old, "--save-baseline", baseline).exit_code == 0
    assert run("check", new, "--baseline", baseline, "--max-growth", "10%").exit_code == verdict


def as_argument(recorder, model, system):
    recorder().model(model)(model=CLAUDE, max_tokens=9, system=system, messages=TASK)


def known_only_to_the_recorder(recorder, model, system):
    def call(messages):
        reply = model(model=CLAUDE, max_tokens=9, system=system, messages=messages)
        return {"content": reply.content, "usage": reply.usage}

    recorder(system=system, model=CLAUDE).model(call)(TASK)


def logged_afterwards(recorder, model, system):
    opened = recorder()
    reply = model(model=CLAUDE, max_tokens=9, system=system, messages=TASK)
    opened.log_request(TASK, system=system, model=CLAUDE)
    opened.log_reply(reply.content, usage=reply.usage)


@pytest.mark.parametrize("loop", [as_argument, known_only_to_the_recorder, logged_afterwards])
def test_a_replayed_function_counts_the_change(loop, server, tmp_path):
    old, same, new, live = (tmp_path / f"{name}.jsonl" for name in ("old", "same", "new", "live"))
    create = anthropic.Anthropic(api_key=KEY, base_url=server.url).messages.create
    as_argument(lambda: Recorder(old), create, SYSTEM)
    loop(lambda **options: Recorder(same, **options), ReplayModel(old), SYSTEM)
    loop(lambda **options: Recorder(new, **options), ReplayModel(old), SYSTEM * 3)
    loop(lambda **options: Recorder(live, **options), create, SYSTEM * 3)
    assert [peak(old), peak(live)] == server.sizes
    assert peak(same) == peak(old)
    assert peak(new) == pytest.approx(peak(live), rel=0.15)


def test_a_dearer_model_is_priced_as_such(server, tmp_path):
    with ctxprof.record(tmp_path) as old:
        anthropic_loop(server.url, False, model="claude-haiku-4-5")
    with ctxprof.replay(old.path), ctxprof.record(tmp_path) as new:
        anthropic_loop(server.url, False, model="claude-sonnet-4-5")
    cheap, dear = (ctxprof.profile(one.path).bill.total for one in (old, new))
    assert dear == pytest.approx(3 * cheap, rel=0.05)  # $1 and $5 a million tokens, against $3 and $15


def test_the_usage_of_another_agents_request_is_not_taken_for_ones_own(trace):
    with Recorder(trace, system=SYSTEM * 100) as recorder:
        recorder.model(ReplayModel(CASES / "rewind.jsonl"))([])
    (turn,) = ctxprof.profile(trace).session.threads[0].turns
    assert not turn.reported and turn.input_tokens > 12_000
