"""The invented project, and Claude Code's tools acting on it, so that reads, edits and searches agree."""

import difflib
import re
from pathlib import Path

from synthetic.recorder import FOLDER, Call

ADVICE = "- Search logs and data files instead of printing them.\n- Run pytest with -q --tb=short and never -v.\n"


class Workspace:
    def __init__(self, generated: dict[str, str], advised: bool) -> None:
        source = Path(__file__).with_name("project.txt").read_text(encoding="utf-8")
        _, *parts = re.split(r"(?m)^==> (.+) <==\n", source)
        files = dict(zip(parts[::2], parts[1::2], strict=True))
        self._drafts = {name[4:]: text for name, text in files.items() if name.startswith("new:")}
        self.files = {name: text for name, text in files.items() if not name.startswith("new:")} | generated
        self.advised = advised
        if advised:
            self.files["CLAUDE.md"] = self.files["CLAUDE.md"].replace("`pytest -v`", "`pytest`") + ADVICE
        self._committed = dict(self.files)

    def read(self, path: str) -> Call:
        lines = [f"{number}\t{line}" for number, line in enumerate(self.files[path].splitlines(), 1)]
        return Call("Read", {"file_path": f"{FOLDER}/{path}"}, "\n".join(lines))

    def write(self, path: str) -> Call:
        self.files[path] = self._drafts[path]
        arguments = {"file_path": f"{FOLDER}/{path}", "content": self.files[path]}
        return Call("Write", arguments, f"File created successfully at: {FOLDER}/{path}")

    def edit(self, path: str, old: str, new: str) -> Call:
        assert self.files[path].count(old) == 1, old
        self.files[path] = self.files[path].replace(old, new)
        arguments = {"file_path": f"{FOLDER}/{path}", "old_string": old, "new_string": new}
        return Call("Edit", arguments, f"The file {FOLDER}/{path} has been updated successfully.")

    def grep(self, pattern: str, folder: str) -> Call:
        found = [
            f"{path}:{number}:{line}"
            for path, text in sorted(self.files.items())
            if path.startswith(folder)
            for number, line in enumerate(text.splitlines(), 1)
            if re.search(pattern, line)
        ]
        arguments = {"pattern": pattern, "path": f"{FOLDER}/{folder}", "output_mode": "content", "-n": True}
        return Call("Grep", arguments, "\n".join(found), 0.1)

    def cat(self, path: str, description: str) -> Call:
        return bash(f"cat {path}", description, self.files[path])

    def search(self, word: str, path: str, description: str) -> Call:
        found = [line for line in self.files[path].splitlines() if word in line]
        return bash(f"grep {word} {path}", description, "\n".join(found))

    def diff(self) -> Call:
        lines = []
        for path, before in sorted(self._committed.items()):
            if before != self.files[path]:
                lines.append(f"diff --git a/{path} b/{path}\n")
                versions = before.splitlines(keepends=True), self.files[path].splitlines(keepends=True)
                lines += difflib.unified_diff(*versions, f"a/{path}", f"b/{path}")
        return bash("git diff", "Review the changes", "".join(lines))


def bash(command: str, description: str, output: str, seconds: float = 0.2, exit_code: int = 0) -> Call:
    text = (f"Exit code {exit_code}\n" if exit_code else "") + output.strip("\n")
    return Call("Bash", {"command": command, "description": description}, text, seconds, failed=bool(exit_code))
