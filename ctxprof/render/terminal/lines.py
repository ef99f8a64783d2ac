"""Small parts of the screens."""

import textwrap

from rich.console import Console
from rich.text import Text

from ctxprof import units
from ctxprof.model.session import Block, Segment
from ctxprof.privacy import excerpt, masked_name
from ctxprof.render.disclosure import on_screen
from ctxprof.render.terminal.console import SEGMENT_STYLES, is_own_screen

Part = str | Text | tuple[str, str]
_BAR_WIDTH = 30


def line(console: Console, *parts: Part) -> None:
    """One line, cut at the edge of the screen."""
    text = Text.assemble(*parts)
    text.rstrip()
    console.print(text, no_wrap=True, overflow="crop" if console.options.ascii_only else "ellipsis")


def wrapped(console: Console, lead: Text, *parts: Part) -> None:
    """As many lines as the parts need, each indented as far as `lead` reaches."""
    for index, text in enumerate(Text.assemble(*parts).wrap(console, max(console.width - len(lead), 20))):
        line(console, " " * len(lead) if index else lead, text)


def heading(console: Console, title: str, note: str = "") -> None:
    wrapped(console, Text(), (title, "bold"), (f"  {note}", "dim"))


def print_prose(console: Console, text: str, style: str = "", *, indent: int = 0) -> None:
    width = max(console.width - indent, 20)
    for part in textwrap.wrap(excerpt(text, 2_000), width, break_on_hyphens=False, break_long_words=False):
        console.print(" " * indent + part, style=style, soft_wrap=True)


def fitting(parts: list[str], width: int, separator: str = "; ") -> str:
    """As many of the parts as fit, from the first."""
    found = list(filter(None, parts))
    while len(found) > 1 and len(separator.join(found)) > width:
        found.pop()
    return separator.join(found)


def block_name(block: Block, width: int) -> str:
    """A tool and its target. The screen is the user's own, so a call with no target may show its caption."""
    label = masked_name(f"{block.label} call" if block.segment == "tool_call" else block.label or block.segment, width)
    target = block.target or (on_screen(block.call.action.caption) if block.call and is_own_screen() else "")
    room = width - len(label) - 1
    return f"{label} {masked_name(target, room)}" if target and room > 4 else label


def print_segments(console: Console, sizes: dict[Segment, int]) -> None:
    """The segments that hold anything, largest first."""
    total = sum(sizes.values()) or 1
    mark = "#" if console.options.ascii_only else "■"
    for segment, size in sorted(sizes.items(), key=lambda item: -item[1]):
        if size:
            bar = mark * round(_BAR_WIDTH * size / total)
            line(
                console,
                f"  {segment:<16}{units.tokens(size):>6} {units.percent(size / total):>5} ",
                (bar, SEGMENT_STYLES[segment]),
            )
