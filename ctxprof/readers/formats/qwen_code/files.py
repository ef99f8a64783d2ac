"""A project's folder has `chats/ID.jsonl`, and that session's subagents in `subagents/ID/`."""

from pathlib import Path

from ctxprof.readers.files import peek


def subagent_files(path: Path) -> list[Path]:
    folder = path.absolute().parent.parent / "subagents" / peek.stem(path)
    return [one for one in peek.listing(folder)[1] if peek.plain_name(one.name).endswith(".jsonl")]
