from types import SimpleNamespace

import pytest

from ctxprof.model.session import Image
from tests.waste.script import code, numbered

FILE = code(1, 100)
TEXT = "\n".join(FILE)


@pytest.mark.parametrize("form", ["{1}", "{:>6}→{}", "{}\t{}", "{:05}| {}", "{}: {}", "{1}  \r"])
def test_line_numbers_and_line_ends_hide_nothing(script, form):
    original = script.read(FILE)
    copy = script.call("show", {}, numbered(FILE, 7, form))
    [item] = script.finish()
    assert (item.rule, item.block, item.other, item.tokens) == ("duplicate", copy, original, copy.tokens)


def test_grep_with_context(script):
    script.read(FILE)
    shown = numbered(FILE[10:20], 11, "{}-{}").replace("15-", "15:")
    copy = script.bash("grep -n -C5 00015 a.py", shown)
    assert script.found() == {("duplicate", copy): 1}


def test_leading_numbers_that_do_not_count_up_are_data(script):
    for step in (2, 3):
        script.bash(f"report {step}", "\n".join(f"{index * step}\t{line}" for index, line in enumerate(FILE)))
    assert script.found() == {}


def test_only_the_overlap_of_two_pages(script):
    script.read(FILE, 1, 50)
    second = script.read(FILE, 41, 50)
    script.read(FILE, 91, 10)
    assert script.found() == {("duplicate", second): 0.2}


@pytest.mark.parametrize(("shared", "is_waste"), [(4, False), (5, True)])
def test_run_needs_five_lines_not_counting_blank_ones(script, shared, is_waste):
    script.read(FILE)
    script.say("\n\n".join(["Why is this wrong?", *FILE[20 : 20 + shared], "Thanks."]))
    assert bool(script.found()) == is_waste


def test_copy_needs_twenty_tokens_of_its_own(script):
    header = (
        "Chunk ID: a1b2c3\nWall time: 0.0012 seconds\nProcess exited with code 0\nOriginal token count: 3\nOutput:\n"
    )
    for _ in range(2):
        script.call("exec_command", {"cmd": "git status"}, header + "nothing to commit")
    script.say("first\n}\n}\n}\n}\n}")
    script.say("second\n}\n}\n}\n}\n}")
    assert script.found() == {}


def test_repeats_inside_one_block_are_not_copies(script):
    script.bash("./run", "\n".join(FILE[:10] * 10))
    assert script.found() == {}


def test_repeated_reminder_but_not_the_results_that_it_rides_on(script):
    reminder = f"<system-reminder>{' '.join(FILE[:3])}</system-reminder>"
    for name in ("one", "two"):
        script.bash(f"./{name}", name + reminder)
    assert [(item.rule, item.block.segment, item.block.start) for item in script.finish()] == [
        ("duplicate", "system", 2)
    ]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Write", {"file_path": "/app/a.py", "content": TEXT}),
        ("Bash", {"command": f"cat > a.py <<'EOF'\n{TEXT}\nEOF"}),
        ("apply_patch", {"input": "*** Begin Patch\n*** Add File: a.py\n+" + "\n+".join(FILE) + "\n*** End Patch"}),
    ],
)
def test_reading_back_what_was_written(script, name, arguments):
    written = script.call(name, arguments, "Done.").call.block
    copy = script.read(FILE)
    assert [(item.block, item.other, item.tokens) for item in script.finish()] == [(copy, written, copy.tokens)]


def test_results_of_changes_and_polls_are_left_alone(script):
    script.read(FILE)
    for news in ("one", "two"):
        script.call("Edit", {"file_path": "/app/b.py"}, numbered(FILE[:20]))
        script.bash("git commit -m x", TEXT)
        script.call("BashOutput", {"bash_id": "1"}, f"{TEXT}\n{news}")
    assert script.found() == {}


def test_unknown_command_is_a_copy_only_if_its_output_is_the_same(script):
    script.bash("./train", f"{TEXT}\nloss 0.5")
    script.bash("./train", f"{TEXT}\nloss 0.4")
    same = script.bash("./train", f"{TEXT}\nloss 0.4")
    assert script.found() == {("duplicate", same): 1}


def test_images_with_the_same_caption_differ(script):
    for _ in range(2):
        script.call("screenshot", {}, TEXT, images=(Image(800, 600),))
    assert script.found() == {}


def test_nothing_is_a_copy_of_what_left_the_window(script):
    script.read(FILE)
    script.reply()
    script.compact()
    script.read(FILE)
    assert script.found() == {}


@pytest.mark.parametrize("count", [100, 50])
def test_copy_becomes_the_original_when_the_first_is_cleared(script, count):
    first, second, third = script.read(FILE), script.read(FILE, 1, count), script.read(FILE, 1, count)
    script.reply()
    script.builder.drop([first])
    spans = {item.block: item.spans for item in script.finish()}
    assert spans == {second: [(2, 4, second.tokens)], third: [(3, 5, third.tokens)]}


def test_copy_of_a_stale_read_is_the_only_live_one(script):
    old = script.read(FILE)
    copy = script.read(FILE, path="/app/backup.py")
    script.write(["new"])
    spans = {(item.rule, item.block): item.spans for item in script.finish()}
    assert spans == {("duplicate", copy): [(2, 3, copy.tokens)], ("stale", old): [(3, 4, old.tokens)]}


def picture(script, digests, text="", name="screenshot"):
    return script.call(name, {}, text, images=tuple(Image(800, 600, digest) for digest in digests))


def test_an_image_that_comes_again_is_a_copy_whatever_comes_with_it(script):
    picture(script, [1])
    same, other, half = picture(script, [1]), picture(script, [2]), picture(script, [3, 1], "Two views.")
    found = script.found()
    assert (found["duplicate", same], found["duplicate", half]) == (1, pytest.approx(0.5, abs=0.02))
    assert ("duplicate", other) not in found


def test_text_beside_a_new_image_is_compared_too(script):
    picture(script, [1], TEXT)
    later = picture(script, [2], TEXT, name="snapshot")
    [item] = script.finish()
    assert (item.block, item.tokens) == (later, pytest.approx(len(TEXT) / 3, rel=0.4))


@pytest.mark.parametrize(("words", "is_waste"), [(19, False), (20, True)])
def test_a_short_copy_is_counted_as_the_session_is(script, monkeypatch, words, is_waste):
    by_words = SimpleNamespace(count=lambda texts: [len(text.split()) for text in texts])
    monkeypatch.setattr("ctxprof.tokens.counter_for", lambda *key: {("claude-sonnet-4-6", True): by_words}[key])
    for _ in range(2):
        script.say("word " * words)
    assert bool(script.found(exact=True)) is is_waste


def test_the_prefix_is_no_copy_and_opaque_text_cannot_be_compared(script):
    script.say(TEXT, "system").pinned = script.say(TEXT, "system").pinned = True
    script.say(TEXT).opaque = 500
    assert script.found() == {}


def test_an_image_is_a_copy_from_its_arrival_until_the_original_is_stale(script):
    def view(digest):
        return script.call("Read", {"file_path": "a.png"}, "", images=(Image(800, 600, digest),))

    view(1)
    copy = picture(script, [1, 2])
    script.reply()
    view(3)
    assert [span[:2] for item in script.finish() if item.block is copy for span in item.spans] == [(2, 4)]


def test_the_rest_of_a_file_is_still_a_copy_when_its_whole_original_leaves(script):
    script.read(FILE, 1, 50)
    whole, copy = script.read(FILE), script.read(FILE)
    script.reply()
    script.builder.drop([whole])
    script.finish()
    assert [script.claimed(turn)[copy] for turn in (3, 4)] == [copy.tokens, pytest.approx(copy.tokens / 2, abs=1)]
