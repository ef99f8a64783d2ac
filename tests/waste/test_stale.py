from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxprof import waste
from ctxprof.model.options import Options
from ctxprof.model.session import Image, Session
from tests.waste.script import Script, code, numbered

FILE = code(1, 100)
CHANGED = [*FILE[:49], *code(50, 50, "other"), *FILE[50:]]
PASSED, FAILED = "\n".join([*code(1, 9), "9 passed"]), "\n".join([*code(1, 9), "1 failed"])


def codex(output, state="exited with code 0"):
    return f"Chunk ID: 1f\nWall time: 0.1 seconds\nProcess {state}\nOutput:\n{output}"


def test_old_read_is_stale_from_the_turn_that_holds_the_new_one(script):
    old = script.read(FILE)
    script.edit()
    new = script.read(CHANGED)
    script.reply()
    [item] = script.finish()
    assert (item.rule, item.block, item.other, item.spans) == ("stale", old, new, [(3, 5, old.tokens)])


def test_edit_alone_leaves_the_read_in_use(script):
    script.read(FILE)
    script.edit()
    assert script.found() == {}


def test_change_by_someone_else_is_noticed(script):
    old = script.read(FILE)
    script.bash("cat a.py", "\n".join(CHANGED))
    assert script.found() == {("stale", old): 1}


@pytest.mark.parametrize(
    ("now", "first", "count", "share"),
    [
        (CHANGED, 41, 20, 0.2),
        (CHANGED, 50, 20, 0.19),  # a changed line at the edge may just as well be a new one
        (CHANGED, 41, 500, 0.6),
        ([*code(1, 30, "added"), *CHANGED], 71, 20, 0.2),
        ([*code(1, 30, "added"), *FILE], 71, 20, 0.2),
        ([*FILE[:50], *code(1, 30, "added"), *FILE[50:]], 41, 18, 0.1),  # the rest was pushed out of view
        ([*FILE[:45], *FILE[55:]], 41, 10, 0.2),
        (FILE[:80], 71, 50, 0.3),
        (FILE[20:], 1, 10, 0.3),
    ],
)
def test_partial_reread_covers_by_content(script, now, first, count, share):
    old = script.read(FILE)
    script.edit()
    script.read(now, first, count)
    assert script.found() == {("stale", old): share}


def test_lines_that_the_edit_did_not_touch_are_a_duplicate(script):
    script.read(FILE)
    script.edit()
    new = script.read(CHANGED, 1, 20)
    assert script.found() == {("duplicate", new): 1}


def test_pages_that_share_boilerplate_are_not_stale(script):
    setup = code(1, 4, "setup")
    file = [*code(1, 5), *setup, *code(6, 100), *setup, *code(101, 110)]
    script.read(file, 1, 15)
    script.edit()
    script.read(file, 100, 15)
    assert script.found() == {}


def test_copies_are_duplicates_until_they_are_stale(script):
    first, second = script.read(FILE), script.read(FILE)
    script.edit()
    script.read(CHANGED)
    fourth = script.read(CHANGED)
    items, size = script.finish(), first.tokens
    assert {(item.rule, item.block): item.spans for item in items} == {
        ("stale", first): [(4, 6, size)],
        ("duplicate", second): [(2, 4, size)],
        ("stale", second): [(4, 6, size)],
        ("duplicate", fourth): [(5, 6, size)],
    }


def test_middle_that_was_cut_out_is_not_covered(script):
    old = script.read(FILE)
    script.edit()
    shown = [*FILE[:10], "other", *FILE[11:20], "…600 tokens truncated…", *FILE[80:]]
    script.bash("cat a.py", "\n".join(shown))
    assert script.found()["stale", old] == 0.2


def test_partial_view_is_not_the_whole_file(script):
    old = script.read(FILE)
    script.edit()
    note = "<system-reminder>[Truncated: PARTIAL view, lines 1-60]</system-reminder>"
    script.call("Read", {"file_path": "/app/a.py"}, note + numbered(CHANGED[:60]))
    assert script.found() == {("stale", old): 0.6}


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ("Wasted call: the file is unchanged since your last read. Use that result and do not read it again.", {}),
        ("File does not exist.", {"is_error": True}),
        ("Error: the path must be absolute", {}),
        ("", {"images": (Image(10, 10),)}),
    ],
)
def test_result_that_shows_no_file_replaces_nothing(script, text, details):
    script.read(FILE)
    for _ in range(2):
        script.call("Read", {"file_path": "/app/a.py"}, text, **details)
    assert script.found() == {}


def test_placeholder_for_an_old_result_replaces_nothing(script):
    old = script.read(FILE)
    script.builder.drop([old])
    script.read(FILE)
    script.builder.add([replace(old, text="Saved to disk.", end=1 << 60, copied=True)])
    assert script.found() == {}


def test_same_name_in_another_repository_is_another_file(script):
    script.call("read_file", {"repo": "one", "path": "a.py"}, "\n".join(FILE))
    script.call("read_file", {"repo": "two", "path": "a.py"}, "\n".join(code(1, 50, "other")))
    assert script.found() == {}


def test_overwritten_file(script):
    old = script.read(FILE, 11, 20)
    script.read(code(1, 9, "other"), path="/app/b.py")
    script.write(CHANGED)
    assert script.found() == {("stale", old): 1}


def test_failed_write_and_append_overwrite_nothing(script):
    script.read(FILE)
    script.write(CHANGED, result="Permission denied", is_error=True)
    script.bash("echo more >> a.py", "")
    assert script.found() == {}


def test_only_the_last_run_of_a_check_is_live(script):
    first = script.bash("pytest", PASSED)
    second = script.bash("cd /app && pytest 2>&1", "Exit code 1\n" + FAILED, is_error=True)
    script.bash("pytest", PASSED)
    assert script.found() == {("stale", first): 1, ("stale", second): 1}


@pytest.mark.parametrize("other", ["pytest tests/other", "pytest | tail -3", "cd web && pytest", "DEBUG=1 pytest"])
def test_another_check_replaces_nothing(script, other):
    script.bash("pytest", PASSED)
    script.bash(other, "1 failed")
    assert script.found() == {}


def test_refused_check_replaces_nothing(script):
    script.bash("pytest", PASSED)
    script.bash("pytest", "The user doesn't want to proceed with this tool use.", is_error=True)
    assert script.found() == {}


def test_slow_check_replaces_the_last_when_it_ends(script):
    old = script.call("exec_command", {"cmd": "go test"}, codex(PASSED))
    script.call("exec_command", {"cmd": "go test"}, codex("\n".join(code(1, 9)), "running with session ID 7"))
    script.call("write_stdin", {"session_id": 7}, codex("", "running with session ID 7"))
    script.call("write_stdin", {"session_id": 7}, codex("1 failed", "exited with code 1"))
    assert [(item.rule, item.spans) for item in script.finish()] == [("stale", [(4, 5, old.tokens)])]


@pytest.mark.parametrize(
    ("name", "is_stale"),
    [("get_order", True), ("search_flights", True), ("get_next_page", False), ("create_order", False), ("roll", False)],
)
def test_users_own_tools(script, name, is_stale):
    old = script.call(name, {"id": 1}, PASSED)
    script.call(name, {"id": 2}, "another order")
    script.call(name, {"id": 1}, FAILED)
    assert script.found() == ({("stale", old): 1} if is_stale else {})


def test_failed_fetch_replaces_nothing(script):
    script.call("get_order", {"id": 1}, PASSED)
    script.call("get_order", {"id": 1}, '{"error": "try again later"}')
    assert script.found() == {}


def test_read_is_live_again_when_the_newer_one_is_rewound(script):
    old = script.read(FILE)
    mark = script.builder.mark
    script.read(CHANGED)
    script.reply()
    script.builder.return_to(mark)
    script.reply()
    script.read(CHANGED)
    assert [item.spans for item in script.finish()] == [[(2, 3, old.tokens), (5, 6, old.tokens)]]


def test_a_changed_image_replaces_the_older_read_of_it(script):
    old, _ = (script.call("Read", {"file_path": "a.png"}, "", images=(Image(9, 9, digest),)) for digest in (1, 2))
    assert script.found() == {("stale", old): 1}


@pytest.mark.parametrize("overwritten", [True, False])
def test_a_read_goes_stale_however_many_came_between(script, overwritten):
    lines = code(1, 2_000)
    first = script.read(lines, 1, 100)
    for page in range(300):
        script.read(lines, 101 + 2 * page, 2)
    lines[50] = "changed"
    script.write(lines) if overwritten else script.read(lines, 1, 100)
    assert script.found()["stale", first] == 1


def test_every_equal_run_goes_stale_however_many_there_were(script):
    runs = [script.bash("pytest", "1 failed in the parcel module") for _ in range(100)]
    script.bash("pytest", "all passed")
    assert {block for rule, block in script.found() if rule == "stale"} == set(runs)


@given(st.randoms(use_true_random=False))
@settings(max_examples=40)
def test_the_index_of_excerpts_finds_what_comparing_all_pairs_does(chance):
    script, lines = Script(), code(1, 120)
    for step in range(40):
        place = chance.randrange(1, 90)
        match chance.choice(["page"] * 6 + ["whole", "insert", "replace"]):
            case "page":
                script.read(lines, place, 20)
            case "whole":
                script.read(lines)
            case edit:
                lines[place : place + (edit == "replace")] = code(step, step, "added")
                script.edit()
    script.finish()

    def stale_tokens(few):
        with patch("ctxprof.waste.shown._FEW", few):
            items = waste.find_waste(Session("script", threads=[script.thread]), Options())
        return sum(item.carried for item in items if item.rule == "stale")

    assert stale_tokens(0) == pytest.approx(stale_tokens(1_000), rel=0.01)


def test_a_read_that_has_left_does_not_shield_the_others(script):
    gone, old = script.read(FILE, 1, 10), script.read(FILE, 41, 20)
    script.reply()
    script.builder.drop([gone])
    script.write(CHANGED)
    assert script.found() == {("stale", old): 1}


def test_a_check_that_prints_the_same_but_exits_otherwise_differs(script):
    old = script.bash("pytest", codex("done", "exited with code 1"))
    script.bash("pytest", codex("done", "exited with code 2"))
    assert script.found() == {("stale", old): 1}


@pytest.mark.parametrize("text", ["<persisted-output>\nOutput too large", "1 failed"])
def test_a_preview_of_a_saved_output_replaces_nothing(script, text):
    old = script.bash("pytest", PASSED)
    script.bash("pytest", text)
    assert (("stale", old) in script.found()) is (text == "1 failed")


def test_reads_after_a_compaction_replace_only_each_other(script):
    for first in range(1, 100, 10):
        script.read(FILE, first, 10)
    script.compact()
    old = script.read(FILE)
    script.edit()
    script.read(CHANGED)
    assert script.found() == {("stale", old): 1}
