"""Where an agent keeps its sessions. `readers.discovery` does the looking."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple


class SessionStore(NamedTuple):
    folders: Callable[[], list[Path]]  # or the databases
    files: str = "*"  # a pattern for the sessions in each of those, in which `{project}` is a project's folder
    id_in_name: str = "(.+)"  # finds the id in a file's name without its suffix; a file with none is no session
    id_key: str | None = None  # or the key that holds it, near the start of the file
    project_folder: Callable[[str], str] | None = None  # a pattern for that folder's name, from a working directory
    project_file: str | None = None  # a file in that folder that names the working directory, as its sessions do not
    # Where sessions lie among other things, also in a copy: how that folder's path ends, and the names to take from it.
    among: tuple[str, str] | None = None
    layout: Literal["files", "rollouts", "database"] = "files"


def homes(variable: str, *usual: str) -> list[Path]:
    """The folder that an environment variable names, or else the usual ones under the user's home."""
    chosen = os.environ.get(variable)
    return [Path(chosen).expanduser()] if chosen else [Path.home() / name for name in usual]
