"""The sessions that the viewer may show. A request names one by an id from here, and never by a path."""

import os
import secrets
import time
from collections.abc import Sequence
from contextlib import closing
from hashlib import blake2b
from typing import NamedTuple

from ctxprof import pipeline
from ctxprof.batch.unread import Unread
from ctxprof.batch.workers import Workers
from ctxprof.errors import CtxprofError
from ctxprof.history.cache import opened_cache, signature
from ctxprof.history.filters import Filters
from ctxprof.history.listing import Listing, list_sessions
from ctxprof.history.merge import Scan, merge
from ctxprof.history.records import Depth
from ctxprof.history.selection import select
from ctxprof.history.store import Progress, Store, silent
from ctxprof.model.options import Options
from ctxprof.profiles import Profile, collector_paused
from ctxprof.readers.discovery.parts import companions
from ctxprof.readers.files.database import file_of

_SCANS_KEPT = 3
_PROFILES_KEPT = 2
_REST = 20  # a listing serves for so many times as long as it took to make


class NoSuchSessionError(CtxprofError):
    pass


class Opened(NamedTuple):
    profile: Profile
    version: str


class Library:
    def __init__(self, roots: Sequence[str], options: Options, *, rows: int, use_cache: bool = True) -> None:
        self.roots, self.options = roots, options
        self._rows, self._use_cache = rows, use_cache
        self._key = secrets.token_bytes(16)
        self._paths: dict[str, str] = {}
        self._listing: Listing = {}
        self._listed = ""  # its version
        self._fresh_until = 0.0
        self._scans: dict[tuple[Filters, bool], tuple[Scan, str]] = {}
        self._profiles: dict[str, Opened] = {}

    def id_of(self, path: str) -> str:
        return self._digest(os.fsencode(path))

    def path_of(self, id: str) -> str:
        if id not in self._paths:
            raise NoSuchSessionError("This session is not in the history.")
        if not os.path.exists(file_of(path := self._paths[id])):  # noqa: PTH110
            raise NoSuchSessionError(f"{path} has been deleted or moved.")
        return path

    def version(self) -> str:
        """It changes with any session's files."""
        if (start := time.monotonic()) >= self._fresh_until:
            with opened_cache(use=self._use_cache) as cache:  # for each use, since a connection belongs to one thread
                self._listing = list_sessions(self.roots, cache)
            self._paths |= {self.id_of(path): path for path in self._listing}
            self._listed = self._version_of([file for path, rest in self._listing.items() for file in (path, *rest)])
            self._fresh_until = start + _REST * (time.monotonic() - start)
        return self._listed

    def latest_scan(self, filters: Filters, frames: bool) -> tuple[Scan, str] | None:
        """Of whatever version."""
        return self._scans.get((filters, frames))

    @collector_paused()
    def scan(
        self, filters: Filters, frames: bool, jobs: int | None = 1, progress: Progress = silent
    ) -> tuple[Scan, str]:
        """Once there are threads, `jobs` must be 1: a forked worker would inherit their locks."""
        version, known = self.version(), self.latest_scan(filters, frames)
        if known and known[1] == version:
            return known
        if not self._listing:
            raise CtxprofError(f"no transcript found in {', '.join(self.roots)}")
        depth = Depth.FRAMES if frames else Depth.LESSONS
        with opened_cache(use=self._use_cache) as cache, closing(Workers(jobs)) as workers:
            selection = select(Store(self._listing, self.options, workers, cache, depth, progress), filters)
        made = merge(selection, top=self._rows, by_day=True), version
        self._scans = dict([*self._scans.items()][1 - _SCANS_KEPT :]) | {(filters, frames): made}
        return made

    def session_version(self, id: str) -> str:
        path = self.path_of(id)
        return self._version_of([path, *map(str, companions(path))])

    def open(self, id: str, version: str | None = None) -> Opened:
        """As it is now, or as it was at that version if that is still at hand."""
        known = self._profiles.get(id)
        if known and known.version == version:
            return known
        path, now = self.path_of(id), self.session_version(id)
        if not known or known.version != now:
            try:
                known = Opened(pipeline.profile(path, self.options), now)
            except Exception as error:
                raise CtxprofError(f"{path}: {Unread.of(path, error).reason}") from error
            others = [pair for pair in self._profiles.items() if pair[0] != id]
            self._profiles = dict(others[1 - _PROFILES_KEPT :]) | {id: known}
        return known

    def _version_of(self, files: list[str]) -> str:
        return self._digest(repr((files, list(map(signature, files)))).encode())

    def _digest(self, data: bytes) -> str:
        return blake2b(data, key=self._key, digest_size=8).hexdigest()
