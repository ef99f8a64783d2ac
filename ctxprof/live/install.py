"""Works out the edits that set ctxprof up in an agent, or that take it out again."""

import json
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from ctxprof.agents.live import Setup
from ctxprof.errors import CtxprofError
from ctxprof.files import write_atomically

Settings = dict[str, Any]
_REFRESH_SECONDS = 5  # or the line would stay as it was at the last message, while the cache goes cold
_OURS = r"(?:'[^']*ctxprof(?:\.exe)?'|\S*ctxprof(?:\.exe)?|(?:'[^']*'|\S+) -P -m ctxprof) {}(?: --.*)?"


class Edit(NamedTuple):
    file: Path
    before: bytes | None  # None for no file
    after: bytes | None


def plan(setup: Setup, hook_flags: Sequence[str], *, undo: bool) -> list[Edit]:
    skill = setup.home() / "skills" / "ctxprof" / "SKILL.md"
    edits = [Edit(skill, _content(skill), None if undo else _skill())]
    if setup.hooks_file:
        edits.insert(0, _settings_edit(setup.home() / setup.hooks_file, setup, hook_flags, undo))
    return [edit for edit in edits if edit.before != edit.after]


def apply(edits: Sequence[Edit]) -> None:
    if changed := next((edit.file for edit in edits if _content(edit.file) != edit.before), None):
        raise CtxprofError(f"{changed}: changed in the meantime, so nothing was written; run this again")
    for file, _, after in edits:
        if after is not None:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, after)
            continue
        file.unlink()
        if file.name == "SKILL.md":
            with suppress(OSError):  # unless they hold something else
                file.parent.rmdir()
                file.parent.parent.rmdir()


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _program() -> str:
    """By its full path, since an agent may be started with another PATH."""
    script = Path(sys.argv[0]).absolute()
    words = (
        [script.as_posix()] if script.stem == "ctxprof" else [Path(sys.executable).as_posix(), "-P", "-m", "ctxprof"]
    )
    return shlex.join(words)


def _skill() -> bytes:
    text = Path(__file__).with_name("SKILL.md").read_text("utf-8")
    return (text if shutil.which("ctxprof") else text.replace("`ctxprof ", f"`{_program()} ")).encode()


def _settings_edit(file: Path, setup: Setup, hook_flags: Sequence[str], undo: bool) -> Edit:
    before = _content(file)
    try:
        old = json.loads(before) if before and before.strip() else {}
        new = deepcopy(old)
        _set_hook(new, setup.stop_event, hook_flags, undo)
        if setup.has_status_line:
            _set_status_line(new, undo)
    except ValueError as error:
        raise CtxprofError(
            f"{file}: not plain JSON ({error}), so it is left alone; docs/live.md shows what to add by hand"
        ) from error
    except (AttributeError, LookupError, TypeError, RecursionError) as error:
        raise CtxprofError(f"{file}: its hooks or its status line are not of the documented shape") from error
    if new == old:
        return Edit(file, before, before)
    return Edit(file, before, _written_like(new, before or b"\n") if new or file.is_symlink() else None)


def _written_like(settings: Settings, before: bytes) -> bytes:
    indent = re.search(rb'\n([ \t]+)"', before)
    text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False)
    text += "\n" * before.endswith(b"\n")
    return text.replace("\n", "\r\n" if b"\r\n" in before else "\n").encode(errors="backslashreplace")


def _is_ours(entry: Settings, command: str) -> bool:
    return bool(re.fullmatch(_OURS.format(command), entry.get("command", ""), re.DOTALL))


def _set_hook(settings: Settings, event: str, flags: Sequence[str], undo: bool) -> None:
    groups = settings.get("hooks", {}).get(event, [])
    ours = [(group, hook) for group in groups for hook in group.get("hooks", []) if _is_ours(hook, "hook")]
    if undo:
        for group, hook in ours:
            group["hooks"].remove(hook)
            if not group["hooks"]:
                groups.remove(group)
        if ours and not groups:
            del settings["hooks"][event]
            if not settings["hooks"]:
                del settings["hooks"]
        return
    command = " ".join([_program(), "hook", *map(shlex.quote, flags)])
    for _, hook in ours:
        hook["command"] = command
    if not ours:
        group = {"hooks": [{"type": "command", "command": command}]}
        settings.setdefault("hooks", {}).setdefault(event, []).append(group)


def _set_status_line(settings: Settings, undo: bool) -> None:
    """The user's own command is kept as an argument of ours, from where undoing takes it back."""
    line = settings.get("statusLine") or {"type": "command", "refreshInterval": _REFRESH_SECONDS}
    theirs = line.get("command")
    if is_ours := _is_ours(line, "statusline"):
        words = shlex.split(line["command"])
        theirs = words[-1] if words[-2] == "--after" else None
    if not undo:
        command = f"{_program()} statusline" + (f" --after {shlex.quote(theirs)}" if theirs else "")
        settings["statusLine"] = line | {"command": command}
    elif theirs:
        line["command"] = theirs
    elif is_ours:
        del settings["statusLine"]
