"""One sample for each block, and a few for the money and the time that no block bears."""

from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate

from ctxprof.model.kinds import Kind
from ctxprof.model.samples import Sample, Samples
from ctxprof.model.session import Block, Segment, Session, Thread, Turn
from ctxprof.model.timing import TimeStep, Timing
from ctxprof.model.waste import WasteItem
from ctxprof.sampling.causes import Causes

_STAND_INS: dict[str, tuple[Segment, Kind]] = {
    "model": ("assistant", Kind.REPLY),
    "user": ("user", Kind.WAITING),
    "other": ("unlogged", Kind.BETWEEN_STEPS),
}
_LONGEST_STEP = 600  # seconds; when nothing runs for longer, the session is idle


def block_samples(
    session: Session, causes: Causes, waste: list[WasteItem], costs: dict[Block, float], counts: Callable[[Turn], bool]
) -> Samples:
    """As far as the turns that count sent or wrote each block."""
    items: defaultdict[Block, list[WasteItem]] = defaultdict(list)
    for item in waste:
        items[item.block].append(item)
    samples = Samples()
    for thread in session.threads:
        before = list(accumulate(map(counts, thread.turns), initial=0))  # how many that count precede each turn
        for block in thread.blocks:
            tokens, turn = block.tokens, block.turn
            carried = tokens * (before[block.end] - before[block.start])
            wasted = _carried(items[block], before) if block in items else 0
            is_call = turn is not None and block.segment == "tool_call" and before[turn + 1] > before[turn]
            prompt = causes.of_block(block, thread)
            samples.append(Sample((), carried, wasted, costs.get(block), 0, is_call, tokens, block, thread, prompt))
    return samples


def _carried(items: list[WasteItem], before: list[int]) -> int:
    return sum([tokens * (before[end] - before[start]) for item in items for start, end, tokens in item.spans])


def unrequested_sample(session: Session, usd: float) -> Sample:
    thread = session.threads[0]
    return Sample(usd=usd, block=Block("unlogged", "", thread.turns[-1].at, Kind.UNREQUESTED, end=0), thread=thread)


def add_time(samples: Samples, timing: Timing, causes: Causes, counts: Callable[[Turn], bool]) -> None:
    """A tool's time goes to its result, and the model's to what it wrote, by size. The rest gets samples of its own."""
    results: dict[Block | None, Sample] = {}
    outputs: defaultdict[tuple[Thread, int], list[Sample]] = defaultdict(list)
    for one in samples:
        block = one.block
        if block.segment == "tool_result":
            results[block] = one
        elif block.turn is not None and one.tokens:
            outputs[one.thread, block.turn].append(one)
    stand_ins: dict[object, Sample] = {}
    for step in timing.steps:
        if not counts(step.thread.turns[step.turn]):
            continue
        if step.call and step.call.result in results:
            results[step.call.result].seconds += step.seconds
        elif step.part == "model" and (written := outputs.get((step.thread, step.turn))):
            size = sum([one.tokens for one in written])
            for one in written:
                one.seconds += step.seconds * one.tokens / size
        else:
            _stand_in(step, causes, stand_ins).seconds += step.seconds
    samples += stand_ins.values()


def _stand_in(step: TimeStep, causes: Causes, made: dict[object, Sample]) -> Sample:
    is_idle = step.part == "other" and step.seconds > _LONGEST_STEP
    segment, kind = _STAND_INS.get("user" if is_idle else step.part, _STAND_INS["other"])
    prompt = causes.by_turn[step.thread][step.turn]
    key = step.thread, prompt, kind
    if key not in made:
        block = Block(segment, "", step.thread.turns[step.turn].at, kind, start=step.turn, end=step.turn)
        made[key] = Sample(block=block, thread=step.thread, prompt=prompt)
    return made[key]
