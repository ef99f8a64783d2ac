"""Which lines of an old read a new one replaces. A letter is a line, a dot is a blank one, and `$` ends the file."""

from array import array

import pytest

from ctxprof.model.session import Block, Place
from ctxprof.waste import shown
from ctxprof.waste.excerpts import Excerpt, excerpts_of, replaced
from ctxprof.waste.text import BLANK, Text

AT = Place("synthetic")


def read(letters, first=1, edits=0):
    lines = array("q", [BLANK if letter == "." else ord(letter) for letter in letters.removesuffix("$")])
    return Excerpt(Block("tool_result", "", AT, end=9), 0, lines, first, letters.endswith("$"), edits)


def stale_part(old, new):
    lines = replaced(old, new)
    return lines and "".join(chr(old.lines[index]) if old.lines[index] else "." for index in lines)


@pytest.mark.parametrize(
    ("old", "first", "new", "edits", "stale"),
    [
        ("abcd$", 1, "abcd$", 1, None),
        ("abcd$", 1, "abXd$", 0, "abcd"),
        ("abcd$", 1, "ab$", 0, None),  # cut short, since nothing edited it
        ("abcd$", 1, "ab$", 1, "abcd"),
        ("cd", 3, "abcdX$", 1, None),
        ("cd", 3, "Xabcde$", 1, "cd"),  # its line numbers are wrong now
        ("cd", 3, "Xabcde$", 0, None),
        ("cd", 3, "abcXe$", 0, "cd"),
        ("cd", None, "Xabcde$", 1, None),
        ("cd", None, "abcXe$", 1, "cd"),
    ],
)
def test_a_read_of_the_whole_file(old, first, new, edits, stale):
    assert stale_part(read(old, first), read(new, 1, edits)) == stale


@pytest.mark.parametrize(
    ("new", "first", "edits", "stale"),
    [
        ("defgh", 14, 1, None),
        ("defgh", 15, 0, None),
        ("defgh", 15, 1, "defgh"),  # moved by an edit
        ("defgh", None, 1, None),
        ("defXhi", None, 0, "defghi"),
        ("defgh", 8, 1, "defgh"),
        ("cdefgh", 23, 0, None),
        ("deXgh", 14, 0, "defgh"),
        ("dX", 14, 1, "d"),  # one line is enough if its number bears it out
        ("dX", 15, 1, None),
        ("deXY", 15, 1, "de"),
        ("deXYZ", 15, 1, None),  # less than half in common
        ("XYef", 14, 1, "ef"),
        ("kXdeYghZa", 13, 1, None),
        ("kdefXghia", 14, 1, "defghi"),  # a lone line at either end is chance
        ("defXhia", 14, 1, "defghi"),
        ("XYcdefg", 11, 1, "abcdefg"),  # both begin at the same place
        ("ghijXY", 17, 1, "ghijkl"),  # and both end at the same place
        ("gXhijYZ", 17, 1, "ghij"),
        ("ghij$", 17, 1, "ghijkl"),  # the file lost its end
        ("ghij$", 17, 0, None),
        ("ghijkl$", 17, 1, None),
        ("defgh", 1, 1, "abcdefgh"),  # the file lost its start
        ("defgh", 100, 1, "defgh"),
        ("defg", 100, 1, None),  # far away, it takes five lines
        ("defghX", 100, 1, "defgh"),
        ("defghXY", 100, 1, None),  # and four in five
        ("defgh", 23, 0, None),
        ("def", 22, 1, "def"),
        ("def", 23, 1, None),
        ("def", 9, 1, "def"),
        ("def", 8, 1, None),
    ],
)
def test_a_read_of_a_part_of_lines_11_to_22(new, first, edits, stale):
    assert stale_part(read("abcdefghijkl", 11), read(new, first, edits)) == stale


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("zpq..abcd..rsz", "X..abYd..Z", "..abcd.."),  # what is alike around the landmarks goes with them
        ("zpxxabcdyyrz", "QxabYdyR", "xabcdy"),
        ("pxxxxxxq", "xxYxx", None),  # repeated lines place nothing
    ],
)
def test_only_lines_that_occur_once_are_landmarks(old, new, stale):
    assert stale_part(read(old, 11), read(new, 13, 1)) == stale


def test_pages_of_an_unedited_file_that_agree_by_number_replace_nothing():
    assert replaced(read("abcdefg", 1), read("abcXefg", 8)) is None
    assert replaced(read("abcdefgxy", 1), read("xyabcXefg", 8)) is None


def test_lines_that_swapped_places_do_not_hide_the_rest():
    assert stale_part(read("abcdefgh", 11), read("abefgcdh", 11, 1)) == "abcdefgh"
    assert stale_part(read("abcdefg", 11), read("cdefgab", 100, 1)) == "cdefg"


def test_lines_are_stale_until_the_latest_turn_that_is_known():
    old = read("abcd")
    assert [old.mark_replaced(range(2), until) for until in (1, 1, 9, 8)] == [True, False, True, False]
    assert (old.mark_replaced(range(1, 4), 8), old.is_spent) == (True, False)
    assert (old.mark_replaced(range(1, 4), 9), old.is_spent) == (True, True)


@pytest.mark.parametrize(
    ("body", "asked", "partial", "expected"),
    [
        ("a\nb", (1, None), False, [(0, 2, 1, True)]),
        ("a\nb", (1, None), True, [(0, 2, 1, False)]),
        ("a\nb", (11, 15), False, [(0, 2, 11, False)]),  # three lines short may be trimmed blank ones
        ("a\nb", (11, 16), False, [(0, 2, 11, True)]),
        ("a\nb", (None, 90), False, [(0, 2, None, False)]),
        ("header\nmore\n7\ta\n8\tb", (1, 6), False, [(2, 2, 7, False)]),
        ("header\nmore\n7\ta\n8\tb", (7, 12), False, [(2, 2, 7, True)]),
        ("a\nb\n\n[3 lines truncated]\nc", (1, None), False, [(0, 2, 1, False), (4, 1, None, False)]),
        ("[3 lines truncated]\nc", (1, None), False, [(1, 1, None, False)]),
        ("a\n" * 2_000, (1, None), False, [(0, 2_000, 1, False)]),  # where tools stop without saying so
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_a_result_shows_of_its_file(body, asked, partial, expected):
    found = list(excerpts_of(Text(Block("tool_result", body, AT), body), asked, 4, partial=partial))
    assert [(one.offset, len(one.lines), one.first, one.at_end) for one in found] == expected
    assert {one.edits for one in found} == {4}


def holding(*excerpts):
    """With enough pages of elsewhere that they are indexed."""
    held = shown.Shown()
    for excerpt in (*(read("#", 500 + page) for page in range(8)), *excerpts):
        held.at_odds_with(excerpt)
        held.add(excerpt)
    return held


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (read("cdef", 3), []),
        (read("cdef", 3, edits=1), []),
        (read("cXef", 3), [0]),
        (read("fXh", 6), [1]),
        (read("XgY", 6), [0, 1]),
        (read("mn", 13), [1]),  # the file did not end there
        (read("ghi$", 7), [1]),
        (read("abcde", 100, edits=1), [0]),
        (read("abcde", 100), []),  # all fits one version of the file
        (read("abcd", 100, edits=1), []),
        (read("bcdef", None), [0]),
    ],
)
def test_a_new_read_meets_those_that_it_contradicts(new, expected):
    pages = [read("abcdef"), read("ghijkl$", 7)]
    assert holding(*pages).at_odds_with(new) == [pages[index] for index in expected]


def test_a_read_of_the_whole_file_meets_those_beyond_its_end_and_those_with_no_numbers():
    same, last, beyond, unnumbered = read("ab"), read("c", 3), read("z", 5), read("q", None)
    held = holding(unnumbered, same, last, beyond)
    elsewhere = held.all()[:8]
    assert held.at_odds_with(read("abc$")) == [*elsewhere, unnumbered, beyond]
    for excerpt in (*elsewhere, unnumbered, last):
        held.remove(excerpt)
    assert (held.all(), held.at_odds_with(read("abX$"))) == ([same, beyond], [])


def test_a_shorter_file_is_noticed_while_all_else_fits():
    held = holding(read("ab"))
    assert held.at_odds_with(read("abc$")) == held.all()[:8]


@pytest.mark.parametrize(("lines", "expected"), [("abcde", 1), ("abcd.", 0)])
def test_reads_with_no_numbers_meet_if_they_share_five_lines_and_differ(lines, expected):
    old = read(f"{lines}f", None)
    held = holding(old)
    assert held.at_odds_with(read(f"{lines}f", None)) == []
    assert held.at_odds_with(read(f"{lines}X", None)) == [old] * expected


def test_a_line_that_stands_in_many_places_shows_no_move():
    for places, met in ((16, 16), (17, 0)):
        held = holding(*(read("abcde", 10 * page + 1) for page in range(places)))
        assert len(held.at_odds_with(read("abcde", 900, edits=1))) == met


def test_a_read_that_is_never_replaced_is_given_up_on():
    old, page, whole = read("abc"), read("X", 2), read("X" * 600 + "$")
    held = holding(old)
    assert held.at_odds_with(page) == [old]
    met = []
    for _ in range(65):
        held.note_unrelated(old)
        met.append((old in held.at_odds_with(page), old in held.at_odds_with(whole)))
    assert met == [(True, True)] * 63 + [(False, True), (False, False)]
