"""Windows that shrink: what the file says left, and the likeliest blocks where it says nothing."""

import pytest

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Thread
from tests.ledger.story import Story, begun

PREFIX, GROWTH = Kind.HIDDEN_PREFIX, Kind.HIDDEN_GROWTH


def grow(story, *steps):
    """One turn a step: a result of so many tokens or, for a string, that much unlogged. Returns the results."""
    results = []
    for step in steps:
        if isinstance(step, int):
            results.append(story.add("tool_result", step))
        story.turn(story.thread.turns[-1].usage.prompt + int(step))
    return results


def held(story):
    """What is unlogged in the last turn."""
    return [(kind, tokens) for kind, tokens, _, end in story.unlogged() if end == len(story.thread.turns)]


@pytest.mark.parametrize("kind", ["full", "rewind", "partial"])
def test_dropped_history_takes_its_unlogged_part_along(kind):
    story = begun()
    grow(story, "300")
    result = story.add("tool_result", 5_000)
    story.turn(15_800)  # 400 more than it brought is within its error
    later = story.add("user", 100)
    story.turn(16_600)
    story.mark(kind, result, later)
    story.turn(11_100 if kind == "partial" else 10_400)
    assert held(story.settle()) == [(PREFIX, 10_000), (GROWTH, 300), *[(GROWTH, 700)] * (kind == "partial")]
    assert not any(block.end_guessed for block in story.thread.blocks)


def test_a_rewind_after_a_compaction_spares_what_the_compaction_kept():
    story = begun()
    story.mark("full", story.thread.blocks[0])
    story.add("system", 500)
    story.turn(12_500)
    prompt = story.add("user", 100)
    story.turn(13_200)
    story.mark("rewind", prompt)
    story.turn(12_500)
    assert story.settle().unlogged() == [
        (PREFIX, 10_000, 0, 4),
        (Kind.AFTER_COMPACTION, 2_000, 1, 4),
        (GROWTH, 600, 2, 3),
    ]
    assert not any(block.end_guessed for block in story.thread.blocks)


def test_a_new_system_prompt_at_a_rewind_takes_no_history_along():
    story = Story()
    system = story.add("system", 1_000, pinned=True)
    story.turn(1_000)
    grow(story, "300")
    story.mark("rewind", system)
    story.turn(300)
    assert story.settle().unlogged() == [(GROWTH, 300, 1, 3)]


def test_the_prefix_that_a_compaction_request_left_out_comes_back_once():
    story = begun()
    [result] = grow(story, 5_000)
    story.turn(9_100, compacts=True)
    story.mark("full", result)
    summary = story.add("system", 500)
    story.turn(12_600)
    story.mark("full", summary)
    story.turn(13_100)
    assert story.settle().unlogged() == [
        (PREFIX, 10_000, 0, 2),
        (PREFIX, 4_000, 2, 5),
        (PREFIX, 6_000, 3, 5),
        (Kind.AFTER_COMPACTION, 2_000, 3, 4),
        (Kind.AFTER_COMPACTION, 3_000, 4, 5),
    ]
    assert (story.gone(), story.notes()) == ([], [])


@pytest.mark.parametrize(("fall", "left"), [(3_000, 1), (3_001, 2), (6_000, 2), (9_000, 3)])
def test_the_oldest_results_go_first_and_go_whole(fall, left):
    story = begun()
    results = grow(story, 3_000, 3_000, 3_000)
    story.turn(19_100 - fall)
    assert story.settle().gone() == results[:left]
    assert held(story) == [(PREFIX, 10_000), *[(GROWTH, 2_999)] * (fall == 3_001)]
    assert fall != 3_001 or story.thread.blocks[-1].subject == "left after a fall"
    assert story.notes() == [("unexplained-fall", f"{fall:,} tokens left the window at turn 5, with no marker", 5)]


@pytest.mark.parametrize(("fall", "left", "new_size"), [(3_274, 1, 726), (3_275, 2, 1_000), (2_876, 1, 1_124)])
def test_the_new_text_absorbs_what_a_cleared_result_was_miscounted_by(fall, left, new_size):
    """By its own 124 tokens, and by a twentieth of the result."""
    story = begun()
    results = grow(story, 3_000, 3_000)
    new = story.add("tool_result", 1_000)
    story.turn(17_100 - fall)
    assert (story.settle().gone(), new.tokens) == (results[:left], new_size)


@pytest.mark.parametrize(
    ("fall", "unlogged", "left"),
    [
        (300, [(PREFIX, 10_000), (GROWTH, 700), (GROWTH, 200)], 0),
        (1_999, [(PREFIX, 9_201)], 0),
        (2_000, [(PREFIX, 10_000), (GROWTH, 700), (GROWTH, 500), (GROWTH, 1_000)], 1),
    ],
)
def test_a_small_fall_is_of_reminders_and_then_of_the_prefix(fall, unlogged, left):
    story = begun()
    results = grow(story, "700", 3_000, "500")
    story.turn(14_300 - fall)
    assert (held(story.settle()), story.gone()) == (unlogged, results[:left])


@pytest.mark.parametrize(("fall", "left"), [(4_000, 0), (4_001, 1)])
def test_a_large_fall_is_of_reminders_if_they_are_enough(fall, left):
    story = begun()
    results = grow(story, 5_000, "4000")
    story.turn(19_100 - fall)
    assert story.settle().gone() == results[:left]


@pytest.mark.parametrize(("fall", "index"), [(150, 2), (151, 1), (200, 1), (201, 0)])
def test_a_tiny_fall_with_nothing_unlogged_takes_the_smallest_block_that_is_enough(fall, index):
    story = begun(0)
    results = grow(story, 3_000, 250, 150)
    story.turn(3_500 - fall)
    assert story.settle().gone() == [results[index]]


@pytest.mark.parametrize(
    ("fall", "left", "prefix"), [(3_100, 1, 9_000), (6_500, 2, 9_000), (9_500, 3, 9_000), (11_500, 3, 7_000)]
)
def test_after_the_results_go_reminders_thinking_the_conversation_and_the_prefix(fall, left, prefix):
    story = Story()
    system, prompt = story.add("system", 1_000, pinned=True), story.add("user", 3_000)
    story.turn(13_000)
    thinking, result = story.wrote("thinking", 3_000), story.add("tool_result", 3_000)
    story.turn(19_000)
    grow(story, "500")
    story.turn(19_500 - fall)
    assert set(story.settle().gone()) == set([result, thinking, prompt][:left])
    assert (held(story), system.end) == ([(PREFIX, prefix), *[(GROWTH, 400)] * (left == 1)], 4)


@pytest.mark.parametrize(
    ("fields", "mark"),
    [
        ({"model": "another"}, None),
        ({"cache_cause": "tools_changed"}, None),
        ({"cache_cause": "system_changed"}, None),
        ({"compacts": True}, None),
        ({}, "full"),
    ],
)
def test_a_change_of_the_prefix_explains_a_fall(fields, mark):
    story = begun()
    grow(story, 3_000, "4000")
    if mark:
        story.mark(mark)
    story.turn(14_100, **fields)
    assert (held(story.settle()), story.gone(), story.notes()) == ([(PREFIX, 7_000), (GROWTH, 4_000)], [], [])


@pytest.mark.parametrize(
    ("compacts", "mark"), [(True, {}), (False, {"kind": "partial"}), (False, {"kind": "thinking", "blocks": 1})]
)
def test_a_fall_at_a_marker_needs_no_note(compacts, mark):
    story = begun(0)
    results = grow(story, 3_000, 3_000)
    if mark:
        story.mark(**mark)
    story.turn(3_100, compacts=compacts)
    assert (story.settle().gone(), story.notes()) == (results[:1], [])


@pytest.mark.parametrize(("fall", "noted"), [(524, False), (525, True)])
def test_a_fall_is_noted_with_its_thread_once_it_is_notable(fall, noted):
    story = begun(parent=Thread("parent"))
    story.turn(10_100 - fall)
    note = ("unexplained-fall", "525 tokens left the window at turn 2 of main, with no marker", 2)
    assert story.settle().notes() == [note] * noted


@pytest.mark.parametrize(
    ("read", "index"),
    [(0, 0), (5_000, 0), (10_100, 0), (12_899, 0), (12_900, 1), (13_100, 1), (16_099, 2), (16_100, 2), (19_100, 0)],
)
def test_a_fall_spares_the_turns_that_were_read_from_the_cache(read, index):
    """A read may be 200 tokens short. One that covers the whole request was warmed by another, and shows nothing."""
    story = begun()
    results = grow(story, 3_000, 3_000, 3_000, 3_000)
    story.turn(19_100, read=read)
    assert story.settle().gone() == [results[index]]


@pytest.mark.parametrize(("fall", "left"), [(200, 0), (201, 1), (1_000, 1)])
def test_even_a_small_fall_is_of_a_result_if_the_cache_shows_that_the_prefix_stayed(fall, left):
    story = begun()
    results = grow(story, 1_000, 3_000)
    story.turn(14_100 - fall, read=10_100)
    assert story.settle().gone() == results[:left]


@pytest.mark.parametrize(("fall", "left"), [(600, 0), (601, 1)])
def test_only_reminders_that_came_after_the_cached_part_can_explain_a_fall(fall, left):
    story = begun()
    results = grow(story, "900", 1_000, "600", 3_000)
    story.turn(15_600 - fall, read=11_000)
    assert story.settle().gone() == results[:left]
    assert (GROWTH, 900) in held(story)


def test_the_cache_is_compared_only_with_the_turns_since_the_last_fall():
    story = begun()
    first, second, third = grow(story, 20_000, 3_000, 3_000)
    story.turn(16_100)
    fourth, _ = grow(story, 3_000, 3_000)
    story.turn(19_100, read=16_100)
    assert story.settle().gone() == [first, fourth]
    assert second.end == third.end == 8


@pytest.mark.parametrize(
    ("shortfall", "fields", "is_cut"),
    [
        (3_000, {}, True),
        (3_001, {}, False),
        (3_000, {"compacts": True}, False),
        (11_999, {"read": 2_900}, True),
        (11_999, {"read": 2_899}, False),
        (12_000, {"read": 4_100}, False),
    ],
)
def test_new_text_was_cut_or_cheap_if_it_is_a_quarter_off_or_the_cache_held_all_the_old(shortfall, fields, is_cut):
    story = begun(0)
    [old] = grow(story, 4_000)
    new = story.add("tool_result", 12_000)
    story.turn(16_100 - shortfall, **fields)
    story.settle()
    assert (old.end_guessed, new.tokens == 12_000 - shortfall) == (not is_cut, is_cut)


def test_a_first_request_that_is_too_small_shrinks_its_text():
    story = Story()
    blocks = story.add("system", 6_000, pinned=True), story.add("user", 2_000)
    story.turn(4_000)
    assert (story.settle().notes(), [block.tokens for block in blocks]) == ([], [3_000, 1_000])


def test_a_remainder_that_the_new_text_is_too_small_for_comes_out_of_the_reminders():
    story = begun()
    results = grow(story, 4_000, "500")
    new = story.add("user", 100)
    story.turn(14_700 - 4_100)
    assert (story.settle().gone(), new.tokens, held(story)) == (results, 100, [(PREFIX, 10_000), (GROWTH, 400)])
    assert [block.subject for block in story.thread.blocks if block.kind is GROWTH] == ["", ""]


@pytest.mark.parametrize(("fall", "new_size", "left_over"), [(3_980, 60, 0), (3_979, 40, 21)])
def test_a_small_step_grows_by_half_at_most(fall, new_size, left_over):
    story = begun()
    grow(story, 4_000)
    new = story.add("user", 40)
    story.turn(14_140 - fall)
    assert (held(story.settle())[1:], new.tokens) == ([(GROWTH, left_over)] * bool(left_over), new_size)


def test_what_was_just_sent_is_the_last_to_go():
    story = Story()
    story.add("system", 1_000, pinned=True)
    story.turn(11_000)
    new = story.add("user", 3_000)
    story.turn(9_000)
    assert (held(story.settle()), new.end) == ([(PREFIX, 5_000)], 2)


def test_a_read_that_ends_inside_the_first_request_spares_nothing():
    story = begun()
    grow(story, 3_000)
    story.turn(12_100, read=5_000)
    assert (held(story.settle()), story.gone()) == ([(PREFIX, 9_000)], [])
