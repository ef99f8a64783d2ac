"""Turns the PATH of a command into the file to read."""

import os
import re
from pathlib import Path

from ctxprof.agents import AGENTS
from ctxprof.errors import CtxprofError
from ctxprof.readers.files import database, peek
from ctxprof.readers.files.requests import is_request_folder

_ID = re.compile(r"[0-9A-Za-z][\w-]*")
_CANDIDATES_SHOWN = 5


def locate(wanted: str | Path | None) -> str:
    """`wanted` is a path, `-`, `DATABASE#ID`, a session id or its prefix, or None for the newest session here."""
    if wanted is None:
        return str(_newest(Path.cwd()))
    if not (name := str(wanted)):
        raise CtxprofError("PATH is empty; is a variable not set?")
    is_folder = os.path.isdir(name)  # noqa: PTH112  (Path's own raises on a name that is too long)
    if name == "-" or (os.path.lexists(database.file_of(name)) and not is_folder):
        return name
    if is_folder and is_request_folder(Path(name)):
        return name
    found = _with_id(name) if _ID.fullmatch(name) else None
    # Claude Code keeps a folder named like the session, but any other folder is not meant as a prefix.
    if found and (not is_folder or peek.stem(found) == name):
        return str(found)
    if is_folder:
        raise CtxprofError(f"{name}: is a folder; name a transcript in it, or use `ctxprof scan`")
    raise CtxprofError(f"{name}: no such file{', and no session has that id' if _ID.fullmatch(name) else ''}")


def default_folders() -> list[Path]:
    """The session folders and databases of the coding agents on this machine."""
    places = (place for agent in AGENTS.values() for store in agent.stores for place in store.folders())
    return list(filter(os.path.exists, dict.fromkeys(places)))


def _newest(directory: Path) -> Path:
    from ctxprof.readers.discovery.homes import homes

    stores = homes()
    for place in _up_to_repository(directory):
        candidates = [(path, home) for home in stores for path in home.candidates(place)]
        for path, home in sorted(candidates, key=lambda pair: (pair[1].modified(pair[0]), pair[0].name), reverse=True):
            if home.ran_in(path, place):
                return path
    titles = sorted((agent.title for agent in AGENTS.values() if agent.stores), key=str.lower)
    raise CtxprofError(
        f"no {', '.join(titles[:-1])} or {titles[-1]} session ran in {directory}; "
        "give a file or a session id, or list all sessions with `ctxprof scan`"
    )


def _up_to_repository(directory: Path) -> list[Path]:
    """The directory and, inside a git repository, those above it up to the root."""
    places = [directory, *directory.parents]
    return places[: next((depth for depth, place in enumerate(places) if (place / ".git").exists()), 0) + 1]


def _with_id(prefix: str) -> Path | None:
    from ctxprof.readers.discovery.homes import homes

    matches = [
        (home.modified(path), path.name, id, path)
        for home in homes()
        for id, path in home.ids()
        if id.lower().startswith(prefix.lower())
    ]
    newest: dict[str, Path] = {}  # a session that went on in another file is read from its latest
    for *_, id, path in sorted(matches, reverse=True):
        newest.setdefault(id, path)
    ids = [id for id in newest if id in (prefix, prefix.lower())] or list(newest)
    if len(ids) < 2:
        return newest[ids[0]] if ids else None
    more = f" and {len(ids) - _CANDIDATES_SHOWN} more" if len(ids) > _CANDIDATES_SHOWN else ""
    raise CtxprofError(
        f"{prefix}: matches {len(ids)} sessions, newest first: {', '.join(ids[:_CANDIDATES_SHOWN])}{more}"
    )
