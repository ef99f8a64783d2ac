"""Sizes texts and blocks for one model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from ctxprof.errors import CtxprofError
from ctxprof.model.session import Block, Call
from ctxprof.tokens.estimator import estimate
from ctxprof.tokens.families import Family, family_of
from ctxprof.tokens.images import image_tokens
from ctxprof.tokens.prompt import prompt_text

_EXACT_ERROR = 0.02  # the text is counted exactly, but the framing is not


@dataclass(frozen=True, slots=True, eq=False)
class TokenCounter:
    name: str  # for display
    error: float  # the relative error within which a step's size may be corrected from usage
    count: Callable[[Sequence[str]], list[int]]  # of bare texts; none's size depends on the others
    family: Family
    model: str

    @property
    def request_framing(self) -> int:
        return self.family.framing.request

    @property
    def tool_preamble(self) -> int:
        """What the API adds, once, to a request that has tools."""
        return self.family.framing.tool_preamble

    def size_blocks(self, blocks: Sequence[Block]) -> list[int]:
        """Text, images and framing of one thread's blocks. Opaque content is left out: only usage can size it."""
        framing = self.family.framing
        sizes = self.count([prompt_text(block, self.family) for block in blocks])
        names = list({block.call.name for block in blocks if block.call})
        name_sizes = dict(zip(names, self.count(names), strict=True))
        parallel = _parallel_results(blocks)
        for index, block in enumerate(blocks):
            call = block.call
            if call and block.segment == "tool_result":
                sizes[index] += self._result_framing(block, call, name_sizes[call.name], parallel.get(block))
            elif block.opens_message:
                sizes[index] += framing.message
            if call and block.segment == "tool_call":
                sizes[index] += framing.call + name_sizes[call.name] + round(framing.parameter * len(call.arguments))
            elif block.definition:
                sizes[index] += framing.definition
            for image in block.images:
                if not image.stands_for:
                    sizes[index] += image_tokens((image.width, image.height), self.family, self.model)
        return sizes

    def _result_framing(self, block: Block, call: Call, name_size: int, position: int | None) -> int:
        """`position` is the result's among those of parallel calls, or None for a lone one."""
        framing = self.family.framing
        if position is None:
            size = framing.lone_result + name_size * framing.names_lone_result
        else:
            size = framing.parallel_result + name_size + framing.parallel_calls * (position == 0)
        if call.is_error:
            size += framing.failed_result
        if not block.text and not block.images:
            size += framing.empty_result
        return size


def _parallel_results(blocks: Sequence[Block]) -> dict[Block, int]:
    """The position of each result among those that answer the same turn, where there are several."""
    by_turn: dict[tuple[int, int], list[Block]] = {}
    for block in blocks:
        if block.segment == "tool_result" and block.call and (turn := block.call.turn) is not None:
            by_turn.setdefault((turn, block.start), []).append(block)
    return {block: position for group in by_turn.values() if len(group) > 1 for position, block in enumerate(group)}


@cache
def counter_for(model: str | None, exact: bool = False) -> TokenCounter:
    """Raises CtxprofError when `exact` is asked for and the model's real tokenizer is not to be had."""
    family = family_of(model)
    if not exact:
        count = partial(estimate, weights=family.weights)
        return TokenCounter(f"estimator for {family.name}", family.error, count, family, model or "")
    if not model:
        raise CtxprofError("--exact needs to know the model, and the transcript names none; leave it out to estimate")
    if not family.vocabulary:
        raise CtxprofError(f"--exact has no tokenizer for {model} ({family.name}); leave it out to estimate")

    from ctxprof.tokens import exact as real

    count = partial(real.count, tokenizer=real.load(family.vocabulary))
    name = f"ctok for {family.name}" if family.vendor == "anthropic" else f"tiktoken {family.vocabulary}"
    return TokenCounter(name, _EXACT_ERROR, count, family, model)
