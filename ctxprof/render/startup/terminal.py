"""The screen of `ctxprof startup`."""

from rich.text import Text

from ctxprof import units
from ctxprof.model.startup import YOURS, PartGroup
from ctxprof.privacy import excerpt
from ctxprof.render.check.text import check_lines
from ctxprof.render.layout import Number, Table
from ctxprof.render.startup.content import Findings, columns, group_name, notes, row, subject
from ctxprof.render.terminal.console import make_console
from ctxprof.render.terminal.lines import print_prose, wrapped
from ctxprof.render.terminal.tables import print_table
from ctxprof.startup.remedies import remedy

_ROWS = 8


def print_startup(findings: Findings, *, everything: bool) -> None:
    console, startup = make_console(), findings.startup
    usd = findings.usd(startup.tokens)
    price = "" if usd is None else f", or {units.usd(usd)} a session"
    print_prose(console, subject(startup))
    wrapped(console, Text(), (f"Every request starts with about {units.tokens(startup.tokens)} tokens{price}", "bold"))

    yours = _rows(findings, findings.groups(yours=True), everything)
    total = f"{units.tokens(startup.tokens_of(YOURS))} tokens"
    print_table(console, Table("Yours to change", [*columns(findings), "fix"], yours, total), below=1)
    own = _rows(findings, findings.groups(yours=False), everything)
    print_table(console, Table("The agent's own", [*columns(findings), "fix"], own), below=1)

    console.line()
    kept = "Kept, to name the hidden prefix in this project's profiles." * findings.kept
    print_prose(console, " ".join([*notes(findings), kept]), "dim")
    if findings.checks:
        console.line()
    for check in findings.checks:
        for line in check_lines(check, ""):
            console.print(line, soft_wrap=True)


def _rows(findings: Findings, groups: list[PartGroup], everything: bool) -> list[list[str | Number]]:
    rows: list[list[str | Number]] = []
    said = set()
    shown = groups if everything else groups[:_ROWS]
    for group in shown:
        fix = "" if group.origin in said else remedy(findings.startup, group)  # the others' differ only in the name
        rows.append([*row(findings, group_name(group), group.tokens), fix])
        said.add(group.origin)
        if everything and len(group.parts) > 1:
            names = [part.name if part.segment == "tool_definitions" else "text" for part in group.parts]
            rows += [
                [*row(findings, f"  {excerpt(name)}", part.tokens), ""]
                for name, part in zip(names, group.parts, strict=True)
            ]
    if rest := not everything and groups[_ROWS:]:
        rows.append([*row(findings, f"{len(rest):,} more (--all)", sum(group.tokens for group in rest)), ""])
    return rows
