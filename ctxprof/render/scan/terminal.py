"""A scan on the screen: totals, the sessions to open, then what recurs."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath, PurePosixPath

from rich.console import Console

from ctxprof import units
from ctxprof.history.merge import Scan
from ctxprof.history.policy import Policy
from ctxprof.history.selection import Entry
from ctxprof.history.titles import title
from ctxprof.privacy import excerpt
from ctxprof.render import cells, wording
from ctxprof.render.disclosure import opening_on_screen
from ctxprof.render.layout import Number
from ctxprof.render.scan import content
from ctxprof.render.terminal.console import is_own_screen, make_console
from ctxprof.render.terminal.lines import heading, line, print_prose
from ctxprof.render.terminal.tables import print_table

_ID_LENGTH = 13  # Codex's ids start with a time, so eight characters are not enough
_SKIPPED_SHOWN = 3
_SESSION_WIDTHS = (10, 9, 7, 7, 5, 7)


def print_scan(scan: Scan, folders: Sequence[str], *, top: int) -> None:
    by_id = not folders  # the sessions then lie where `ctxprof ID` finds them
    with make_console() as console:
        _print_totals(console, scan)
        if scan.group_by:
            print_table(console, content.groups_table(scan), below=int(scan.group_by == "scenario"))
        if scan.sample:
            _print_sample(console, scan, by_id)
        elif not scan.group_by:
            _print_sessions(console, scan, top, by_id)
            _print_lessons(console, scan, top)
        console.line()
        for note in content.notes(scan):
            print_prose(console, note, "yellow")
        _print_unread(console, scan)
        if not scan.is_anonymous:
            _print_next(console, _session_name(scan.sample[0][0] if scan.sample else scan.sessions[0], by_id), folders)


def _print_totals(console: Console, scan: Scan) -> None:
    totals = scan.totals
    if totals.cost_usd is None:
        heading(console, f"{content.title(scan)}: cost unknown", "")
    else:
        heading(console, f"{content.title(scan)}: {content.cost(scan)}", content.price_basis(scan))
    requests, peak = units.plural(totals.requests, "request"), units.tokens(totals.peak_tokens)
    sizes = f"{wording.input_tokens(totals, scan.missing)} input and {units.tokens(totals.output_tokens)} output tokens"
    line(console, f"{requests}, {sizes}, peak window {peak}")
    print_prose(console, f"Waste {wording.waste_ratio(totals, scan.missing)}: {wording.waste_split(totals)}")
    if before := content.comparison(scan):
        print_prose(console, f"{before.label}: {'; '.join(filter(None, before[1:]))}")


def _print_lessons(console: Console, scan: Scan, top: int) -> None:
    print_table(console, content.limits_table(scan))
    print_table(console, content.habits_table(scan, top), below=1)
    for table in (*content.spend_tables(scan, top), content.findings_table(scan, top)):
        print_table(console, table)
    for policy in scan.policies:
        _print_policy(console, policy)


def _print_next(console: Console, session: str, folders: Sequence[str]) -> None:
    """Whole, so that they can be copied."""
    viewer = excerpt(shlex.join(["ctxprof", "ui", *folders]), 2_000)
    for text in (f"Next: ctxprof {session}", f"  or: {viewer}"):
        console.print(text, style="dim", soft_wrap=True)


def _print_policy(console: Console, policy: Policy) -> None:
    console.line()
    heading(console, *content.policy_heading(policy))
    lines = policy.available
    for where in dict.fromkeys(one.where for one in lines):
        here = [one for one in lines if one.where == where]
        savings = ", ".join(wording.saving(one.saved_tokens, one.saved_usd) for one in here)
        line(console, f"  In {where}", (f"  {savings}", "dim"))
        for one in here:
            if one.is_setting:  # never cut or wrapped, so that it can be copied
                console.print(f"    {one.text}", markup=False, highlight=False, soft_wrap=True)
            else:
                print_prose(console, one.text, indent=4)


def _print_sessions(console: Console, scan: Scan, top: int, by_id: bool) -> None:
    table = content.sessions_table(scan, top)
    console.line()
    heading(console, table.title, table.note)
    line(console, (f"  {_aligned(list(table.columns[2:]))}  session", "dim"))
    for entry in scan.sessions[:top]:
        figures = f"  {_aligned(content.session_cells(entry))}  "
        name = entry.path if scan.is_anonymous else _session_name(entry, by_id)
        project = PurePosixPath((entry.summary.project or "").replace("\\", "/")).name
        if is_own_screen() and (words := opening_on_screen(title(entry), console.width - 2)):
            line(console, f"  {words}")
        if len(figures + name) <= console.width:
            line(console, figures, (name, "cyan"), (f" {project}", "dim"))
        else:  # whole, so that it can be copied
            line(console, figures, (project, "dim"))
            console.print(f"    {name}", style="cyan", soft_wrap=True)


def _aligned(row: list[str | Number]) -> str:
    return " ".join(cells.text(cell).rjust(width) for cell, width in zip(row, _SESSION_WIDTHS, strict=True))


def _print_sample(console: Console, scan: Scan, by_id: bool) -> None:
    console.line()
    heading(console, f"{units.plural(len(scan.sample), 'run')} at random", f"again with --seed {scan.selection.seed}")
    for (entry, run), row in zip(scan.sample, content.sample_table(scan).rows, strict=True):
        console.print(f"  {_session_name(entry, by_id)}", style="cyan", soft_wrap=True)
        facts = [
            f"run {run.id}" if entry.cut.runs or run.scenario or run.stop_reason else "",
            *(cell for cell in row[2:-1] if isinstance(cell, str)),
            units.plural(run.steps, "step"),
            f"{units.tokens(run.totals.input_tokens)} input",
            "" if run.totals.unpriced_requests else units.usd(run.totals.cost_usd),
        ]
        print_prose(console, ", ".join(filter(None, facts)), indent=4)


def _print_unread(console: Console, scan: Scan) -> None:
    for entry in [one for one in scan.sessions if "peak" in one.summary.missing.measures][:_SKIPPED_SHOWN]:
        console.print(
            f"  {excerpt(entry.path, 500)}: {entry.summary.missing.sentences()[0]}", style="dim", soft_wrap=True
        )
    # A history has many files that are empty in the same way; the odd one out is the one to see.
    reasons = Counter(why.reason for _, why in scan.selection.unread)
    unread = sorted(scan.selection.unread, key=lambda pair: (not pair[1].may_hold_requests, reasons[pair[1].reason]))
    shown = unread[: _SKIPPED_SHOWN + sum(why.kind == "failed" for _, why in unread)]
    for path, why in shown:
        console.print(f"  {excerpt(path, 500)}: {why.reason}", style="dim", soft_wrap=True)
    if len(unread) > len(shown):
        line(console, (f"  and {len(unread) - len(shown):,} more, listed in --json", "dim"))


def _session_name(entry: Entry, by_id: bool) -> str:
    id, stem = entry.summary.id, PurePath(entry.path).stem
    if by_id and id and (stem == id or stem.endswith((f"-{id}", f"_{id}"))) and len(id) > _ID_LENGTH:
        return id[:_ID_LENGTH]
    return shlex.quote(excerpt(entry.path, 500))
