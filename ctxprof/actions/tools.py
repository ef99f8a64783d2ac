"""What a call does, from its tool's role and its arguments."""

import shlex
from dataclasses import replace
from typing import Any

import orjson

from ctxprof.actions import names, patch, script, shell, vocabulary
from ctxprof.actions.paths import Project
from ctxprof.model.prose import Prose
from ctxprof.model.session import Action, ActionKind, Call, CheckKind, LineRange

Arguments = dict[str, Any]

_EDITOR_COMMANDS: dict[str, ActionKind] = {"view": "read", "create": "write"}
_PLAIN_READ = vocabulary.INCIDENTAL.union(
    vocabulary.PATH, vocabulary.FIRST_LINE, vocabulary.LAST_LINE, vocabulary.LINE_COUNT, ("command", "view_range")
)


class Interpreter:
    """Describes the calls of one thread, in order: a terminal remembers its folder."""

    def __init__(self, project: Project, *, resets_folder: bool) -> None:
        self._resets_folder = resets_folder
        self._project = project
        self._folder = "."
        self._commands: dict[tuple[str, str], tuple[Action, str]] = {}  # agents repeat their commands

    def describe(self, call: Call) -> Action:
        if call.delegation:
            caption = Prose(call.delegation.description) or names.caption_in(call.arguments)
            return Action("delegate", names.name_in(call.arguments), caption=caption)
        action = self._describe(call.name, call.arguments)
        if self._folder != "." and call.result and "Shell cwd was reset" in call.result.text[-400:]:
            self._folder = "."
        return action

    def _describe(self, name: str, arguments: Arguments) -> Action:
        match role := vocabulary.role_of(name):
            case "editor":
                return self._file(_EDITOR_COMMANDS.get(_text(arguments, ("command",)), "edit"), name, arguments)
            case "shell" | "terminal":
                return self._shell(name, arguments, keeps_folder=role == "terminal")
            case "script":
                return self._script(name, arguments)
            case "patch":
                return patch.describe(_text(arguments, vocabulary.PATCH), self._project, ".")
            case "read" | "write" | "edit":
                return self._file(role, name, arguments)
            case "plan" | "read_plan":
                return self._other("change" if role == "plan" else "list", name, arguments)
            case _:
                return self._other(role, name, arguments)

    def _shell(self, name: str, arguments: Arguments, *, keeps_folder: bool) -> Action:
        command = _command(arguments)
        if not command.strip():  # sending a terminal nothing is how agents wait for more of its output
            return self._other("poll" if keeps_folder else "unknown", name, arguments)
        if arguments.get("is_input") in (True, "true"):  # typed into a program that is running
            return self._other("change", name, arguments)
        named = _text(arguments, vocabulary.FOLDER)
        folder = self._project.resolve(named) if named else self._folder if keeps_folder else "."
        caption = names.caption_in(arguments)
        if (command, folder) not in self._commands:
            self._commands[command, folder] = shell.describe(command, self._project, folder)
            self._commands[command, folder][0].caption = caption
        action, folder = self._commands[command, folder]
        if keeps_folder and not self._resets_folder:
            self._folder = folder
        if "keystrokes" in arguments:
            # What comes back is the screen, which shows other commands' output too.
            action = replace(action, key="", lines=None)
            if action.kind == "unknown" and len(command.split()) == 1:  # perhaps the answer to a password prompt
                action.target, action.family = "", ()
        return action if action.caption == caption else replace(action, caption=caption)

    def _script(self, name: str, arguments: Arguments) -> Action:
        if "input" not in arguments:  # another agent's `exec`, which takes a command line
            return self._shell(name, arguments, keeps_folder=False)
        calls = [call for call in script.calls_in(_text(arguments, ("input",))) if call[0] != name]
        actions = [self._describe(*call) for call in calls]
        if not actions or any(not (action.target or action.caption) for action in actions):  # computed at run time
            return Action("unknown", ", ".join(dict.fromkeys(tool for tool, _ in calls)), key=_key(name, arguments))
        # The script decides what is printed, so the output may not be the file's lines as they are.
        return replace(actions[0], lines=None) if len(actions) == 1 else _combined(actions)

    def _file(self, kind: ActionKind, name: str, arguments: Arguments) -> Action:
        named = _text(arguments, vocabulary.PATH)
        if not names.is_path(named):
            return self._other("unknown" if kind == "read" else "change", name, arguments)
        path = self._project.resolve(named)
        action = Action(kind, names.bare_url(path) if names.URL.match(path) else path, (path,))
        if kind == "read":
            action.key = _key(name, arguments)
            # Any other argument (a repository, a revision, a page) may make it another file of the same name.
            action.lines = _line_range(arguments) if _PLAIN_READ.issuperset(arguments) else None
        elif kind == "write":
            if arguments.get("append") or arguments.get("mode") in ("a", "append"):
                action.kind = "edit"
            else:
                action.written = ((path, _text(arguments, vocabulary.CONTENT)),)
        return action

    def _other(self, kind: ActionKind, name: str, arguments: Arguments) -> Action:
        place = _text(arguments, vocabulary.PATH) or _text(arguments, vocabulary.FOLDER)
        subject = names.name_in({key: value for key, value in arguments.items() if value != place})
        place = self._project.resolve(place) if names.is_path(place) else ""
        if names.URL.match(place):
            place = names.bare_url(place)
        if subject and place not in ("", "."):
            subject = f"{subject} in {place}"
        action = Action(kind, subject or place, caption=names.caption_in(arguments))
        if kind not in ("change", "delegate"):
            action.key = _key(name, arguments)
        if kind == "search" and place and not names.URL.match(place):
            action.searched = (place,)
        if kind == "check":
            check: CheckKind = "test" if "test" in name else "build" if "build" in name else "lint"
            action.checks = (check,)
        return action


def _text(arguments: Arguments, spellings: tuple[str, ...]) -> str:
    for name in spellings:
        if name in arguments and type(value := arguments[name]) is str:
            return value
    return ""


def _number(arguments: Arguments, spellings: tuple[str, ...]) -> int | None:
    for name in spellings:
        value = arguments.get(name)
        if type(value) is int or (type(value) is str and value.isdecimal() and len(value) < 10):
            return int(value)
    return None


def _command(arguments: Arguments) -> str:
    for name in vocabulary.COMMAND:
        value = arguments.get(name)
        if type(value) is str:
            return value
        if type(value) is list and all(type(word) is str for word in value):
            return "\n".join(value) if name == "commands" else shell.script_of(value) or shlex.join(value)
    return ""


def _line_range(arguments: Arguments) -> LineRange:
    first, last = _number(arguments, vocabulary.FIRST_LINE), _number(arguments, vocabulary.LAST_LINE)
    match arguments.get("view_range"):
        case [int(start), int(end)]:
            first, last = start, end if end > 0 else None
    if first is not None and first < 0:  # counted from the end
        return None, None
    first = first or 1
    count = _number(arguments, vocabulary.LINE_COUNT)
    return first, first + count - 1 if count else last


def _key(name: str, arguments: Arguments) -> str:
    essential = {key: value for key, value in arguments.items() if key not in vocabulary.INCIDENTAL}
    try:
        return name + orjson.dumps(essential, option=orjson.OPT_SORT_KEYS).decode()
    except orjson.JSONEncodeError:  # nested too deeply, or a number too large
        return ""


def _combined(actions: list[Action]) -> Action:
    kinds = {action.kind for action in actions}
    changes = not kinds.isdisjoint(("write", "edit", "change"))
    with_files = [action for action in actions if not (changes and action.key)]  # what is changed hides what is read
    commands = [action.command for action in actions if action.command]
    return Action(
        kind=actions[0].kind if len(kinds) == 1 else "change" if changes else "unknown",
        target="; ".join(dict.fromkeys(action.target for action in actions if action.target)),
        paths=tuple(dict.fromkeys(path for action in with_files for path in action.paths)),
        command="\n".join(commands) or None,
        steps=tuple(step for action in actions for step in action.steps),
        checks=tuple(dict.fromkeys(check for action in actions for check in action.checks)),
        key="" if changes else "\n".join(action.key for action in actions),
        written=tuple(file for action in actions for file in action.written),
        caption=next((action.caption for action in actions if action.caption), Prose()),
        family=next((action.family for action in actions if action.family), ()),
    )
