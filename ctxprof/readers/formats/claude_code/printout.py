"""What `/context` printed: the window's size, and the parts of a prefix that the file may not hold."""

import re
from collections import Counter
from typing import NamedTuple

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, PrefixPart, Segment

# Compiled at their first use, since few sessions hold a printout.
_COLOUR = r"\x1b\[[\d;?]*[a-zA-Z]"
_NUMBER = r"(\d{1,9}(?:\.\d{1,3})?[kmKM]?)"
_USED_OF = rf"\b{_NUMBER} ?/ ?{_NUMBER}(?: tokens)? \(\d+%\)"
_MODEL = r"\bclaude-[\w.-]+"
# A row is "label: 1.2k tokens" on a terminal, and "| label | 1.2k |" elsewhere.
_SIZE = rf"(?::| \|) {_NUMBER}(?: tokens| \|)"
_MCP_TOOL = rf"\bmcp__([\w-]{{1,100}}?)__[\w-]{{1,100}} (?:\(.{{1,100}}?\)|\| [^|]{{1,100}}?){_SIZE}"
_MEMORY_FILE = rf"(?:└ (?:\w+ \()?|\| \w+ \| )([^\n|()]{{1,300}}\.md)\)?{_SIZE}"
_UNITS = {"k": 1_000, "m": 1_000_000}


class _Category(NamedTuple):
    segment: Segment
    logged_as: Kind  # the blocks that hold it, in versions that log it
    rows: str = ""  # the pattern of its own table
    row_name: str = "{}"


_CATEGORIES = {
    "System prompt": _Category("system", Kind.SYSTEM_PROMPT),
    "System tools": _Category("tool_definitions", Kind.TOOL),
    "MCP tools": _Category("tool_definitions", Kind.TOOL, _MCP_TOOL, "MCP {}"),
    "Custom agents": _Category("system", Kind.SKILL_LIST),  # the two lists are logged since about the same version
    "Memory files": _Category("system", Kind.INSTRUCTIONS, _MEMORY_FILE),
    "Skills": _Category("system", Kind.SKILL_LIST),
}


class Printout(NamedTuple):
    text: str
    limit: int
    model: str | None

    def parts(self, first_window: list[Block]) -> list[PrefixPart]:
        """Those that the first request's own blocks do not hold."""
        logged = {block.kind for block in first_window if not block.call}
        parts = []
        for label, category in _CATEGORIES.items():
            row = re.search(label + _SIZE, self.text)
            if row and category.logged_as not in logged:
                parts += self._itemised(label, category, _tokens(row[1]))
        return parts

    def _itemised(self, label: str, category: _Category, total: int) -> list[PrefixPart]:
        """A narrow terminal garbles some rows. What they held keeps the category's name."""
        sizes = Counter[str]()
        if category.rows:
            for name, size in re.findall(category.rows, self.text):
                sizes[category.row_name.format(name)] += _tokens(size)
        rest, rounding = total - sizes.total(), 50 * (len(sizes) + 1)
        if rest < -rounding:  # the table also lists what is not loaded
            sizes, rest = Counter(), total
        if rest > rounding or not sizes:
            sizes[label if label.startswith("MCP") else label.lower()] = rest
        return [PrefixPart(category.segment, name, size) for name, size in sizes.items()]


def parse(output: str) -> Printout | None:
    if "Context Usage" not in output:
        return None
    text = re.sub(_COLOUR, "", output)
    used, model = re.search(_USED_OF, text), re.search(_MODEL, text)
    return Printout(text, _tokens(used[2]), model[0] if model else None) if used else None


def _tokens(number: str) -> int:
    return round(float(number.rstrip("kmKM")) * _UNITS.get(number[-1].lower(), 1))
