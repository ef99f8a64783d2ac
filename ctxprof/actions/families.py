"""The family of a command line: the program and subcommand of the step that does its work."""

import re
from collections.abc import Iterator
from itertools import takewhile

from ctxprof.actions import programs, shell_syntax
from ctxprof.actions.programs import Effect
from ctxprof.actions.shell_syntax import Simple

# The first step of the lowest rank is the main one.
_RANKS: dict[Effect, int] = {"test": 0, "build": 1, "lint": 1, "unknown": 2, "change": 2, "edit": 2, "fetch": 2}
_RANKS |= {"search": 3, "list": 3, "read": 3, "poll": 5, "filter": 6, "quiet": 7}
_CHORE_RANK = 4
_CHORES = re.compile(r"(?:mkdir|rm|cp|mv|touch|chmod|pwd|which|p?kill|date|command|read|seq|git add)(?: |$)")
_SYNTAX = frozenset(("cd", "pushd", "popd", "Set-Location", "for", "done", "fi", "case", "esac", "function", "local"))
_INTERPRETERS = frozenset(("python", "node", "ruby", "perl", "php", "bash", "sh", "zsh", "tsx", "ts-node"))
# Subcommands that only name a group, so that the next word is needed too.
_GROUPS = frozenset(("run", "compose", "mod", "pip", "tool", "pr", "issue", "repo", "release", "workflow"))
_PROGRAM = re.compile(r"(\w[\w.+-]{0,60})(?:@[\w.^~-]+)?")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9:_-]{0,29}")
_SCRIPT = re.compile(r"[\w./\\~-]+\.\w{1,4}")
_SUBSTITUTION = re.compile(r"\w+=\$\((?!\()(.{1,500})\)", re.DOTALL)


def family_of(simples: list[Simple], shown: str) -> tuple[str, ...]:
    """Only a well-known program may be named by words that `shown`, the line without its text, leaves out."""
    _, step = min(_ranked(simples), key=lambda ranked: ranked[0], default=(0, ()))
    if not step or (step[0] not in shown and not programs.has_subcommands(step[0])):
        return ()
    program = "python" if programs.PYTHON.match(step[0]) else step[0]
    subcommand = " ".join(_subcommand(program, step[1:]))
    is_name = programs.has_subcommands(program) or subcommand in shown
    return (program, subcommand) if subcommand and is_name else (program,)


def _ranked(simples: list[Simple]) -> Iterator[tuple[int, tuple[str, ...]]]:
    feeder = ""
    for simple in simples:
        step = programs.unwrap(simple.words)
        if not step and simple.words and (inside := _SUBSTITUTION.fullmatch(simple.words[-1])):
            # In `ids=$(gh api ...)` the work may be done inside.
            yield from ((max(rank, _CHORE_RANK), one) for rank, one in _ranked(shell_syntax.split(inside[1])))
        name = _PROGRAM.fullmatch(step[0]) if step else None
        if not name or name[1] in _SYNTAX:
            continue
        effect = programs.effect_of(step)
        rank = _RANKS[effect]
        if _CHORES.match(" ".join(step[:2])):
            rank = _CHORE_RANK
        elif simple.piped and feeder not in ("cat", "echo", "printf", "yes") and "xargs" not in simple.words:
            rank = _RANKS["filter"]  # it only reshapes what the step before it found
        feeder = name[1]
        yield rank, (name[1], *step[1:])


def _subcommand(program: str, arguments: tuple[str, ...]) -> list[str]:
    if program in _INTERPRETERS:
        script = next((word for word in arguments if word[:1] != "-" or word in ("-c", "-e", "-p", "-")), "")
        return [re.split(r"[/\\]", script)[-1]] if _SCRIPT.fullmatch(script) else []
    if programs.has_subcommands(program):
        words = programs.subcommands(arguments)
    elif programs.effect_of((program,)) == "unknown":
        words = list(arguments[:2])
    else:  # such as grep, whose first word is no subcommand
        return []
    runs_a_path = words[:1] == ["run"] and program in ("go", "cargo", "docker")
    depth = 2 if words and words[0] in _GROUPS and not runs_a_path else 1
    return list(takewhile(_SUBCOMMAND.fullmatch, words[:depth]))
