from tests.waste.script import code


def test_bloat_is_what_stays_above_the_cap_after_the_other_rules(script):
    file = code(1, 1000)
    old = script.read(file)
    script.edit()
    script.read([*file[:100], *code(101, 101, "other"), *file[101:]], 1, 250)
    items = {item.rule: item for item in script.finish(tool_result_cap=5_000)}
    stale = items["stale"].tokens
    assert abs(stale - old.tokens / 4) < 2
    assert items["bloat"].spans == [(1, 3, old.tokens - 5_000), (3, 4, old.tokens - 5_000 - stale)]


def test_only_tool_results_over_the_cap_are_bloat(script):
    script.say("x" * 40_000)
    script.bash("./one", "y" * 16_000)
    over = script.bash("./two", "z" * 16_004)
    assert [(item.block, item.tokens) for item in script.finish()] == [(over, 1)]


def sizes(items):
    return {item.block.definition.name: [tuple(span) for span in item.spans] for item in items}


def test_cap_comes_first_and_then_unused_tools_give_way(script):
    script.offer({"big_used": 1_500, "small_used": 300, "unused": 400, "tiny_unused": 100})
    script.call("big_used", {}, "ok")
    script.call("small_used", {}, "ok")
    # Capped, they take 1,800: 450 too many.
    assert sizes(script.finish(tool_def_budget=1_350)) == {
        "big_used": [(0, 3, 500)],
        "unused": [(0, 3, 400)],
        "tiny_unused": [(0, 3, 50)],
    }


def test_built_in_tools_use_none_of_the_budget(script):
    script.offer({"Bash": 20_000, "mcp__shop__find": 1_200, "mcp__shop__buy": 900}, agents_own=True)
    assert sizes(script.finish()) == {"mcp__shop__find": [(0, 1, 200)]}


def test_budget_is_judged_on_the_tools_of_each_turn(script):
    script.offer({"one": 600})
    script.call("one", {}, "ok")
    script.offer({"one": 600, "two": 500})
    script.reply()
    script.offer({"two": 500})
    assert sizes(script.finish(tool_def_budget=1_000)) == {"two": [(1, 2, 100)]}


def test_bloat_returns_when_the_original_of_a_copy_leaves(script):
    file = code(1, 1000)
    original = script.read(file, 1, 250)
    copy = script.read(file)
    script.reply()
    script.builder.drop([original])
    script.reply()
    items = {item.rule: item for item in script.finish(tool_result_cap=5_000)}
    over = copy.tokens - 5_000
    assert items["bloat"].spans == [(2, 3, over - items["duplicate"].tokens), (3, 5, over)]
