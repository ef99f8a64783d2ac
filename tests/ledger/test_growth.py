"""Windows that grow, and usage that is missing or cannot be true."""

import pytest

from ctxprof import ledger
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Image, PrefixPart, Session, ToolDefinition
from ctxprof.tokens import counter_for
from tests.ledger.story import Story, begun

TOOL = ToolDefinition("find", "", {})


@pytest.mark.parametrize(
    ("estimate", "grown", "size", "hidden"),
    [
        (1_000, 1_000, 1_000, 0),
        (1_000, 1_124, 1_124, 0),
        (1_000, 1_125, 1_000, 125),
        (1_000, 876, 876, 0),
        (10, 19, 19, 0),
        (10, 20, 10, 10),  # the slack for framing must not double a tiny block
        (0, 1, 0, 1),
    ],
)
def test_new_text_is_corrected_only_within_the_counters_error(estimate, grown, size, hidden):
    story = begun()
    result = story.add("tool_result", estimate)
    story.turn(10_100 + grown)
    assert story.settle().unlogged()[1:] == [(Kind.HIDDEN_GROWTH, hidden, 1, 2)] * bool(hidden)
    assert (result.tokens, story.notes()) == (size, [])


def test_a_correction_is_shared_by_size_and_spares_older_blocks():
    story = begun()
    story.add("tool_result", 750)
    story.add("tool_result", 250)
    story.turn(11_200)
    assert [block.tokens for block in story.settle().thread.blocks] == [10_000, 100, 825, 275]


@pytest.mark.parametrize(
    ("segments", "model", "clue"),
    [
        (["user", "tool_result", "system"], "another", "with a change of model"),
        (["system", "user", "tool_result", "system", "system"], None, "with system 4"),
        (["tool_result", "user"], None, "with tool_result 0"),
        (["assistant", "user"], None, "with user 1"),
        (["assistant"], None, ""),
    ],
)
def test_unlogged_growth_names_what_came_with_it(segments, model, clue):
    story = begun()
    for number, segment in enumerate(segments):
        story.add(segment, 10, name=f"{segment} {number}")
    story.turn(15_000, model=model)
    story.turn(15_000, model="a third")
    growth = story.settle().thread.blocks[-1]
    assert (growth.subject, growth.pinned, growth.at.line, growth.text) == (clue, False, 2, "")


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (6_000, [(Kind.FRAMING, 300, 0, 2), (Kind.HIDDEN_PREFIX, 4_700, 0, 2)]),
        (1_200, [(Kind.FRAMING, 200, 0, 2)]),
        (1_001, [(Kind.FRAMING, 1, 0, 2)]),
        (950, []),
    ],
)
def test_the_first_request_with_tools_pays_for_the_apis_preamble(size, expected):
    story = Story()
    story.add("tool_definitions", 1_000, definition=TOOL, pinned=True)
    story.turn(size)
    story.turn(size + 500)
    assert story.settle().unlogged() == [*expected, (Kind.HIDDEN_GROWTH, 500, 1, 2)]
    assert all(block.pinned for block in story.thread.window(0))


@pytest.mark.parametrize(("definition", "framing"), [(None, 3), (TOOL, 303)])
def test_without_usage_a_window_is_its_text_its_framing_and_what_the_agent_itemised(definition, framing):
    story = Story(prefix_parts=[PrefixPart("system", "rules", 2_000)])
    story.add("tool_definitions", 50, definition=definition, pinned=True)
    story.turn(None)
    story.add("user", 40)
    story.turn(None)
    assert story.settle().unlogged() == [(Kind.FRAMING, framing, 0, 2), (Kind.HIDDEN_PREFIX, 2_000, 0, 2)]
    assert [turn.input_tokens for turn in story.thread.turns] == [2_050 + framing, 2_090 + framing]
    assert all(block.pinned for block in story.thread.window(0))


def test_the_hidden_prefix_begins_with_the_first_usage():
    story = Story(prefix_parts=[PrefixPart("system", "rules", 2_000)])
    story.add("user", 100)
    story.turn(None)
    story.turn(2_103)
    assert story.settle().unlogged() == [(Kind.FRAMING, 3, 0, 2), (Kind.HIDDEN_PREFIX, 2_000, 1, 2)]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ((6_000, 3_000), [("rules", 6_000), ("tools", 3_000), ("", 1_000)]),
        ((1, 0), [("rules", 1), ("", 9_999)]),
        ((0, 0), [("", 10_000)]),
        ((8_250, 2_750), [("rules", 7_500), ("tools", 2_500)]),  # a tenth too many is rounding
        ((8_250, 2_751), [("", 10_000)]),
    ],
)
def test_the_agents_own_figures_name_the_prefix_if_they_fit(parts, expected):
    story = begun(prefix_parts=[PrefixPart("system", *part) for part in zip(("rules", "tools"), parts, strict=True)])
    prefix = [block for block in story.settle().thread.blocks if block.pinned and block.kind is Kind.HIDDEN_PREFIX]
    assert [(block.subject, block.tokens) for block in prefix] == expected
    assert all(type(block.tokens) is int for block in prefix)


@pytest.mark.parametrize(
    ("grown", "size", "hidden"), [(400, 400, 0), (2_000, 2_000, 0), (2_600, 2_000, 600), (0, 0, 0)]
)
def test_a_size_guessed_from_a_signature_may_double_or_vanish(grown, size, hidden):
    story = begun()
    summary = story.add("system", 0, opaque=3_700)
    story.turn(10_100 + grown)
    assert story.settle().unlogged()[1:] == [(Kind.HIDDEN_GROWTH, hidden, 1, 2)] * bool(hidden)
    assert (summary.tokens, summary.size_guessed) == (size, True)


def test_a_guess_in_the_first_request_leaves_the_rest_to_the_prefix():
    story = Story()
    summary = story.add("system", 0, opaque=3_700)
    document = story.add("user", 50, images=(Image(stands_for="document"),))
    story.turn(9_050)
    assert story.settle().unlogged() == [(Kind.HIDDEN_PREFIX, 8_000, 0, 1)]
    assert (summary.tokens, document.tokens) == (1_000, 50)


def test_a_document_takes_all_the_growth_that_comes_with_it():
    story = begun()
    document = story.add("user", 0, images=(Image(stands_for="document"),))
    picture = story.add("user", 500, images=(Image(10, 10),))
    story.turn(30_600)
    story.settle()
    assert (document.tokens, picture.tokens, picture.size_guessed) == (20_000, 500, False)


@pytest.mark.parametrize(
    ("text", "reported", "believed"),
    [(8_000, 2_000, True), (8_000, 1_999, False), (600, 101, True), (600, 100, False), (5, 0, False), (0, 1, True)],
)
def test_usage_far_below_the_text_is_not_believed(text, reported, believed):
    story = Story()
    story.add("user", text)
    turn = story.turn(reported)
    turn.passes = [turn.usage]
    note = ("implausible-usage", f"usage of {reported:,} tokens is too low for the text", 1)
    assert story.settle().notes() == [note] * (not believed)
    assert (turn.input_tokens, len(turn.passes)) == ((reported, 1) if believed else (text + 3, 0))


@pytest.mark.parametrize(
    ("new", "reported", "believed"),
    [(0, 1_000, True), (0, 999, False), (5_000, 1_500, True), (5_000, 1_499, False)],
)
def test_old_text_may_vanish_but_not_the_prefix_or_what_was_just_sent(new, reported, believed):
    story = Story()
    story.add("system", 1_000, pinned=True)
    story.add("tool_result", 20_000)
    story.turn(50_000)
    story.add("user", new)
    story.add("system", 0, opaque=37_000)
    turn = story.turn(reported)
    story.settle()
    assert turn.reported is believed


@pytest.mark.parametrize(("reported", "believed"), [(500, True), (499, False)])
def test_small_usage_is_held_against_the_logged_text_alone(reported, believed):
    story = begun()
    story.wrote("thinking", 3_000)
    story.add("tool_result", 1_900)
    story.turn(15_000)
    turn = story.turn(reported)
    story.settle()
    assert turn.reported is believed


def test_blocks_are_named_as_logged_and_ordered_as_sent():
    story, child = Story(), begun()
    story.add("user", 10)
    story.add("system", 10, pinned=True)
    story.add("tool_definitions", 10, pinned=True)
    story.turn(5_000)
    story.add("user", 10)
    story.turn(6_000)
    story.settle(child)
    assert [block.ref for block in story.thread.blocks] == ["b3", "u1", "b2", "b1", "b4", "u2"]
    assert [block.ref for block in child.thread.blocks] == ["t2.u1", "t2.b1"]


def test_a_block_is_counted_for_the_model_that_first_got_it():
    story, claude, gpt = Story(model=None), counter_for("claude-opus-4-8"), counter_for("gpt-4o")
    blocks = []
    for model in (None, "claude-opus-4-8", "gpt-4o", None):
        blocks.append(story.add("user", 4_000))
        story.turn(None, model=model)
    blocks.append(story.wrote("assistant", 4_000))
    names = ledger.settle(Session("synthetic", threads=[story.finish()]))
    [for_claude], [for_gpt] = claude.size_blocks(blocks[:1]), gpt.size_blocks(blocks[:1])
    assert for_claude != for_gpt
    assert [block.tokens for block in blocks] == [for_claude] * 2 + [for_gpt] * 3
    assert names == f"{claude.name}, {gpt.name}"


def test_all_that_is_unlogged_is_left_out_when_small_usage_is_judged():
    story = begun()
    story.add("tool_result", 1_900)
    story.turn(13_000)
    turn = story.turn(500)
    story.settle()
    assert turn.reported
