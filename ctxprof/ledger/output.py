"""Sizes what the model wrote. Thinking is mostly hidden, so only usage can tell how big it is."""

from collections import defaultdict

from ctxprof.model.session import Block, Thread, Turn

_SIGNATURE_CHARACTERS_PER_TOKEN = 3.7
_STUB_SHARE = 0.6  # an unfinished count below this share of the visible text was taken before the reply ended


def size_output(thread: Thread) -> None:
    """Set each turn's output and each thinking block's size, and mark the blocks whose size is only a guess."""
    estimates = [0] * len(thread.turns)
    thinking: defaultdict[int, list[Block]] = defaultdict(list)
    for block in thread.blocks:
        if block.logged_tokens:
            block.tokens = block.logged_tokens
        elif block.opaque or block.segment == "thinking" or (block.images and _has_attachment(block)):
            block.tokens = max(block.tokens, round(block.opaque / _SIGNATURE_CHARACTERS_PER_TOKEN))
            block.size_guessed = True
        if block.turn is not None and block.segment != "tool_result":
            estimates[block.turn] += block.tokens
            if block.segment == "thinking":
                thinking[block.turn].append(block)
    for index, (turn, estimate) in enumerate(zip(thread.turns, estimates, strict=True)):
        logged = sum([one.output for one in turn.billed])
        measured = logged > 0 and (turn.output_final or logged >= _STUB_SHARE * estimate)
        turn.output_tokens = logged if measured else max(logged, estimate)
        turn.output_reported = turn.output_tokens == logged
        if measured and index in thinking:
            _size_thinking(turn, thinking[index], estimate)


def _has_attachment(block: Block) -> bool:
    return any(image.stands_for for image in block.images)


def _size_thinking(turn: Turn, thinking: list[Block], estimate: int) -> None:
    """It is the logged count of reasoning, or else what the visible text leaves of the output."""
    if turn.usage and turn.usage.reasoning:
        share_out(turn.usage.reasoning, thinking)
        _mark_measured(thinking)
    elif len(turn.billed) == 1:
        visible = estimate - sum([block.tokens for block in thinking])
        share_out(max(turn.output_tokens - visible, 0), thinking)
        if turn.output_final:
            _mark_measured(thinking)


def _mark_measured(blocks: list[Block]) -> None:
    for block in blocks:
        block.size_guessed = False


def share_out(total: int, blocks: list[Block]) -> None:
    """Resize the blocks in proportion, so that they add up to `total` exactly."""
    whole = sum([block.tokens for block in blocks])
    seen = given = 0
    for block in blocks:
        seen += block.tokens if whole else 1
        block.tokens = total * seen // (whole or len(blocks)) - given
        given += block.tokens
