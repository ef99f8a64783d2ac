"""The arithmetic under the rules, against counts made line by line and turn by turn."""

from hypothesis import given
from hypothesis import strategies as st

from ctxprof.model.session import Block, Place
from ctxprof.waste.claims import LineClaim, settle
from ctxprof.waste.runs import repeated_runs
from ctxprof.waste.text import Text

TURNS = 6


def text_of(lines, **fields):
    body = "\n".join(lines)
    return Text(Block("tool_result", body, Place("synthetic"), **fields), body)


def ranges(end):
    return st.lists(st.integers(0, end), min_size=2, max_size=2, unique=True).map(lambda pair: range(*sorted(pair)))


CLAIMS = st.tuples(ranges(5), ranges(TURNS))


@given(st.lists(CLAIMS, min_size=1, max_size=3), st.lists(CLAIMS, max_size=2), st.integers(1, 500))
def test_a_line_weighs_its_characters_once_in_each_turn_unless_it_was_taken(new, earlier, tokens):
    lines = ["a", "bb", "cccc", "d" * 8, "e" * 16]
    text = text_of(lines, tokens=tokens)

    def claimed(claims, turn):
        return {line for numbers, turns in claims if turn in turns for line in numbers}

    def claims(pairs):
        return [LineClaim(text.block, *pair, text.block, "") for pair in pairs]

    spans = settle(text, claims(new), claims(earlier))
    assert all(span.tokens > 0 for span in spans)
    for turn in range(TURNS):
        characters = sum(len(lines[line]) + 1 for line in claimed(new, turn) - claimed(earlier, turn))
        assert sum(span.tokens for span in spans if span.start <= turn < span.end) == tokens * characters // 36


def fives(text):
    """Each five lines in a row, blank ones aside: their numbers and their text."""
    filled = [(number, line) for number, line in enumerate(text.body.split("\n")) if line]
    return [tuple(zip(*filled[first : first + 5], strict=True)) for first in range(len(filled) - 4)]


@given(st.randoms(use_true_random=True))
def test_a_line_is_a_copy_while_an_earlier_text_holds_five_in_a_row_with_it(chance):
    texts, stale = [], {}
    for start in sorted(chance.choices(range(TURNS), k=chance.randint(1, 5))):
        first = chance.randrange(6)
        lines = [f"line {number % 9}" for number in range(first, first + chance.randint(3, 16))]
        lines.insert(chance.randrange(len(lines)), chance.choice(["", "odd"]))
        texts.append(text_of(lines, start=start, end=chance.randint(start + 1, TURNS)))
        if chance.random() < 0.4:
            stale[texts[-1]] = [(range(first // 2, 3), chance.randint(start, TURNS))]

    def lasts(text, numbers):
        return min([text.block.end, *(turn for lines, turn in stale.get(text, ()) if set(lines) & set(numbers))])

    expected = set()
    for index, text in enumerate(texts):
        for numbers, words in fives(text):
            ends = [lasts(old, at) for old in texts[:index] for at, same in fives(old) if same == words]
            turns = range(text.block.start, max(ends, default=0))
            expected |= {(text, line, turn) for line in range(numbers[0], numbers[-1] + 1) for turn in turns}
    runs = list(repeated_runs(texts, stale))
    found = {
        (run.text, line, turn) for run in runs for line in run.lines for turn in range(run.text.block.start, run.until)
    }
    assert found == expected
    assert all(run.text.block.start < run.until <= run.original.block.end for run in runs)
