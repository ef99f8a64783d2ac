"""Builds a session call by call. A block is given one token for every four characters, and 1,000 for an image."""

from collections import Counter

from ctxprof import actions, waste
from ctxprof.model.kinds import Kind
from ctxprof.model.options import Options
from ctxprof.model.session import Block, Place, Session, Turn
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import blocks, tools


def code(first, last, name="total"):
    """Distinct lines of equal length."""
    return [f"    {name}_{number:05} = price(parcel, {number:05})" for number in range(first, last + 1)]


def numbered(lines, first=1, form="{:>6}\t{}"):
    return "\n".join(form.format(number, line) for number, line in enumerate(lines, first))


class Script:
    def __init__(self):
        self.builder = ThreadBuilder("main")
        self._line = 0

    def _at(self):
        self._line += 1
        return Place("script", self._line)

    def reply(self, *output):
        self.builder.request(Turn(None, "claude-sonnet-4-6", self._at()), list(output))

    def say(self, text, segment="user"):
        block = Block(segment, text, self._at(), Kind.PROMPT)
        self.builder.add([block])
        return block

    def call(self, name, arguments, result, **details):
        """One turn. Returns the result's block."""
        id, calls = str(self._line), self.builder.calls
        self.reply(blocks.tool_call(id, name, arguments, self._at(), calls))
        self.builder.add(blocks.tool_result(id, result, self._at(), calls, **details))
        return calls[id].result

    def bash(self, command, result, **details):
        return self.call("Bash", {"command": command}, result, **details)

    def read(self, lines, first=None, count=None, path="/app/a.py"):
        """`lines` is the whole file."""
        if first is None:
            return self.call("Read", {"file_path": path}, numbered(lines))
        shown = numbered(lines[first - 1 : first - 1 + count], first)
        return self.call("Read", {"file_path": path, "offset": first, "limit": count}, shown)

    def edit(self, path="/app/a.py"):
        return self.call("Edit", {"file_path": path, "old_string": "a", "new_string": "b"}, "Updated.")

    def write(self, lines, path="/app/a.py", result="Written.", **details):
        return self.call("Write", {"file_path": path, "content": "\n".join(lines)}, result, **details)

    def offer(self, sizes, agents_own=False):
        listed = [{"name": name, "description": "", "input_schema": {}} for name in sizes]
        found = tools.definitions(listed, self._at(), agents_own=agents_own)
        for block, size in zip(found, sizes.values(), strict=True):
            block.text = block.text.ljust(4 * size)
        self.builder.pin("tool_definitions", found)

    def compact(self):
        self.builder.compact(self._at())

    def finish(self, **options):
        self.reply()
        self.thread = self.builder.finish()
        for block in self.thread.blocks:
            block.tokens = len(block.text) // 4 + 1_000 * len(block.images)
        session = Session("script", project="/app", threads=[self.thread])
        actions.annotate(session)
        self.items = waste.find_waste(session, Options(**options))
        return self.items

    def found(self, **options):
        """For each rule and block, the share of the block that is claimed."""
        return {(item.rule, item.block): round(item.tokens / item.block.tokens, 2) for item in self.finish(**options)}

    def claimed(self, turn, rule=None):
        """Tokens of each block in one turn."""
        tokens = Counter()
        for item in self.items:
            for span in item.spans:
                if span.start <= turn < span.end and rule in (None, item.rule):
                    tokens[item.block] += span.tokens
        return tokens
