"""`ctxprof show`: blocks with their whole text."""

import click

from ctxprof import units
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block
from ctxprof.privacy import clean, excerpt
from ctxprof.profiles import Profile

_UNLOGGED = "Billed, but not in the file: usually the agent's system prompt, tool definitions and reminders."


def print_blocks(profile: Profile, blocks: list[Block]) -> None:
    """For a single block the heading goes to stderr, so that a pipe gets the text alone."""
    alone = len(blocks) == 1
    reasons: dict[Block, list[str]] = {}
    for item in profile.waste:
        other = f" (see {item.other.ref})" if item.other else ""
        reasons.setdefault(item.block, []).append(f"{item.rule}, {item.tokens:,} tokens: {item.reason}{other}")
    costs = {one.block: one.usd for one in profile.samples}
    for block in blocks:
        for line in (*_heading(profile, block, costs[block]), *reasons.get(block, ())):
            click.secho(f"# {excerpt(line, 300)}", dim=True, err=alone)
        click.echo(clean(_text(block)) + ("" if alone else "\n"))


def _heading(profile: Profile, block: Block, usd: float | None) -> tuple[str, str]:
    facts = [f"{block.tokens:,} tokens", f"carried in {units.turns(block.start, block.end)}"]
    if block.size_guessed:
        facts[0] = f"about {facts[0]}"
    if block.end_guessed:
        facts[1] += " (its leaving is inferred from a fall in size)"
    if usd is not None:
        facts.append(units.usd(usd))
    facts.append(units.place(block.at, with_file=block.at.file != profile.session.file))
    return f"{block.ref} {block.segment} {block.label} {excerpt(block.target, 100)}", "; ".join(filter(None, facts))


def _text(block: Block) -> str:
    if block.segment == "unlogged":
        return _UNLOGGED
    if block.kind is Kind.MEASURED:
        return "Not in the file. Its name and size are from `ctxprof startup`, which keeps no text."
    notes = [
        f"[image, {one.width}x{one.height}]" if one.width else f"[{one.stands_for or 'image'}]" for one in block.images
    ]
    if block.opaque and not block.text:
        notes.append("[only a signature or encrypted content is logged]")
    return "\n".join(filter(None, [block.text, *notes]))
