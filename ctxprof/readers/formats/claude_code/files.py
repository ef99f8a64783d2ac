"""The other files of a session: those of its subagents, and the log of the agent's own errands."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ctxprof.readers.content import fields
from ctxprof.readers.files import peek

_AGENTS_BESIDE_SESSION = re.compile(r"1\..*|2\.0\..*|2\.1\.[0-2]|")  # the versions that may write them there
_PLAIN_ID = re.compile(r"[\w-]{1,100}")
_ERRAND_LOG = "calls.jsonl.record"


@dataclass(slots=True)
class Origin:
    """The clues to where a subagent came from."""

    agent_id: str | None = None
    call_id: str | None = None
    workflow: str | None = None
    description: str = ""
    type: str = ""

    @property
    def errand(self) -> str:
        """The agent names its own errands in their ids, as in `acompact-1f2e`."""
        named = re.match("a(compact|prompt_suggestion|side_question)-", self.agent_id or "")
        return named[1] if named else ""


def files_of(session_file: Path, session_id: str | None, version: str | None) -> list[Path]:
    return [*subagents(session_file, session_id, version), *errand_logs(session_file, session_id)]


def subagents(session_file: Path, session_id: str | None, version: str | None) -> Iterator[Path]:
    for folder in _folders(session_file, session_id):
        yield from _one_copy_each(folder.rglob("agent-*.jsonl*"), ".jsonl")
    if _AGENTS_BESIDE_SESSION.fullmatch(version or ""):
        yield from _agents_by_session(session_file.parent).get(session_id, ())


def errand_logs(session_file: Path, session_id: str | None) -> Iterator[Path]:
    for folder in _folders(session_file, session_id):
        yield from _one_copy_each(folder.glob(f"model-calls/{_ERRAND_LOG}*"), _ERRAND_LOG)


def _folders(session_file: Path, session_id: str | None) -> list[Path]:
    names = {session_file.name.partition(".jsonl")[0]}
    if session_id and _PLAIN_ID.fullmatch(session_id):  # an id must not lead out of the folder
        names.add(session_id)
    beside = os.path.dirname(session_file)  # noqa: PTH120  (most sessions have none, and a Path is slow to make)
    folders = (os.path.join(beside, name, "subagents") for name in sorted(names))  # noqa: PTH118
    return list(map(Path, filter(os.path.isdir, folders)))


@peek.until_changed
def _agents_by_session(folder: Path) -> dict[str | None, list[Path]]:
    found: dict[str | None, list[Path]] = {}
    for path in _one_copy_each(folder.glob("agent-*.jsonl*"), ".jsonl"):
        found.setdefault(peek.first_value(path, "sessionId"), []).append(path)
    return found


def _one_copy_each(paths: Iterator[Path], ending: str) -> list[Path]:
    """Of a plain and a compressed copy, the plain one."""
    found: dict[str, Path] = {}
    for path in sorted(paths):
        found.setdefault(peek.plain_name(str(path)), path)
    return [path for name, path in found.items() if name.endswith(ending)]


def origin_of(path: Path) -> Origin:
    name = peek.stem(path)
    compression = path.name.removeprefix(peek.plain_name(path.name))
    sidecars = (path.with_name(f"{name}.meta.json{suffix}") for suffix in ("", compression))
    meta = fields.mapping(fields.decoded(next(filter(None, ("".join(peek.lines(one)) for one in sidecars)), "")))
    return Origin(
        name.removeprefix("agent-"),
        fields.name(meta.get("toolUseId")),
        path.parent.name if path.parent.name.startswith("wf_") else None,
        fields.text(meta.get("description")),
        fields.text(meta.get("agentType")),
    )
