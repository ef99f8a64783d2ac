"""The edits of `ctxprof install`, as a diff."""

import json
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path

from ctxprof.privacy import clean


def diff_lines(file: Path, before: bytes | None, after: bytes | None) -> Iterator[str]:
    """Only the lines that change, since settings hold keys."""
    old, new = (str(file) if side is not None else "/dev/null" for side in (before, after))
    for line in unified_diff(_lines(file, before), _lines(file, after), old, new, n=0, lineterm=""):
        yield clean(line)


def _lines(file: Path, data: bytes | None) -> list[str]:
    if not data or not data.strip():
        return []
    if file.suffix != ".json":
        return data.decode(errors="replace").splitlines()
    return json.dumps(json.loads(data), indent=2, ensure_ascii=False).split("\n")
