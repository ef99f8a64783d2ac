"""The other files of a session. Each reader says which it takes in, and is imported only for a file of its kind."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, tee
from pathlib import Path
from typing import NamedTuple

from ctxprof.errors import CtxprofError
from ctxprof.readers.files import database, peek


class Parts(NamedTuple):
    counted: Sequence[Path] = ()  # their requests count as the session's
    context: Sequence[Path] = ()  # these only lend it history


def companions(path: str | Path, parts: Parts | None = None) -> list[Path]:
    """The other files whose change changes the session. `parts` saves finding them again."""
    if os.path.isdir(path):  # noqa: PTH112  (Path's own raises where it may not look)
        return peek.listing(Path(path))[1]
    file, id = database.split(path)
    if id:
        return database.files(file)
    found = list(chain(*(parts or of(Path(path)))))
    sidecars = [part.with_name(f"{peek.stem(part)}.meta.json") for part in found if part.name.startswith("agent-")]
    return found + list(filter(Path.is_file, sidecars))


def versions(paths: Iterable[str]) -> dict[str, str]:
    """For those that are sessions in a database: what changes with each, since the file changes with any of them."""
    found: dict[str, str] = {}
    for file in {file for file, id in map(database.split, paths) if id}:
        from ctxprof.readers.formats.opencode import tables

        found |= {f"{file}#{id}": version for id, version in tables.versions(file).items()}
    return found


def of(path: Path) -> Parts:
    if _is_plainly_alone(path) or database.split(path)[1]:
        return Parts()
    start, for_id, for_version = tee(peek.lines(path), 3)  # so that the file is opened once
    opening = "" if path.name.startswith("rollout-") else peek.opening(start)
    if not opening or '"session_meta"' in opening:
        from ctxprof.readers.formats.codex import files

        return Parts(files.subagents(path), files.lenders(path))
    if '"ATIF-' in opening:
        from ctxprof.readers.formats import atif

        return Parts(atif.linked_files(path))
    if '"projectHash"' in opening:
        from ctxprof.readers.formats import gemini_cli

        return Parts(gemini_cli.subagent_files(path))
    if path.parent.name == "chats":
        from ctxprof.readers.formats.qwen_code import files as qwen

        return Parts(qwen.subagent_files(path))
    if not path.name.startswith("agent-") and (id := peek.value_in(for_id, "sessionId")):
        from ctxprof.readers.formats.claude_code.files import files_of

        with suppress(CtxprofError, OSError):
            return Parts(files_of(path, id, peek.value_in(for_version, "version")))
    return Parts()


def _is_plainly_alone(path: Path) -> bool:
    """Most files of a large history are Claude Code's with no subagent, which shows without opening them."""
    if path.parts[-3:-2] != ("projects",) or not path.parent.name.startswith("-"):
        return False
    folders, has_agent_files = _project(path.parent)
    return not has_agent_files and peek.stem(path) not in folders


@peek.until_changed
def _project(folder: Path) -> tuple[set[str], bool]:
    subfolders, files = peek.listing(folder)
    return {one.name for one in subfolders}, any(one.name.startswith("agent-") for one in files)
