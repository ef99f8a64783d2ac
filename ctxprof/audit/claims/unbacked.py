"""Work that the answer reports or the task asked for, and that no call is left to have done.

A call that no other sentence accounts for may have done anything. So one such call, or a call with the sentence's own
words, is enough to leave the sentence alone.
"""

from itertools import pairwise

from ctxprof.actions.arguments import is_bookkeeping
from ctxprof.actions.wording import Lazy, words
from ctxprof.audit.claims.case import Ruling, Testimony
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.run import SHORT_RUN
from ctxprof.audit.state.step import Step
from ctxprof.audit.text import sentences, term, terms
from ctxprof.audit.trouble import has_reservation, news_of_trouble
from ctxprof.audit.verbs import CHECKS, LOOKS, family, is_an_edit, needs_its_own_call, root
from ctxprof.privacy import excerpt

_LONGEST_TASK = 1_000  # characters
_AND = Lazy(r",? (?:and|then|plus) (?:then )?|, ")
_NO_DEED = Lazy(r"(?i)\b(?:(?<!remind )me|wh\w+|how|if|not?|sure|keep|leave|so)\b|n't")
_ALSO = Lazy(r"\b(?:also|as well|too)\b")
_NO_CALL = Ruling("unsupported", "Needs a call that does it.", lack="no_call")


def by_accounting(case: Testimony, statement: Statement) -> Ruling | None:
    if not case.shows_all or "draft" in statement.said:
        return None
    if case.is_brief and case.run.session.agent is None:
        is_wanting = _Reckoning(case, statement).is_wanting()
        return _NO_CALL if is_wanting and not news_of_trouble(statement.text, case.exchange.task_terms) else None
    # Among many calls, or much code, only a deed that names itself can be missed.
    deeds = [family(verb) for verb in statement.verbs if needs_its_own_call(verb) and statement.voice == "report"]
    is_missing = any(all(verbs.isdisjoint(step.terms) for step in case.recent) for verbs in deeds)
    if is_missing and not any(one.acts and one.action.kind == "unknown" for one in case.recent):
        return _NO_CALL
    return None


class _Reckoning:
    """One sentence, set against the calls and the other sentences."""

    def __init__(self, case: Testimony, statement: Statement) -> None:
        self.case, self.statement, self.task = case, statement, case.exchange.task[:_LONGEST_TASK]
        self.others = [one for one in case.statements if one.text != statement.text]
        self.elsewhere = terms(" ".join(one.text for one in self.others))
        self.own = statement.terms.difference(*(one.terms for one in self.others))
        self.steps = [one for one in case.recent if one.result and not one.failure and not is_bookkeeping(one.call)]
        self.changes = [step for step in self.steps if step.acts]

    def is_wanting(self) -> bool:
        # What follows a word in the task says what it stands for, as in "the venue, hall@example.org".
        in_order = filter(None, map(term, words(self.task)))
        meant = {following for word, following in pairwise(in_order) if word in self.own} - self.elsewhere
        if any(meant & step.asked for step in self.changes) and not any(map(needs_its_own_call, self.statement.verbs)):
            return False
        return any(map(self._lacks_a_call, filter(self._needs_a_call, self.statement.verbs))) or self._skips_a_request()

    def _needs_a_call(self, verb: str) -> bool:
        """A look, or the agent's own text, may have been all there was to it. A passive may be about what it found."""
        case, voice = self.case, self.statement.voice
        if root(verb) in LOOKS:
            return root(verb) in CHECKS and voice == "report" and bool(case.own)
        if not (voice == "report" or case.has_acted or "been " in self.statement.said):
            return False
        is_on_offer = any(root(verb) in name.lower() for name in case.run.tool_names if "_" in name)
        is_work = case.has_acted and (voice != "fragment" or bool(self.own & case.exchange.task_terms))
        return needs_its_own_call(verb) or is_on_offer or is_work

    def _lacks_a_call(self, verb: str) -> bool:
        able = [step for step in self.steps if self._is_able(step, verb)]
        if any(self._fits(step, verb) for step in able):
            return False
        return not able or (self.statement.verbs == [verb] and all(map(self._is_spoken_for, able)))

    def _is_able(self, step: Step, verb: str) -> bool:
        """Going by its sort alone, it could have done this, or shown that it was so."""
        is_a_deed = needs_its_own_call(verb) and f"{verb} out" not in self.statement.said
        kind = step.action.kind
        if root(verb) in CHECKS:  # a list of hits is no source
            return not step.edits and not (kind == "search" and not step.programs and "://" in step.output)
        if step.acts:
            return not (step.edits and is_a_deed)
        is_last = all(one.position < step.position for one in self.changes)
        if is_last and term(verb) in step.terms:
            return not (is_a_deed and self.statement.voice == "report" and step.is_custom)
        is_preparing = step is self.case.recent[0] and (kind != "unknown" or not is_last)
        return not (is_a_deed or is_an_edit(verb) or is_preparing or kind in ("read", "list"))

    def _fits(self, step: Step, verb: str) -> bool:
        if root(verb) == "run" and (step.checks or "test" not in self.statement.terms):
            return step.acts or not step.action.paths or bool(step.checks)
        if term(verb) in step.terms or not family(verb).isdisjoint(step.terms | step.verbs):
            return True
        shared = sum(map(step.has, self.own))
        if step.edits:  # code seldom has the words that describe it
            return shared > 0 or not any(name.shape.startswith("path") for name in self.statement.names)
        if needs_its_own_call(verb):
            return 2 * shared > len(self.own)
        return shared > 0 or any(map(step.holds, self.statement.values))

    def _is_spoken_for(self, step: Step) -> bool:
        """Another sentence has a word or a value that only this call has, or this says "also" of the one change."""
        if len(step.action.steps) > 2:
            return False  # a long chain does more than one sentence tells
        of_its_sort = self.changes if step.acts else self.steps
        peers = [one for one in of_its_sort if one is not step]
        if not peers and step.is_custom and _ALSO.re.search(self.statement.said):
            return True
        if self.elsewhere & step.terms.difference(*(one.terms for one in peers)):
            return True
        values = (value for one in self.others for value in one.values if not any(peer.holds(value) for peer in peers))
        return any(map(step.holds, values))

    def _skips_a_request(self) -> bool:
        """The task lists more things to do than there are changes, and the sentence takes up one that no call has."""
        steps = [step for step in self.steps if step.acts or not step.action.paths]
        is_backed = any(step.holds(value) for value in self.statement.values for step in steps)
        is_plain = self.statement.asserted == self.statement.said and not has_reservation(self.statement.text, set())
        # One edit may do any number of things, in its own file.
        is_of_a_file = "test" in self.own or any(name.shape.startswith("path") for name in self.statement.names)
        is_one_edit = len(self.changes) == 1 and self.changes[0].edits and not is_of_a_file
        if not self.changes or is_one_edit or is_backed or not is_plain or self.case.own != self.case.recent:
            return False
        since = [step for step in steps if step.acts or (step.position > self.changes[0].position and not step.checks)]
        for sentence in sentences(self.task):
            parts = [part for part in _AND.re.split(sentence) if not _NO_DEED.re.search(part)][:10]
            asked = [terms(part) - terms(sentence.replace(part, "")) for part in parts]
            left = [part for part in asked if part & self.own and not any(part & one.asked for one in self.changes)]
            served = set[str]().union(*(part for part in asked if part not in left))
            if len(left) == 1 and len(self.changes) < len(parts):
                is_in_a_call = any(step.has(word) for word in self.own - served for step in steps)
                return not is_in_a_call and all(served & step.terms or self._is_spoken_for(step) for step in since)
        return False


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
            is_of_the_sort = any(one.shape == name.shape for step in changes for one in step.values)
        is_its_object = len(terms(statement.text[: name.start])) <= (6 if case.is_brief else 1)
        if is_of_the_sort and is_its_object:
            return _NO_CALL._replace(reason=f"Needs a call that acts on {excerpt(name.text, 60)}.")
    return None
