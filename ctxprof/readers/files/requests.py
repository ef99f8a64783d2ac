"""Tells a folder with one file a request. Discovery asks this of many folders, and needs no decoder for it."""

import os
from pathlib import Path

from ctxprof.errors import CtxprofError
from ctxprof.readers.files.source import Source

DOCUMENTS = (".json", ".json.gz", ".json.zst")
REQUEST = ".request.json"
_MAX_SAMPLE_BYTES = 64 << 20


def is_request_folder(path: Path) -> bool:
    """Whether the folder's own files together make one log. It reads two of them at most."""
    names = file_names(path)
    if any(name.endswith(REQUEST) for name in names):
        return True
    documents = [name for name in names if name.endswith(DOCUMENTS)]
    if not documents or any(".jsonl" in name for name in names):
        return False
    return all(_holds_one_call(path / name) for name in dict.fromkeys((documents[0], documents[-1])))


def file_names(folder: Path) -> list[str]:
    """Links are left out, since they may lead out of the folder."""
    try:
        with os.scandir(folder) as found:
            return sorted(one.name for one in found if one.is_file(follow_symlinks=False) and one.name[0] != ".")
    except OSError as error:
        raise CtxprofError(f"{folder}: cannot read: {error.strerror}") from error


def _holds_one_call(path: Path) -> bool:
    try:
        head = Source.open(path).head if path.stat().st_size <= _MAX_SAMPLE_BYTES else []
    except (CtxprofError, OSError):
        return False
    return len(head) == 1 and "response" in head[0] and any(key in head[0] for key in ("request", "messages", "input"))
