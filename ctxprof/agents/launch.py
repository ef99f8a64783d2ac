"""The command and the environment of one probe, which an agent's module fills in."""

import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from ctxprof.errors import CtxprofError

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


@dataclass
class Launch:
    program: list[str]  # up to the agent's name, as in `npx @openai/codex`
    arguments: list[str]
    url: str  # the stub's
    scratch: Path  # private, and removed afterwards
    output_of: Callable[[Sequence[str]], str]  # runs a command
    prompt: str = "ctxprof startup"
    key: str = "ctxprof-made-up-key"
    environment: dict[str, str] = field(default_factory=dict)  # on top of the user's
    settings: str = ""  # the text of every file that was read, in which the MCP servers are named
    mirrors: dict[Path, Path] = field(default_factory=dict)  # the real folder behind each

    def values(self, *flags: str) -> list[str]:
        """What the user gave for an option, as `--model x` or as `--model=x`."""
        found = []
        for word, following in zip(self.arguments, [*self.arguments[1:], ""], strict=False):
            flag, equals, value = word.partition("=")
            if flag in flags:
                found.append(value if equals else following)
        return found

    def subcommand(self, name: str) -> None:
        if name not in self.arguments:
            self.arguments.insert(0, name)

    def read(self, *files: Path) -> str:
        """The text of those that exist."""
        text = ""
        for file in files:
            with suppress(OSError):
                data = file.read_bytes()
                text += data.decode(json.detect_encoding(data), "replace")
        self.settings += text
        return text

    def read_json(self, file: Path, **replaced: str) -> dict[str, Any]:
        return self.parse_json(self.read(file), str(file), **replaced)

    def parse_json(self, text: str, name: str, **replaced: str) -> dict[str, Any]:
        """Settings, which may hold comments. The `replaced` keys get a new value at any depth."""

        def replace(pairs: dict[str, Any]) -> dict[str, Any]:
            return {key: replaced.get(key, value) for key, value in pairs.items()}

        try:
            bare = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", text)
            return dict(json.loads(bare.strip() or "{}", object_hook=replace))
        except (TypeError, ValueError) as error:
            raise CtxprofError(f"{name}: not valid settings: {error}") from error

    def write_json(self, file: Path, settings: dict[str, Any]) -> None:
        file.parent.mkdir(exist_ok=True)
        with file.open("x", encoding="utf-8") as opened:  # never through a link, to the user's own
            json.dump(settings, opened)

    def use_every_api(self) -> None:
        """The variables that the vendors' SDKs read."""
        urls = {"ANTHROPIC_BASE_URL": self.url, "OPENAI_BASE_URL": f"{self.url}/v1", "GOOGLE_GEMINI_BASE_URL": self.url}
        self.environment |= urls | dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"), self.key)

    def mirror(self, folder: Path, *without: str) -> Path:
        """A scratch folder of links to all that is in `folder`. What the agent writes to `without` stays in it."""
        mirror = self.scratch / "home"
        _link(folder.absolute(), mirror, [pattern.split("/") for pattern in without])
        self.mirrors[mirror] = folder
        return mirror


def _link(folder: Path, mirror: Path, without: Iterable[list[str]]) -> None:
    mirror.mkdir()
    if not folder.is_dir():
        return
    for entry in folder.iterdir():
        inside = [rest for first, *rest in without if fnmatch(entry.name, first)]
        if not inside or (all(inside) and not entry.is_dir()):
            (mirror / entry.name).symlink_to(entry, os.path.isdir(entry))  # noqa: PTH112  (Path's own may raise)
        elif all(inside):
            _link(entry, mirror / entry.name, inside)
