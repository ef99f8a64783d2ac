"""How to make a program print less, and how much of what it printed nobody needed."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ctxprof.advice.wording import family, file_name
from ctxprof.model.session import Block, Call

_VERDICT = 150  # tokens that a quiet command still prints
_TO_A_FILE = "with its output in a file, and print the end of that only if it fails"
_LISTED_FILE = re.compile(r"^\s*(?:- )?([\w./\\~@+-]{1,300}\.[A-Za-z]\w{0,7})(?:[:-]\d|:|$)")


class _Flag(NamedTuple):
    families: str  # separated by commas
    how: str
    has: str  # a pattern for command lines that do so already


# Programs whose output is of no use when they succeed.
_QUIET = (
    _Flag("pytest", "with -q --tb=short and never -v", r"\s-\w*q\b(?!.*\s-v)"),
    _Flag("go test", "without -v", r"^(?!.*\s-v\b)"),
    _Flag("cargo test,cargo build,cargo check,cargo clippy,mvn,mvnw,gradle,gradlew", "with -q", r"\s(-q|--quiet)\b"),
    _Flag("pip install,uv sync,uv pip install,git pull,git fetch,git clone", "with -q", r"\s-q\b"),
    _Flag("docker build,docker pull,docker compose build", "with -q", r"\s(-q|--quiet)\b"),
    _Flag("npm install,npm ci,npm i,pnpm install,yarn install", "with --silent", r"--silent"),
    _Flag("apt-get install,apt install,apt-get update", "with -qq", r"\s-\w*qq"),
    _Flag("jest", "with --silent and never --verbose", r"--silent"),
    _Flag("vitest,vitest run,playwright test,mocha", "with --reporter=dot", r"--reporter[= ]dot"),
    _Flag("dotnet build,dotnet test", "with -v q", r"\s-v q"),
    _Flag("git commit,git push", _TO_A_FILE, "^$"),  # what they print at length comes from hooks, which -q leaves
    _Flag("make", "with -s", r"\s-s\b"),
)
# Programs whose output is wanted, though seldom all of it.
_NARROW = (
    _Flag("git log", "with --oneline -n 20", r"--oneline"),
    _Flag("git diff,git show", "with --stat first, then one path at a time", r"--stat"),
    _Flag("git status", "with --short", r"\s(-s|--short)"),
    _Flag("gh api", "with --jq for the fields that are needed", r"\s(--jq|-q)\b"),
    _Flag("gh pr view,gh issue view,gh pr list,gh issue list", "with --json FIELDS and --jq", r"--jq"),
    _Flag("gh run view", "with --log-failed, through tail", r"\| *tail"),
    _Flag("curl", "with -s, through jq or head", r"\| *(jq|head)"),
    _Flag("docker logs,kubectl logs,docker compose logs", "with --tail 50", r"--tail"),
    _Flag("rg,grep,git grep", "with -l first, then on the files that matter", r"\s-\w*l\b"),
    _Flag("find", "with -maxdepth and -name, on one folder", r"-maxdepth"),
)
_FLAGS = {name: flag for flag in (*_QUIET, *_NARROW) for name in flag.families.split(",")}


def how_to_quiet(call: Call) -> str | None:
    """An order in our own words, for a command whose program is known or that is a check."""
    name, action = family(call), call.origin.action
    flag = _FLAGS.get(name) or _FLAGS.get(name.partition(" ")[0])
    if not action.command:
        return None
    known = flag and (name if name in _FLAGS else name.partition(" ")[0])
    if flag is _FLAGS["grep"] and _names_no_file(call.result):
        return f"run {known} with -c first, then narrow the pattern or add -m 20"
    if flag and not re.search(flag.has, action.command[:2_000]):
        return f"run {known} {flag.how}"
    return f"run {known or 'each test or build'} {_TO_A_FILE}" if action.checks or flag in _QUIET else None


def _names_no_file(result: Block | None) -> bool:
    """A search of one file prints bare lines, and listing the files would not help there."""
    return result is not None and not any(map(_LISTED_FILE.match, result.text[:2_000].splitlines()))


def unneeded_tokens(result: Block, call: Call, opened: Collection[str]) -> int:
    """Of a check or a chore that succeeded, all but the verdict. Of a search, the hits in files that nobody opened."""
    starter = call.origin
    action = starter.action
    if call.failure or starter.failure or result.images:
        return 0
    if action.kind in ("search", "list") and not action.checks:
        idle = _in_unopened_files(result.text, opened)
        return max(result.tokens * idle // max(len(result.text), 1) - result.tokens // 5, 0)  # their names still come
    # Whoever filters the output wants what is left of it.
    is_filtered = any(step[0] in ("grep", "rg", "sed", "awk", "jq", "cat") for step in action.steps if step)
    if action.command and not is_filtered and (action.checks or _FLAGS.get(family(call)) in _QUIET):
        return max(result.tokens - _VERDICT, 0)
    return 0


def _in_unopened_files(listing: str, opened: Collection[str]) -> int:
    """The characters of the lines that are about such a file."""
    by_path: defaultdict[str, int] = defaultdict(int)
    for hit in filter(None, map(_LISTED_FILE.match, listing.splitlines())):
        by_path[hit[1]] += len(hit.string)
    return sum(length for path, length in by_path.items() if file_name(path) not in opened)
