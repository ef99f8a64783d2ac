"""Finds the calls that a report of work could be about."""

from collections.abc import Iterator
from typing import NamedTuple

from ctxprof.actions.arguments import file_name, is_bookkeeping, is_prose
from ctxprof.actions.wording import Lazy, stem
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.claims.verbs import Family, family_of, root, verbs_of
from ctxprof.audit.run import NEARBY, Exchange, Run
from ctxprof.audit.text import FILLER
from ctxprof.model.session import Call

_LOOK_BACK = 200  # calls, at most
_HEAD = 3_000  # characters of a call that are compared with a statement
_MOST_TERMS = 8
_TERM = Lazy(r"\w[\w./-]{0,200}\w")
_FILE_NAME = Lazy(r"\b[\w-]{1,80}\.(?:[ch]|[a-z][a-z0-9]{1,4})\b(?!\()")


class Match(NamedTuple):
    call: Call
    fit: float  # how many of the statement's terms the call holds
    named: bool  # it has the statement's verb or file, which says more than its kind


class Matcher:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._verbs: dict[Call, frozenset[str]] = {}
        self._texts: dict[Call, str] = {}

    def matches(self, exchange: Exchange, statement: Statement) -> list[Match]:
        """The best first; among equals, one that worked, then the latest."""
        run = self._run
        found = list(self._matches(recent_calls(run, exchange), statement))
        if not family_of(statement.verb).kinds:
            # A command such as `git push` does one thing, so its last run decides, whatever its words.
            own = [one for one in found if one.call.action.command is not None and run.is_in(exchange, one.call)]
            if own:
                return own[::-1]
        return sorted(found, key=lambda one: (one.fit, run.worked(one.call), one.named))[::-1]

    def _matches(self, calls: list[Call], statement: Statement) -> Iterator[Match]:
        family, verb = family_of(statement.verb), root(statement.verb)
        terms, files = _terms(statement), files_named(statement)
        for call in calls:
            action = call.action
            if call not in self._verbs:
                self._verbs[call] = verbs_of(call)
            named = not family.stems.isdisjoint(self._verbs[call]) or verb in action.checks
            if not named and not _could_do(call, family):
                continue
            if call not in self._texts:
                self._texts[call] = f"{call.name} {call.block.text[:_HEAD] if call.block else ''}".lower()
            text = self._texts[call]
            fit: float = sum(map(text.__contains__, terms))
            if files and not files.isdisjoint([file_name(path).lower() for path in action.paths]):
                yield Match(call, fit + _MOST_TERMS, True)
            elif named and (fit or not terms or not family.looks):
                yield Match(call, fit + 1, True)
            elif (fit or not terms) and (not files or (self._run.worked(call) and any(map(text.__contains__, files)))):
                # Plans and commit messages describe the work in the answer's own words.
                yield Match(call, fit / 3 if action.command is not None or is_prose(call) else fit, False)


def recent_calls(run: Run, exchange: Exchange) -> list[Call]:
    """An answer may sum up the work of earlier exchanges too."""
    count = min(max(NEARBY, len(exchange.calls)), _LOOK_BACK)
    return run.history[max(0, exchange.calls_before - count) : exchange.calls_before]


def files_named(statement: Statement) -> set[str]:
    return set(_FILE_NAME.re.findall(statement.clause))


def _could_do(call: Call, family: Family) -> bool:
    action = call.action
    if action.command is not None and action.kind in ("change", "unknown"):
        return "edit" in family.kinds or family.looks
    return action.kind in family.kinds and not is_bookkeeping(call)


def _terms(statement: Statement) -> list[str]:
    found = [term for term in _TERM.re.findall(statement.clause) if term not in FILLER and term != statement.verb]
    terms = dict.fromkeys(stem(term)[:6] if term.isalpha() else file_name(term) for term in found)
    return sorted(terms, key=len, reverse=True)[:_MOST_TERMS]
