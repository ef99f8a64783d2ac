"""The files of `ctxprof startup`: a baseline, and the measurement that is kept for each agent and project."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from ctxprof.errors import CtxprofError
from ctxprof.model.session import SEGMENTS, Session
from ctxprof.readers import projects

if TYPE_CHECKING:
    from ctxprof.model.startup import Part, Startup

_VERSION = 1


def folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("ctxprof", appauthor=False) / "startup"


def kept_files() -> list[str]:
    return sorted(map(str, folder().glob("*/*.json")))


def kept_file(agent: str, project: str) -> Path:
    from hashlib import sha256

    digest = sha256(projects.identity(project).encode(errors="replace")).hexdigest()
    return folder() / agent / f"{digest[:32]}.json"


def kept_for(session: Session) -> "Startup | None":
    """One that cannot be read is as good as none: the prefix stays unlogged."""
    if not (session.agent and session.project and os.path.isdir(folder() / session.agent)):  # noqa: PTH112
        return None
    try:
        return load(kept_file(session.agent, session.project))
    except CtxprofError:
        return None


def encode(startup: "Startup") -> bytes:
    """In a fixed order, so that a committed baseline changes only where the set-up did."""
    parts = [part._asdict() for part in sorted(startup.parts)]
    return (json.dumps({"ctxprof_startup": _VERSION, **startup._asdict(), "parts": parts}, indent=2) + "\n").encode()


def load(path: Path) -> "Startup":
    from ctxprof.model.startup import Part, Startup

    remedy = "make one with `ctxprof startup --save-baseline`"
    try:
        document = json.loads(path.read_bytes())
        parts = [Part(**part) for part in document["parts"]]
        if document["ctxprof_startup"] != _VERSION or not parts or not all(map(_is_sound, parts)):
            raise ValueError
        return Startup(str(document["agent"]), str(document["model"]), str(document["counter"]), parts)
    except OSError as error:
        raise CtxprofError(f"{path}: {error.strerror}; {remedy}") from error
    except (LookupError, RecursionError, TypeError, ValueError) as error:
        raise CtxprofError(f"{path}: not a start-up baseline of this ctxprof, or damaged; {remedy}") from error


def _is_sound(part: "Part") -> bool:
    from ctxprof.model.startup import Origin

    known = part.segment in SEGMENTS and any(part.origin in get_args(choices) for choices in get_args(Origin))
    return known and type(part.owner) is type(part.name) is str and type(part.tokens) is int and 0 < part.tokens < 1e9
