"""What an audit rule yields."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxprof.model.audit import Evidence
from ctxprof.model.cost import Severity
from ctxprof.model.session import Block, Call


class Hit(NamedTuple):
    severity: Severity
    text: str  # any transcript text in it has been through `excerpt`
    where: Block | Call  # the message or the call that made the mistake
    evidence: Sequence[Evidence] = ()
