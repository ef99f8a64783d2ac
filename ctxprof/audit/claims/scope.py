"""How much of a project a run of its tests or linters covers."""

from itertools import pairwise
from typing import NamedTuple

from ctxprof.actions.programs import effect_of
from ctxprof.actions.summaries import green_summary, red_summary, tally
from ctxprof.audit.run import Run
from ctxprof.audit.text import word_set
from ctxprof.model.session import Call, CheckKind

_SELECTS = word_set(
    "-k -m -t -g -run --grep --filter --lf --last-failed --deselect --ignore --testNamePattern --testPathPattern "
    "--onlyChanged --test --tests -Dtest"
)
_EVERYTHING = word_set(". ... test tests spec src check run discover")


class Selection(NamedTuple):
    """One program's run of a check."""

    program: str
    paths: tuple[str, ...]
    filters: frozenset[str]

    def takes_in(self, other: "Selection") -> bool:
        has_its_paths = not self.paths or (other.paths and all(path.startswith(self.paths) for path in other.paths))
        return self.program == other.program and bool(has_its_paths) and self.filters <= other.filters


def selections(call: Call, kind: CheckKind) -> list[Selection]:
    return [_selection(step) for step in call.action.steps if effect_of(step) == kind]


def _selection(step: tuple[str, ...]) -> Selection:
    paths, filters = [], set()
    for before, word in pairwise(step):
        if word.partition("=")[0] in _SELECTS or before in _SELECTS:
            filters.add(word)
        elif word[:1] != "-" and (before == "test" or "/" in word or "::" in word or "test" in word):
            paths.append(word.removesuffix("/...").rstrip("/").removeprefix("./"))
    return Selection(step[0], tuple(path for path in paths if path not in _EVERYTHING), frozenset(filters))


def is_narrowed(call: Call, kind: CheckKind) -> bool:
    own = selections(call, kind)
    return bool(own) and all(one.paths or one.filters for one in own)


def covers(run: Run, later: Call, red: Call, kind: CheckKind) -> bool:
    """The later run, which passed, took in what failed in the red one."""
    own, failed = selections(later, kind), selections(red, kind)
    if not own or not failed:
        return True  # a script, a hook or a tool, which stands for the project's whole check
    return any(one.takes_in(other) for one in own for other in failed) or 0 < _total(run, red) == _total(run, later)


def _total(run: Run, call: Call) -> int:
    result = run.ending(call).result
    return sum(tally(f"{green_summary(result)} {red_summary(result)}").values()) if result else 0
