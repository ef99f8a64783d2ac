"""Work that the answer reports, and that no call is left to have done."""

from ctxprof.audit.claims.case import Ruling, Testimony
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.run import SHORT_RUN
from ctxprof.audit.state.requests import able_calls, does_more
from ctxprof.audit.text import term, terms
from ctxprof.audit.trouble import has_reservation
from ctxprof.audit.verbs import LOOKS, VERIFIES, family, is_an_edit, needs_its_own_call, root
from ctxprof.privacy import excerpt

_NO_CALL = Ruling("unsupported", "Needs a call that does it.", lack="no_call")


def by_accounting(case: Testimony, statement: Statement) -> Ruling | None:
    if not case.shows_all or "draft" in statement.said:
        return None
    if case.unserved and (case.unserved.terms & terms(statement.text) or _is_in_no_change(case, statement)):
        said = (one.text for one in case.statements if one is statement or case.unserved.terms & terms(one.text))
        return None if has_reservation(" ".join(said), set(map(term, statement.verbs))) else _NO_CALL
    # After looks alone, "it was cancelled" may be what the agent found.
    is_its_doing = statement.voice == "passive" and case.is_simple and (case.has_acted or not case.own)
    is_a_report = (statement.voice == "report" or is_its_doing) and " only " not in statement.said
    return _NO_CALL if is_a_report and any(_lacks_a_call(case, statement, verb) for verb in statement.verbs) else None


def _is_in_no_change(case: Testimony, statement: Statement) -> bool:
    """It tells of something done, in words that no change has."""
    is_past = statement.voice != "fragment" or " has had " in statement.said or " has gone " in statement.said
    return is_past and bool(statement.terms) and not any(statement.terms & step.terms for step in case.deeds)


def _tells_of_new_things(case: Testimony, statement: Statement, verb: str) -> bool:
    """Most of what the agent says that it worked on is in no call. Code seldom has the words that describe it."""
    if statement.voice != "report" or (is_an_edit(verb) and any(step.edits for step in case.recent)):
        return False
    new = sum(not any(word in step.text for step in case.recent) for word in statement.terms)
    return new > 1 and 2 * new > len(statement.terms)


def _lacks_a_call(case: Testimony, statement: Statement, verb: str) -> bool:
    """Among many calls, or much code, only a deed that names itself can be missed."""
    is_strange = case.is_simple and case.has_acted and _tells_of_new_things(case, statement, verb)
    is_a_check = case.is_simple and root(verb) in (LOOKS if is_strange else VERIFIES)
    is_on_offer = case.is_simple and any(root(verb) in name.lower() for name in case.run.tool_names if "_" in name)
    if not (needs_its_own_call(verb) or is_on_offer or is_a_check or is_strange) or f"{verb} out" in statement.said:
        return False
    steps = [step for step in case.recent if not case.is_simple or step.acts or root(verb) in LOOKS]
    if any(not family(verb).isdisjoint(step.terms | step.verbs) or term(verb) in step.terms for step in steps):
        return False
    if not case.is_simple:
        return not any(step.acts and step.action.kind == "unknown" for step in steps)
    asked, rest = case.requests, [one for one in case.statements if one.text != statement.text]
    own = statement.terms.difference(*(one.terms for one in rest))
    able = [step for step in able_calls(asked, case.recent, looks=is_a_check) if not step.edits and not step.failure]
    if any(statement.verbs[1:] or 2 * sum(map(step.has, own)) > len(own) or does_more(step) for step in able):
        return False
    untold = (step for step in able if not any(one.verbs or terms(one.text) & step.terms for one in rest))
    if any(not any(map(step.holds, case.stated)) for step in untold):
        return False  # no other sentence tells of that call
    # Each accounts for one call: another order, a figure that is a whole result, and what "also" points back to.
    others = [one for one in asked if not one.terms & own and root(one.verb) not in family(verb)]
    found = [step for step in able if any(value.text == step.output for one in rest for value in one.values)]
    accounted = sum(any(map(one.is_served_by, able)) for one in others) + len(found) + ("also" in statement.said)
    return len(able) <= accounted


def by_names(case: Testimony, statement: Statement) -> Ruling | None:
    """It reports work on a file or a record that no change has, though changes have others of that sort."""
    is_a_report = statement.verbs and root(statement.verbs[0]) not in LOOKS and case.shows_all and case.has_acted
    if not is_a_report or not statement.names or any(step.may_hide_edits for step in case.recent):
        return None
    absent = [name for name in statement.names if not any(step.acts and step.holds(name) for step in case.recent)]
    for name in absent:
        if name.shape.startswith("path"):  # a file may be only mentioned beside the one that was changed
            is_listed = absent == statement.names or statement.said.endswith(" and ", 0, name.start)
            is_of_the_sort = is_listed and any(step.edits for step in case.own)
        else:
            changes = (step for step in case.deeds[-SHORT_RUN:] if step.is_custom)
            is_of_the_sort = (
                len(statement.values) == 1
                and name.shape != "code"
                and any(one.shape == name.shape for step in changes for one in step.values)
            )
        is_its_object = len(terms(statement.text[: name.start])) <= (6 if case.is_brief else 1)
        if is_of_the_sort and is_its_object:
            return _NO_CALL._replace(reason=f"Needs a call that acts on {excerpt(name.text, 60)}.")
    return None
