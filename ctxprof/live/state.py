"""Small files in which one run of the status line or the hook leaves something for the next."""

import json
import os
import time
import zlib
from contextlib import suppress
from typing import Any

_KEPT_SECONDS = 7 * 86_400


def file_for(transcript: str, purpose: str) -> str:
    """The same on every system, since importing `platformdirs` would take most of the status line's time."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.join(cache, "ctxprof", "live")
    os.makedirs(folder, 0o700, exist_ok=True)
    path = os.path.abspath(transcript)
    return os.path.join(folder, f"{os.path.basename(path)[:100]}-{zlib.crc32(os.fsencode(path)):08x}.{purpose}")


def stamp(transcript: str) -> list[int]:
    status = os.stat(transcript)
    return [status.st_size, status.st_mtime_ns]


def read(file: str) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError), open(file, "rb") as opened:
        return dict(json.load(opened))
    return {}


def write(file: str, state: dict[str, Any]) -> None:
    from pathlib import Path

    from ctxprof.files import write_atomically

    write_atomically(Path(file), json.dumps(state).encode(), mode=0o600)
    for other in Path(file).parent.iterdir():
        with suppress(OSError):
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()
