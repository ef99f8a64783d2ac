"""A block's text as the rules compare it: line by line, without line numbers or volatile headers."""

import re
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from ctxprof import tokens
from ctxprof.actions import output
from ctxprof.model.session import Block

BLANK = 0  # the hash of an empty string
# "   12→" and "12<tab>" (Claude Code, cat -n, nl), "00012| " and "12: " (OpenCode), "12:" and "12-" (grep -n).
_NUMBERED_PAIR = re.compile(r"\n *+([0-9]{1,9})(→|\t|\| |: |[:-]).*+\n *+([0-9]{1,9})(?:\2|[:-]|\n)")
_SPLITTERS = {  # an empty branch is quicker than an optional group, and [0-9] than \d
    "→": re.compile(r"\n(?: *+[0-9]++→|)"),
    "\t": re.compile(r"\n(?: *+[0-9]++(?:\t|$)|)", re.MULTILINE),
    "| ": re.compile(r"\n(?: *+[0-9]++\| ?|)"),
    ": ": re.compile(r"\n(?:[0-9]++: ?|)"),
    ":": re.compile(r"\n(?:[0-9]++[:-]|)"),
}
_NUMBERING_SHOWS_WITHIN = 1_000  # characters
_USUAL_AREA = 1_000_000  # pixels, for an image of unknown size


class Text:
    """`lines` holds a hash for each line, so that a session's text is not kept twice.

    Each image is one more line at the end, as long as text of its cost would be.
    """

    def __init__(self, block: Block, body: str, image_lengths: Sequence[int] = ()) -> None:
        self.block = block
        self.size = len(block.text) + 1 + sum(image_lengths)
        self._image_lengths = image_lengths
        self.body = body.rstrip()
        self.first_number: tuple[int, int] | None = None  # the index and the number of the first numbered line
        self._splitter = self._find_numbering() if "\n" in self.body else None
        self.lines = array("q", list(map(hash, self._split(self.body))))
        while len(self.lines) > 1 and self.lines[-1] == BLANK:  # a number with nothing after it
            self.lines.pop()
        self.image_lines = range(len(self.lines), len(self.lines) + len(image_lengths))
        if image_lengths:  # one whose data is unknown equals no other
            self.lines.extend([hash(image.digest or (id(block), place)) for place, image in enumerate(block.images)])

    def length(self, lines: range) -> int:
        """The characters in some lines, numbers included."""
        return len(self.body) if len(lines) == len(self.lines) else self.offsets[lines.stop] - self.offsets[lines.start]

    def bare(self, lines: range) -> str:
        """The text of some lines, without their numbers."""
        whole = len(lines) == len(self.lines)
        part = self.body if whole else self.body[self.offsets[lines.start] : self.offsets[lines.stop]]
        return "\n".join(filter(None, self._split(part)))

    @cached_property
    def offsets(self) -> list[int]:
        """Where each line starts in the body, and where the last one ends."""
        lengths = [len(line) + 1 for line in self.body.split("\n")[: self.image_lines.start]]
        return list(accumulate([*lengths, *self._image_lengths], initial=0))

    def _split(self, text: str) -> Iterator[str]:
        lines = self._splitter.split("\n" + text)[1:] if self._splitter else text.split("\n")
        return map(str.rstrip, lines)

    def _find_numbering(self) -> re.Pattern[str] | None:
        """Leading numbers are line numbers only if they count up by one; otherwise they are data."""
        head = "\n" + self.body[:_NUMBERING_SHOWS_WITHIN] + "\n"
        pair = _NUMBERED_PAIR.search(head)
        if not pair or int(pair[3]) != int(pair[1]) + 1:
            return None
        self.first_number = head.count("\n", 0, pair.start()), int(pair[1])
        mark = pair[2]
        if mark in (":", "-") or (mark == ": " and self.block.call and self.block.call.action.kind == "search"):
            return _SPLITTERS[":"]
        return _SPLITTERS[mark]


class Texts(dict[Block, Text]):
    """Each block's text, worked out when first asked for. That of a call is the files that it writes."""

    def __init__(self, model: str | None) -> None:
        self._model = model

    def __missing__(self, block: Block) -> Text:
        if block.segment == "tool_call" and block.call:
            body = "\n".join([text for _, text in block.call.action.written])
        else:
            body = output.body(block)
        text = self[block] = Text(block, body, self._image_lengths(block) if block.images else ())
        return text

    def _image_lengths(self, block: Block) -> list[int]:
        """The images share, by area, the tokens that the block's text does not account for."""
        (text_tokens,) = tokens.counter_for(self._model).count([block.text + " "])
        characters = max(block.tokens - text_tokens, 0) * (len(block.text) + 4) / text_tokens
        areas = [image.width * image.height or _USUAL_AREA for image in block.images]
        total = sum(areas)
        return [int(characters * area / total) for area in areas]
