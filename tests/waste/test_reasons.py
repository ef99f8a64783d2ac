"""What each item says of itself, and which block it points to."""

import pytest

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Image
from tests.waste.script import code, numbered

FILE = code(1, 100)
CHANGED = [*FILE[:49], *code(50, 50, "other"), *FILE[50:]]


def reasons(script, **options):
    items = script.finish(**options)
    assert all(item.thread is script.thread for item in items)
    assert [item.carried for item in items] == sorted((item.carried for item in items), reverse=True)
    return {item.block: (item.reason, item.other) for item in items}


def test_stale(script):
    old, other, failed = (
        script.read(FILE),
        script.read(code(1, 9, "b"), path="/app/b.py"),
        script.bash("pytest", "1 failed"),
    )
    new, write, passed = (
        script.read(CHANGED),
        script.write(["new"], path="/app/b.py"),
        script.bash("pytest", "1 passed"),
    )
    assert reasons(script) == {
        old: ("A later read shows these lines as they are now.", new),
        other: ("The file was overwritten after this read.", write.call.block),
        failed: ("The same check was repeated and gave a different result.", passed),
    }


def test_duplicate(script):
    written = script.write(FILE).call.block
    whole, part = script.read(FILE), script.read(FILE, 11, 5)
    note, again = (script.say("\n".join(code(1, 3, "note"))) for _ in range(2))
    picture, same, mixed = (
        script.call(f"tool{index}", {}, "", images=tuple(Image(9, 9, digest) for digest in digests))
        for index, digests in enumerate([[1], [1], [1, 2, 2]])
    )
    assert reasons(script) == {
        whole: ("The same text was already in a file that the agent wrote.", written),
        part: ("These lines were already in a file that the agent wrote.", written),
        again: ("The same text was already in the window.", note),
        same: ("The same image was already in the window.", picture),
        mixed: ("The same image was already in the window.", picture),
    }
    assert script.claimed(6)[mixed] == pytest.approx(1_000, abs=2)


def test_an_item_points_to_what_made_most_of_it_waste(script):
    script.read(FILE, 1, 10)
    large = script.read(FILE, 41, 30)
    script.read(FILE, 81, 10)
    whole = script.read(FILE)
    assert reasons(script) == {whole: ("These lines were already in the window.", large)}


def test_budgets(script):
    script.offer({"huge": 2_500, "unused": 300, "used": 900, "small": 200})
    result, _, _ = (script.call(name, {}, "x" * 20_000 * (name == "huge")) for name in ("huge", "used", "small"))
    found = {
        block.definition.name if block.definition else block: why
        for block, (why, _) in reasons(script, tool_def_budget=2_100).items()
    }
    assert found == {
        result: "The result has 5,000 tokens; the cap is 4,000.",
        "huge": "The definition has 2,500 tokens; the cap is 1,000.",
        "unused": "The tools are over their budget of 2,100 tokens, and this one was never called.",
    }


def test_a_tool_that_is_used_gives_way_last(script):
    script.offer({"used": 900})
    script.call("used", {}, "ok")
    assert [why for why, _ in reasons(script, tool_def_budget=800).values()] == [
        "The tools are over their budget of 800 tokens."
    ]


def test_neither_a_write_nor_its_confirmation_is_a_copy_or_the_confirmation_an_original(script):
    confirmation = "\n".join(code(1, 3, "written"))
    for path in ("/app/a.py", "/app/b.py"):
        script.write(FILE, path, confirmation)
    script.say(confirmation)
    assert reasons(script) == {}


@pytest.mark.parametrize(("is_cleared", "is_copy"), [(False, False), (True, True)])
def test_an_unknown_call_brings_news_only_while_its_last_result_is_held(script, is_cleared, is_copy):
    script.read(FILE)
    first = script.call("frob", {}, "\n".join(code(1, 9, "first")))
    second = script.call("frob", {}, "\n".join(FILE[:20]))
    if is_cleared:
        script.builder.drop([first])
    assert (second in reasons(script)) is is_copy


@pytest.mark.parametrize(
    ("kind", "note", "share"),
    [(Kind.REMINDER, "PARTIAL view", 0.6), (Kind.REMINDER, "Take care.", 1), (Kind.HOOK, "PARTIAL view", 1)],
)
def test_only_the_harness_can_say_that_a_read_is_partial(script, kind, note, share):
    old = script.read(FILE)
    script.edit()
    new = script.call("Read", {"file_path": "/app/a.py"}, numbered(CHANGED[:60]))
    script.builder.add([Block("system", note, new.at, kind)])
    assert script.found() == {("stale", old): share}
