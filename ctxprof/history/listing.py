"""Lists the sessions under some folders.

Discovery opens every file to see which belong together, and that takes longer than all the rest of a warm scan. So its
answer for a folder is cached for as long as no file in the folder changes.
"""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ctxprof.history.cache import Cache, Key, Row
from ctxprof.readers.discovery.lookup import default_folders
from ctxprof.readers.discovery.parts import companions
from ctxprof.readers.discovery.walk import find_transcripts
from ctxprof.readers.files.peek import may_be_transcript

Listing = dict[str, list[str]]  # each session's file, and the other files whose change changes it

_TOO_LARGE_TO_WALK = (".git", ".venv", "node_modules")


def list_sessions(
    roots: Sequence[str],
    cache: Cache | None,
    on_change: Callable[[], object] = lambda: None,
    *,
    with_companions: bool = False,
) -> Listing:
    """`on_change` is called as soon as a folder seems to hold a session that the cache does not."""
    if not cache:
        if any(map(os.path.isdir, roots)):
            on_change()
        return _discover(roots) if with_companions else {str(path): [] for path in find_transcripts(roots)}
    listing: Listing = {}
    uncached: list[str] = []
    for folders in _independent_parts(roots):
        if (files := _watched_files(folders)) is None:
            uncached += folders
            continue
        # The names count too, since renaming a folder leaves the files in it as they were.
        key = Key(str(Path(folders[0]).absolute()), tuple(folders), cache.stamp(files, "\0".join(files)))
        if not (row := cache.get([key])[0]):
            on_change()
            row = Row(json.dumps(_discover(folders)).encode())
            cache.put(key, row)
        listing |= json.loads(row.head)
    return listing | _discover(uncached)


def _discover(roots: Sequence[str]) -> Listing:
    return {str(path): list(map(str, companions(path))) for path in find_transcripts(roots)}


def _independent_parts(roots: Sequence[str]) -> list[Sequence[str]]:
    """Each project folder of an agent's own store, so that today's work leaves the others cached."""
    stores = {folder.resolve() for folder in default_folders()}
    given = {Path(root).resolve(): Path(root) for root in roots}
    if not given.keys() <= stores:
        return [roots]
    parts: list[Sequence[str]] = []
    for store in given.values():
        if store.is_file():
            parts.append([str(store)])
            continue
        try:
            inside = sorted(path for path in store.iterdir() if path.is_dir() or may_be_transcript(path.name))
        except OSError:
            return [roots]
        only_folders = all(path.is_dir() and not path.is_symlink() for path in inside)
        parts += [[str(path)] for path in inside] if only_folders else [[str(store)]]
    return parts


def _watched_files(folders: Sequence[str]) -> list[str] | None:
    """All that discovery's answer depends on; None if that is not just what lies in these folders."""
    files, waiting = [], list(folders)
    try:
        while waiting:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    # A link leads elsewhere, and a Codex rollout may have its relatives elsewhere.
                    if entry.is_symlink() or entry.name.startswith("rollout-") or entry.name in _TOO_LARGE_TO_WALK:
                        return None
                    if entry.name.endswith(".db-wal"):
                        files.append(entry.path)
                    if entry.is_dir():
                        waiting.append(entry.path)
                    elif entry.name.endswith(".jsonl") or may_be_transcript(entry.name):
                        files.append(entry.path)
    except OSError:  # as for a file in place of a folder
        return None
    return sorted(files)
