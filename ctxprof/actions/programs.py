"""What common programs do. One that is not listed is of unknown kind, which no rule draws conclusions from."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from ctxprof.model.session import CheckKind

Effect = (
    CheckKind
    | Literal[
        "read",
        "search",
        "list",
        "fetch",
        "edit",  # changes the files that it names
        "change",
        "poll",
        "filter",  # reshapes text
        "quiet",  # prints nothing, or only what the command line says
        "unknown",
    ]
)

_PROGRAMS: dict[Effect, str] = {
    "read": "cat head tail nl sed bat less more Get-Content gc",
    "search": "grep egrep fgrep rg ag ack Select-String findstr",
    "list": "ls ll dir tree find fd wc stat file du diff cmp which pwd realpath readlink Get-ChildItem gci",
    "fetch": "curl",
    "filter": "sort uniq cut tr awk jq yq column paste tac rev fold tee Select-Object Out-String",
    "quiet": "echo printf true false : export set unset source . test [ [[ exit for done fi esac } "
    "Write-Output Write-Host",
    "poll": "sleep wait watch Start-Sleep",
    "change": "rm rmdir mv cp mkdir touch chmod chown ln patch apply_patch kill pkill killall truncate dd rsync scp "
    "unzip wget Remove-Item New-Item Copy-Item Move-Item Set-Content Add-Content Out-File",
    "test": "pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit ctest bats gotestsum",
    "build": "tsc tsgo gcc g++ clang clang++ javac rustc ninja webpack xcodebuild msbuild py_compile compileall",
    "lint": "mypy pyright basedpyright flake8 pylint eslint oxlint stylelint shellcheck golangci-lint staticcheck "
    "rubocop hadolint actionlint markdownlint yamllint ruff biome ty gosec",
}
_EFFECTS = {name: effect for effect, names in _PROGRAMS.items() for name in names.split()}

_SUBCOMMANDS: dict[str, dict[Effect, str]] = {
    "git": {
        "list": "status diff log show blame ls-files ls-tree rev-parse rev-list describe shortlog reflog merge-base",
        "search": "grep",
        "change": "add commit push pull fetch checkout switch restore reset revert merge rebase cherry-pick stash "
        "rm mv apply am clean clone init tag branch worktree remote config submodule",
    },
    "gh": {
        "fetch": "view diff",
        "list": "list",
        "poll": "checks watch",
        "change": "create edit merge close reopen comment review delete ready rerun checkout clone",
    },
    "docker": {"list": "ps images inspect", "build": "build", "poll": "logs", "change": "rm rmi stop start push pull"},
    "kubectl": {"list": "get describe", "poll": "logs wait", "change": "apply create delete patch scale"},
}
_BY_SUBCOMMAND = {
    program: {name: effect for effect, names in table.items() for name in names.split()}
    for program, table in _SUBCOMMANDS.items()
}
_BY_FIRST_OPTION: dict[tuple[str, ...], Effect] = {
    ("node", "--test"): "test",
    ("node", "--check"): "lint",
    ("bash", "-n"): "lint",
    ("command", "-v"): "list",
}
_GIT_LISTINGS = frozenset(("list", "show", "-l", "--list", "-a", "-r", "-v", "-vv", "--show-current", "--get"))

# These run a task, which is known by the words in its name: npm run test:unit, make lint, cargo build.
_RUNNER_NAMES = (
    "npm pnpm yarn bun deno make just task mise rake go cargo mix mvn mvnw gradle gradlew dotnet swift zig bazel "
    "flutter dart composer pip pip3 uv poetry hatch pdm brew apt apt-get gem bundle playwright turbo nx next vite"
)
_RUNNERS = frozenset(_RUNNER_NAMES.split())
_TASK_WORDS: dict[Effect, str] = {  # a task with words of several rows belongs to the first
    "change": "install uninstall add remove update upgrade sync tidy init publish deploy release clean fix fmt format "
    "generate migrate get",
    "unknown": "watch dev serve start",
    "test": "test tests spec e2e nextest verify",
    "lint": "lint vet clippy check typecheck analyze credo dialyzer",
    "build": "build compile package assemble",
}
_TASKS = [(effect, frozenset(words.split())) for effect, words in _TASK_WORDS.items()]
_FORMATTERS = frozenset(("black", "isort", "rustfmt", "prettier", "gofmt", "goimports", "clang-format"))
_REWRITES_UNASKED = frozenset(("black", "isort", "rustfmt"))
_REWRITE_FLAGS = frozenset(("--fix", "--write", "--apply", "--update-snapshots", "--updateSnapshot"))
_CHECK_FLAGS = frozenset(("--check", "--check-only", "--check-formatted", "--diff", "--dry-run"))
_INFO_FLAGS = frozenset(("--version", "--help", "--collect-only", "--watch"))
_OPTIONS_WITH_VALUE = frozenset(
    ("-C", "-c", "-R", "-n", "-f", "-w", "--prefix", "--filter", "--dir", "--cwd", "--repo", "--with", "--python")
) | frozenset(("-u", "--project", "--directory", "--extra", "--group", "--package", "--from", "--workspace"))
_SENDS_DATA = re.compile(r"-[a-zA-Z]{0,4}[dFT]$|--(?:data|form|json|upload)|(?:-X)?(?:POST|PUT|PATCH|DELETE)$")
_IN_PLACE = re.compile(r"-[nprE0]{0,4}i|--in-place")

_WRAPPERS = frozenset(
    ("sudo", "env", "time", "nohup", "nice", "timeout", "xargs", "npx", "bunx", "uvx", "exec")
) | frozenset(("if", "then", "else", "elif", "while", "until", "do", "!", "{"))
_WRAPPING_SUBCOMMANDS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm"), "run"),
    **dict.fromkeys(("bundle", "pnpm", "npm", "yarn", "mise"), "exec"),
}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
PYTHON = re.compile(r"py(?:thon[\d.]*)?$")
_NAME_PARTS = re.compile(r"[-_:.]")


def unwrap(words: Sequence[str]) -> tuple[str, ...]:
    """The program's bare name and its arguments, without variables and launchers: `CI=1 uv run pytest` is `pytest`."""
    position, wrapped = 0, False
    while position < len(words):
        word = words[position]
        following = words[position + 1] if position + 1 < len(words) else ""
        name = word if word.isalpha() else word.rpartition("/")[2].rpartition("\\")[2].removesuffix(".exe")
        if "=" in word and _ASSIGNMENT.match(word):
            position += 1
        elif wrapped and word[:1] in "-0123456789":
            position += 2 if word in _OPTIONS_WITH_VALUE else 1
        elif name in _WRAPPERS:
            position, wrapped = position + 1, True
        elif _WRAPPING_SUBCOMMANDS.get(name) == following or (following == "-m" and PYTHON.match(name)):
            position, wrapped = position + 2, True
        else:
            return (name, *words[position + 1 :])
    return ()


@lru_cache(maxsize=256)  # a command's kind, its name and its family each ask
def effect_of(words: tuple[str, ...]) -> Effect:
    """What an unwrapped command does."""
    if not words:
        return "quiet"
    program, arguments = words[0], words[1:]
    if program in _BY_SUBCOMMAND:
        return _subcommand_effect(program, arguments)
    if program in ("sed", "perl") and any(map(_IN_PLACE.match, arguments)):
        return "edit"
    if program in _FORMATTERS or words[:2] == ("ruff", "format"):
        return _formatter_effect(program, arguments)
    effect = _task_effect(program, arguments) if program in _RUNNERS else _EFFECTS.get(program, "unknown")
    if effect in ("test", "build", "lint"):
        return _check_effect(effect, arguments)
    return _effect_of_options(program, arguments) or _BY_FIRST_OPTION.get(words[:2], effect)


def _formatter_effect(program: str, arguments: tuple[str, ...]) -> Effect:
    rewrites = program in _REWRITES_UNASKED or not {"format", "-w", "-i", "--write"}.isdisjoint(arguments)
    return "edit" if rewrites and _CHECK_FLAGS.isdisjoint(arguments) else "lint"


def _check_effect(usual: Effect, arguments: tuple[str, ...]) -> Effect:
    if not _REWRITE_FLAGS.isdisjoint(arguments):
        return "change"
    return usual if _INFO_FLAGS.isdisjoint(arguments) else "unknown"


def _effect_of_options(program: str, arguments: tuple[str, ...]) -> Effect | None:
    """Of a program that only looks, unless it is told otherwise."""
    if program == "curl" and any(map(_SENDS_DATA.match, arguments)):
        return "change"
    if program == "find" and not {"-delete", "-exec", "-execdir"}.isdisjoint(arguments):
        return "change" if "-delete" in arguments or "rm" in arguments else "unknown"
    if program == "tail" and not {"-f", "-F"}.isdisjoint(arguments):
        return "poll"
    return None


def has_subcommands(program: str) -> bool:
    return program in _RUNNERS or program in _BY_SUBCOMMAND or program in ("ruff", "biome", "golangci-lint")


def _subcommand_effect(program: str, arguments: tuple[str, ...]) -> Effect:
    names = subcommands(arguments)
    if program == "gh":  # it names the thing first: gh pr view
        names = names[1:]
    name = names[0] if names else ""
    effect = _BY_SUBCOMMAND[program].get(name, "unknown")
    if program == "git" and name in ("branch", "tag", "remote", "stash", "worktree", "config"):
        rest = arguments[arguments.index(name) + 1 :]
        if (rest[0] in _GIT_LISTINGS and (name, rest[0]) != ("tag", "-a")) if rest else name != "stash":
            return "list"
    return effect


def _task_effect(program: str, arguments: tuple[str, ...]) -> Effect:
    names = subcommands(arguments)
    if names[:1] in (["run"], ["run-script"], ["mod"], ["pip"]):
        if names[0] == "run" and program in ("go", "cargo", "dotnet", "swift", "deno"):
            return "unknown"  # the user's own program
        names = names[1:]
    if not names:
        return "build" if program == "make" else "unknown"
    if names[0] in ("i", "ci") and program in ("npm", "pnpm"):
        return "change"
    if _EFFECTS.get(names[0]) in ("test", "build", "lint"):  # yarn jest
        return _EFFECTS[names[0]]
    if program in ("mvn", "mvnw", "gradle", "gradlew", "make"):  # these take several tasks: mvn clean test
        names = [name for name in names if name != "clean"] or names
    parts = set(_NAME_PARTS.split(names[0]))
    effect: Effect = next((effect for effect, words in _TASKS if words & parts), "unknown")
    only_checks = "check" in parts or not _CHECK_FLAGS.isdisjoint(arguments)
    return "lint" if only_checks and parts & {"fmt", "format"} else effect


def subcommands(arguments: tuple[str, ...]) -> list[str]:
    """The first few arguments that are not options or their values."""
    head = arguments[:8]
    return [
        word
        for before, word in zip(("", *head), head, strict=False)
        if word[:1] not in "-+" and "=" not in word and before not in _OPTIONS_WITH_VALUE
    ]
