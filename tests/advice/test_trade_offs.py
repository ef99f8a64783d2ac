from pytest import approx

from ctxprof.model.options import Options
from tests.advice.runs import Work, cost, found
from tests.sized_sessions import advice_for, bill_for


def thoughtful(tokens, model="test-model"):
    run = Work(20_000, model=model).ask()
    for turn in range(10):
        run.request(output=tokens, effort="high")
        run.add("thinking", tokens, turn=turn)
    return run


def test_less_thinking_saves_its_output_and_its_carrying_but_stands_apart():
    advice = advice_for(thoughtful(3_000).session())
    [one] = advice.trade_offs
    assert one.saved_usd == approx(cost(thoughtful(3_000)) - cost(thoughtful(1_500)))
    assert '"effortLevel": "medium"' in one.action
    assert "Quality is not modelled" in one.action
    assert (advice.recommendations, advice.combined_usd) == ([], None)


def test_the_next_model_down_is_priced_as_if_it_had_been_used():
    opus, sonnet = (thoughtful(5_000, f"claude-{name}-4-6").session() for name in ("opus", "sonnet"))
    one = found(opus, options=Options())["cheaper-model"]
    assert one.names == "claude-sonnet-4-6"
    assert one.saved_usd == approx(bill_for(opus, Options()).total - bill_for(sonnet, Options()).total)


def test_slow_checks_are_named_with_their_time():
    run = Work(5_000).ask()
    for _ in range(3):
        result = run.run("pytest", kind="check", checks=("test",))
        run.now += 100
        result.time = run.now
    one = found(run.work(1).session())["slow-commands"]
    assert (one.names, one.saved_usd, one.saved_seconds) == ("pytest", None, approx(150, abs=2))
