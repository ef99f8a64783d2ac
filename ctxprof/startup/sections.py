"""Cuts a request's text into what each instruction file, skill, server and hook put there."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxprof.agents.live import Section
from ctxprof.model.startup import Origin

_FLAGS = re.DOTALL | re.MULTILINE
_TAKEN = "\0"
_LONGEST_SEPARATOR = 40
_USUAL_FILES = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md")


class Piece(NamedTuple):
    origin: Origin
    owner: str
    text: str


def cut(text: str, sections: Sequence[Section], home: Path | None) -> tuple[list[Piece], str]:
    """The pieces, and the text that is left. `home` is the agent's, which may hold instructions."""
    pieces: list[Piece] = []
    for section in sections:
        found, text = _take(section, text)
        for piece in found:
            pieces += _by_file(piece, home) if piece.origin == "instructions" else [piece]
    return pieces, text.replace(_TAKEN, "")


def _take(section: Section, text: str) -> tuple[list[Piece], str]:
    pieces = []

    def take(found: re.Match[str]) -> str:
        pieces.append(Piece(section.origin, (found.groupdict().get("name") or "").strip(), found[0]))
        return _TAKEN + "\n" * found[0].endswith("\n")  # what follows still starts a line

    left = re.sub(section.within, lambda part: re.sub(section.pattern, take, part[0], flags=_FLAGS), text, flags=_FLAGS)
    return pieces, left


def _by_file(piece: Piece, home: Path | None) -> Iterator[Piece]:
    """Some agents join the files and do not name them. Those are known by their text."""
    if piece.owner:
        yield piece._replace(owner=_portable(piece.owner))
        return
    left = piece.text.replace("\r\n", "\n")
    here = Path.cwd()
    for folder in [here, here / ".github", *here.parents, *filter(None, [home])]:
        for file in map(folder.joinpath, _USUAL_FILES):
            with suppress(OSError):
                text = file.read_text("utf-8-sig", "replace").strip()
                if text and f"\n{text}\n" in f"\n{left}\n":
                    left = left.replace(text, "", 1)
                    yield Piece("instructions", _portable(str(file)), text)
    if len(left.strip()) > _LONGEST_SEPARATOR:
        yield Piece("instructions", "in other files", left)


def _portable(name: str) -> str:
    """The same in every clone of the project, so that a baseline holds in CI."""
    if "://" in name:
        return name
    path, here = Path(os.path.normpath(Path.cwd() / name)), Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    if path.is_relative_to(root):
        return Path(os.path.relpath(path)).as_posix()
    return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path)
