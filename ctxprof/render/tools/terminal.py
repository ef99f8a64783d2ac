"""The screen of `ctxprof tools`."""

from rich.console import Console

from ctxprof import units
from ctxprof.model.tool_weights import PARTS, Breach, Part, Repeat, ToolWeights, WeighedTool
from ctxprof.privacy import excerpt, masked_name
from ctxprof.render.terminal.console import make_console
from ctxprof.render.terminal.lines import heading, line

_TOP = 10
_TOP_REPEATS = 3
_NAME_WIDTH = 32
_PART_NAMES: dict[Part, str] = {
    "unused_defs": "unused $defs",
    "description": "description",
    "parameter_docs": "parameter docs",
    "enums": "enums",
    "used_defs": "used $defs",
    "structure": "structure",
}
_PART_NOTES: dict[Part, str] = {
    "unused_defs": "no parameter refers to them: safe to delete",
    "description": "what each tool does",
    "parameter_docs": "descriptions, titles and examples",
    "enums": "lists of allowed values",
    "used_defs": "shared types that a parameter refers to",
    "structure": "names, types and other keywords",
}


def print_weights(weights: ToolWeights, breaches: list[Breach], *, gated: bool, everything: bool) -> None:
    console, top = make_console(), None if everything else _TOP
    _print_totals(console, weights)
    if len(weights.servers) > 1:
        _section(console, "By server")
        for server in weights.servers[:top]:
            _row(console, server.name, server.tokens, weights, units.plural(server.tools, "tool"))
        _print_rest(console, [server.tokens for server in weights.servers], top)
    if weights.tools:
        _section(console, "By part")
        for part, size in sorted(weights.parts.items(), key=lambda item: -item[1]):
            if size:
                _row(console, _PART_NAMES[part], size, weights, _PART_NOTES[part], width=15)
        _section(console, "By tool", "with its largest part")
        for tool in weights.tools[:top]:
            _row(console, tool.definition.name, tool.tokens, weights, _largest_part(tool))
        _print_rest(console, [tool.tokens for tool in weights.tools], top)
    if weights.repeats:
        _section(console, "Repeated", "every copy is sent")
        for repeat in weights.repeats[: None if everything else _TOP_REPEATS]:
            _print_repeat(console, repeat, weights)
    if gated:
        console.print()
        _print_verdict(console, breaches, top)


def _print_totals(console: Console, weights: ToolWeights) -> None:
    answer = f"{units.plural(len(weights.tools), 'tool')}: {weights.request_tokens:,} tokens in every request"
    heading(console, answer, excerpt(weights.model, 60))
    line(console, f"  {weights.tokens:,} in definitions, {weights.preamble:,} in the API's tool preamble")
    line(console, (f"  Counted by: {weights.counter}", "dim"))
    if weights.tools:
        others = "; ".join(f"{family}: {units.tokens(size)}" for family, size in weights.other_families.items())
        console.print(f"  Definitions on {others}", style="dim")
    if weights.deferred:
        deferred = units.plural(len(weights.deferred), "deferred tool")
        line(console, f"  Not counted until loaded: {deferred}, {weights.deferred_tokens:,} tokens")
    if weights.unweighed:
        line(console, f"  Size unknown, as the vendor defines them: {excerpt(', '.join(weights.unweighed), 200)}")


def _section(console: Console, title: str, note: str = "") -> None:
    console.print()
    heading(console, title, note)


def _row(console: Console, label: str, size: int, weights: ToolWeights, note: str, width: int = _NAME_WIDTH) -> None:
    label = masked_name(label, width)
    share = units.percent(size / weights.tokens)
    line(console, f"  {label:<{width}}{size:>8,} {share:>5}  ", (note, "dim"))


def _print_rest(console: Console, sizes: list[int], top: int | None) -> None:
    if top and (rest := sizes[top:]):
        line(console, (f"  {f'{len(rest):,} more (--all)':<{_NAME_WIDTH}}{sum(rest):>8,}", "dim"))


def _largest_part(tool: WeighedTool) -> str:
    part = max(PARTS, key=tool.parts.__getitem__)
    return f"{units.percent(tool.parts[part] / tool.tokens)} {_PART_NAMES[part]}"


def _print_repeat(console: Console, repeat: Repeat, weights: ToolWeights) -> None:
    unused = f", {repeat.unused_copies:,} unused" if repeat.unused_copies else ""
    note = f"{repeat.copies:,} copies of {repeat.tokens:,}{unused}"
    _row(console, repeat.path, repeat.tokens * repeat.copies, weights, note)
    names = ", ".join(masked_name(tool.definition.name, _NAME_WIDTH) for tool in repeat.tools[:_TOP])
    line(console, (f"    in {units.plural(len(repeat.tools), 'tool')}: {names}", "dim"))


def _print_verdict(console: Console, breaches: list[Breach], top: int | None) -> None:
    if not breaches:
        line(console, ("PASS", "bold green"), "  within the limits")
    for breach in breaches[:top]:
        subject = masked_name(breach.tool.definition.name, _NAME_WIDTH) if breach.tool else "all definitions"
        over = f"  {subject}: {breach.tokens:,} tokens, over {breach.limit} {breach.allowed:,}"
        line(console, ("FAIL", "bold red"), over)
    if top and breaches[top:]:
        line(console, ("FAIL", "bold red"), f"  and {len(breaches) - top:,} more (--all)")
