"""Names the repository of each project, so that its worktrees and clones are one."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ctxprof.history.records import Summary, short
from ctxprof.readers import projects

# scheme://user:password@host:port/path, or user@host:path
_ADDRESS = re.compile(r"(?:(?!file:)[\w+]+://(?:.*@)?([^/:]+)(?::\d*)?/|(?:[^/]*@)?([\w.-]{2,}):(?!//)/?)([^?#]+).*")
_REMOTE = re.compile(r'(?m)^\s*\[remote "(.*)"\][^[]*?^\s*url\s*=\s*"?([^"\n]*)')
_WORKTREE = re.compile(r"[/\\]\.(?:claude[/\\])?worktrees[/\\].*")
_MOST_CLONES = 5  # of one another, on this machine
_MOST_BYTES = 100_000


def remote_name(address: str | None) -> str | None:
    """`host/owner/name`, without a user or a password. None for what is no address on a network."""
    if not (found := _ADDRESS.fullmatch((address or "").strip()[:2_000])):
        return None
    return short(f"{found[1] or found[2]}/{found[3].rstrip('/').removesuffix('.git')}".lower())


class Repositories:
    def __init__(self, summaries: Iterable[Summary]) -> None:
        self._logged = {_home(one.project): one.remote for one in summaries if one.project and one.remote}
        self._names: dict[str, str] = {}

    def of(self, summary: Summary) -> str | None:
        """The remote that the session logs, else what this machine or another session knows of its folder."""
        if summary.remote or not (project := summary.project):
            return summary.remote
        if project not in self._names:
            home = _home(project)
            self._names[project] = _on_disk(project) or self._logged.get(home) or _on_disk(home) or home
        return self._names[project]


def _home(project: str) -> str:
    """A worktree is soon deleted, but one that lay inside its repository still tells which that was."""
    return projects.identity(_WORKTREE.sub("", project) or project)


def _on_disk(folder: str, clones: int = 0) -> str | None:
    # Looking at a share would reach out to a host that the transcript names.
    if folder.startswith(("\\\\", "//")) or not Path(folder).is_absolute():
        return None
    with suppress(OSError, ValueError):
        if git := _git_folder(Path(folder)):
            remotes = dict(_REMOTE.findall(_text(git / "config")))
            url = (remotes.get("origin") or next(iter(remotes.values()), "")).strip()
            source = url and clones < _MOST_CLONES and _on_disk(projects.spelling(url), clones + 1)
            return remote_name(url) or source or short(str(git.parent if git.name == ".git" else git))
    return None


def _git_folder(folder: Path) -> Path | None:
    """The one that all worktrees share."""
    if not folder.is_dir():
        return None
    if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
        return folder.resolve()
    git = next(filter(os.path.exists, (one / ".git" for one in (folder, *folder.parents))), None)
    if git and git.is_file():
        git = git.parent / _text(git).removeprefix("gitdir:").strip()
    return git and (git / _text(git / "commondir").strip()).resolve()


def _text(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open(encoding="utf-8", errors="replace") as opened:
        return opened.read(_MOST_BYTES)
