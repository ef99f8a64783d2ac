"""How the tests, the build and the linters stand at an answer."""

from itertools import pairwise
from typing import NamedTuple

from ctxprof.actions.arguments import file_name, is_prose
from ctxprof.actions.exit_status import vouched_for
from ctxprof.actions.output import exit_code, process_id
from ctxprof.actions.programs import effect_of
from ctxprof.actions.summaries import TAIL, error_line, green_summary, ran_no_test, red_summary, tally, tells_of_success
from ctxprof.audit.state.step import Program, Step
from ctxprof.audit.text import word_set
from ctxprof.audit.trouble import admits_trouble
from ctxprof.model.session import CheckKind

_SELECTS = word_set(
    "-k -m -t -g -E -R -run --grep --filter --lf --last-failed --deselect --ignore --testNamePattern --testPathPattern "
    "--testPathIgnorePatterns --onlyChanged --test --tests --skip --exclude -Dtest -DskipTests -short"
)
_EVERYTHING = word_set(". ... test tests spec src check run discover")
_NO_OUTPUT = ("", "(Bash completed with no output)", "(no output)", "(empty)")


class _CheckedPart(NamedTuple):
    """The part of a project that one program checks."""

    program: str
    paths: tuple[str, ...]
    filters: frozenset[str]

    def takes_in(self, other: "_CheckedPart") -> bool:
        has_its_paths = not self.paths or (other.paths and all(path.startswith(self.paths) for path in other.paths))
        return self.program == other.program and bool(has_its_paths) and self.filters <= other.filters


def is_a_run(step: Step, kind: CheckKind) -> bool:
    if not step.result or step.edits or (step.failure and step.failure.cause == "declined"):
        return False
    if kind == "lint" and any("tsc" in program for program in step.programs):  # a build that checks types
        return True
    return kind in step.checks or (kind == "build" and "test" in step.checks and step.worked)  # built, to be tested


def edits_code(step: Step) -> bool:
    action = step.action
    in_a_chain = action.kind == "change" and action.paths and any(effect_of(one) == "edit" for one in action.steps)
    return bool(action.kind in ("write", "edit") or in_a_chain) and not is_prose(step.call) and not step.call.failure


def selections(step: Step, kind: CheckKind) -> list[_CheckedPart]:
    return [_selection(program) for program in step.action.steps if effect_of(program) == kind]


def _selection(program: Program) -> _CheckedPart:
    paths, filters = [], set()
    for before, word in pairwise(program):
        if word.partition("=")[0] in _SELECTS or before in _SELECTS:
            filters.add(word)
        elif word[:1] != "-" and (before == "test" or "/" in word or "::" in word or "test" in word):
            paths.append(word.removesuffix("/...").rstrip("/").removeprefix("./"))
    return _CheckedPart(program[0], tuple(path for path in paths if path not in _EVERYTHING), frozenset(filters))


def is_narrowed(step: Step, kind: CheckKind) -> bool:
    own = selections(step, kind)
    return bool(own) and all(one.paths or one.filters for one in own)


def picks_tests(step: Step) -> bool:
    """It names files or tests. A folder may hold the whole suite."""
    own = selections(step, "test")
    return bool(own) and all(one.filters or any("." in file_name(path) for path in one.paths) for one in own)


def covers(later: Step, red: Step, kind: CheckKind) -> bool:
    """The later run passed, and took in what failed in the red one."""
    if not later.worked or kind not in later.checks or later.position < red.position:
        return False
    own, failed = selections(later, kind), selections(red, kind)
    is_a_task = all(effect_of((one.program,)) != kind for one in own) and not {one.program for one in own} & {
        one.program for one in failed
    }
    if is_a_task or not failed:  # a script, a hook or a tool stands for the project's whole check
        return not is_narrowed(later, kind) and not (_is_another_task(later, red) and counted(red).get("fail"))
    return any(one.takes_in(other) for one in own for other in failed) or 0 < _total(red) == _total(later)


def _is_another_task(one: Step, other: Step) -> bool:
    """As `yarn unit` is beside `yarn e2e`."""
    return any(a[0] == b[0] and a[:3] != b[:3] for a, b in zip(one.programs, other.programs, strict=False))


def counted(step: Step) -> dict[str, int]:
    """How many tests "pass" and "fail" in its summary."""
    return tally(f"{green_summary(step.result)} {red_summary(step.result)}") if step.result else {}


def _total(step: Step) -> int:
    return sum(counted(step).values())


def doubt_about(step: Step, kind: CheckKind) -> str:
    """Why a run that did not fail has yet not passed, to follow "Needs a test run" or the like."""
    assert step.result
    if process_id(step.ending):
        return f"that has ended: {step} was still going."
    if kind == "test" and ran_no_test(step.result):
        return f"in which tests ran: none did in {step}."
    command, output = step.action.command or "", step.output[-TAIL:]
    checking = [program for program in step.action.steps if effect_of(program) == kind] or step.programs
    is_stated = exit_code(step.ending) is not None or step.ending.is_error is not None
    exit_shows = vouched_for(command).issuperset(checking)
    if exit_shows and is_stated and command:
        return ""
    pairs = pairwise(step.action.steps)
    sifted = any(one in checking and _drops_failures(following, step.output) for one, following in pairs)
    summary = green_summary(step.result)
    if summary and not error_line(step.result) and (not sifted or "pass" in tally(summary)):
        return ""
    is_silent = output.strip() in _NO_OUTPUT and not sifted and ">" not in command.replace("2>&1", "")
    if kind != "test" and (is_silent or ((exit_shows or tells_of_success(output)) and not admits_trouble(output))):
        return ""
    return f"that shows its exit code or a summary: {step} shows neither."


def _drops_failures(step: Program, output: str) -> bool:
    """What is left after `grep ok`, or after `head` has had its fill, says nothing of the other lines."""
    if step[0] == "head":
        most = step[-1].lstrip("-n")
        return output.rstrip().count("\n") + 1 >= (int(most) if most.isdecimal() and len(most) < 9 else 10)
    said = " ".join(step).lower()
    return step[0] in ("grep", "rg") and "-v" not in step and "fail" not in said and "error" not in said
