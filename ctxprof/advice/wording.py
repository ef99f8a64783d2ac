"""Short names for titles. Transcript text is masked before it is cut."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ctxprof.model.session import Block, Call
from ctxprof.privacy import masked_name

Key = TypeVar("Key")


def tool_name(name: str, width: int = 24) -> str:
    """An MCP tool goes by its own name, without its server's."""
    return masked_name(masked_name(name).rpartition("__")[2] or name, width)


def names(items: Sequence[str], width: int = 36) -> str:
    """As many as fit, and the count of the others."""
    shown = [masked_name(items[0], width - 8)]
    for item in items[1:4]:
        if len(", ".join([*shown, item])) > width - 8:
            break
        shown.append(masked_name(item, width))
    return ", ".join(shown) + (f" +{len(items) - len(shown)} more" if len(items) > len(shown) else "")


def file_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]


def family(call: Call) -> str:
    """The program and its subcommand, or else the tool."""
    return " ".join(call.action.family) or call.name


def family_of(result: Block) -> str:
    return family(result.call) if result.call else result.label


def source(block: Block, width: int) -> str:
    """Where a block came from: the tool or the kind of text, and the file or the command."""
    action = block.call.action if block.call else None
    target = masked_name(block.target, 300)
    if action and action.command and target:
        return masked_name(target, width)
    if not action or block.target in action.paths:
        target = file_name(target)
        if action and len(f"{block.label} {target}") > width:  # the file says more than the tool that read it
            return masked_name(target, width)
    tool = tool_name(block.label)
    room = width - len(tool) - 1
    return f"{tool} {masked_name(target, room)}" if target and room > 4 else tool


def heaviest(weighed: Iterable[tuple[Key, float]]) -> list[Key]:
    """The distinct keys, by their summed weight."""
    totals: defaultdict[Key, float] = defaultdict(float)
    for key, weight in weighed:
        totals[key] += weight
    return sorted(totals, key=lambda key: -totals[key])


def grouped(blocks: Iterable[Block], by: Callable[[Block], Key]) -> dict[Key, list[Block]]:
    """The most carried group first."""
    groups: defaultdict[Key, list[Block]] = defaultdict(list)
    for block in blocks:
        groups[by(block)].append(block)
    return dict(sorted(groups.items(), key=lambda item: -carried(item[1])))


def carried(blocks: Iterable[Block]) -> int:
    return sum(block.carried for block in blocks)
