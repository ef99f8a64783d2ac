"""Lists the transcripts under some folders, one for each session."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ctxprof.agents import AGENTS
from ctxprof.readers.discovery import parts
from ctxprof.readers.files import database, peek
from ctxprof.readers.files.requests import DOCUMENTS, REQUEST, is_request_folder

OUTPUT_FOLDERS = frozenset({"tool-results", "tool-outputs"})  # where agents put results that were too long to send
_SKIPPED_FOLDERS = OUTPUT_FOLDERS | {".git", "node_modules", ".venv", "__pycache__"}
_SIDECARS = frozenset({"journal.jsonl", "sessions-index.json"})
_AMONG = {
    re.compile(f"/{re.escape(place)}$".replace(r"\*", "[^/]+")): names
    for place, names in (store.among for agent in AGENTS.values() for store in agent.stores if store.among)
}


def find_transcripts(folders: Iterable[str | Path]) -> list[Path]:
    """Files that another one's reader takes in are left out. Some of the rest may prove not to be transcripts.

    Broken links and unreadable folders are listed too, so that every command reports them when it fails to read them.
    """
    return list(find_sessions(folders))


def find_sessions(folders: Iterable[str | Path]) -> dict[Path, parts.Parts]:
    """The same transcripts, each with its other files."""
    peek.forget_folders()
    real_paths = _RealPaths()
    found: dict[str, Path] = {}
    visited: set[str] = set()
    for given in map(Path, folders):
        paths = _walk(given, visited, real_paths) if given.is_dir() else [given]
        for path in paths:
            for address in _sessions_in(path):
                found.setdefault(real_paths.identity(address), address)
    sessions: dict[str, parts.Parts] = {}
    taken: set[str] = set()
    for identity, path in found.items():
        if identity not in taken:
            sessions[identity] = parts.of(path)
            taken.update(set(map(real_paths.identity, sessions[identity].counted)) - {identity})
    return {found[identity]: own for identity, own in sessions.items() if identity not in taken}


class _RealPaths(dict[str, str]):
    """`realpath` looks at every step of a path, though all but the last are mostly known by then."""

    def __missing__(self, path: str) -> str:
        folder, name = os.path.split(path)
        is_plain = folder in self and name != ".." and not _is_link(path)
        real = self[path] = os.path.join(self[folder], name) if is_plain else os.path.realpath(path)  # noqa: PTH118
        return real

    def identity(self, path: Path) -> str:
        """The same for a file however it was reached, and for its compressed copy."""
        return peek.plain_name(self[str(path)])


def _is_link(path: str) -> bool:
    """Unlike `islink`, this knows the junctions of Windows too."""
    try:
        return bool(os.readlink(path))  # noqa: PTH115
    except OSError:
        return False


def _walk(root: Path, visited: set[str], real_paths: _RealPaths) -> Iterator[Path]:
    waiting = [root]
    while waiting:
        folder = waiting.pop()
        if (real := real_paths[str(folder)]) in visited:
            continue
        visited.add(real)
        subfolders, files, out_of_reach = peek.survey(folder)
        if wanted := _wanted_in(real):
            subfolders, files = ([one for one in found if one.match(wanted)] for found in (subfolders, files))
        elif any(path.suffix == ".json" for path in files) and is_request_folder(folder):
            yield folder
            files = _beside_requests(files)
        files += out_of_reach
        names = {path.name for path in files + subfolders}
        yield from (path for path in files if not _is_sidecar(path, names))
        waiting += [one for one in reversed(subfolders) if one.name not in _SKIPPED_FOLDERS]


def _wanted_in(folder: str) -> str | None:
    """The pattern of the transcripts, where an agent keeps them among other files."""
    path = os.path.normcase(folder).replace(os.sep, "/")
    return next((names for place, names in _AMONG.items() if place.search(path)), None)


def _beside_requests(files: list[Path]) -> list[Path]:
    """The files of a request folder that its reader does not take in."""
    has_raw_bodies = any(path.name.endswith(REQUEST) for path in files)
    taken = (REQUEST, ".response.json", "index.jsonl") if has_raw_bodies else DOCUMENTS
    return [path for path in files if not path.name.endswith(taken) or path.name[0] == "." or path.is_symlink()]


def _sessions_in(path: Path) -> list[Path]:
    """A database that cannot be listed stands for itself, so that reading it names the cause."""
    if path.suffix == ".jsonl" or not database.is_database(path):
        return [path]
    from ctxprof.readers.formats.opencode import tables

    listed = tables.sessions_if_readable(path)
    return [path] if listed is None else [Path(one.address) for one in listed]


def _is_sidecar(path: Path, neighbours: set[str]) -> bool:
    name = path.name
    if name.startswith("session-") and f"{name}l" in neighbours:  # Gemini CLI copies an old session when it resumes it
        return True
    if name == "audit.jsonl" and ".claude" in neighbours:  # Cowork's copy of the session
        return True
    if name.endswith(".trajectory.jsonl") and path.parent.match("agents/*/sessions"):  # OpenClaw's
        return True
    is_workflow_state = name.startswith("wf_") and path.parent.name == "workflows"
    return name in _SIDECARS or name.endswith(".meta.json") or is_workflow_state
