"""Gets summaries: from the cache where it can, else from workers."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path

import orjson

from ctxprof.batch.unread import Unread
from ctxprof.history.cache import Cache, Row
from ctxprof.history.listing import Listing
from ctxprof.history.records import Cut, Summary, encode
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


@dataclass(slots=True)
class Store:
    listing: Listing
    options: Options
    cache: Cache | None = None
    jobs: int | None = None
    scheduler: str | None = None
    frames: bool = False  # whether the flamegraph's rows are wanted
    progress: Progress = silent

    def fetch(self, wanted: Sequence[tuple[str, Cut]]) -> list[Summary | Unread]:
        here, cache = str(Path.cwd()), self.cache
        tasks = [(os.path.join(here, path), cut) for path, cut in wanted]  # noqa: PTH118  (thousands, so strings)
        found: dict[int, Summary | Unread] = {}
        keys = []
        if cache:
            settings = repr((self.options, cache.stamp([*self.options.tools, *measurements.kept_files()])))
            versions = parts.versions(path for path, _ in wanted)
            for index, ((path, cut), (absolute, _)) in enumerate(zip(wanted, tasks, strict=True)):
                own = cache.stamp([]) + sha256(versions[path].encode()).digest() if path in versions else None
                keys.append((absolute, (settings, *cut), own or cache.stamp([path, *self.listing[path]])))
                if row := cache.get(*keys[index], frames=self.frames):
                    found[index] = _from_row(row)
        if missing := {index: task for index, task in enumerate(tasks) if index not in found}:
            with closing(self._compute(missing)) as results:
                for index, result in results:
                    if cache and tasks[index][1].may_recur and (row := _as_row(result)):
                        cache.put(*keys[index], row)
                    if isinstance(result, Summary) and not self.frames:
                        result = result._replace(frames=b"")
                    found[index] = result
        return [found[index] for index in range(len(tasks))]

    def _compute(self, tasks: dict[int, tuple[str, Cut]]) -> Generator[tuple[int, Summary | Unread], None, None]:
        from ctxprof.batch.workers import run_all
        from ctxprof.history.summarise import summarise

        sizes = {index: _size(path) for index, (path, _) in tasks.items()}
        order = sorted(tasks, key=lambda index: -sizes[index])  # a large file that came last would leave cores idle
        options = replace(self.options, tools=tuple(str(Path(file).absolute()) for file in self.options.tools))
        work = [tasks[index] for index in order]
        results = run_all(partial(summarise, options), work, jobs=self.jobs, scheduler=self.scheduler)
        with self.progress(sum(sizes.values())) as advance, closing(results):
            for position, result in results:
                advance(sizes[order[position]])
                yield order[position], result


def _as_row(result: Summary | Unread) -> Row | None:
    if isinstance(result, Summary):
        return Row(encode(result[:-3]), *result[-3:])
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
