"""The text that the estimator is fitted on and measured against, and the rule that keeps the two apart."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ctxprof.errors import CtxprofError
from ctxprof.model.session import Session
from ctxprof.readers import read_path
from ctxprof.tokens.families import CLAUDE_NEWER, CLAUDE_OLDER, OPENAI

FITTED = (CLAUDE_OLDER, CLAUDE_NEWER, OPENAI)
_HELD_OUT_ONE_IN = 3


@dataclass
class Sample:
    kind: str  # "transcripts", or the name of a text file's folder
    held_out: bool
    texts: list[str]
    session: Session | None = None


def samples(folders: list[Path]) -> Iterator[Sample]:
    """One for each session and each .txt file. A session's subagents are on the same side as the session."""
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.is_file()):
        if path.suffix == ".txt":
            yield Sample(path.parent.name, _is_held_out(path.name), [path.read_bytes().decode()])
        elif "subagents" not in path.parts:
            try:
                session = read_path(path)
            except CtxprofError:
                continue
            texts = [block.text for thread in session.threads for block in thread.blocks if block.text]
            yield Sample("transcripts", _is_held_out(session.id or path.name), texts, session)


def _is_held_out(name: str) -> bool:
    return zlib.crc32(name.encode()) % _HELD_OUT_ONE_IN == 0
