"""What every request sends before the conversation."""

from collections import Counter

from ctxprof.advice.case import Case, Proposal
from ctxprof.advice.wording import size
from ctxprof.model.kinds import Kind
from ctxprof.model.rule import rule
from ctxprof.model.session import Block
from ctxprof.privacy import excerpt

_LEAST_ADDED = 10_000  # tokens on top of the agent's own
_MOST_HIDDEN = 80_000  # more than this is likelier to be the history of a resumed session
_UNKNOWN = "not in the file"


def is_prefix(block: Block) -> bool:
    """Project instructions and skill lists ride in the first message, and come back after a compaction."""
    return block.pinned or (block.start == 0 and block.segment == "system" and block.kind is not Kind.SUMMARY)


@rule(
    "advice",
    "Trim project instructions, and turn off the MCP servers, plugins and skills that the project does not need.",
)
def heavy_prefix(case: Case) -> Proposal | None:
    """Instructions, skill lists and tools added at least 10,000 tokens to the agent's own in every request."""
    agent = case.agent
    prefix = [block for block in case.session.threads[0].blocks if block.start < block.end and is_prefix(block)]
    first = [block for block in prefix if block.start == 0]
    # Definitions that the file holds have rules of their own, unless they are the agent's.
    fixed = sum(block.tokens for block in first if block.pinned and (not block.definition or block.definition.built_in))
    added = sum(block.tokens for block in first if not block.pinned) + max(fixed - agent.own_prefix, 0)
    if added < _LEAST_ADDED:
        return None

    parts = _parts(first)
    known = [f"{size(tokens)} {name}" for name, tokens in parts.most_common() if name != _UNKNOWN and tokens >= 1_000]
    if parts[_UNKNOWN] > _MOST_HIDDEN:
        action = "If it is the history of an earlier session, compact or start afresh; if not, turn off unused tools."
    elif not agent.compact and parts.most_common(1)[0][0] == _UNKNOWN:
        action = "Most of it is not in the file. Pass --tools FILE to see the tools' share, then send fewer of them."
    else:
        action = f"{agent.trim_prefix}."
    lead = next((name for name, tokens in parts.most_common() if name != _UNKNOWN and 3 * tokens >= added), None)
    lead = lead or parts.most_common(1)[0][0]
    blocks = [block for block in prefix if not block.definition]
    share = min(added / max(sum(block.tokens for block in first if not block.definition), 1), 1) / 2
    own = f" beyond the agent's own {size(agent.own_prefix)} or so" if agent.own_prefix else ""
    listed = ", ".join([*known[:3], *([f"{size(parts[_UNKNOWN])} {_UNKNOWN}"] if parts[_UNKNOWN] >= 1_000 else [])])
    return Proposal(
        f"Each request opens with {size(parts.total())} tokens",
        action,
        f"Half of the {size(added)} tokens{own} are never sent. Parts: {listed}.",
        case.shrink(blocks, [int(block.tokens * share) for block in blocks]),
        least_share=0.04,
        supposed=True,
        names=f"{size(parts[lead])} {lead}",
    )


def _parts(blocks: list[Block]) -> Counter[str]:
    parts: Counter[str] = Counter()
    for block in blocks:
        name = {"unlogged": _UNKNOWN, "tool_definitions": "tool definitions"}.get(block.segment)
        parts[name or excerpt(block.label, 22)] += block.tokens
    return parts
