"""A thread, told in order, for a ledger whose counter makes sums easy: a character is a token, give or take a tenth.

So a step that brings 1,000 tokens may be off by 124: the tenth, and 24 for framing.
"""

from unittest.mock import Mock, patch

from ctxprof import ledger
from ctxprof.model.session import STILL_THERE, Block, Compaction, Place, Session, Thread, Turn, Usage

AT = Place("synthetic")
COUNTER = Mock(
    error=0.1,
    request_framing=3,
    tool_preamble=300,
    size_blocks=lambda blocks: [len(block.text) for block in blocks],
)
COUNTER.name = "characters"


class Story:
    def __init__(self, model="test-model", **fields):
        self.thread, self.model = Thread("main", **fields), model

    def add(self, segment, tokens, **fields):
        block = Block(segment, "x" * tokens, AT, start=len(self.thread.turns), **fields)
        self.thread.blocks.append(block)
        return block

    def wrote(self, segment, tokens, **fields):
        """A part of the last turn's reply."""
        return self.add(segment, tokens, turn=len(self.thread.turns) - 1, **fields)

    def turn(self, size, *, read=0, output=0, reasoning=None, model=None, **fields):
        usage = None if size is None else Usage(size - read, read, output=output, reasoning=reasoning)
        at = Place("synthetic", len(self.thread.turns) + 1)
        self.thread.turns.append(Turn(None, model or self.model, at, usage, **fields))
        return self.thread.turns[-1]

    def mark(self, kind, *gone, **fields):
        """The file says that something left before the next turn."""
        for block in gone:
            block.end = len(self.thread.turns)
        self.thread.compactions.append(Compaction(len(self.thread.turns), kind, AT, **fields))

    def finish(self):
        for block in self.thread.blocks:
            if block.end == STILL_THERE:
                block.end = len(self.thread.turns)
        return self.thread

    def settle(self, *others, **options):
        self.session = Session("synthetic", threads=[story.finish() for story in (self, *others)])
        with patch("ctxprof.ledger.counters.counter_for", lambda model, exact: COUNTER):
            ledger.settle(self.session, **options)
        for index, turn in enumerate(self.thread.turns):
            assert sum(block.tokens for block in self.thread.window(index)) == turn.input_tokens
            assert not turn.usage or turn.input_tokens == turn.usage.prompt
        return self

    def unlogged(self):
        """The kind, size, first turn and end of each block that the ledger made."""
        made = [block for block in self.thread.blocks if block.segment == "unlogged"]
        return [(block.kind, block.tokens, block.start, block.end) for block in made]

    def gone(self):
        """The logged blocks that the ledger took out."""
        return [block for block in self.thread.blocks if block.end_guessed and block.segment != "unlogged"]

    def notes(self):
        return [(one.kind, one.text, one.at.line) for one in self.session.diagnostics]


def begun(prefix=10_000, **fields):
    """After one turn, which sent a prompt of 100 tokens and a hidden prefix."""
    story = Story(**fields)
    story.add("user", 100)
    story.turn(prefix + 100)
    return story
