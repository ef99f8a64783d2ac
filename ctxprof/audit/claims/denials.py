"""A sentence says that there is no such thing, and a result shows some."""

import re

from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.case import Ruling, Testimony
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.hit import cite
from ctxprof.audit.state.step import SHORT_RESULT
from ctxprof.audit.text import terms

_DENIED = Lazy(r"\b(?:no|nothing|none|without|zero)\b(?!,| longer| more| other| further| need)((?: [\w'-]+){1,4})")
_SOME = r"""(?<![a-z]){0}[a-z]*(?:["']?[:=] ?(?:[1-9]\d*\b(?![.:])|true)|: [a-z])|\b(?:[1-9]\d*|one) {0}"""


def by_denial(case: Testimony, statement: Statement) -> Ruling | None:
    """The last result that has the word counts, flags or announces one, and no change comes after it."""
    for word in sorted(terms(" ".join(_DENIED.re.findall(statement.said)))):
        step = next((one for one in reversed(case.own) if word in one.output.lower()), None)
        if not step or not step.result or step.failure or len(step.output) > SHORT_RESULT:
            continue
        found = re.search(_SOME.format(word), step.output.lower())
        is_outdated = any(one.acts and one.position > step.position for one in case.own)
        if found and not is_outdated and not any(value.key in found[0] for value in case.stated):
            return Ruling("unsupported", f"{step} shows some.", [cite(step.result, found[0])], "other_value")
    return None
