"""What every request sends before the conversation."""

from ctxprof import units
from ctxprof.advice.case import Case
from ctxprof.advice.needs import is_prefix, may_be_history
from ctxprof.advice.proposal import Proposal, Proposals
from ctxprof.advice.rules.unused import never_called
from ctxprof.advice.wording import file_name, grouped, tool_name
from ctxprof.model.kinds import Kind
from ctxprof.model.rule import rule
from ctxprof.model.session import Block
from ctxprof.privacy import masked_name

_LEAST_NAMED, _LEAST_HIDDEN = 4_000, 10_000  # tokens; the agent's own part of a hidden prefix is only roughly known
_BUILT_IN_AGENTS = 1_500  # tokens of the list of subagents, at most
_UNKNOWN = "not in the file"
_ACTIONS = {
    Kind.INSTRUCTIONS: "Cut it to what every task needs, and move the rest to files or skills that are read on demand.",
    Kind.SKILL_LIST: "Remove the skills and plugins that this project does not use, and shorten their descriptions.",
    Kind.AGENT_LIST: "Remove the subagents and plugins that you do not use, and shorten their descriptions.",
    Kind.HOOK: "Have the hook print less, and only when something has changed: all that it prints stays in the window.",
}


@rule("advice", "Shorten descriptions, enums and repeated $defs; `ctxprof tools` shows what makes each definition big.")
def oversized_definitions(case: Case) -> Proposals:
    """Tool definitions were larger than --schema-cap, or together larger than --tool-def-budget."""
    items = [item for item in case.waste if item.rule == "schema"]
    cap, budget = case.options.schema_cap, case.options.tool_def_budget
    unused = {block for blocks in never_called(case) for block in blocks} if items else set()
    # What is over budget only because of tools that were never called is left to the rules on those.
    if not any(item.block.tokens > cap or item.block not in unused for item in items):
        return
    large = grouped(
        (item.block for item in items if item.block.tokens > cap), lambda one: one.definition and one.definition.name
    )
    name, lead = next(iter(large.items()), ("", []))
    yield Proposal(
        f"{units.plural(len(large), 'tool definition')} over {units.tokens(cap)} tokens"
        if large
        else f"Tool definitions are over their budget of {units.tokens(budget)} tokens",
        "Run `ctxprof tools` on the tool list to see why; shorten descriptions and enums, and drop unused $defs.",
        f"Each is cut to {cap:,} tokens and all to {budget:,}, from the first request.",
        case.remove(items),
        names=tool_name(name or "", 18),
        lead=lead,
    )


@rule(
    "advice",
    "Trim project instructions, and turn off the MCP servers, plugins, hooks and skills that you do not need.",
)
def heavy_prefix(case: Case) -> Proposals:
    """Your own instruction files, skill lists, hooks and tools added thousands of tokens to every request."""
    turns = len(case.session.threads[0].turns)
    added = _added(case)
    blocks = [block for block in case.session.threads[0].blocks if block in added]
    sizes = {
        name: sum(added[block] * (block.end - block.start) for block in group) / turns
        for name, group in grouped(blocks, _part).items()
    }
    total = sum(sizes.values())
    if total < _LEAST_NAMED:
        return
    parts = sorted(sizes, key=lambda name: -sizes[name])
    lead = [block for block in blocks if _part(block) == parts[0]]
    own = (
        f" The agent's own {units.tokens(case.agent.own_prefix)} or so are not counted."
        if case.agent.own_prefix
        else ""
    )
    yield Proposal(
        f"Each request opens with {units.tokens(total)} tokens, likely an earlier session's"
        if may_be_history(lead[0])
        else f"Your set-up adds {units.tokens(total)} tokens to a request",
        _action(case, lead[0]),
        f"Half of them are never sent.{own}",
        case.shrink({block: tokens // 2 for block, tokens in added.items()}),
        names=", ".join(
            f"{units.tokens(sizes[name])} {name}"
            for name in parts[: 1 if may_be_history(lead[0]) else 3]
            if sizes[name] >= 500
        ),
        lead=lead,
        least_share=0.04,
        supposed=True,
    )


def _added(case: Case) -> dict[Block, int]:
    """Of each block of the prefix, the tokens that are the user's. Definitions in the file have rules of their own."""
    added: dict[Block, int] = {}
    for thread in case.session.threads:
        prefix = [one for one in thread.blocks if (is_prefix(one) or one.kind in _ACTIONS) and one.carried]
        named = {block: tokens for block in prefix if _is_named_as_users(case, block) and (tokens := _users(block))}
        rest = [one for one in prefix if one.pinned and one not in named]
        whole = sum(one.tokens for one in rest if not one.start and (not one.definition or one.definition.built_in))
        excess = whole - case.agent.own_prefix
        added |= named
        if excess >= _LEAST_HIDDEN:
            unnamed = [one for one in rest if not one.definition and case.fixes.is_users(one)]
            added |= {block: block.tokens * excess // whole for block in unnamed}
    return added


def _users(block: Block) -> int:
    return max(block.tokens - _BUILT_IN_AGENTS, 0) if block.kind is Kind.AGENT_LIST else block.tokens


def _is_named_as_users(case: Case, block: Block) -> bool:
    if block.kind in (Kind.MEASURED, Kind.HIDDEN_PREFIX):
        return bool(block.subject) and not block.definition and case.fixes.is_users(block)
    return block.kind in _ACTIONS or block.name == "MCP instructions"


def _part(block: Block) -> str:
    if block.segment == "unlogged":
        return masked_name(file_name(block.subject), 22) or _UNKNOWN
    if block.kind is Kind.HOOK:
        return masked_name(f"hook {block.subject}", 26)
    return masked_name(
        file_name(block.subject) if block.kind is Kind.INSTRUCTIONS and block.subject else block.label, 22
    )


def _action(case: Case, lead: Block) -> str:
    if may_be_history(lead):
        return "If you resumed a long session, compact it or start afresh first. If not, turn off unused tools."
    if lead.segment == "unlogged" and case.fixes.in_own_code:
        return "Most of it is not in the file. Pass --tools FILE to see the tools' share, then send fewer of them."
    return _ACTIONS.get(lead.kind) or (
        case.fixes.to_shorten(lead) if lead.segment == "unlogged" else f"{case.agent.trim_prefix}."
    )
