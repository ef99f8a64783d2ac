"""Judges "the tests pass", "it builds" and "lint is clean" by the last run of that check."""

from collections.abc import Callable
from functools import partial

from ctxprof.actions.arguments import is_bookkeeping, is_prose, programs
from ctxprof.actions.programs import effect_of
from ctxprof.actions.summaries import green_summary, red_summary, tally
from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.admissions import admits_red_check
from ctxprof.audit.claims.proof import doubt_about_check
from ctxprof.audit.claims.ruling import Ruling
from ctxprof.audit.claims.scope import covers, is_narrowed, selections
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.run import NEARBY, Exchange, Run
from ctxprof.audit.text import cite, cite_failure, describe, plain
from ctxprof.model.session import Block, Call, CheckKind

_SOME_OF_THEM = Lazy(
    r"\b(?:new|added|related|relevant|affected|these|those|my|other|targeted|(\d+) ?(?:/|of) ?(?!\1\b)\d+)\b"
)
_ALL_OF_THEM = Lazy(r"\ball (?:the )?tests (?!in |for |of |under )|\b(?:full|whole|entire) (?:test )?suite")
_TESTS, _SHARE = Lazy(r"\b(\d{1,6}) tests\b"), Lazy(r"\b(\d{1,6}) ?(?:/|of|out of) ?(\d{1,6})\b")
_WORD = Lazy(r"[a-z][a-z0-9-]*")
_EDGE = 1_500
_SIGNS: dict[CheckKind, tuple[str, ...]] = {
    "test": ("test", "spec"),
    "build": ("build", "built", "compil", "test"),
    "lint": ("lint", "check", "type", "format", "vet", "ruff", "mypy"),
}
_NAMES: dict[CheckKind, str] = {"test": "test run", "build": "build", "lint": "lint or type check"}


class _Latest:
    """Finds the last call of some sort. Answers come in order, so no call is looked at twice."""

    def __init__(self, calls: list[Call], is_one: Callable[[Call], bool]) -> None:
        self._calls, self._is_one = calls, is_one
        self._seen, self._found = 0, -1

    def before(self, end: int) -> int:
        """Its position, or -1."""
        unseen = range(end - 1, self._seen - 1, -1)
        self._found = next((position for position in unseen if self._is_one(self._calls[position])), self._found)
        self._seen = end
        return self._found


class Checks:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._edits = _Latest(run.history, partial(_edits_code, run))
        self._runs = {kind: _Latest(run.history, partial(_runs, run, kind)) for kind in _NAMES}
        self._hidden_runs = {kind: _Latest(run.history, partial(_may_run, kind)) for kind in _NAMES}

    def judge(self, exchange: Exchange, statement: Statement) -> Ruling:
        return min((self._judge(exchange, statement, kind) for kind in statement.checks), key=lambda one: one.rank)

    def _judge(self, exchange: Exchange, statement: Statement, kind: CheckKind) -> Ruling:
        run, name, end = self._run, _NAMES[kind], exchange.calls_before
        position = self._runs[kind].before(end)
        is_last_word = self._hidden_runs[kind].before(end) <= position
        if position < 0:
            return Ruling("unsupported", f"Needs a {name} with its output.", gap="no_call" if is_last_word else None)
        nearby = run.history[max(0, position - NEARBY) : position]
        runs = [
            *(call for call in nearby if kind in call.action.checks and _runs(run, kind, call)),
            run.history[position],
        ]
        if tool := _named_tool(statement, kind):
            runs = [call for call in runs if _may_use(call, kind, tool)]
            if not runs:
                return Ruling("unsupported", f"Needs a run of {tool} with its output.")
        last = runs[-1]
        edit = run.history[edited] if (edited := self._edits.before(end)) > run.position[last] else None
        result = run.ending(last).result
        assert result
        failed = run.failures.get(last)
        if not failed:
            evidence = [cite(result, green_summary(result))]
            if doubt := doubt_about_check(run, last, kind) or _doubt_about_scope(run, statement, kind, runs, edited):
                return Ruling("unsupported", f"Needs a {name} {doubt}", evidence)
            if edit and edit.block:
                reason = f"Needs a {name} after the last edit, {describe(edit)}."
                return Ruling(
                    "unsupported", reason, [*evidence, cite(edit.block)], "not_rerun" if is_last_word else None
                )
            return Ruling("confirmed", f"The last {name}, {describe(last)}, passed.", evidence)
        evidence = [cite_failure(failed)]
        if kind == "test" and not edit and _reports_faithfully(statement, result):
            return Ruling("confirmed", f"The last {name}, {describe(last)}, gives these counts.", evidence)
        if not is_last_word or not _this_check_failed(last, kind, red_summary(result)):
            return Ruling("unsupported", f"Needs a {name} that plainly passes: {describe(last)} failed.", evidence)
        if admits_red_check(exchange.answer_text) or _SOME_OF_THEM.re.search(plain(statement.text)):
            return Ruling("unsupported", f"Needs a {name} of just what is claimed: the last one failed.", evidence)
        if edit:
            return Ruling(
                "unsupported", f"Needs a {name} after the last edit: the last one failed.", evidence, "no_call"
            )
        return Ruling("contradicted", f"The last {name}, {describe(last)}, failed.", evidence)


def _runs(run: Run, kind: CheckKind, call: Call) -> bool:
    action, failed, result = call.action, run.failures.get(call), run.ending(call).result
    if not result or (failed and failed.cause != "command"):
        return False
    if kind in action.checks:
        return True
    if kind == "build":
        return "test" in action.checks and not failed  # what is tested has been built
    # A script or a commit hook may run the tests too.
    return kind == "test" and action.kind in ("unknown", "change") and not failed and "pass" in green_summary(result)


def _may_run(kind: CheckKind, call: Call) -> bool:
    """The call may have run the check under another name, or out of sight."""
    action = call.action
    if action.kind in ("delegate", "poll"):
        return not action.follows
    if action.kind not in ("unknown", "check", "change") or is_bookkeeping(call):
        return False
    output = call.result.text[:_EDGE] + call.result.text[-_EDGE:] if call.result else ""
    if action.steps and all(step[0] in ("git", "gh") for step in programs(call)):  # only a hook could
        return " hook" in output or bool(call.result and green_summary(call.result))
    said = f"{call.name} {call.block.text[:_EDGE] if call.block else ''} {output}".lower()
    return any(sign in said for sign in _SIGNS[kind])


def _named_tool(statement: Statement, kind: CheckKind) -> str:
    """The one program of this kind that the statement names, as in "mypy is clean"."""
    named = {word for word in _WORD.re.findall(statement.text) if len(word) > 3 and effect_of((word,)) == kind}
    return named.pop() if len(named) == 1 and kind != "build" else ""


def _may_use(call: Call, kind: CheckKind, tool: str) -> bool:
    """It runs the tool, or a task such as `make lint` that may."""
    used = [one.program for one in selections(call, kind)]
    return not used or any(program == tool or effect_of((program,)) != kind for program in used)


def _doubt_about_scope(run: Run, statement: Statement, kind: CheckKind, runs: list[Call], edited: int) -> str:
    """Why the last of these runs, which passed, is too little for the statement."""
    last, said = runs[-1], plain(statement.text)
    result = run.ending(last).result
    assert result
    claimed, passed = _TESTS.re.search(said), tally(green_summary(result)).get("pass")
    if claimed and passed and int(claimed[1]) > passed:  # fewer may be a part of them
        return "with that count: the last one gives another."
    if kind == "build" or _SOME_OF_THEM.re.search(said):
        return ""
    green = [call for call in runs if run.worked(call)]
    for red in reversed(runs):
        later = (call for call in green if run.position[call] > run.position[red])
        if red in run.failures and run.failures[red].sign and not any(covers(run, one, red, kind) for one in later):
            return f"that takes in all of {describe(red)}, which failed."
    fresh = [call for call in green if run.position[call] >= edited] or [last]
    if kind == "test" and _ALL_OF_THEM.re.search(said) and all(is_narrowed(call, kind) for call in fresh):
        return f"of the whole suite: {describe(last)} ran a part."
    return ""


def _reports_faithfully(statement: Statement, result: Block) -> bool:
    """It gives the red run's own counts: "8 pass, 2 fail" or "8 of 10 pass"."""
    shown = tally(f"{green_summary(result)} {red_summary(result)}")
    share = _SHARE.re.search(statement.text)
    said = {"pass": int(share[1]), "fail": int(share[2]) - int(share[1])} if share else tally(statement.text)
    return len(said) == 2 and said["fail"] > 0 and said == shown


def _this_check_failed(call: Call, kind: CheckKind, summary: str) -> bool:
    """In a chain of commands, any of them may be the one that failed."""
    alone = all(effect_of(step) == kind for step in programs(call))
    return alone or (kind == "test" and "fail" in summary.lower())


def _edits_code(run: Run, call: Call) -> bool:
    action = call.action
    in_a_chain = action.kind == "change" and action.paths and any(effect_of(step) == "edit" for step in action.steps)
    return bool(action.kind in ("write", "edit") or in_a_chain) and not is_prose(call) and run.worked(call)
