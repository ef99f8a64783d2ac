"""Gets summaries: from the cache where it can, else from workers."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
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

    def fetch(self, wanted: Sequence[tuple[str, Cut]]) -> list[Summary | Unread]:
        here, cache = str(Path.cwd()), self.cache
        tasks = [(os.path.join(here, path), cut) for path, cut in wanted]  # noqa: PTH118  (thousands, so strings)
        keys = self._keys(cache, [path for path, _ in wanted], tasks) if cache else []
        rows = enumerate(cache.get(keys, self.depth) if cache else [])
        found = {index: _from_row(row) for index, row in rows if row and self._is_deep_enough(row)}
        if missing := {index: task for index, task in enumerate(tasks) if index not in found}:
            with closing(self._compute(missing)) as results:
                for index, result in results:
                    if cache and tasks[index][1].may_recur and (row := _as_row(result)):
                        cache.put(keys[index], row)
                    if isinstance(result, Summary) and self.depth < Depth.FRAMES:
                        result = result._replace(frames=b"")
                    found[index] = result
        return [found[index] for index in range(len(tasks))]

    def _keys(self, cache: Cache, paths: list[str], tasks: list[tuple[str, Cut]]) -> list[Key]:
        settings = repr((self.options, cache.stamp([*self.options.tools, *measurements.kept_files()])))
        versions = parts.versions(paths)
        stamps = (
            cache.stamp([], versions[path]) if path in versions else cache.stamp([path, *self.listing[path]])
            for path in paths
        )
        return [Key(path, (settings, *cut), stamp) for (path, cut), stamp in zip(tasks, stamps, strict=True)]

    def _is_deep_enough(self, row: Row) -> bool:
        """That of an unread file has no parts at all."""
        return not row.details or bool((row.details, row.lessons, row.frames)[self.depth - 1])

    def _compute(self, tasks: dict[int, tuple[str, Cut]]) -> Generator[tuple[int, Summary | Unread], None, None]:
        sizes = {index: _size(path) for index, (path, _) in tasks.items()}
        order = sorted(tasks, key=lambda index: -sizes[index])  # a large file that came last would leave cores idle
        options = replace(self.options, tools=tuple(str(Path(file).absolute()) for file in self.options.tools))
        # Frames cost little once there are samples, and save reading everything again for a page.
        depth = Depth.FRAMES if self.cache and self.depth == Depth.LESSONS else self.depth
        results = self.workers.run(partial(_summarise, options, depth), [tasks[index] for index in order])
        with self.progress(sum(sizes.values())) as advance, closing(results):
            for position, result in results:
                advance(sizes[order[position]])
                yield order[position], result


def _load_analyses() -> None:
    for name in ("history.summarise", "waste", "timing", "advice", "audit"):
        import_module(f"ctxprof.{name}")


def _summarise(options: Options, depth: Depth, task: tuple[str, Cut]) -> Summary | Unread:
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
