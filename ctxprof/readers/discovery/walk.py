"""Lists the transcripts under some folders, one for each session."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ctxprof.readers.discovery import parts
from ctxprof.readers.discovery.lookup import is_request_folder
from ctxprof.readers.files import peek

_SKIPPED_FOLDERS = frozenset({".git", "node_modules", ".venv", "__pycache__", "tool-results", "tool-outputs"})
_SIDECARS = frozenset({"journal.jsonl", "sessions-index.json"})


def find_transcripts(folders: Iterable[str | Path]) -> list[Path]:
    """Files that another one's reader takes in are left out. Some of the rest may prove not to be transcripts.

    Broken links and unreadable folders are listed too, so that every command reports them when it fails to read them.
    """
    found: dict[str, Path] = {}
    visited: set[Path] = set()
    for given in map(Path, folders):
        for path in _walk(given, visited) if given.is_dir() else [given]:
            found.setdefault(_identity(path), path)
    taken: set[str] = set()
    for identity, path in found.items():
        if identity not in taken:
            taken.update({_identity(part) for part in parts.of(path)} - {identity})
    return [path for identity, path in found.items() if identity not in taken]


def _identity(path: Path) -> str:
    """The same for a file however it was reached, and for its compressed copy."""
    return peek.plain_name(os.path.realpath(path))


def _walk(root: Path, visited: set[Path]) -> Iterator[Path]:
    waiting = [root]
    while waiting:
        folder = waiting.pop()
        if (real := Path(os.path.realpath(folder))) in visited:
            continue
        visited.add(real)
        subfolders, files, out_of_reach = peek.survey(folder)
        if real.parent.parts[-2:] == (".gemini", "tmp"):  # the rest are prompt logs, checkpoints and downloads
            subfolders, files = [folder / "chats"], []
        elif any(path.suffix == ".json" for path in files) and is_request_folder(folder):
            yield folder
            files = [path for path in files if path.suffix != ".json" and path.name != "index.jsonl"]
        files += out_of_reach
        names = {path.name for path in files}
        yield from (path for path in files if not _is_sidecar(path, names))
        waiting += [one for one in reversed(subfolders) if one.name not in _SKIPPED_FOLDERS]


def _is_sidecar(path: Path, neighbours: set[str]) -> bool:
    name = path.name
    if name.startswith("session-") and f"{name}l" in neighbours:  # Gemini CLI copies an old session when it resumes it
        return True
    is_workflow_state = name.startswith("wf_") and path.parent.name == "workflows"
    return name in _SIDECARS or name.endswith(".meta.json") or is_workflow_state
