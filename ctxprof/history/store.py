"""Gets summaries: from the cache where it can, else from workers."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import starmap
from pathlib import Path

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
Results = Iterator[tuple[int, Summary | Unread]]  # each with the index of its task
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
    meanwhile: Callable[[], object] = lambda: None  # what else there is to do while the workers read

    def fetch(self, wanted: Sequence[Task]) -> Results:
        """What the cache holds comes first, while the workers are at the rest."""
        here, cache = str(Path.cwd()), self.cache
        tasks = {index: (os.path.join(here, path), cut) for index, (path, cut) in enumerate(wanted)}  # noqa: PTH118
        if not cache:
            yield from self._compute(tasks, self.depth)
            return
        keys = self._keys(cache, [path for path, _ in wanted], tasks.values())
        unknown = {index: tasks.pop(index) for index, key in enumerate(keys) if key not in cache}
        new = self._renew(cache, keys, unknown)
        rows, unfit = dict(cache.get([keys[index] for index in tasks], self.depth)), {}
        for index, task in tasks.items():
            if (row := rows.pop(keys[index], None)) and self._is_deep_enough(row):
                yield index, _from_row(row)
            else:
                unfit[index] = task
        yield from new
        yield from self._renew(cache, keys, unfit)

    def _keys(self, cache: Cache, paths: list[str], tasks: Iterable[Task]) -> list[Key]:
        settings = repr((self.options, cache.stamp([*self.options.tools, *measurements.kept_files()])))
        versions = parts.versions(paths)
        stamps = (
            cache.stamp([], versions[path]) if path in versions else cache.stamp([path, *self.listing[path]])
            for path in paths
        )
        return [cache.key(path, (settings, cut), stamp) for (path, cut), stamp in zip(tasks, stamps, strict=True)]

    def _is_deep_enough(self, row: Row) -> bool:
        """That of an unread file has no parts at all."""
        return not row.details or bool((row.details, row.lessons, row.frames)[self.depth - 1])

    def _renew(self, cache: Cache, keys: list[Key], tasks: dict[int, Task]) -> Results:
        """Computes, and keeps the results in the cache."""
        # Frames cost little once there are samples, and save reading everything again for a page.
        depth = Depth.FRAMES if self.depth == Depth.LESSONS else self.depth

        def kept(index: int, result: Summary | Unread) -> tuple[int, Summary | Unread]:
            if tasks[index][1].may_recur and (row := _as_row(result)):
                cache.put(keys[index], row)
            return index, result._replace(frames=b"") if isinstance(result, Summary) and depth > self.depth else result

        return starmap(kept, self._compute(tasks, depth))

    def _compute(self, tasks: dict[int, Task], depth: Depth) -> Results:
        """The workers start at once, before any result is asked for."""
        sizes = {index: _size(path) for index, (path, _) in tasks.items()}
        order = sorted(tasks, key=lambda index: -sizes[index])  # a large file that came last would leave cores idle
        options = replace(self.options, tools=tuple(str(Path(file).absolute()) for file in self.options.tools))
        results = self.workers.run(partial(_summarise, options, depth), [tasks[index] for index in order])

        def awaited() -> Results:
            with self.progress(sum(sizes.values())) as advance:
                self.meanwhile()
                for position, result in results:
                    advance(sizes[order[position]])
                    yield order[position], result

        return awaited() if tasks else iter(())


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
