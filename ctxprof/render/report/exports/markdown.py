"""The report as Markdown, for a pull request or a ticket."""

from collections.abc import Iterator

from ctxprof.render.disclosure import Disclosure
from ctxprof.render.markdown import document, escaped, head, table
from ctxprof.render.report.headline import headline, saving_beside_waste
from ctxprof.render.report.lists import EntryGroup, ListEntry, Lists
from ctxprof.render.report.request import Report
from ctxprof.render.report.tables import segments, tables

_MOST_ROWS = 15


def markdown(report: Report) -> bytes:
    profile, disclosure = report.profile, report.disclosure
    lists = Lists(profile, disclosure)
    parts = [
        *head(headline(profile, disclosure)),
        *table(segments(profile)),
        "## What to change",
        escaped(saving_beside_waste(profile)),
        *_groups(lists.advice(), disclosure, with_minor=True),
        "## What to distrust",
        "Found by rules. “No evidence” means that no rule fired, not that the run was right.",
        *_groups(lists.audit(), disclosure, with_minor=False),
        *(part for one, _ in tables(profile, disclosure, _MOST_ROWS) for part in table(one)),
    ]
    return document(parts)


def _groups(groups: list[EntryGroup], disclosure: Disclosure, *, with_minor: bool) -> Iterator[str]:
    for group in groups:
        yield ": ".join(filter(None, [f"**{group.title}**", escaped(group.answer)]))
        if with_minor or not group.minor:
            lines = [line for entry in group.entries for line in _entry(entry, disclosure)]
            yield "\n".join([*lines, f"- and {group.left_out:,} more"] if group.left_out else lines)


def _entry(entry: ListEntry, disclosure: Disclosure) -> Iterator[str]:
    link = entry.link
    where = [disclosure.turn(link.thread, link.turn), link.block.ref if link.block else ""] if link else []
    yield f"- **{', '.join(filter(None, [entry.badge, *where]))}:** {escaped(entry.title)}"
    quotes = [f"“{quote}”" for quote, _ in entry.evidence]
    for line in filter(None, [entry.figure[:1].upper() + entry.figure[1:], *quotes, entry.body, entry.small_print]):
        yield f"  - {escaped(line)}"
