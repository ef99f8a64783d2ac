"""Chooses the sessions of a scan, and sees that each request counts once."""

import math
from array import array
from dataclasses import dataclass, field
from typing import NamedTuple

from ctxprof.batch.unread import Unread, first_reason
from ctxprof.errors import CtxprofError
from ctxprof.history.filters import Filters, project_test
from ctxprof.history.records import Cut, Summary
from ctxprof.history.store import Store
from ctxprof.model.options import Options


class Entry(NamedTuple):
    path: str
    summary: Summary
    cut: Cut = Cut()


@dataclass(slots=True)
class Selection:
    options: Options
    entries: list[Entry] = field(default_factory=list)
    unread: list[tuple[str, Unread]] = field(default_factory=list)
    repeated_requests: int = 0  # copies that were left out
    undated: int = 0  # sessions left out by a date filter
    sampled_from: int | None = None  # runs
    seed: int = 0


def select(store: Store, filters: Filters) -> Selection:
    selection = Selection(store.options)
    whole = _fetch(selection, store, [(path, Cut()) for path in sorted(store.listing)])
    if not whole:
        raise CtxprofError(f"no session could be read; {first_reason(selection.unread)}")
    in_project = project_test(filters.projects)
    seen: set[int] = set()
    parts = []
    # A copy keeps the times of the original, which therefore starts no later and ends no later.
    for entry in sorted(whole, key=lambda one: (one.summary.started or math.inf, one.summary.ended or 0, one.path)):
        summary = entry.summary
        keys = array("q", summary.request_keys)
        repeats = seen.intersection(keys)
        seen.update(keys)
        if not in_project(summary.project) or (cut := _dated_cut(selection, summary, filters)) is None:
            continue
        if repeats:
            selection.repeated_requests += len(repeats)
            cut = cut._replace(billed_elsewhere=tuple(sorted(repeats)))
        if cut == Cut():
            selection.entries.append(entry)
        elif len(repeats) < summary.totals.requests:
            parts.append((entry.path, cut))
    selection.entries += _fetch(selection, store, parts)
    selection.entries.sort(key=lambda entry: entry.path)
    if not selection.entries:
        raise CtxprofError(f"none of the {len(whole):,} sessions matches --since, --until and --project")
    if filters.sample:
        _sample(selection, store, filters.sample, filters.seed)
    return selection


def _fetch(selection: Selection, store: Store, wanted: list[tuple[str, Cut]]) -> list[Entry]:
    entries = []
    for (path, cut), result in zip(wanted, store.fetch(wanted), strict=True):
        if isinstance(result, Unread):
            selection.unread.append((path, result))
        elif result.totals.requests or result.unpacked()["runs"]:
            entries.append(Entry(path, result, cut))
    return entries


def _dated_cut(selection: Selection, summary: Summary, filters: Filters) -> Cut | None:
    """None if the session lies outside the dates. Only a date that falls inside it makes a cut."""
    since, until = filters.since, filters.until
    if since is None and until is None:
        return Cut()
    if summary.started is None or summary.ended is None:
        selection.undated += 1
        return None
    if (since is not None and summary.ended < since) or (until is not None and summary.started >= until):
        return None
    return Cut(
        since=since if since is not None and summary.started < since else None,
        until=until if until is not None and summary.ended >= until else None,
    )


def _sample(selection: Selection, store: Store, size: int, seed: int) -> None:
    from random import Random

    counts = [len(entry.summary.unpacked()["runs"]) for entry in selection.entries]
    runs = [(index, position) for index, count in enumerate(counts) for position in range(count)]
    picked: dict[int, list[int]] = {}
    for index, position in sorted(Random(seed).sample(runs, min(size, len(runs)))):
        picked.setdefault(index, []).append(position)
    entries, parts = [], []
    for index, positions in picked.items():
        entry = selection.entries[index]
        if len(positions) == counts[index]:
            entries.append(entry)
        else:
            parts.append((entry.path, entry.cut._replace(runs=tuple(positions))))
    selection.entries = sorted(entries + _fetch(selection, store, parts), key=lambda entry: entry.path)
    selection.sampled_from, selection.seed = len(runs), seed
