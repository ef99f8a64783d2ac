"""What a whole command line does, from what its programs do."""

import re
from dataclasses import dataclass, field

from ctxprof.actions import patch, programs, shell_reads, shell_syntax
from ctxprof.actions.families import family_of
from ctxprof.actions.paths import Project
from ctxprof.actions.programs import Effect
from ctxprof.actions.shell_names import without_text
from ctxprof.actions.shell_syntax import Simple
from ctxprof.model.session import Action, ActionKind, CheckKind, LineRange

_CHECKS: tuple[CheckKind, ...] = ("test", "build", "lint")
# A command line is of the first of these kinds that any of its programs has.
_KINDS: tuple[tuple[ActionKind, tuple[Effect, ...]], ...] = (
    ("change", ("change",)),
    ("unknown", ("unknown",)),
    ("check", _CHECKS),
    ("poll", ("poll",)),
    ("fetch", ("fetch",)),
    ("search", ("search",)),
    ("list", ("list",)),
    ("read", ("read",)),
)
_SHELLS = frozenset(("bash", "sh", "zsh", "dash", "pwsh", "powershell"))
_SCRIPT_FLAGS = frozenset(("-c", "-lc", "-ic", "-Command"))
_LEADING_CD = re.compile(r"""\s*+cd +(?:"[^"]*+"|'[^']*+'|[^\s;&]++) *+(?:&&|;|\n)\s*+""")
_SOME_FOLDER = "$PWD"  # one that cannot be told; like any path with a variable in it, it names no file
_LONGEST_FOLDER = 1_000
_EXPANDS = re.compile(r"[$`*?{]")
_FILE_NAME = re.compile(r"[\w.~/\\:@ -]*\.\w{1,8}$")


@dataclass(slots=True)
class _CommandLine:
    """What a command line has done so far."""

    project: Project
    folder: str
    effects: set[Effect] = field(default_factory=set)
    steps: list[tuple[str, ...]] = field(default_factory=list)
    key: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    searched: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    written: list[tuple[str, str]] = field(default_factory=list)
    lines: LineRange | None = None  # while the output is one stretch of one file
    printed: bool = False

    def files(self, names: list[str]) -> list[str]:
        paths = [self.project.resolve(name, self.folder) for name in names]
        return [path for path in paths if not _EXPANDS.search(path)]


def script_of(words: list[str]) -> str | None:
    """The script in `bash -lc SCRIPT`."""
    program = programs.unwrap(words[:1])
    return words[-1] if len(words) > 2 and words[-2] in _SCRIPT_FLAGS and program and program[0] in _SHELLS else None


def commands_in(command: str) -> list[Simple]:
    return _opened(command)[1]


def _opened(command: str) -> tuple[str, list[Simple]]:
    """The command line, or the script that it only hands to a shell, and its parts."""
    simples = shell_syntax.split(command)
    script = script_of(simples[0].words) if len(simples) == 1 else None
    return (script, shell_syntax.split(script)) if script else (command, simples)


def describe(command: str, project: Project, folder: str) -> tuple[Action, str]:
    """What the command does when it starts in `folder`, and the folder that it ends in."""
    run = _CommandLine(project, folder)
    outer: list[str] = []
    line, simples = _opened(command)
    for simple in simples:
        if simple.words == ["("]:
            outer.append(run.folder)
        elif simple.words == [")"]:
            run.folder = outer.pop() if outer else run.folder
        else:
            _take(run, simple)
    return _action(run, command, line, simples), run.folder


def _take(run: _CommandLine, simple: Simple) -> None:
    words = programs.unwrap(simple.words)
    program = words[0] if words else ""
    if program in ("cd", "pushd", "popd", "Set-Location"):
        run.folder = _enter(run, words[-1] if len(words) > 1 else "~" if program == "cd" else "-")
        return
    run.key += (run.folder, "|" if simple.piped else ";", *simple.words, simple.stdin or "")
    if words:
        run.steps.append(words)
    run.effects.add(_follow(run, simple, words))


def _follow(run: _CommandLine, simple: Simple, words: tuple[str, ...]) -> Effect:
    """Note the files that a step touches. Returns what it does, where it stands in the line."""
    program, effect = words[0] if words else "", programs.effect_of(words)
    if program == "apply_patch":
        action = patch.describe(simple.stdin or words[-1], run.project, run.folder)
        run.changed += action.paths
        run.written += action.written
        return "edit"
    if effect == "edit":
        run.changed += run.files([word for word in words[1:] if len(word) < 300 and _FILE_NAME.match(word)])
        return effect
    if simple.overwrites or simple.appends or (program == "tee" and shell_reads.operands(words)):
        return _save(run, simple, words, effect)
    if effect == "read":
        return _read(run, simple, words)
    is_silent = effect == "quiet" and program not in ("echo", "printf")
    return effect if is_silent else _print(run, simple, words, effect)


def _print(run: _CommandLine, simple: Simple, words: tuple[str, ...], effect: Effect) -> Effect:
    """Output that is no stretch of a file."""
    run.lines, run.printed = None, True
    if simple.piped and effect in ("search", "list") and "xargs" not in simple.words:
        return "filter"
    if effect == "search":
        run.searched += [run.project.resolve(name, run.folder) for name in shell_reads.searched(words)]
    return effect


def _enter(run: _CommandLine, name: str) -> str:
    if name == "-" or len(run.folder) + len(name) > _LONGEST_FOLDER:
        return _SOME_FOLDER
    # An agent that repeats `cd web` has been put back at the top in between, or the `cd` fails and it stays.
    if f"/{run.folder}".endswith("/" + name.rstrip("/")) and name not in (".", ".."):
        return run.folder
    return run.project.resolve(name, run.folder)


def _read(run: _CommandLine, simple: Simple, words: tuple[str, ...]) -> Effect:
    names, lines = shell_reads.selection(words)
    if not names:
        run.lines = shell_reads.within(run.lines, lines) if simple.piped else None
        return "filter"
    paths = run.files(names)
    run.read += paths
    run.lines = lines if len(names) == len(paths) == 1 and not run.printed else None
    run.printed = True
    return "read"


def _save(run: _CommandLine, simple: Simple, words: tuple[str, ...], effect: Effect) -> Effect:
    """Output that goes to a file."""
    program = words[0] if words else ""
    name = simple.overwrites or simple.appends or shell_reads.operands(words)[0]
    paths = run.files([name])
    run.changed += paths
    if program in ("echo", "printf"):
        text: str | None = " ".join(shell_reads.operands(words))
    else:
        text = simple.stdin if program in ("cat", "tee") else None
    if text is None:
        run.effects.add(effect)
        return "change"
    if not simple.appends and not (program == "tee" and "-a" in words):
        run.written += [(path, text) for path in paths]
    return "edit"


def _action(run: _CommandLine, command: str, line: str, simples: list[Simple]) -> Action:
    effects = run.effects
    kind: ActionKind = next((kind for kind, members in _KINDS if not effects.isdisjoint(members)), "unknown")
    changed = tuple(dict.fromkeys(run.changed))
    if "edit" in effects:
        only_edits = changed and effects <= {"edit", "quiet"}
        kind = ("write" if len(dict(run.written)) == len(changed) else "edit") if only_edits else "change"
    changes = kind in ("write", "edit", "change")
    paths = changed if changes else tuple(dict.fromkeys(run.read))
    if paths and kind in ("read", "write", "edit"):
        target, family = ", ".join(paths), family_of(simples, line)
    else:
        target = without_text(line[cd.end() :] if (cd := _LEADING_CD.match(line)) else line)
        family = family_of(simples, target)
    return Action(
        kind,
        target.strip(),
        paths,
        command,
        tuple(run.steps),
        tuple([check for check in _CHECKS if check in effects]),
        key="" if changes else "\0".join(run.key),
        lines=run.lines if kind == "read" else None,
        written=tuple(run.written),
        family=family,
        searched=tuple(run.searched),
    )
