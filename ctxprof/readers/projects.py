"""One project is one project, however an agent spelt its path."""

import ntpath
import os
import posixpath
import re

_DRIVE = re.compile(r"(?:\\\\\?\\|/)?([A-Za-z]):(?=[\\/]|$)")  # also as \\?\C: and, in a URI, /C:


def spelling(logged: str) -> str:
    """The usual way to write the path. Links stay, since the session's own paths go through them."""
    if logged.startswith("file://"):
        from urllib.parse import unquote

        host, slash, path = unquote(logged.removeprefix("file://")).partition("/")
        logged = slash + path if host in ("", "localhost") else f"\\\\{host}\\{path}"
    if drive := _DRIVE.match(logged):
        return ntpath.normpath(f"{drive[1].upper()}:{logged[drive.end() :] or '/'}")
    if logged.startswith("\\\\"):
        return ntpath.normpath(logged.replace("\\\\?\\UNC", "\\", 1))
    return posixpath.normpath(logged) if logged.startswith("/") else logged


def identity(logged: str) -> str:
    """Equal for two paths of one folder: links on this machine are followed, and Windows ignores case."""
    path = spelling(logged)
    # Looking at a share would reach out to a host that the transcript names.
    if os.path.isabs(path) and not path.startswith(("\\\\", "//")) and "\0" not in path:  # noqa: PTH117
        path = os.path.realpath(path)
    return path if path.startswith("/") else path.casefold()
