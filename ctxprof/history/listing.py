"""Lists the sessions under some folders.

Discovery opens every file to see which belong together, and that takes longer than all the rest of a warm scan. So its
answer for a folder is cached for as long as no file in the folder changes.
"""

import json
import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ctxprof.agents import AGENTS
from ctxprof.history.cache import Cache, Row
from ctxprof.readers.discovery.parts import companions
from ctxprof.readers.discovery.walk import OUTPUT_FOLDERS, find_sessions
from ctxprof.readers.files import peek

Listing = dict[str, list[str]]  # each session's file, and the other files whose change changes it

_TOO_LARGE_TO_WALK = (".git", ".venv", "node_modules")


def list_sessions(roots: Sequence[str], cache: Cache | None, on_change: Callable[[], object] = lambda: None) -> Listing:
    """`on_change` is called as soon as a folder seems to hold a session that the cache does not."""
    if not cache:
        if any(map(os.path.isdir, roots)):
            on_change()
        return _discover(roots)
    listing: Listing = {}
    uncached: list[str] = []
    # Work mostly goes on where it was last seen, and the sooner a change is found, the sooner a worker starts.
    recency = cache.write_order()
    for folders in sorted(_independent_parts(roots), key=lambda one: -recency.get(os.fsencode(_name(one)), math.inf)):
        if (files := _watched_files(folders)) is None:
            uncached += folders
            continue
        # The names count too, since renaming a folder leaves the files in it as they were.
        key = cache.key(_name(folders), tuple(folders), cache.stamp(files, "\0".join(files)))
        if not (row := dict(cache.get([key])).get(key)):
            on_change()
            row = Row(json.dumps(_discover(folders)).encode())
            cache.put(key, row)
        listing |= json.loads(row.head)
    return listing | _discover(uncached)


def _name(folders: Sequence[str]) -> str:
    return str(Path(folders[0]).absolute())


def _discover(roots: Sequence[str]) -> Listing:
    return {str(path): list(map(str, companions(path, parts))) for path, parts in find_sessions(roots).items()}


def _independent_parts(roots: Sequence[str]) -> list[Sequence[str]]:
    """Each project folder of an agent's own store, so that today's work leaves the others cached."""
    given = {Path(root).resolve(): Path(root) for root in roots}
    stores = (store for agent in AGENTS.values() for store in agent.stores)
    layouts = {folder.resolve(): store.layout for store in stores for folder in store.folders()}
    if not given.keys() <= layouts.keys():
        return [roots]
    # A rollout's relatives may lie in any of Codex's folders.
    rollouts = [str(store) for real, store in given.items() if layouts[real] == "rollouts"]
    others = [part for real, store in given.items() if layouts[real] != "rollouts" for part in _projects(store)]
    return [*others, rollouts] if rollouts else [*others]


def _projects(store: Path) -> list[list[str]]:
    folders, files, out_of_reach = peek.survey(store)
    only_folders = folders and not (files or out_of_reach or any(map(Path.is_symlink, folders)))
    return [[str(path)] for path in folders] if only_folders else [[str(store)]]


def _watched_files(folders: Sequence[str]) -> list[str] | None:
    """All that discovery's answer depends on; None if that cannot be told."""
    files, waiting = [], list(folders)
    has_rollouts = False
    try:
        while waiting:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    name = entry.name
                    if entry.is_symlink() or name in _TOO_LARGE_TO_WALK:  # a link leads elsewhere
                        return None
                    if entry.is_dir():
                        if name not in OUTPUT_FOLDERS:
                            waiting.append(entry.path)
                    elif name.endswith((".jsonl", ".db-wal")) or peek.may_be_transcript(name):
                        files.append(entry.path)
                        has_rollouts = has_rollouts or name.startswith("rollout-")
    except OSError:  # as for a file in place of a folder
        return None
    return sorted({*files, *_rollouts_near(folders)} if has_rollouts else files)


def _rollouts_near(folders: Sequence[str]) -> list[str]:
    from ctxprof.readers.formats.codex.files import within_reach

    return [str(path) for folder in folders for path in within_reach(Path(folder))]
