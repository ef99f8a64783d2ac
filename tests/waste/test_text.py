"""A block's text as lines, and what each line or image weighs."""

from types import SimpleNamespace

import pytest

from ctxprof.model.session import Action, Block, Call, Image, Place
from ctxprof.waste.text import Text, Texts

AT = Place("synthetic")


def text_of(body, kind=None):
    return Text(Block("tool_result", body, AT, call=kind and Call("1", "tool", {}, action=Action(kind))), body)


@pytest.mark.parametrize(
    ("body", "kind", "first_number", "bare"),
    [
        ("9: a\n10:  b", "read", (0, 9), "a\n b"),
        ("9: a\n10:  b", "search", (0, 9), " a\n  b"),  # grep puts no space after the number
        ("9:a\n10-b", None, (0, 9), "a\nb"),
        ("9-a\n10:b", None, (0, 9), "a\nb"),
        ("head\n\n9\ta\n10", None, (2, 9), "head\na"),
        ("9\ta\n11\tb", None, None, "9\ta\n11\tb"),
        ("9\ta", None, None, "9\ta"),
    ],
)
def test_numbers_that_count_up_are_no_part_of_the_lines(body, kind, first_number, bare):
    text = text_of(body, kind)
    assert (text.first_number, text.bare(range(len(text.lines)))) == (first_number, bare)


def test_a_part_is_measured_with_its_numbers():
    text = text_of("1\tab\n2\tcde\n3\tf\n4\t\n5\t\n")
    assert (len(text.lines), text.offsets, text.size) == (3, [0, 5, 11, 15], 22)
    assert (text.length(range(1, 3)), text.bare(range(1, 2))) == (10, "cde")
    assert len(text_of("").lines) == len(text_of("1\ta\n2\t").lines) == 1


@pytest.mark.parametrize(("tokens", "lengths"), [(1_005, [1_000, 3_000]), (4, [0, 0])])
def test_images_share_by_area_what_the_text_does_not_account_for(monkeypatch, tokens, lengths):
    """The text is 5 tokens, at 4 characters each. An image of unknown size is taken to have a million pixels."""
    counter = SimpleNamespace(count=lambda texts: [5])
    monkeypatch.setattr("ctxprof.tokens.counter_for", {"model": counter}.get)
    block = Block("user", "x" * 16, AT, images=(Image(), Image(2_000, 1_500)), tokens=tokens)
    text = Texts("model")[block]
    assert [text.length(range(line, line + 1)) for line in text.image_lines] == lengths
    assert (text.size, len(set(text.lines))) == (17 + sum(lengths), 3)
