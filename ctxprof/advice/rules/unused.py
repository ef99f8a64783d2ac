"""Tools and skills that every request offered and none used. An agent's built-in tools are not its user's to change."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctxprof import units
from ctxprof.advice.case import Case
from ctxprof.advice.proposal import NEVER_SHOWN, Proposal, Proposals
from ctxprof.advice.wording import carried, grouped, names, tool_name
from ctxprof.model.advice import Trial
from ctxprof.model.kinds import Kind
from ctxprof.model.rule import rule
from ctxprof.model.session import Block, mcp_server
from ctxprof.privacy import excerpt

_LEAST_UNUSED = 2_000  # tokens; every agent has a few tools that one run does not need
_DIRECT = ("", "anthropic", "api.anthropic.com", "openai", "api.openai.com")  # providers; "" if the log names none
_NEVER_SENT = "They are never sent. Other tasks may need them."
_SKILL_ENTRY = re.compile(r"^- ([\w:.-]{1,80}?)(?:: .*(?:\n(?!- |<|$).*)*)?$", re.MULTILINE)
_SKILL_FILE = re.compile(r"([^/]+)/SKILL\.md$")


class Idle(NamedTuple):
    of_idle_servers: list[Block]
    others: list[Block]


@rule("advice", "Turn the server off for this project, or let the agent load tools on demand.")
def unused_servers(case: Case) -> Proposals:
    """No tool of an MCP server was called, yet every request carried its definitions."""
    blocks = never_called(case).of_idle_servers
    if not blocks:
        return
    servers = grouped(blocks, lambda block: (block.definition and block.definition.server) or "")
    setting, tokens = case.fixes.setting("drop_servers"), _distinct_tokens(blocks)
    shown = [excerpt(name, 64) for name in list(servers)[:3]]
    action = (
        setting.action(*shown) if setting else f"Leave {names(list(servers), 50)} out of the tool list for this task"
    )
    yield Proposal(
        f"Unused MCP servers, {units.tokens(tokens)} tokens a request",
        _or_on_demand(case, action + (", and likewise for the others" if setting and len(servers) > 3 else "")),
        _NEVER_SENT,
        case.shrink({block: block.tokens for block in blocks}),
        names=names(list(servers), 26),
        lead=next(iter(servers.values())),
        least_share=0.02 if tokens >= _LEAST_UNUSED else NEVER_SHOWN,
        setting="drop_servers" if setting else None,
        values={name: carried(group) for name, group in servers.items()},
    )


@rule("advice", "Offer only the tools that the task needs, or let the agent load tools on demand.")
def unused_tools(case: Case) -> Proposals:
    """Tools were defined in every request and never called."""
    blocks = never_called(case).others
    if _distinct_tokens(blocks) < _LEAST_UNUSED:
        return
    tools = grouped(blocks, _name)
    yield Proposal(
        f"{units.plural(len(tools), 'tool')} never called, {units.tokens(_distinct_tokens(blocks))} tokens a request",
        _or_on_demand(case, case.agent.drop_tools),
        _NEVER_SENT,
        case.shrink({block: block.tokens for block in blocks}),
        names=names([tool_name(name) for name in tools], 26),
    )


@rule("advice", "Hide the skills that you seldom want from the model. You can still run them by name.")
def unused_skills(case: Case) -> Proposals:
    """Every request carried the descriptions of skills that were never loaded."""
    lists = [block for block in case.injected if block.kind is Kind.SKILL_LIST and block.text and block.carried]
    setting = case.fixes.setting("drop_skills")
    if not lists or not setting:
        return
    used = _used_skills(case)
    cuts: Counter[Block] = Counter()
    weights: Counter[str] = Counter()
    for block in lists:
        for entry in _SKILL_ENTRY.finditer(block.text):
            if entry[1] not in used and ":" not in entry[1]:  # the setting does not reach a plugin's skills
                tokens = block.tokens * len(entry[0]) // len(block.text)
                cuts[block] += tokens
                weights[entry[1]] += tokens * (block.end - block.start)
    if skills := [name for name, weight in weights.most_common() if weight]:
        yield Proposal(
            f"{units.plural(len(skills), 'skill')} never loaded, {units.tokens(max(cuts.values()))} tokens a request",
            f"{setting.action('NAME')} for those that you seldom want. You can still run them by name.",
            "Their descriptions are never sent. Other tasks may need them.",
            case.shrink(cuts),
            names=names(skills, 28),
            least_share=0.04,
            supposed=True,
            setting="drop_skills",
            values={name: weights[name] for name in skills},
        )


def in_use(case: Case) -> Iterator[Trial]:
    """One session that uses a server or a skill is reason enough to keep it in all."""
    defined = {tool.server for _, tool in case.definitions if tool.name in case.tools_called}
    for server in sorted(filter(None, defined | set(map(mcp_server, case.tools_called)))):
        yield Trial(unused_servers.name, "drop_servers", server, rules_out=True)
    if "drop_skills" in case.agent.settings:
        for skill in sorted(_used_skills(case)):
            yield Trial(unused_skills.name, "drop_skills", skill, rules_out=True)


def never_called(case: Case) -> Idle:
    """The definitions that no thread called."""
    tools = [(block, tool) for block, tool in case.definitions if not tool.built_in]
    busy = {tool.server for _, tool in tools if tool.name in case.tools_called}
    idle = Idle([], [])
    for block, tool in tools:
        if block.carried and tool.name not in case.tools_called:
            (idle.of_idle_servers if tool.server and tool.server not in busy else idle.others).append(block)
    return idle


def _used_skills(case: Case) -> set[str]:
    used = {block.subject.lstrip("/") for block in case.injected if block.kind is Kind.SKILL}
    for thread in case.session.threads:
        for call in thread.calls:
            if call.name.lower() == "skill" and isinstance(name := call.arguments.get("skill"), str):
                used.add(name)
            elif call.action.target.endswith("SKILL.md") and (file := _SKILL_FILE.search(call.action.target)):
                used.add(file[1])
    return used - {""}


def _or_on_demand(case: Case, action: str) -> str:
    """A coding agent that sends every definition most often has a gateway, even where the file is silent."""
    gateway = case.session.behind_gateway
    if case.fixes.in_own_code:
        is_direct = not gateway and all((turn.provider or "").lower() in _DIRECT for turn in case.requests.turns)
        return f"{action}, or load tools on demand with tool search." if is_direct else f"{action}."
    return f"{action}, or {case.agent.tool_search}." if case.agent.tool_search and gateway is False else f"{action}."


def _name(block: Block) -> str:
    return block.definition.name if block.definition else ""


def _distinct_tokens(blocks: Iterable[Block]) -> int:
    return sum({_name(block): block.tokens for block in blocks}.values())
