"""Judges a report of work by the calls that it shares its words and values with.

Where calls may have done it but do not show it, rules cannot tell, and there is no ruling.
"""

from ctxprof.actions.arguments import file_name, is_prose
from ctxprof.actions.wording import Lazy, stem, tool_words
from ctxprof.audit.claims.case import Ruling, Testimony
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.hit import cite
from ctxprof.audit.run import SHORT_RUN
from ctxprof.audit.state.step import Step
from ctxprof.audit.text import term, terms
from ctxprof.audit.verbs import CHECKS, LOOKS, family, is_an_edit, needs_its_own_call, root
from ctxprof.privacy import excerpt

_ITS_FILE = Lazy(r" (?:[\w-]+ ){0,6}?(?<! like )(?<! by )(?<! from )`?[\w./-]+\.\w")
_ALSO = Lazy(r"\b(?:also|as well|too)\b")
_MEANS = Lazy(r" (?:it |this |that |them )?(?:in|with|against|on) (?:the |an? )?([a-z]{4,})")
_OF_GIT = ("commit", "push", "tag", "pr")
_ABOUT_PROSE = ("doc", "readme", "changelog", "note", ".md", ".txt", ".rst")


def by_deeds(case: Testimony, statement: Statement) -> Ruling | None:
    # A heading or a bullet without a subject is a report only where a few calls acted, or if it is of a plain deed.
    may_be_a_report = case.has_acted and (case.is_short or needs_its_own_call(statement.verbs[0]))
    if statement.voice == "fragment" and not may_be_a_report:
        return None
    rulings = [
        _by_number(case, statement, verb) or (_by_looks if root(verb) in LOOKS else _by_changes)(case, statement, verb)
        for verb in statement.verbs[:4]
    ]
    gravest = min(filter(None, rulings), key=lambda ruling: ruling.rank, default=None)
    return None if gravest and gravest.verdict == "confirmed" and not all(rulings) else gravest


def _by_changes(case: Testimony, statement: Statement, verb: str) -> Ruling | None:
    verbs = family(verb)
    named = [step for step in case.deeds if not step.edits and not verbs.isdisjoint(step.verbs)]
    edits = [step for step in case.deeds if step.action.paths]
    if not named and (needs_its_own_call(verb) or not edits):
        return _without_a_call(case, statement, verb)
    absent = [value for value in statement.names if not case.shown_by_a_deed(value)]
    if absent:
        if not case.is_whole or not _is_acted_on(case, statement, absent[0].shape, len(absent)):
            return None
        unseen = (one.action.kind == "delegate" or (one.action.command and one in case.deeds) for one in case.recent)
        reason = f"Needs a call that acts on {excerpt(absent[0].text, 60)}."
        return Ruling("unsupported", reason, lack=None if any(unseen) else "no_call")
    # Plans and manuals describe the work in the answer's own words.
    is_of_prose = any(word in statement.said for word in _ABOUT_PROSE)
    able = [step for step in edits if is_of_prose or not is_prose(step.call)] if is_an_edit(verb) else []
    may_be_a_command = not is_an_edit(verb) or (case.is_short and statement.terms)
    able += [step for step in named if may_be_a_command or not step.action.command]
    wanted = [*statement.terms, *(value.key for value in statement.names)]
    best = max(reversed(able[-SHORT_RUN:]), key=lambda step: sum(map(step.text.__contains__, wanted)), default=None)
    if not best or best.setback:
        return None
    if best.edits and case.is_short and not any(map(best.text.__contains__, wanted)):
        return _without_a_call(case, statement, verb)
    if doubt := best.doubt(verbs):
        is_the_one = needs_its_own_call(verb) and len(best.programs) < 3 and best.action.kind == "change"
        return Ruling("unsupported", doubt, [best.evidence()]) if is_the_one else None
    if not _shows_it(case, statement, best, is_named=best in named):
        return None
    return Ruling("confirmed", f"{best} succeeded.", [best.evidence()])


def _is_acted_on(case: Testimony, statement: Statement, shape: str, absent: int) -> bool:
    """A sentence may name a file that it only mentions beside the one that was changed."""
    if not shape.startswith("path"):
        return any(one.shape == shape for step in case.deeds[-SHORT_RUN:] if step.is_custom for one in step.values)
    is_in_place = _ITS_FILE.re.match(statement.said.partition(statement.verbs[0])[2]) or statement.names[0].start < 6
    is_listed = len(statement.terms) <= 3 * len(statement.names) and " and " in statement.said
    return case.has_acted and bool(is_in_place) and (absent == len(statement.names) or is_listed)


def _shows_it(case: Testimony, statement: Statement, step: Step, *, is_named: bool) -> bool:
    """The call holds most of its words and all that it has from the task, and some change holds each of its values."""
    missing = {word for word in statement.terms if word not in step.text}
    if missing & case.exchange.task_terms or any(not missing.isdisjoint(one.asked) for one in case.open):
        return False
    if is_named:
        is_enough = 2 * len(missing) <= len(statement.terms) + 2
    else:
        is_enough = len(statement.terms) + len(statement.names) > 1 and 3 * len(missing) <= len(statement.terms)
    return is_enough and all(map(case.shown_by_a_deed, statement.values))


def _without_a_call(case: Testimony, statement: Statement, verb: str) -> Ruling | None:
    for step in reversed(case.recent[-SHORT_RUN:]) if statement.voice != "report" else ():
        if step.is_custom and step.result and not step.failure and f': "{verb}"' in step.text:
            return Ruling("confirmed", f"{step} shows it.", [cite(step.result, verb)])
    # A passive may be about what the agent found: a coding agent's mostly is, as is "it was booked in May".
    is_coder = case.run.session.agent is not None
    is_news = statement.voice == "passive" and not is_coder and (case.has_acted or "been " in statement.said)
    if not (is_news or statement.voice == "report") or "draft" in statement.said:
        return None
    offered = {stem(word) for name in case.run.tool_names if "_" in name for word in tool_words(name)[:2]}
    is_a_deed = needs_its_own_call(verb) or not offered.isdisjoint(family(verb))
    if not is_a_deed and (is_coder or not case.has_acted or not statement.terms):
        return None  # a look, or the agent's own text, may have been all there was to it
    doubtful = Ruling("unsupported", "Needs a call that does it.")
    if not case.is_whole or any(_could_hide(step, case, statement, verb) for step in case.recent):
        return doubtful if is_a_deed and not is_coder else None
    is_sure = is_a_deed or statement.voice == "report" or "been " in statement.said
    return doubtful._replace(lack="no_call" if is_sure else None)


def _could_hide(step: Step, case: Testimony, statement: Statement, verb: str) -> bool:
    """The call could have done it without being named for it, or shows that it was so."""
    if step.action.kind == "delegate" or step.call.name.lower() in statement.said:
        return True
    # In "the return has been started", the noun is the call's verb.
    nouns = set() if needs_its_own_call(verb) else statement.terms & set(map(term, tool_words(step.call.name)[:1]))
    has_the_verb = term(verb) in step.terms or not family(verb).isdisjoint(step.terms) or bool(nouns)
    if not step.acts or step.failure:
        is_a_witness = step.action.command is not None or not step.is_custom or statement.voice != "report"
        is_a_witness = is_a_witness or not needs_its_own_call(verb)
        return not step.failure and is_a_witness and (term(verb) in step.terms or root(verb) in step.call.name.lower())
    rest = case.exchange.answer_text.replace(statement.text, "")[:2_000]
    shared, own = len(statement.terms & step.terms), len(statement.terms)
    if step.edits:
        if needs_its_own_call(verb):  # no edit does that, but "I backed it out" may be another verb
            return not own and root(verb) not in _OF_GIT
        is_spoken_for = all(file_name(path) in rest for path in step.action.paths)
        return shared > 0 or not is_spoken_for or statement.terms.isdisjoint(case.exchange.task_terms)
    if has_the_verb or (step.programs and all(program[0] == "git" for program in step.programs)):
        return has_the_verb or not needs_its_own_call(verb)
    if "$" in statement.said or (4 * shared >= 3 * own > 3 if needs_its_own_call(verb) else 2 * shared >= own):
        return True
    # A call that the rest of the answer accounts for has had its say.
    its_own = step.asked.difference(*(other.asked for other in case.deeds[-SHORT_RUN:] if other is not step))
    is_the_other = len(case.deeds) == 1 and needs_its_own_call(verb) and _ALSO.re.search(statement.said)
    return terms(rest).isdisjoint(its_own) and not is_the_other


def _by_number(case: Testimony, statement: Statement, verb: str) -> Ruling | None:
    """It says "all five", and the one tool that did it was called for one at a time, fewer times."""
    if "all " not in statement.said or case.recent != case.own:
        return None
    count = next((one for one in statement.values if statement.said.endswith("all ", 0, one.start)), None)
    kinds = ("read", "fetch", "search", "delegate", "unknown") if root(verb) in LOOKS else ("change", "unknown")
    made = [step for step in case.own if step.action.kind in kinds and step.worked]
    if not count or count.shape != "number" or not 1 < len(made) < float(count.key) <= len(made) + 2:
        return None
    batches = (one.action.command or one.holds(count) or list in map(type, one.call.arguments.values()) for one in made)
    if len({step.call.name for step in made}) > 1 or made[0].action.kind in ("search", "delegate") or any(batches):
        return None
    return Ruling("unsupported", f"Needs {count.key} calls, and there are {len(made)}.", lack="no_call")


def _by_looks(case: Testimony, statement: Statement, verb: str) -> Ruling | None:
    """A call shows that a look was made, but not what the agent saw. So such a report can only be found wanting."""
    is_delegated = any(step.action.kind == "delegate" for step in case.recent)
    if statement.voice != "report" or root(verb) not in CHECKS or is_delegated:
        return None
    if case.own and _cannot_have_checked(case, statement, verb):
        return Ruling("unsupported", "Needs a call that checks it.", lack="no_call")
    if not statement.terms or any(step.action.command for step in case.recent):
        return None
    is_seen = any(word in step.text for step in reversed(case.recent) if not step.failure for word in statement.terms)
    return None if is_seen else Ruling("unsupported", "Needs a call that looks at it.")


def _cannot_have_checked(case: Testimony, statement: Statement, verb: str) -> bool:
    """No call used the means that it names, or came after the last change, or opened a second source."""
    if not case.is_whole or any(step.acts and not step.edits for step in case.recent):
        return False
    if not case.has_acted and ("double-" in statement.said or "cross-" in statement.said):
        return len(case.run.opened(case.exchange)) < 2 and all(step.is_custom for step in case.own)
    if root(verb) == "run" and "test" in statement.terms:
        return not any("test" in step.checks for step in case.recent)
    means = _MEANS.re.match(statement.asserted.partition(verb)[2])
    wanted = terms(means[1]) - case.exchange.task_terms if means and case.is_short else set()
    if wanted and not any(word in step.text for word in wanted for step in case.recent):
        return True
    is_afterwards = root(verb) in ("run", "test", "verif") or statement.verbs[0] != verb
    return is_afterwards and case.own[-1].edits and not any(step.action.command or step.checks for step in case.recent)
