import ctxprof
from tests.helpers import save


def test_a_step_that_is_cheaper_than_it_looks_evicts_nothing(tmp_path):
    """Each step is about 100 tokens of text, and usage rises by 50."""
    messages, log = [{"role": "user", "content": "Go."}], []
    for step in range(6):
        reply = {"role": "assistant", "content": [{"type": "text", "text": f"Step {step}."}]}
        request = {"model": "claude-sonnet-4-6", "system": "word " * 2_000, "messages": messages}
        usage = {"input_tokens": 1_400 + 50 * step, "output_tokens": 4}
        log.append({"request": request, "response": reply | {"type": "message", "id": f"m{step}", "usage": usage}})
        messages = [*messages, reply, {"role": "user", "content": "more " * 90}]
    profile = ctxprof.profile(save(tmp_path / "log.jsonl", log))
    assert {block.end for block in profile.session.threads[0].blocks} == {6}
    assert profile.totals.unlogged_tokens == 0
