"""Cheap looks at folders and at the start of files, for finding sessions without reading them.

What cannot be read counts as empty here. The reader names the cause if the file is asked for.
"""

import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import translate
from functools import lru_cache, wraps
from itertools import dropwhile, islice
from pathlib import Path
from stat import S_ISDIR
from typing import TypeVar

from ctxprof.agents import AGENTS
from ctxprof.readers.files.source import opened

T = TypeVar("T")

_COMPRESSED = (".zst", ".gz", ".bz2", ".xz")
_SUFFIXES = (".jsonl", ".json", ".ndjson", ".traj")
# A transcript that was redirected may have any of these.
_VAGUE_SUFFIXES = ("", ".log", ".txt", ".out", ".output", ".stdout", ".har")
_ROTATION = re.compile(r"(?<=.)\.\d[\d_-]*$")  # as in run.jsonl.1 and run.log.2026-05-01
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
# Keys of messages and of usage, in any wrapper, and also in JSON that is inside a string.
_CONVERSATION = re.compile(
    r'"(?:role|type|speaker|sender|author|from|source)\\*": ?\\*"'
    r'(?i:assistant|user|human|ai|model|gpt|tool_use|tool_result)\\*"'
    r'|"(?:messages|tool_?[cC]alls|choices|candidates)\\*": ?\[\s*(?:[{\]]|$)'
    r'|(?:input|prompt|output|completion)_?[tT]oken(?:s|Count)\\*": ?\d'
)
_JSON_LINE = re.compile(r'(?:[^{"\']{0,80}\s)?\[?\{\s*"|[\[{]\s*$')  # perhaps after a time or a label
_LONGEST_PREAMBLE = 10_000  # lines
_ARCHIVED = ("*.jsonl.reset.*", "*.jsonl.deleted.*")
_DATABASES = [store.files for agent in AGENTS.values() for store in agent.stores if store.layout == "database"]
_AGENTS_OWN = re.compile("|".join(map(translate, (*_ARCHIVED, *_DATABASES))))
_OPENING_LINES = 50
_OPENING_CHARACTERS = 400
_LONGEST_PIECE = 1 << 20


def plain_name(name: str) -> str:
    """A file's name without the suffix of its compression."""
    return name.rpartition(".")[0] if name.endswith(_COMPRESSED) else name


def stem(path: Path) -> str:
    return plain_name(path.name).rpartition(".")[0]


def modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0


def until_changed(look: Callable[[Path], T]) -> Callable[[Path], T]:
    """Remember what `look` says of a file or a folder, for a scan asks again for every session beside it."""

    @wraps(look)
    def lookup(path: Path) -> T:
        try:
            status = path.stat()
        except (OSError, ValueError):
            return look(path)
        remembered = _of_folders if S_ISDIR(status.st_mode) else _of_files
        answer: T = remembered(look, path, (status.st_ino, status.st_ctime_ns, status.st_size))
        return answer

    return lookup


def forget_folders() -> None:
    """What is known of a folder may rest on its files, and it does not change when they do."""
    _of_folders.cache_clear()


_of_files, _of_folders = (lru_cache(1 << 16)(lambda look, path, stamp: look(path)) for _ in range(2))


def listing(folder: Path) -> tuple[list[Path], list[Path]]:
    """The subfolders and the JSON files of a folder, by name. Of a plain and a compressed copy, the plain one."""
    return survey(folder)[:2]


def survey(folder: Path) -> tuple[list[Path], list[Path], list[Path]]:
    """The listing, and what may hide a transcript: broken links, or the folder itself if it cannot be read."""
    try:
        with os.scandir(folder) as found:
            entries = sorted(found, key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return [], [], []
    except OSError:
        return [], [], [folder]
    folders: list[Path] = []
    files: dict[str, Path] = {}
    broken: list[Path] = []
    for entry in entries:
        name = plain_name(entry.name)
        if name.startswith("._"):  # what macOS adds to an archive for each file
            continue
        is_json = name.lower().endswith(_SUFFIXES) or bool(_AGENTS_OWN.fullmatch(name))
        try:
            if entry.is_dir():
                folders.append(folder / entry.name)
            elif entry.is_file() and (is_json or _has_json(folder / entry.name)):
                files.setdefault(name, folder / entry.name)
            elif is_json:
                entry.stat()  # raises for a link that leads nowhere
        except OSError:
            if is_json:
                broken.append(folder / entry.name)
    return folders, list(files.values()), broken


def may_be_transcript(name: str) -> bool:
    """By its name alone."""
    stem, dot, suffix = _ROTATION.sub("", plain_name(name)).lower().rpartition(".")
    return (dot + suffix if stem else "") in _SUFFIXES + _VAGUE_SUFFIXES or bool(_AGENTS_OWN.fullmatch(name))


def _has_json(path: Path) -> bool:
    """It opens with JSON, or has a conversation in JSON after other lines, as when stderr was saved with it."""
    if not may_be_transcript(path.name):
        return False
    if _JSON_START.match(start := opening(lines(path))):
        return True
    early = islice(lines(path), 0 if "\0" in start else _LONGEST_PREAMBLE)
    return any(map(_CONVERSATION.search, dropwhile(lambda line: not _JSON_LINE.match(line), early)))


@until_changed
def subfolders(folder: Path) -> list[Path]:
    return listing(folder)[0]


def lines(path: Path) -> Iterator[str]:
    """The lines of a file; a very long one comes in pieces."""
    try:
        with opened(path) as (stream, encoding):
            text = io.TextIOWrapper(stream, encoding, errors="replace", newline="\n")
            while line := text.readline(_LONGEST_PIECE):
                yield line
    except Exception:  # each decompressor has an error class of its own
        return


def opening(start: Iterable[str]) -> str:
    """Enough of a file's start to hold the keys that name its format."""
    return "".join([line[:_OPENING_CHARACTERS] for line in islice(start, 4)])


def holds_conversation(path: Path) -> bool:
    return any(map(_CONVERSATION.search, lines(path)))


def first_value(path: Path, key: str) -> str | None:
    """The first string under `key` near the start of a file, be that JSON Lines or an indented document."""
    return value_in(lines(path), key)


def value_in(start: Iterable[str], key: str) -> str | None:
    pattern = re.compile(rf'"{key}": *("(?:[^"\\]|\\.){{1,4096}}")')
    for line in islice(start, _OPENING_LINES):
        if found := pattern.search(line):
            try:
                return str(json.loads(found[1]))
            except ValueError:
                continue
    return None
