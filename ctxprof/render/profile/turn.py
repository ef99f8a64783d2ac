"""`ctxprof PATH --turn N`: one window."""

from ctxprof import units
from ctxprof.model.session import Thread
from ctxprof.profiles import Profile
from ctxprof.render.profile.vitals import print_source
from ctxprof.render.terminal.console import SEGMENT_STYLES, make_console
from ctxprof.render.terminal.lines import block_name, heading, line, print_segments

_BLOCKS_SHOWN = 20


def print_turn(profile: Profile, thread: Thread, index: int) -> None:
    console, turn = make_console(), thread.turns[index]
    print_source(console, profile)
    facts = ["reported" if turn.reported else "estimated", f"{units.tokens(turn.output_tokens)} out", turn.activity]
    if index:
        facts.insert(1, f"{turn.input_tokens - thread.turns[index - 1].input_tokens:+,}")
    if turn in profile.bill.by_turn:
        facts.append(units.usd(profile.bill.by_turn[turn]))
    console.line()
    heading(console, f"Turn {index + 1} of {len(thread.turns)}: {turn.input_tokens:,} tokens", ", ".join(facts))
    print_segments(console, {segment: sizes[index] for segment, sizes in profile.sizes[thread].items()})
    for miss in profile.cache_misses:
        if miss.thread is thread and miss.turn == index:
            line(console, (f"  cache rebuilt: {units.tokens(miss.tokens)} tokens, {miss.detail}", "yellow"))
    wasted: dict[object, list[str]] = {}
    for item in profile.waste:
        for span in item.spans:
            if span.start <= index < span.end:
                wasted.setdefault(item.block, []).append(f" {item.rule} {units.tokens(span.tokens)}")
    blocks = sorted(thread.window(index), key=lambda block: -block.tokens)
    console.line()
    heading(console, "Biggest blocks", f"{units.tokens(profile.by_turn[turn].waste_tokens)} of the window is waste")
    line(console, (f"{'tokens':>7} {'since':>5}  {'show':<9} what", "dim"))
    for block in blocks[:_BLOCKS_SHOWN]:
        why = "".join(wasted.get(block, ()))
        name = block_name(block, console.width - 25 - len(why))
        figures = f"{units.tokens(block.tokens):>7} {block.start + 1:>5}  {block.ref:<9} "
        line(console, figures, (name, SEGMENT_STYLES[block.segment]), (why, "yellow"))
    if rest := blocks[_BLOCKS_SHOWN:]:
        line(console, (f"{units.tokens(sum(block.tokens for block in rest)):>7} in {len(rest):,} smaller", "dim"))
