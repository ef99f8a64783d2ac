"""What the screen and the page both say of a first request."""

from typing import NamedTuple

from ctxprof import units
from ctxprof.agents import agent_named
from ctxprof.gate.verdict import EXIT_CODES, Check, Judgement, Status
from ctxprof.model.startup import YOURS, PartGroup, Startup
from ctxprof.render.layout import Number

_SHARED_TITLES = {"environment": "environment and reminders", "prompt": "the probe's prompt"}


class Findings(NamedTuple):
    startup: Startup
    requests: int  # in the session that is priced
    rate: float | None  # dollars for a token, over that session
    checks: list[Check]
    kept: bool

    def usd(self, tokens: int) -> float | None:
        return None if self.rate is None else tokens * self.rate

    def groups(self, *, yours: bool) -> list[PartGroup]:
        return [group for group in self.startup.groups() if (group.origin in YOURS) == yours]

    @property
    def status(self) -> Status:
        return Judgement("", self.checks).status

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]


def subject(startup: Startup) -> str:
    return ", ".join(filter(None, [agent_named(startup.agent).title, startup.model])) or "An unknown agent"


def columns(findings: Findings) -> list[str]:
    return ["part", "tokens", "share", *["a session"] * (findings.rate is not None)]


def row(findings: Findings, name: str, tokens: int) -> list[str | Number]:
    share, usd = tokens / findings.startup.tokens, findings.usd(tokens)
    cells: list[str | Number] = [name, Number(units.tokens(tokens), tokens), Number(units.percent(share), share)]
    return cells if usd is None else [*cells, Number(units.usd(usd), usd)]


def group_name(group: PartGroup) -> str:
    tools = sum(part.segment == "tool_definitions" for part in group.parts)
    count = f" ({units.plural(tools, 'tool')})" if tools and group.origin != "added tool" else ""
    return _SHARED_TITLES.get(group.origin, group.title) + count


def notes(findings: Findings) -> list[str]:
    probe = agent_named(findings.startup.agent).probe
    priced = f"A session is {units.plural(findings.requests, 'request')} at API list price, with one cache write."
    found = [
        f"Counted by {findings.startup.counter}.",
        priced if findings.rate is not None else "This model has no known price; give one in ctxprof.toml.",
        "An interactive session adds some of the agent's own tools and text." if probe else "",
        probe.unseen if probe else "Not a known agent, so servers and skills are not told apart; see --agent.",
    ]
    return list(filter(None, found))
