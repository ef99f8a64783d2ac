"""Keeps the price-list entries in use on disk, as loading genai-prices takes longer than profiling most sessions.

The file is disposable: when it is missing, damaged, out of date or cannot be written, the library answers.
"""

import zlib
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson
import platformdirs

from ctxprof.errors import CtxprofError
from ctxprof.files import write_atomically

_MOST_ENTRIES = 200


def listing(model: str, provider: str | None, modifiers: tuple[str, ...]) -> dict[str, Any]:
    """See `listing.look_up`."""
    # A model's name is transcript text, so it is not written down.
    key = blake2b(ascii((model, provider, modifiers)).encode(), digest_size=12).hexdigest()
    entries = _load()
    if key not in entries:
        from ctxprof.cost.listing import look_up

        entries[key] = look_up(model, provider, modifiers)
        if len(entries) <= _MOST_ENTRIES:
            _save(entries)
    return entries[key]


def _path() -> Path:
    return platformdirs.user_cache_path("ctxprof") / "prices"


@cache
def _load() -> dict[str, dict[str, Any]]:
    with suppress(OSError, RuntimeError):
        seal, _, body = _path().read_bytes().partition(b"\n")
        if seal == _seal(body):
            entries: dict[str, dict[str, Any]] = orjson.loads(body)
            return entries
    return {}


def _save(entries: dict[str, dict[str, Any]]) -> None:
    body = orjson.dumps(entries if len(entries) < _MOST_ENTRIES else {})  # a full file starts again
    with suppress(OSError, RuntimeError, CtxprofError):
        _path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(_path(), _seal(body) + b"\n" + body, mode=0o600)


def _seal(body: bytes) -> bytes:
    """Changes with the content, with the installed price list and with the code that reads it."""
    library = find_spec("genai_prices")
    files = [Path(__file__).with_name("listing.py")]
    versions = []
    if library and library.origin:
        folder = Path(library.origin).parent
        files += sorted(path for path in folder.iterdir() if path.is_file())
        versions = sorted(path.name for path in folder.parent.glob("genai_prices-*"))  # some installers fix all dates
    stats = [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, files)]
    return ascii([zlib.crc32(body), versions, stats]).encode()
