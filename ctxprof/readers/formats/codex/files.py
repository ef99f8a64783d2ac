"""Which rollout files belong together. A file names its parent and its base in its first line; nothing points down."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ctxprof.agents.codex import FOLDERS
from ctxprof.readers.content import fields
from ctxprof.readers.files import peek

_NAME = re.compile(r"rollout-(\d{4}-\d\d-\d\d)?")
_DATE_LENGTH = len("YYYY-MM-DD")
_DATED_LEVELS = 3
_DAY = 86_400  # names and folders carry local dates, which are within a day of UTC


class Header(NamedTuple):
    started: float
    id: str
    parent: str | None  # set for a subagent, and not for a fork that the user made
    base: str | None  # the rollout that holds the start of this one's history
    base_end: int  # the first ordinal of the base that is not part of it
    cwd: str | None
    forked_from: str | None


def header_of(meta: dict[str, Any]) -> Header:
    subagent = fields.mapping(meta.get("source")).get("subagent")
    spawn = fields.mapping(fields.mapping(subagent).get("thread_spawn"))
    parent = spawn.get("parent_thread_id") or meta.get("parent_thread_id") or (subagent and meta.get("forked_from_id"))
    base = fields.mapping(meta.get("history_base"))
    return Header(
        fields.seconds(meta.get("timestamp")) or 0.0,
        fields.text(meta.get("id")),
        fields.name(parent),
        fields.name(base.get("thread_id")),
        fields.count(base.get("end_ordinal_exclusive")),
        fields.name(meta.get("cwd")),
        fields.name(meta.get("forked_from_id")),
    )


@peek.until_changed
def header(path: Path) -> Header | None:
    record = fields.mapping(fields.decoded(next(filter(str.strip, peek.lines(path)), "")))
    return header_of(fields.mapping(record.get("payload"))) if record.get("type") == "session_meta" else None


@dataclass
class _Day:
    """The rollouts of one date in one folder."""

    paths: list[Path] = field(default_factory=list)

    @cached_property
    def by_thread(self) -> dict[str | None, list[tuple[Header, Path]]]:
        """Each under its own id and under its parent's."""
        found: dict[str | None, list[tuple[Header, Path]]] = {}
        for path in self.paths:
            if head := header(path):
                for id in {head.id, head.parent}:
                    found.setdefault(id, []).append((head, path))
        return found


def rollouts(folder: Path) -> list[Path]:
    """The rollouts in a folder and its YYYY/MM/DD subfolders."""
    return [path for day in _days(folder) for path in day.paths]


def _days(folder: Path, first: str = "", last: str = "9", date: str = "") -> Iterator[_Day]:
    subfolders, days = _contents(folder)
    yield from (day for name, day in days.items() if not name or first <= name <= last)
    if len(date) >= _DATE_LENGTH:
        return
    for name, subfolder in subfolders.items():
        longer = f"{date}-{name}" if date else name
        if first[: len(longer)] <= longer <= last:
            yield from _days(subfolder, first, last, longer)


@peek.until_changed
def _contents(folder: Path) -> tuple[dict[str, Path], dict[str, _Day]]:
    subfolders, files = peek.listing(folder)
    days: dict[str, _Day] = defaultdict(_Day)
    for path in files:
        if named := _NAME.match(path.name):
            days[named[1] or ""].paths.append(path)
    return {one.name: one for one in subfolders if one.name.isdecimal()}, days


def _roots(folder: Path) -> list[Path]:
    """The session folders of the Codex home that a folder is in or, outside any, the top of its dated folders."""
    root = folder.absolute() if ".." not in folder.parts else folder.resolve()
    for _ in range(_DATED_LEVELS):
        root = root.parent if root.name.isdecimal() else root
    return [root.parent / name for name in FOLDERS] if root.name in FOLDERS else [root]


def within_reach(folder: Path) -> list[Path]:
    """The rollouts that may be related to one in this folder."""
    return [path for root in _roots(folder) for path in rollouts(root)]


def subagents(path: Path) -> list[Path]:
    """The rollouts of every subagent under this one, each after its parent."""
    found, seen = [path], set()
    for parent in found:
        children = [child for child in _children(parent) if child not in seen]
        seen.update(children)
        found += children
    return found[1:]


def _children(path: Path) -> list[Path]:
    own = header(path)
    if not own or not own.id:
        return []
    # A child starts while its parent is being written, which spares a look at the rest of a long history.
    written = peek.modified(path)
    first, last = _date(own.started - _DAY), _date(written + _DAY) if written > own.started else "9"
    days = [day for root in _roots(path.parent) for day in _days(root, first, last)]
    later = [pair for day in days for pair in day.by_thread.get(own.id, ())]
    children: dict[str, Path] = {}  # by name, since archiving and compressing may leave two copies
    for head, other in sorted(later, key=lambda pair: (pair[0][:2], pair[1])):
        if head[:2] <= own[:2]:
            continue
        if head.id == own.id:  # the thread went on in a new file, and later children are that one's
            break
        children.setdefault(peek.plain_name(other.name), other)
    return list(children.values())


def bases(path: Path, own: Header | None) -> list[tuple[Path, int]]:
    """The rollouts that hold the start of a history, the nearest first, each with the ordinal where its part ends."""
    found = {path: 0}
    while own and own.base and (base := beside(path, own.base)) and base not in found:
        found[base] = own.base_end
        own = header(base)
    return list(found.items())[1:]


def lenders(path: Path) -> list[Path]:
    """The rollouts that its reader may consult: its bases, or the one whose history it replays."""
    own = header(path)
    original = beside(path, own.forked_from) if own and own.forked_from and not own.base else None
    return [original] if original else [base for base, _ in bases(path, own)]


def beside(path: Path, id: str) -> Path | None:
    """The rollout with an id. The id is only compared with names, so it cannot lead anywhere else."""
    return next((other for other in within_reach(path.parent) if peek.stem(other).endswith((f"-{id}", f"_{id}"))), None)


def ordinal(record: dict[str, Any], line: int | None) -> int:
    return fields.count(record.get("ordinal", (line or 1) - 1))


def _date(seconds: float) -> str:
    return datetime.fromtimestamp(max(seconds, 0), UTC).date().isoformat()
