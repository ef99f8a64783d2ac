"""The data of a scan's page, be that a file or the viewer's first page."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from heapq import nlargest
from pathlib import Path, PurePath

from ctxprof import units
from ctxprof.history.groups import project_namer
from ctxprof.history.merge import Scan
from ctxprof.history.selection import Entry
from ctxprof.model.gaps import Missing
from ctxprof.model.samples import Frame, Sample, Samples, Stack
from ctxprof.model.session import SEGMENTS
from ctxprof.model.totals import Totals
from ctxprof.privacy import clean, masked_name
from ctxprof.render import wording
from ctxprof.render.document import Json
from ctxprof.render.html.summed_data import Sums, hedges, summed_data
from ctxprof.render.layout import Number, Overview, Table
from ctxprof.render.scan import content
from ctxprof.render.scan.calendar import calendar

ROWS = 200  # of each table but that of the sessions, which is whole
_MOST_PROJECTS = 100  # with a frame of their own
_MOST_SESSIONS = 150  # likewise, by each measure
_SESSIONS_OF_ANY_PROJECT = 2


class Doors:
    """How a page names a session, and how it leads there. A file can only give the command."""

    def __init__(self, scan: Scan) -> None:
        self._commands = not scan.is_anonymous
        self._stems = Counter(PurePath(entry.path).stem for entry in scan.sessions)

    def name(self, entry: Entry) -> str:
        stem = PurePath(entry.path).stem
        return stem if self._stems[stem] == 1 else entry.path

    def to(self, entry: Entry, kind: str = "", name: str = "") -> Json | None:
        """To the session, and in it to the habit, finding, segment, file, command, tool or server of that name."""
        link = {"note": f"Most of all in {masked_name(self.name(entry))}"} if kind not in ("", "segment") else {}
        if self._commands:
            link["command"] = clean(shlex.join(["ctxprof", "report", str(Path(entry.path).absolute()), "--open"]))
        return link or None


def scan_data(scan: Scan, overview: Overview, doors: Doors, sessions: Table) -> Json:
    projects = project_labels(scan)
    stacks = {"project": _by_project(scan, doors, projects)}
    if scan.samples:
        stacks["segment"] = Sums(scan.samples)
    tables = [table for table in [sessions, *_tables(scan, doors)] if table.rows]
    data = summed_data("merged", replace(overview, tables=tables), stacks)
    data["firstView"]["weight"] = "cost" if scan.totals.priced_usd else "tokens"
    return data | {
        "priceBasis": wording.price_basis(scan.selection.options),
        "hedges": hedges(scan.missing),
        "calendar": calendar(scan, projects),
        "advice": [{"title": "", "answer": "", "entries": _best_habit(scan, doors)}],
    }


def sessions_table(scan: Scan, entries: list[Entry], doors: Doors, *, times: bool = False) -> Table:
    projects, rows = project_labels(scan), []
    for entry in entries:
        summary, (day, *figures) = entry.summary, content.session_cells(entry)
        last = content.moment(summary.ended) if times and summary.ended else str(day)
        rows.append(
            [doors.name(entry), projects[summary.project], summary.agent, Number(last, summary.ended), *figures]
        )
    columns = ["session", "project", "agent", "last active", "cost", "input", "wasted", "high", "medium"]
    note = "high and medium count findings"
    return Table("Sessions", columns, rows, note, links=list(map(doors.to, entries)), is_main=True)


def project_labels(scan: Scan) -> dict[str | None, str]:
    """For each project, as many of its last folders as tell it from the others."""
    namer = project_namer()
    usual = {
        project: namer(project) for project in dict.fromkeys(one.summary.project for one in scan.selection.entries)
    }
    steps = {path: path.replace("\\", "/").rstrip("/").split("/") for path in usual.values() if path}
    ends = Counter(tuple(own[-count:]) for own in steps.values() for count in range(1, min(len(own), 3) + 1))
    labels: dict[str | None, str] = {None: "(no project)", "": "(no project)"}
    for path, own in steps.items():
        labels[path] = (
            next(("/".join(own[-count:]) for count in (1, 2, 3) if ends[tuple(own[-count:])] == 1), "") or path
        )
    return {project: labels[path] for project, path in usual.items()} | {"": labels[""]}


def _tables(scan: Scan, doors: Doors) -> list[Table]:
    def linked(table: Table, links: Iterable[Json | None]) -> Table:
        return replace(table, links=list(links)[: len(table.rows)])

    lines = [line for policy in scan.policies for line in policy.available]
    spend = zip(content.spend_tables(scan, ROWS), scan.spend.items(), strict=True)
    return [
        content.groups_table(scan),
        linked(content.sample_table(scan), (doors.to(entry) for entry, _ in scan.sample)),
        content.limits_table(scan),
        linked(content.policies_table(scan), (doors.to(one.example, "habit", one.rule) for one in lines)),
        linked(
            content.habits_table(scan, ROWS),
            (one.example and doors.to(one.example, "habit", one.rule) for one in scan.habits),
        ),
        *(linked(table, (doors.to(one.example, kind, one.name) for one in rows)) for table, (kind, rows) in spend),
        linked(
            content.findings_table(scan, ROWS), (doors.to(one.example, "finding", one.rule) for one in scan.findings)
        ),
        content.unread_table(scan, ROWS),
    ]


def _best_habit(scan: Scan, doors: Doors) -> list[Json]:
    if not scan.habits:
        return []
    best = scan.habits[0]
    link = best.example and doors.to(best.example, "habit", best.rule)
    sessions = units.plural(best.sessions, f"{content.agent_title(best.agent)} session")
    entry: Json = {
        "badge": "habit",
        "title": f"{best.rule.replace('-', ' ').capitalize()}, in {sessions}",
        "body": clean(content.habit_action(best)),
        "figure": f"saves about {wording.saving(best.saved_tokens, best.saved_usd)}",
        "link": link if link and "href" in link else None,
        "evidence": [],
    }
    return [entry]


def _by_project(scan: Scan, doors: Doors, labels: dict[str | None, str]) -> Sums:
    """Project, session, segment. The smaller sessions and projects are summed, so that any history draws quickly."""
    projects: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in sorted(scan.sessions, key=_size, reverse=True):
        projects[labels[entry.summary.project]].append(entry)
    ranked = sorted(
        projects, key=lambda label: [*map(sum, zip(*map(_size, projects[label]), strict=True))], reverse=True
    )
    large = {one.path for key in (_size, _tokens) for one in nlargest(_MOST_SESSIONS, scan.sessions, key=key)}
    tree = _ProjectTree(doors)
    for label in ranked[:_MOST_PROJECTS]:
        tree.add_project(label, projects[label], large)
    rest = ranked[_MOST_PROJECTS:]
    tree.add_sum((), units.plural(len(rest), "smaller project"), [one for label in rest for one in projects[label]])
    return Sums(tree.samples, marks=tree.marks)


class _ProjectTree:
    def __init__(self, doors: Doors) -> None:
        self._doors = doors
        self.samples = Samples()
        self.marks: dict[Stack, Json] = {}

    def add_project(self, label: str, entries: list[Entry], large: set[str]) -> None:
        project, others = (Frame("project", label),), []
        self.marks[project] = _hedged(entries)
        for rank, entry in enumerate(entries):
            if rank < _SESSIONS_OF_ANY_PROJECT or entry.path in large:
                self._add_session(project, entry)
            else:
                others.append(entry)
        self.add_sum(project, units.plural(len(others), "smaller session"), others)

    def add_sum(self, parent: Stack, name: str, entries: list[Entry]) -> None:
        if entries:
            stack, totals = (*parent, Frame("word", name)), Totals.sum(one.summary.totals for one in entries)
            self.samples.append(Sample(stack, totals.input_tokens, totals.waste_tokens, totals.cost_usd))
            self.marks[stack] = _hedged(entries)

    def _add_session(self, project: Stack, entry: Entry) -> None:
        doors, lessons = self._doors, entry.summary.unpacked_lessons()
        session = (*project, Frame("session", f"{len(self.samples):05}"))  # two may have one name
        self.marks[session] = {"name": masked_name(doors.name(entry)), "link": doors.to(entry), **_hedged([entry])}
        for segment, carried, (waste, usd) in zip(SEGMENTS, lessons["segments"], lessons["segment_costs"], strict=True):
            if carried or usd:
                stack = (*session, Frame("segment", segment))
                self.samples.append(Sample(stack, carried, waste, usd))
                self.marks[stack] = {"link": doors.to(entry, "segment", segment)}


def _hedged(entries: list[Entry]) -> Json:
    return {"hedges": hedges(Missing.sum(one.summary.missing for one in entries))}


def _size(entry: Entry) -> tuple[float, int]:
    return entry.summary.totals.priced_usd, _tokens(entry)


def _tokens(entry: Entry) -> int:
    return entry.summary.totals.input_tokens
