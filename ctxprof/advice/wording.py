"""Short names and figures for titles. Transcript text is masked before it is cut."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ctxprof.model.session import Block, Call
from ctxprof.privacy import excerpt
from ctxprof.units import shortened

Key = TypeVar("Key")


def size(tokens: float) -> str:
    if tokens >= 999_500:
        return f"{tokens / 1e6:.1f}M"
    return f"{tokens:.0f}" if tokens < 1_000 else f"{tokens / 1_000:.{1 if tokens < 9_950 else 0}f}k"


def tool_name(name: str, width: int = 24) -> str:
    """An MCP tool goes by its own name, without its server's."""
    return excerpt(excerpt(name, 200).rpartition("__")[2] or name, width)


def names(items: Sequence[str], width: int = 36) -> str:
    """As many as fit, and the count of the others."""
    shown = [excerpt(items[0], width - 8)]
    for item in items[1:4]:
        if len(", ".join([*shown, item])) > width - 8:
            break
        shown.append(excerpt(item, width))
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
    target = excerpt(block.target, 300)
    if action and action.command and target:
        return excerpt(target, width)
    if not action or block.target in action.paths:
        target = file_name(target)
        if action and len(f"{block.label} {target}") > width:  # the file says more than the tool that read it
            return shortened(target, width)
    return excerpt(f"{tool_name(block.label)} {target}", width)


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
