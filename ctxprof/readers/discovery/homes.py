"""Looks for sessions where `agents` says that each agent keeps them."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

from ctxprof.agents import AGENTS
from ctxprof.agents.store import SessionStore
from ctxprof.readers import projects
from ctxprof.readers.files import peek

if TYPE_CHECKING:
    from ctxprof.readers.formats.opencode.tables import Listed

_REPLY = re.compile(r'"(?:role|type)": ?"(?:assistant|assistant\.message|gemini|function_call|custom_tool_call)"')


class Home:
    """A store with a file for each session."""

    def __init__(self, store: SessionStore) -> None:
        self.store = store

    def candidates(self, directory: Path) -> list[Path]:
        """What may be sessions of a working directory, found without opening each."""
        if not self.store.project_folder:
            return self._sessions()
        inside = self.store.files.removeprefix("{project}/")
        folders = [folder for root in self.store.folders() for folder in peek.subfolders(root)]
        names = [self.store.project_folder(spelt) for spelt in _spellings(directory)]
        own = [folder for folder in folders if any(fnmatch(folder.name, name) for name in names)]
        if self.store.project_file or not own:
            own += [one for one in folders if one not in own and _same(self._directory_of(one, inside), directory)]
        return [path for folder in own for path in _matching(folder, inside) if self._named_id(path)]

    def ran_in(self, path: Path, directory: Path) -> bool:
        """Whether a candidate ran there, and got a reply: an agent that was opened and closed leaves a file too."""
        return self._belongs(path, directory) and any(map(_REPLY.search, peek.lines(path)))

    def ids(self) -> Iterator[tuple[str, Path]]:
        key = self.store.id_key
        return (((key and peek.first_value(path, key)) or self._named_id(path), path) for path in self._sessions())

    def modified(self, path: Path) -> float:
        return peek.modified(path)

    def _belongs(self, path: Path, directory: Path) -> bool:
        cwd, folder_name = peek.first_value(path, "cwd"), self.store.project_folder
        if _same(cwd, directory):
            return True
        # /a/b-c and /a/b/c share a folder. A cwd that belongs in another folder is that of a project since moved.
        return folder_name is not None and (not cwd or folder_name(cwd) != folder_name(str(directory)))

    def _sessions(self) -> list[Path]:
        pattern = self.store.files.format(project="*")
        return [path for folder in self.store.folders() for path in _matching(folder, pattern) if self._named_id(path)]

    def _named_id(self, path: Path) -> str:
        found = re.search(self.store.id_in_name, peek.stem(path))
        return found[1] if found else ""

    def _directory_of(self, project: Path, inside: str) -> str | None:
        if self.store.project_file:
            return next(peek.lines(project / self.store.project_file), "").strip()
        # The agent may have reached the directory through a link.
        return next((peek.first_value(path, "cwd") for path in _matching(project, inside)), None)


class Rollouts(Home):
    """Codex's files by date, among which are those of subagents."""

    def _belongs(self, path: Path, directory: Path) -> bool:
        from ctxprof.readers.formats.codex import files

        header = files.header(path)
        return bool(header and not header.parent and _same(header.cwd, directory))

    def _sessions(self) -> list[Path]:
        folders = list(filter(Path.is_dir, self.store.folders()))
        if not folders:
            return []
        from ctxprof.readers.formats.codex import files

        return [path for folder in folders for path in files.rollouts(folder)]


class Databases(Home):
    """OpenCode's. Its sessions have addresses in place of files."""

    def __init__(self, store: SessionStore) -> None:
        super().__init__(store)
        self._listed: dict[Path, Listed] = {}
        for path in filter(Path.is_file, store.folders()):
            from ctxprof.readers.formats.opencode import tables

            self._listed |= {Path(one.address): one for one in tables.sessions_if_readable(path) or ()}

    def candidates(self, directory: Path) -> list[Path]:
        return list(self._listed)

    def ran_in(self, path: Path, directory: Path) -> bool:
        return self._listed[path].has_reply and _same(self._listed[path].directory, directory)

    def ids(self) -> Iterator[tuple[str, Path]]:
        return ((one.id, path) for path, one in self._listed.items())

    def modified(self, path: Path) -> float:
        return self._listed[path].updated


def homes() -> list[Home]:
    layouts = {"files": Home, "rollouts": Rollouts, "database": Databases}
    return [layouts[store.layout](store) for agent in AGENTS.values() for store in agent.stores]


def _matching(folder: Path, pattern: str) -> Iterator[Path]:
    """The transcripts that match a pattern such as `*/chats/*.jsonl`."""
    first, _, rest = pattern.partition("/")
    if not rest:
        yield from (path for path in peek.listing(folder)[1] if fnmatch(peek.plain_name(path.name), first))
        return
    subfolders = peek.subfolders(folder) if first == "*" else [folder / first]
    for subfolder in subfolders:
        yield from _matching(subfolder, rest)


def _spellings(directory: Path) -> list[str]:
    """The shell may know the directory by the link that led to it."""
    shell = os.environ.get("PWD")
    return [str(directory), shell] if shell and _same(shell, directory) else [str(directory)]


def _same(logged: str | None, directory: Path) -> bool:
    return bool(logged) and projects.identity(logged or "") == projects.identity(str(directory))
