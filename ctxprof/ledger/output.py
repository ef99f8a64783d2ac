"""Sizes what the model wrote. Thinking is mostly hidden, so only usage can tell how big it is."""

from ctxprof.model.session import Block, Thread, Turn

_SIGNATURE_CHARACTERS_PER_TOKEN = 3.7
_STUB_SHARE = 0.6  # an unfinished count below this share of the visible text was taken before the reply ended


def size_output(thread: Thread) -> None:
    """Set each turn's output and each thinking block's size, and mark the blocks whose size is only a guess."""
    outputs: list[list[Block]] = [[] for _ in thread.turns]
    for block in thread.blocks:
        if block.turn is not None:
            outputs[block.turn].append(block)
        if block.logged_tokens:
            block.tokens = block.logged_tokens
        elif block.opaque or block.segment == "thinking" or any(image.stands_for for image in block.images):
            block.tokens = max(block.tokens, round(block.opaque / _SIGNATURE_CHARACTERS_PER_TOKEN))
            block.size_guessed = True
    for turn, output in zip(thread.turns, outputs, strict=True):
        thinking = [block for block in output if block.segment == "thinking"]
        estimate = sum([block.tokens for block in output if block.segment != "tool_result"])
        logged = sum([one.output for one in turn.billed])
        measured = logged > 0 and (turn.output_final or logged >= _STUB_SHARE * estimate)
        turn.output_tokens = logged if measured else max(logged, estimate)
        turn.output_reported = turn.output_tokens == logged
        if thinking and measured:
            _size_thinking(turn, thinking, estimate)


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
