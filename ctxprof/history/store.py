"""Gets summaries: from the cache where it can, else from workers."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TypeVar

import orjson

from ctxprof.batch.unread import Unread
from ctxprof.batch.workers import Workers
from ctxprof.history.cache import Cache, Key, Row
from ctxprof.history.listing import Listing
from ctxprof.history.records import Cut, Depth, Summary, encode
from ctxprof.model.gaps import Missing
from ctxprof.model.options import Options
from ctxprof.model.totals import Totals
from ctxprof.readers import measurements
from ctxprof.readers.discovery import parts

Task = tuple[str, Cut]  # a session's path, and which of its requests count
Name = TypeVar("Name")
# Given the bytes to be read, it yields a function to call with each number of bytes done.
Progress = Callable[[int], AbstractContextManager[Callable[[int], object]]]


@contextmanager
def silent(total: int) -> Iterator[Callable[[int], object]]:
    yield lambda done: None


def get_ready(workers: Workers) -> None:
    """Loading the analyses takes as long as reading a large session, so a worker can start on it early."""
    workers.get_ready(_load_analyses)


@dataclass(slots=True)
class Store:
    listing: Listing
    options: Options
    workers: Workers
    cache: Cache | None = None
    depth: Depth = Depth.LESSONS
    progress: Progress = silent

    def fetch(self, wanted: Sequence[Task]) -> list[Summary | Unread]:
        here, cache = str(Path.cwd()), self.cache
        tasks = [(os.path.join(here, path), cut) for path, cut in wanted]  # noqa: PTH118  (thousands, so strings)
        if not cache:
            results = dict(self._compute(dict(enumerate(tasks)), self.depth))
            return [results[index] for index in range(len(tasks))]
        keys = self._keys(cache, [path for path, _ in wanted], tasks)
        found = self._through(cache, dict(zip(keys, tasks, strict=True)))
        return [found[key] for key in keys]

    def _keys(self, cache: Cache, paths: list[str], tasks: list[Task]) -> list[Key]:
        settings = repr((self.options, cache.stamp([*self.options.tools, *measurements.kept_files()])))
        versions = parts.versions(paths)
        stamps = (
            cache.stamp([], versions[path]) if path in versions else cache.stamp([path, *self.listing[path]])
            for path in paths
        )
        return [cache.key(path, (settings, cut), stamp) for (path, cut), stamp in zip(tasks, stamps, strict=True)]

    def _through(self, cache: Cache, tasks: dict[Key, Task]) -> dict[Key, Summary | Unread]:
        # Frames cost little once there are samples, and save reading everything again for a page.
        depth = Depth.FRAMES if self.depth == Depth.LESSONS else self.depth

        def keep(results: Iterator[tuple[Key, Summary | Unread]]) -> None:
            for key, result in results:
                if tasks[key][1].may_recur and (row := _as_row(result)):
                    cache.put(key, row)
                found[key] = (
                    result._replace(frames=b"") if isinstance(result, Summary) and depth > self.depth else result
                )

        # The workers are at what is new while this process loads the rest.
        new = self._compute({key: task for key, task in tasks.items() if key not in cache}, depth)
        rows = {key: row for key, row in cache.get(tasks, self.depth) if self._is_deep_enough(row)}
        found = {key: _from_row(rows.pop(key)) for key in tasks if key in rows}  # laid out as they will be walked
        keep(new)
        keep(self._compute({key: task for key, task in tasks.items() if key not in found}, depth))
        return found

    def _is_deep_enough(self, row: Row) -> bool:
        """That of an unread file has no parts at all."""
        return not row.details or bool((row.details, row.lessons, row.frames)[self.depth - 1])

    def _compute(self, tasks: dict[Name, Task], depth: Depth) -> Iterator[tuple[Name, Summary | Unread]]:
        """The workers start at once."""
        sizes = {name: _size(path) for name, (path, _) in tasks.items()}
        order = sorted(tasks, key=lambda name: -sizes[name])  # a large file that came last would leave cores idle
        options = replace(self.options, tools=tuple(str(Path(file).absolute()) for file in self.options.tools))
        results = self.workers.run(partial(_summarise, options, depth), [tasks[name] for name in order])

        def named() -> Iterator[tuple[Name, Summary | Unread]]:
            with self.progress(sum(sizes.values())) as advance:
                for position, result in results:
                    advance(sizes[order[position]])
                    yield order[position], result

        return named() if tasks else iter(())


def _load_analyses() -> None:
    for name in ("history.summarise", "waste", "timing", "advice", "audit"):
        import_module(f"ctxprof.{name}")


def _summarise(options: Options, depth: Depth, task: Task) -> Summary | Unread:
    from ctxprof.history.summarise import summarise  # only in a process that reads sessions

    return summarise(options, depth, task)


def _as_row(result: Summary | Unread) -> Row | None:
    if isinstance(result, Summary):
        return Row(encode(result[:-4]), *result[-4:])
    return Row(encode(result)) if result.kind != "failed" else None  # what kept a file from being read may pass


def _from_row(row: Row) -> Summary | Unread:
    if not row.details:
        return Unread(*orjson.loads(row.head))
    *fields, missing, totals = orjson.loads(row.head)
    return Summary._make([*fields, Missing(*missing), Totals._make(totals), *row[1:]])


def _size(path: str) -> int:
    with suppress(OSError):
        return Path(path).stat().st_size + 1
    return 1
