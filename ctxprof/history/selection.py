"""Chooses the sessions of a scan, and sees that each request counts once."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ctxprof.batch.unread import Unread, first_reason
from ctxprof.errors import CtxprofError
from ctxprof.history.filters import Filters, TimeRange, project_test
from ctxprof.history.records import Cut, Depth, Summary
from ctxprof.history.store import Store, Task
from ctxprof.model.gaps import Missing
from ctxprof.model.options import Options
from ctxprof.model.session import Gap, Place
from ctxprof.model.totals import Totals

_WHOLE = Cut()
_DAY = 86_400


class NoMatchError(CtxprofError):
    """There are sessions, but the filters leave none."""


class Period(NamedTuple):
    span: TimeRange
    totals: Totals
    missing: Missing
    is_covered: bool  # the files go back to its first day; agents delete old ones


class Entry(NamedTuple):
    path: str
    summary: Summary
    cut: Cut = Cut()


@dataclass(slots=True)
class Selection:
    options: Options
    depth: Depth
    entries: list[Entry] = field(default_factory=list)
    unread: list[tuple[str, Unread]] = field(default_factory=list)
    repeated_requests: int = 0  # copies that were left out
    undated: int = 0  # sessions left out by a date filter
    sampled_from: int | None = None  # runs
    seed: int = 0
    span: TimeRange = TimeRange()  # noqa: RUF009
    before: Period | None = None

    def totals(self) -> Totals:
        return Totals.sum(entry.summary.totals for entry in self.entries)

    def missing(self) -> Missing:
        unread = Missing.of(Gap("files", Place(path)) for path, why in self.unread if why.may_hold_requests)
        return Missing.sum([unread, *(entry.summary.missing for entry in self.entries)])


def select(store: Store, filters: Filters) -> Selection:
    selection = Selection(store.options, store.depth, span=filters.span)
    whole, shared = _fetch_whole(selection, store)
    if not whole:
        raise CtxprofError(f"no session could be read; {first_reason(selection.unread)}")
    in_project = project_test(filters.projects)
    wanted = [entry for entry in _without_repeats(whole, shared) if in_project(entry.summary.project)]
    _keep_within(selection, store, wanted)
    if not selection.entries:
        raise NoMatchError(f"none of the {len(whole):,} sessions matches --since, --until and --project")
    if filters.sample:
        _sample(selection, store, filters.sample, filters.seed)
    elif filters.before:
        earlier = Selection(store.options, store.depth, span=filters.before)
        _keep_within(earlier, store, wanted)
        oldest = min(entry.summary.started or math.inf for entry in whole)
        is_covered = oldest < (filters.before.since or 0) + _DAY
        selection.before = Period(filters.before, earlier.totals(), earlier.missing(), is_covered)
    return selection


def _fetch_whole(selection: Selection, store: Store) -> tuple[list[Entry], set[int]]:
    """Every session, and the requests that stand in several."""
    seen: set[int] = set()
    shared: set[int] = set()

    def note(summary: Summary) -> None:
        keys = set(summary.unpacked_keys())
        shared.update(keys & seen)
        seen.update(keys)

    return _fetch(selection, store, [(path, _WHOLE) for path in sorted(store.listing)], note), shared


def _without_repeats(whole: list[Entry], shared: set[int]) -> list[Entry]:
    """Each with a cut that leaves out the requests of earlier sessions."""
    sharing = [entry for entry in whole if not shared.isdisjoint(entry.summary.unpacked_keys())]
    seen: set[int] = set()
    cuts = {}
    # A copy keeps the times of the original, which therefore starts no later and ends no later.
    for entry in sorted(sharing, key=lambda one: (one.summary.started or math.inf, one.summary.ended or 0, one.path)):
        keys = entry.summary.unpacked_keys()
        cuts[entry.path] = Cut(tuple(sorted(seen.intersection(keys))))
        seen.update(keys)
    return [entry._replace(cut=cuts[entry.path]) if entry.path in cuts else entry for entry in whole]


def _keep_within(selection: Selection, store: Store, entries: list[Entry]) -> None:
    parts = []
    for entry in entries:
        if (cut := _dated_cut(selection, entry)) is None:
            continue
        selection.repeated_requests += len(cut.billed_elsewhere)
        if cut == _WHOLE:
            selection.entries.append(entry)
        elif len(cut.billed_elsewhere) < entry.summary.totals.requests:
            parts.append((entry.path, cut))
    selection.entries += _fetch(selection, store, parts)
    selection.entries.sort(key=lambda entry: entry.path)


def _fetch(
    selection: Selection, store: Store, wanted: list[Task], note: Callable[[Summary], None] = lambda summary: None
) -> list[Entry]:
    """In the order wanted. `note` sees each summary as it comes, while the workers are still at others."""
    entries, unread = {}, {}
    for index, result in store.fetch(wanted):
        path, cut = wanted[index]
        if isinstance(result, Unread):
            unread[index] = path, result
        elif result.totals.requests or result.unpacked_details()["runs"]:
            entries[index] = Entry(path, result, cut)
            note(result)
    selection.unread += map(unread.__getitem__, sorted(unread))
    return list(map(entries.__getitem__, sorted(entries)))


def _dated_cut(selection: Selection, entry: Entry) -> Cut | None:
    """None if the session lies outside the dates. Only a date that falls inside it makes a cut."""
    summary, (since, until) = entry.summary, selection.span
    if since is None and until is None:
        return entry.cut
    if summary.started is None or summary.ended is None:
        selection.undated += 1
        return None
    if (since is not None and summary.ended < since) or (until is not None and summary.started >= until):
        return None
    return entry.cut._replace(
        since=since if since is not None and summary.started < since else None,
        until=until if until is not None and summary.ended >= until else None,
    )


def _sample(selection: Selection, store: Store, size: int, seed: int) -> None:
    from random import Random

    counts = [len(entry.summary.unpacked_details()["runs"]) for entry in selection.entries]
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
