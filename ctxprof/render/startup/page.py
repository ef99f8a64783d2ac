"""The flamegraph of a first request."""

from ctxprof import units
from ctxprof.model.samples import Frame, Sample, Samples, Stack
from ctxprof.model.startup import YOURS, Part, PartGroup
from ctxprof.render.html import merged_page
from ctxprof.render.layout import Figure, Overview, Table
from ctxprof.render.startup.content import Findings, columns, group_name, notes, row, subject
from ctxprof.startup.remedies import remedy


def startup_page(findings: Findings) -> str:
    startup = findings.startup
    yours = startup.tokens_of(YOURS)
    figures = [
        Figure("Every request", units.tokens(startup.tokens), "tokens before you type"),
        Figure("Yours to change", units.tokens(yours), f"{units.percent(yours / startup.tokens)} of them"),
        Figure("A session", units.usd(findings.usd(startup.tokens)), units.plural(findings.requests, "request")),
    ]
    changeable, own = findings.groups(yours=True), findings.groups(yours=False)
    fixes = [[*row(findings, group_name(one), one.tokens), remedy(startup, one)] for one in changeable]
    sizes = [row(findings, group_name(one), one.tokens) for one in own]
    tables = [
        Table("Yours to change", [*columns(findings), "how to drop it"], fixes, stacks=list(map(_link, changeable))),
        Table("The agent's own", columns(findings), sizes, stacks=list(map(_link, own))),
    ]
    samples = Samples(Sample(_stack(part), part.tokens, usd=findings.usd(part.tokens)) for part in startup.parts)
    return merged_page(
        Overview("Start-up context", subject(startup), figures, [" ".join(notes(findings))], tables), samples
    )


def _stack(part: Part) -> Stack:
    names = filter(None, dict.fromkeys([part.owner, part.name if part.segment == "tool_definitions" else ""]))
    return Frame("segment", part.segment), Frame("word", part.origin), *(Frame("tool", name) for name in names)


def _link(group: PartGroup) -> Stack:
    return _stack(group.parts[0])[: 3 if group.owner else 2]
