"""Samples as the weighed call stacks that profile viewers expect."""

from collections import defaultdict
from collections.abc import Iterator

from ctxprof.model.samples import Weight
from ctxprof.model.session import Block
from ctxprof.model.waste import WasteItem
from ctxprof.render.report.request import Report, whole_numbers

Weighed = tuple[tuple[str, ...], int]


def weighed(report: Report, weight: Weight) -> Iterator[Weighed]:
    """Among carried tokens, waste is a frame of its own on top of its block."""
    waste: defaultdict[Block, list[WasteItem]] = defaultdict(list)
    if weight == "carried":
        for item in report.profile.waste:
            waste[item.block].append(item)
    for stack, sample, number in zip(report.stacks, report.samples, whole_numbers(report.samples, weight), strict=True):
        items = waste.get(sample.block, ())
        yield stack, number - sum(item.carried for item in items)
        for item in items:
            yield (*stack, f"[waste: {item.rule}]"), item.carried
