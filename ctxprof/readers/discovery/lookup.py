"""Turns the PATH of a command into the file to read."""

import os
import re
from pathlib import Path

from ctxprof.errors import CtxprofError
from ctxprof.readers.files import peek

_ID = re.compile(r"[0-9A-Za-z][\w-]*")
_REPLY = re.compile(r'"(?:role|type)": ?"(?:assistant|gemini|function_call|custom_tool_call)"')
_CANDIDATES_SHOWN = 5


def locate(wanted: str | Path | None) -> str:
    """`wanted` is a path, `-`, a session id or its prefix, or None for the newest session of this directory."""
    if wanted is None:
        return str(_newest(Path.cwd()))
    if not (name := str(wanted)):
        raise CtxprofError("PATH is empty; is a variable not set?")
    is_folder = os.path.isdir(name)  # noqa: PTH112  (Path's own raises on a name that is too long)
    if name == "-" or (os.path.lexists(name) and not is_folder):
        return name
    if is_folder and is_request_folder(Path(name)):
        return name
    found = _with_id(name.lower()) if _ID.fullmatch(name) else None
    # Claude Code keeps a folder named like the session, but any other folder is not meant as a prefix.
    if found and (not is_folder or peek.stem(found) == name):
        return str(found)
    if is_folder:
        raise CtxprofError(f"{name}: is a folder; name a transcript in it, or use `ctxprof scan`")
    raise CtxprofError(f"{name}: no such file{', and no session has that id' if _ID.fullmatch(name) else ''}")


def default_folders() -> list[Path]:
    """The session folders of the coding agents on this machine."""
    from ctxprof.readers.discovery.homes import HOMES

    return list(dict.fromkeys(folder for home in HOMES for folder in home.folders() if folder.is_dir()))


def is_request_folder(folder: Path) -> bool:
    from ctxprof.readers.formats import request_folder  # with all the decoders of API logs, which most runs do not need

    return request_folder.is_request_folder(folder)


def _newest(directory: Path) -> Path:
    from ctxprof.readers.discovery.homes import HOMES

    for place in _up_to_repository(directory):
        candidates = [(path, home) for home in HOMES for path in home.candidates(place)]
        for path, home in sorted(candidates, key=lambda pair: _age(pair[0]), reverse=True):
            # An agent that was opened and closed again leaves a file with nothing to profile.
            if home.ran_in(path, place) and any(map(_REPLY.search, peek.lines(path))):
                return path
    raise CtxprofError(
        f"no Claude Code, Codex, Gemini CLI or pi session ran in {directory}; "
        "give a file or a session id, or list all sessions with `ctxprof scan`"
    )


def _up_to_repository(directory: Path) -> list[Path]:
    """The directory and, inside a git repository, those above it up to the root."""
    places = [directory, *directory.parents]
    return places[: next((depth for depth, place in enumerate(places) if (place / ".git").exists()), 0) + 1]


def _with_id(prefix: str) -> Path | None:
    from ctxprof.readers.discovery.homes import HOMES

    matches = sorted((match for home in HOMES for match in home.with_id(prefix)), key=lambda match: _age(match[1]))
    newest = dict(matches)  # a session that went on in another file is read from its latest
    if prefix in newest or len(newest) < 2:
        return newest.get(prefix) or next(iter(newest.values()), None)
    ids = sorted(newest, key=lambda id: _age(newest[id]), reverse=True)
    more = f" and {len(ids) - _CANDIDATES_SHOWN} more" if len(ids) > _CANDIDATES_SHOWN else ""
    raise CtxprofError(
        f"{prefix}: matches {len(ids)} sessions, newest first: {', '.join(ids[:_CANDIDATES_SHOWN])}{more}"
    )


def _age(path: Path) -> tuple[float, str]:
    return peek.modified(path), path.name
