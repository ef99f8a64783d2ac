"""How large a reply and its thinking are, and when earlier thinking leaves the window."""

import pytest

from ctxprof.model.session import Usage
from tests.ledger.story import Story

KEEPS, DROPS = "claude-opus-4-6", "claude-sonnet-4-5"


@pytest.mark.parametrize(
    ("fields", "output", "reported", "thinking", "guessed"),
    [
        ({"output": 1_300}, 1_300, True, [900, 300], False),
        ({"output": 1_300, "reasoning": 800}, 1_300, True, [600, 200], False),
        ({"output": 1}, 1, True, [0, 0], False),
        ({"output": 0}, 500, False, [300, 100], True),
        ({"output": 300, "output_final": False}, 300, True, [150, 50], True),
        ({"output": 299, "output_final": False}, 500, False, [300, 100], True),  # logged before the reply ended
        ({"output": 9, "passes": [Usage(output=700), Usage(output=9)]}, 709, True, [300, 100], True),
    ],
)
def test_thinking_is_the_output_less_what_is_visible(fields, output, reported, thinking, guessed):
    story = Story()
    turn = story.turn(1_000, **fields)
    blocks = story.wrote("thinking", 20, opaque=1_110), story.wrote("thinking", 100)
    story.wrote("assistant", 100)
    story.wrote("tool_result", 5_000)  # of a tool that the vendor ran
    story.settle()
    assert (turn.output_tokens, turn.output_reported) == (output, reported)
    assert [block.tokens for block in blocks] == thinking
    assert all(block.size_guessed is guessed for block in blocks)


def test_empty_thinking_blocks_share_alike():
    story = Story()
    story.turn(1_000, output=100)
    blocks = [story.wrote("thinking", 0) for _ in range(3)]
    story.settle()
    assert [block.tokens for block in blocks] == [33, 33, 34]


def thought(model, *sizes):
    """A window of 10,000 tokens and these thoughts, of which the last is about to be sent."""
    story, size, blocks = Story(model), 10_000, []
    for tokens in sizes:
        story.turn(size, output=tokens)
        blocks.append(story.wrote("thinking", tokens))
        size += tokens
    return story, blocks


@pytest.mark.parametrize(
    ("model", "fall", "dropped"),
    [
        (KEEPS, 0, False),
        (DROPS, 0, False),
        (KEEPS, 500, False),
        (KEEPS, 501, True),
        (DROPS, 250, False),
        (DROPS, 251, True),
    ],
)
@pytest.mark.parametrize("marked", [False, True])
def test_usage_shows_whether_thinking_left_at_a_prompt_or_a_marker(model, fall, dropped, marked):
    story, blocks = thought(model, 600, 400)
    if marked:
        story.mark("thinking")
    story.add("system" if marked else "user", 10)
    story.turn(11_010 - fall)
    assert story.settle().gone() == blocks * dropped


@pytest.mark.parametrize(
    ("fall", "gone"),
    [(0, []), (375, []), (376, [1]), (424, [1]), (425, []), (975, []), (976, [0, 1]), (1_024, [0, 1]), (1_025, [])],
)
def test_between_prompts_thinking_leaves_only_if_the_fall_is_its_size(fall, gone):
    story, blocks = thought(DROPS, 600, 400)
    story.turn(11_000 - fall)
    assert story.settle().gone() == [blocks[index] for index in gone]


@pytest.mark.parametrize(("fall", "dropped"), [(24, False), (25, True)])
def test_a_fall_within_the_noise_drops_no_thinking(fall, dropped):
    story, blocks = thought(KEEPS, 30)
    story.turn(10_030 - fall)
    assert story.settle().gone() == blocks * dropped


def test_thinking_of_guessed_size_shrinks_instead():
    story = Story()
    story.turn(10_000)
    block = story.wrote("thinking", 400)
    story.turn(10_010)
    assert (story.settle().gone(), block.tokens) == ([], 10)


@pytest.mark.parametrize(
    ("model", "segment", "dropped"),
    [(DROPS, "user", True), (DROPS, "system", False), (KEEPS, "user", False), (None, "user", False)],
)
def test_without_usage_the_models_habit_decides(model, segment, dropped):
    story, blocks = thought(model, 600)
    story.add(segment, 10)
    story.turn(None)
    assert story.settle().gone() == blocks * dropped


@pytest.mark.parametrize(
    ("model", "tokens", "fall", "marked", "dropped"),
    [
        (KEEPS, 600, 600, False, True),
        (DROPS, 600, 0, False, False),
        (KEEPS, 26, 26, False, True),
        (KEEPS, 25, 25, False, False),  # too little to tell
        (KEEPS, 600, 600, True, False),  # a marked drop says nothing of the habit
    ],
)
def test_what_usage_last_showed_overrules_the_habit(model, tokens, fall, marked, dropped):
    story, _ = thought(model, tokens)
    if marked:
        story.mark("thinking")
    story.add("user", 10)
    story.turn(10_010 + tokens - fall)
    later = story.wrote("thinking", 500)
    story.add("user", 10)
    story.turn(None)
    story.settle()
    assert later.end_guessed is dropped


@pytest.mark.parametrize(("count", "size"), [(1, 10_600), (3, 10_000)])
def test_a_counted_drop_takes_the_oldest_and_is_no_guess(count, size):
    story, blocks = thought(KEEPS, 600, 400, 200)
    story.mark("thinking", blocks=count)
    story.turn(size)
    assert story.settle().gone() == []
    assert [block.end for block in blocks] == [3] * count + [4] * (3 - count)


def test_what_comes_with_a_counted_drop_is_still_corrected():
    story, _ = thought(KEEPS, 600)
    story.mark("thinking", blocks=1)
    result = story.add("tool_result", 1_000)
    story.turn(11_100)
    story.settle()
    assert result.tokens == 1_100


def test_the_latest_thinking_leaves_without_the_rest_of_its_step():
    story, blocks = thought(KEEPS, 600, 400)
    story.add("tool_result", 1_000)
    story.turn(11_600)
    assert story.settle().gone() == blocks[1:]
