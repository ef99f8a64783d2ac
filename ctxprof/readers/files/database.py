"""A SQLite file that holds many sessions. One of them is addressed as `FILE#ID`.

The agent may be writing to it. Nothing is created or changed beside it, which SQLite's plain read-only mode would do.
"""

import os
import re
import sys
import time
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeVar

from ctxprof.errors import CtxprofError

if TYPE_CHECKING:
    from sqlite3 import Connection

T = TypeVar("T")

_MAGIC = b"SQLite format 3\0"
_ADDRESS = re.compile(r"(.+)#([\w-]+)", re.DOTALL)
_ATTEMPTS = 3
_LOCK_ATTEMPTS = 100
_READERS_BYTES = (510, 0x40000002)  # the length and start of the range that SQLite's readers lock


def is_database(path: str | Path) -> bool:
    if not os.path.isfile(path):  # noqa: PTH113  (Path's own raises where it may not look; a pipe must not be read)
        return False
    try:
        with Path(path).open("rb", buffering=0) as file:
            return file.read(len(_MAGIC)) == _MAGIC
    except OSError:
        return False


def split(address: str | Path) -> tuple[str, str | None]:
    """The file, and the id of a session in it. Any other path comes back whole."""
    name = str(address)
    found = "#" in name and not os.path.lexists(name) and _ADDRESS.fullmatch(name)
    return (found[1], found[2]) if found and is_database(found[1]) else (name, None)


def file_of(address: str | Path) -> str:
    return split(address)[0]


def files(path: str | Path) -> list[Path]:
    """The database and its write-ahead log, where the newest rows are."""
    real = Path(os.path.realpath(path))
    return [real, Path(f"{real}-wal")]


def query(path: str | Path, tables: Collection[str], ask: "Callable[[Connection], T]") -> T:
    """`ask` sees one state of the database, and can read no other tables: logins are kept in the same file."""
    import sqlite3

    try:
        for _ in range(_ATTEMPTS):
            before = _state(path)
            try:
                answer, was_locked = _ask_once(path, tables, ask)
            except sqlite3.Error:
                if _state(path) == before:
                    raise
            else:
                if was_locked or _state(path) == before:
                    return answer
    except (sqlite3.Error, OSError) as error:
        raise CtxprofError(f"{path}: cannot read: {getattr(error, 'strerror', None) or error}") from error
    raise CtxprofError(f"{path}: cannot read: it keeps changing")


def _ask_once(path: str | Path, tables: Collection[str], ask: "Callable[[Connection], T]") -> tuple[T, bool]:
    """The answer, and whether SQLite's locks kept it consistent."""
    main, log = files(path)
    with main.open("rb") as file:
        _keep_the_log(file)
        if not log.exists() or not log.stat().st_size:  # all is in the main file
            return _ask(main, "immutable=1", tables, ask), False
        if Path(f"{main}-shm").exists():
            return _ask(main, "readonly_shm=1", tables, ask), True
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:  # SQLite must make an index of the log beside it
        copy, _ = (Path(shutil.copyfile(file, Path(folder) / file.name)) for file in (main, log))
        return _ask(copy, "", tables, ask), False


def _keep_the_log(file: IO[bytes]) -> None:
    """Take a reader's lock early. An agent that quit now would delete its log, and SQLite would make a new one."""
    if sys.platform == "win32":
        return
    import fcntl

    for _ in range(_LOCK_ATTEMPTS):
        try:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB, *_READERS_BYTES)
        except BlockingIOError:
            time.sleep(0.01)
        except OSError:  # the file system has no locks
            return
        else:
            return


def _ask(path: Path, option: str, tables: Collection[str], ask: "Callable[[Connection], T]") -> T:
    import sqlite3

    def permit(action: int, table: str | None, *_: object) -> int:
        is_barred = action == sqlite3.SQLITE_READ and table != "sqlite_master" and table not in tables
        return sqlite3.SQLITE_DENY if is_barred else sqlite3.SQLITE_OK

    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&{option}", uri=True, isolation_level=None)) as connection:
        connection.set_authorizer(permit)
        connection.row_factory = sqlite3.Row
        connection.text_factory = lambda data: data.decode(errors="replace")
        connection.execute("BEGIN")
        return ask(connection)


def _state(path: str | Path) -> list[tuple[int, int]]:
    statuses = [file.stat() for file in files(path) if file.exists()]
    return [(status.st_mtime_ns, status.st_size) for status in statuses]
