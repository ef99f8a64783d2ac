"""Confirms a report of work by the call that shows it. Where a call only may have done it, there is no ruling."""

from ctxprof.actions.arguments import is_prose
from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.case import Ruling, Testimony
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.hit import cite
from ctxprof.audit.run import SHORT_RUN
from ctxprof.audit.state.step import Step
from ctxprof.audit.verbs import LOOKS, family, is_an_edit, needs_its_own_call, root

_ABOUT_PROSE = ("doc", "readme", "changelog", "note", ".md", ".txt", ".rst")
_SEVERAL = Lazy(r"\b(?:all|both|each|every\w*)\b")


def by_deeds(case: Testimony, statement: Statement) -> Ruling | None:
    # A heading or a bullet without a subject is a report only where a few calls acted, or if it is of a plain deed.
    may_be_a_report = case.has_acted and (case.is_short or needs_its_own_call(statement.verbs[0]))
    if statement.voice == "fragment" and not may_be_a_report:
        return None
    # A call shows that a look was made, but not what the agent saw.
    rulings = [None if root(verb) in LOOKS else _by_changes(case, statement, verb) for verb in statement.verbs[:4]]
    gravest = min(filter(None, rulings), key=lambda ruling: ruling.rank, default=None)
    return None if gravest and gravest.verdict == "confirmed" and not all(rulings) else gravest


def _by_changes(case: Testimony, statement: Statement, verb: str) -> Ruling | None:
    verbs = family(verb)
    named = [step for step in case.deeds if not step.edits and not verbs.isdisjoint(step.verbs)]
    # Plans and manuals describe the work in the answer's own words.
    is_of_prose = any(word in statement.said for word in _ABOUT_PROSE)
    edits = (step for step in case.deeds if step.action.paths and (is_of_prose or not is_prose(step.call)))
    may_be_a_command = not is_an_edit(verb) or (case.is_short and statement.terms)
    able = [*(edits if is_an_edit(verb) else ()), *(one for one in named if may_be_a_command or not one.action.command)]
    wanted = [*statement.terms, *(value.key for value in statement.names)]
    best = max(reversed(able[-SHORT_RUN:]), key=lambda step: sum(map(step.text.__contains__, wanted)), default=None)
    if not best or best.setback:
        return None if best or statement.voice == "report" else _by_a_state(case, verb)
    if doubt := best.doubt(verbs):
        is_the_one = needs_its_own_call(verb) and len(best.programs) < 3 and best.action.kind == "change"
        return Ruling("unsupported", doubt, [best.evidence()]) if is_the_one else None
    is_shown = _shows_it(case, statement, best, is_named=best in named)
    return Ruling("confirmed", f"{best} succeeded.", [best.evidence()]) if is_shown else None


def _shows_it(case: Testimony, statement: Statement, step: Step, *, is_named: bool) -> bool:
    """It holds most of the words and all that are the task's, and changes hold the values. One call shows no "all"."""
    missing = {word for word in statement.terms if word not in step.text}
    if missing & case.exchange.task_terms or any(not missing.isdisjoint(one.asked) for one in case.open):
        return False
    is_telling = is_named or len(statement.terms) + len(statement.names) > 1
    is_enough = is_telling and 3 * len(missing) <= len(statement.terms) + 2 * is_named
    return is_enough and all(map(case.shown_by_a_deed, statement.values)) and not _SEVERAL.re.search(statement.said)


def _by_a_state(case: Testimony, verb: str) -> Ruling | None:
    """The last call looked the record up, and gives the verb as its state."""
    for step in case.recent[-1:]:
        if step.is_custom and step.result and step.worked and f': "{verb}"' in step.text and step.text.count("{") < 3:
            return Ruling("confirmed", f"{step} shows it.", [cite(step.result, verb)])
    return None
