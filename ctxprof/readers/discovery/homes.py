"""Where each coding agent keeps its sessions."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from ctxprof.readers.files import peek
from ctxprof.readers.formats.codex import files as codex


class Home(Protocol):
    def folders(self) -> list[Path]: ...

    def candidates(self, directory: Path) -> list[Path]:
        """Files that may be sessions of a working directory, found without opening them."""

    def ran_in(self, path: Path, directory: Path) -> bool: ...

    def with_id(self, prefix: str) -> Iterator[tuple[str, Path]]:
        """The sessions whose id starts with `prefix`, each with its whole id."""


class ClaudeCode:
    LONGEST_NAME = 200  # a longer one is cut here and gets a hash

    def folders(self) -> list[Path]:
        return [home / "projects" for home in _homes("CLAUDE_CONFIG_DIR", ".claude", ".config/claude")]

    def candidates(self, directory: Path) -> list[Path]:
        name = self._folder_name(str(directory))
        return [
            path
            for project in _projects(self)
            if os.path.normcase(project.name[: self.LONGEST_NAME]) == name
            for path in peek.listing(project)[1]
            if not path.name.startswith("agent-")
        ]

    def ran_in(self, path: Path, directory: Path) -> bool:
        # /a/b-c and /a/b/c share a folder. A cwd that belongs in another folder is that of a project since moved.
        cwd = peek.first_value(path, "cwd")
        return not cwd or _same(cwd, directory) or self._folder_name(cwd) != self._folder_name(str(directory))

    def with_id(self, prefix: str) -> Iterator[tuple[str, Path]]:
        return ((peek.stem(path), path) for path in _files(self) if path.name.startswith(prefix))

    def _folder_name(self, directory: str) -> str:
        text = unicodedata.normalize("NFC", directory)
        # JavaScript sees two characters in one beyond U+FFFF.
        name = re.sub("[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", text)
        return os.path.normcase(name[: self.LONGEST_NAME])


class Codex:
    def folders(self) -> list[Path]:
        return [home / name for home in _homes("CODEX_HOME", ".codex") for name in codex.FOLDERS]

    def candidates(self, directory: Path) -> list[Path]:
        return self._rollouts()

    def ran_in(self, path: Path, directory: Path) -> bool:
        header = codex.header(path)
        return bool(header and not header.parent and _same(header.cwd, directory))

    def with_id(self, prefix: str) -> Iterator[tuple[str, Path]]:
        for path in self._rollouts():
            id = peek.stem(path)[len("rollout-YYYY-MM-DDThh-mm-ss-") :].partition("_")[0]
            if id.startswith(prefix):
                yield id, path

    def _rollouts(self) -> list[Path]:
        return [path for folder in self.folders() for path in codex.rollouts(folder)]


class GeminiCli:
    NAMED_PART = 8  # of the id, in a file's name

    def folders(self) -> list[Path]:
        return [home / ".gemini" / "tmp" for home in _homes("GEMINI_CLI_HOME", ".")]

    def candidates(self, directory: Path) -> list[Path]:
        from hashlib import sha256

        hashed = sha256(os.fsencode(directory)).hexdigest()
        return [
            path
            for project in _projects(self)
            if project.name == hashed or _same(next(peek.lines(project / ".project_root"), "").strip(), directory)
            for path in peek.listing(project / "chats")[1]
        ]

    def ran_in(self, path: Path, directory: Path) -> bool:
        return True

    def with_id(self, prefix: str) -> Iterator[tuple[str, Path]]:
        for path in _files(self, "chats"):
            if peek.stem(path)[-self.NAMED_PART :].startswith(prefix[: self.NAMED_PART]):
                id = peek.first_value(path, "sessionId") or ""
                if id.startswith(prefix):
                    yield id, path


class Pi:
    def folders(self) -> list[Path]:
        return [home / "sessions" for home in _homes("PI_CODING_AGENT_DIR", ".pi/agent")]

    def candidates(self, directory: Path) -> list[Path]:
        name = self._folder_name(str(directory))
        return [path for folder in self.folders() for path in peek.listing(folder / name)[1]]

    def ran_in(self, path: Path, directory: Path) -> bool:
        return _same(peek.first_value(path, "cwd"), directory)

    def with_id(self, prefix: str) -> Iterator[tuple[str, Path]]:
        named = ((peek.stem(path).rpartition("_")[2], path) for path in _files(self))
        return ((id, path) for id, path in named if id.startswith(prefix))

    def _folder_name(self, directory: str) -> str:
        return "--" + re.sub(r"[/\\:]", "-", re.sub(r"^[/\\]", "", directory)) + "--"


HOMES: tuple[Home, ...] = (ClaudeCode(), Codex(), GeminiCli(), Pi())


def _homes(variable: str, *usual: str) -> list[Path]:
    chosen = os.environ.get(variable)
    return [Path(chosen).expanduser()] if chosen else [Path.home() / name for name in usual]


def _projects(home: Home) -> list[Path]:
    return [project for folder in home.folders() for project in peek.listing(folder)[0]]


def _files(home: Home, inside: str = "") -> list[Path]:
    return [path for project in _projects(home) for path in peek.listing(project / inside)[1]]


def _same(logged: str | None, directory: Path) -> bool:
    return bool(logged) and Path(logged or "") == directory
