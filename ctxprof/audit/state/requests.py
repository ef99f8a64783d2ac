"""The orders in a short task, and the one that no call is left to have carried out."""

from typing import NamedTuple

from ctxprof.actions.wording import Lazy
from ctxprof.audit.state.step import Step
from ctxprof.audit.text import FILLER, sentences, terms
from ctxprof.audit.verbs import CHECKS, LOOKS, family, needs_its_own_call, root

_LONGEST_TASK = 600  # characters
_AND = Lazy(r",? (?:and|then) (?:then )?|[,:;] ")
_ORDER = Lazy(r"(?:please |but )?([a-z]+)( (?:the|an?|it|them|my|our|her|his|its|me|this|on|off|up|sure|all|both)\b)?")
# These are met by the answer, or by doing nothing.
_NO_DEED = Lazy(r"\b(?:(?:tell|let|give|show) me|wh\w+|how|if|not?|leave|summar\w+|explain|say|report|wait)\b|n't|\?")


class Request(NamedTuple):
    verb: str
    terms: set[str]  # those that no other order has

    @property
    def is_a_look(self) -> bool:
        return root(self.verb) in LOOKS or self.verb in ("try", "see", "find") or "sur" in self.terms

    def is_served_by(self, step: Step) -> bool:
        is_named = not family(self.verb).isdisjoint(step.verbs | step.asked)
        return is_named or any(word in step.text for word in self.terms)


def requests(task: str) -> list[Request]:
    """An order opens with a verb: one that is known, or any word before an article or a pronoun."""
    if len(task) >= _LONGEST_TASK:
        return []
    parts = [part for one in sentences(task) for part in _AND.re.split(one.lower())]
    found = []
    for part in parts:
        order = _ORDER.re.match(part)
        if order and order[1] not in FILLER and not _NO_DEED.re.search(part):
            own = terms(part).difference(*(terms(other) for other in parts if other != part))
            is_a_verb = order[2] or len(family(order[1])) > 1 or needs_its_own_call(order[1]) or part is parts[0]
            found += [Request(order[1], own)] if own and is_a_verb else []
    return found


def able_calls(asked: list[Request], steps: list[Step], *, looks: bool) -> list[Step]:
    """The changes, the checks and maybe the looks after them. A first call that names no order only prepares."""
    doing = [step for step in steps if step.acts or step.checks or (step.verbs & CHECKS and step is not steps[0])]
    if steps[1:] and steps[0].is_custom and steps[0].action.kind == "unknown":
        is_named = any(one.terms & (steps[0].asked | steps[0].verbs) for one in asked)
        doing = [step for step in doing if is_named or step is not steps[0]]
    start = (doing or steps)[0].position if steps else 0
    return [step for step in steps if step in doing or (looks and step.position > start)]


def does_more(step: Step) -> bool:
    """A chain, a flag or a list may do a second thing."""
    return len(step.programs) > 1 or any(one is True or type(one) is list for one in step.call.arguments.values())


def unserved(asked: list[Request], steps: list[Step]) -> Request | None:
    """There are more orders than calls, and all but one have theirs."""
    able = able_calls(asked, steps, looks=any(one.is_a_look for one in asked))
    left = [one for one in asked if not any(map(one.is_served_by, steps if one.is_a_look else able))]
    if len(left) != 1 or not 0 < len(able) + sum(map(does_more, able)) < len(asked):
        return None
    (request,) = left
    is_its_own_job = request.is_a_look or needs_its_own_call(request.verb) or "test" in request.terms
    return request if is_its_own_job or not any(step.edits for step in able) else None  # one edit may do many things
