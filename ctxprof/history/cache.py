"""The disposable cache of summaries. Whatever goes wrong with it costs time, and nothing else."""

import os
import sqlite3
import sys
import zlib
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cache
from hashlib import blake2b
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from ctxprof import __version__
from ctxprof.readers.files.database import file_of

_LOCK_SECONDS = 5
_BATCH = 64
_READ_AT_ONCE = 500
_LIBRARIES = ("genai_prices", "tiktoken", "ctok")  # whose data shapes a summary
_PARTS = ("details", "lessons", "frames")
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS summaries (
    path BLOB, variant BLOB, stamp BLOB, checksums BLOB, head BLOB, request_keys BLOB, {" BLOB, ".join(_PARTS)} BLOB,
    PRIMARY KEY (path, variant, stamp)
)"""


def cache_file() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("ctxprof", appauthor=False) / "summaries.sqlite"


class Key(NamedTuple):
    """A row is found by a path and a variant, and holds while its stamp does: the files and the program unchanged."""

    path: bytes
    variant: bytes
    stamp: bytes


class Row(NamedTuple):
    head: bytes
    request_keys: bytes = b""
    # Only so many of these are fetched as are asked for.
    details: bytes = b""
    lessons: bytes = b""
    frames: bytes = b""


class Cache:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._program = _digest([__version__, sys.byteorder, list(map(signature, _program_files()))])
        # A scan asks twice for each file, and for one variant thousands of times. An early look is a safe one.
        self._signatures, self._variant = _Signatures(), cache(_digest)
        self._pending: list[tuple[object, ...]] = []
        self._row_ids: dict[tuple[bytes, ...], int] = {}
        self._wrote = self._rebuilt = False
        self._database: sqlite3.Connection | None = None
        with self._guard():
            self._open()

    def stamp(self, files: Iterable[str], *others: str) -> bytes:
        """Take it before reading the files, so that one which grows meanwhile is read again next time."""
        states = b"\0".join([self._program, *map(self._signatures.__getitem__, files), *map(os.fsencode, others)])
        return blake2b(states, digest_size=16).digest()

    def key(self, path: str, variant: Hashable, stamp: bytes) -> Key:
        return Key(os.fsencode(path), self._variant(variant), stamp)

    def __contains__(self, key: Key) -> bool:
        """Whether there was a row when the cache was opened. It may still prove damaged, or be gone."""
        return key in self._row_ids

    def write_order(self) -> dict[bytes, int]:
        """For each path, a number that is higher if its row is newer."""
        return {key[0]: id for key, id in self._row_ids.items()}

    def get(self, keys: Iterable[Key], parts: int = 0) -> Iterator[tuple[Key, Row]]:
        """The sound rows, with the first so many parts. They come in the file's order, which is the quickest."""
        wanted = {id: key for key in keys if (id := self._row_ids.get(key)) is not None}
        ids, columns = sorted(wanted), ", ".join(("rowid", "checksums", "head", "request_keys", *_PARTS[:parts]))
        with self._guard():
            while ids and self._database:
                some, ids = ",".join(map(str, ids[:_READ_AT_ONCE])), ids[_READ_AT_ONCE:]
                found = self._database.execute(f"SELECT {columns} FROM summaries WHERE rowid IN ({some})").fetchall()
                yield from ((wanted[id], Row(*row)) for id, sums, *row in found if _is_sound(wanted[id], sums, row))

    def put(self, key: Key, row: Row) -> None:
        self._pending.append((*key, _checksums(key, row), *row))
        if len(self._pending) >= _BATCH:
            self._flush()

    def close(self) -> None:
        self._flush()
        with self._guard():
            if self._database and self._wrote:
                self._forget_the_gone(self._database)
        if self._database:
            self._database.close()

    def _open(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._path.parent.stat().st_mode & 0o077:  # another part of ctxprof may have made the folder
            self._path.parent.chmod(0o700)
        os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600))
        self._database = sqlite3.connect(self._path, timeout=_LOCK_SECONDS)
        # With a write-ahead log, one scan can read while another writes.
        self._database.executescript(
            f"PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; {_SCHEMA}"
        )
        self._row_ids = {
            row[:-1]: row[-1] for row in self._database.execute("SELECT path, variant, stamp, rowid FROM summaries")
        }

    def _flush(self) -> None:
        rows, self._pending = self._pending, []
        if database := rows and self._database:
            with self._guard(), database:
                database.executemany(
                    "DELETE FROM summaries WHERE path = ?1 AND stamp != ?2", (row[0:3:2] for row in rows)
                )
                database.executemany("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
                self._wrote = True

    def _forget_the_gone(self, database: sqlite3.Connection) -> None:
        """A deleted transcript's paths and commands should not outlive it."""
        paths = database.execute("SELECT DISTINCT path FROM summaries WHERE typeof(path) = 'blob'").fetchall()
        gone = [row for row in paths if not self._exists(os.fsdecode(row[0]))]
        with database:
            database.executemany("DELETE FROM summaries WHERE path = ?", gone)

    def _exists(self, path: str) -> bool:
        return bool(self._signatures[path] or self._signatures[file_of(path)])

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            self._recover(error)

    def _recover(self, error: Exception) -> None:
        """Rebuild a corrupt cache, once. Go on without one that is locked, read-only or on a full disk."""
        if self._database:
            self._database.close()
            self._database = None
        self._row_ids = {}
        cause = getattr(error, "sqlite_errorname", "")
        if (
            isinstance(error, OSError)
            or self._rebuilt
            or cause.startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL"))
        ):
            return
        self._rebuilt = True
        with self._guard():
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self._path}{suffix}").unlink(missing_ok=True)
            self._open()


def opened_cache(*, use: bool) -> AbstractContextManager[Cache | None]:
    return closing(Cache(cache_file())) if use else nullcontext()


class _Signatures(dict[str, bytes]):
    def __missing__(self, file: str) -> bytes:
        found = self[file] = signature(file)
        return found


def _checksums(key: Key, columns: Iterable[bytes]) -> bytes:
    """One after each column, so that the first few can be checked alone."""
    checksum = zlib.crc32(b"".join(key))
    return array("I", [checksum := zlib.crc32(column, checksum) for column in columns]).tobytes()


def _is_sound(key: Key, checksums: bytes, columns: Sequence[bytes]) -> bool:
    """SQLite notices a broken structure, but not a changed byte. And another scan may have reused the row's id."""
    try:
        return checksums.startswith(_checksums(key, columns))
    except (AttributeError, TypeError):  # a column of another type
        return False


def _digest(value: object) -> bytes:
    return blake2b(repr(value).encode(), digest_size=12).digest()


def signature(file: str) -> bytes:
    """Empty if there is no such file."""
    try:
        status = os.stat(file)  # noqa: PTH116  (making a Path costs more than the call)
    except (OSError, ValueError):
        return b""
    return b"%x %x %x %x" % (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _program_files() -> list[str]:
    """An install from a clone changes without its version changing."""
    files = [spec.origin for name in _LIBRARIES if (spec := PathFinder.find_spec(name)) and spec.origin]
    for folder, subfolders, names in os.walk(Path(__file__).parents[1]):
        subfolders[:] = [name for name in subfolders if name not in ("__pycache__", "render", "viewer", "cli")]
        files += [f"{folder}/{name}" for name in names]
    return sorted(files)
