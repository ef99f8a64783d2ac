"""The part of a tool result above the cap."""

from collections import defaultdict
from collections.abc import Iterator

from ctxprof.model.rule import rule
from ctxprof.model.waste import WasteItem
from ctxprof.waste.claims import levels
from ctxprof.waste.inspection import Inspection


@rule(
    "over_budget",
    "Read a range of lines, narrow the search, or filter the command's output. Give your own tools a limit and a way "
    "to ask for the next page. If results of this size are intended, raise --tool-result-cap.",
)
def bloat(inspection: Inspection) -> Iterator[WasteItem]:
    """The part of a tool result above --tool-result-cap.

    Counts what is above the cap (4,000 tokens by default) once stale and duplicate lines are taken out, from the
    result's arrival until it leaves the window. It is over budget, not redundant: the model may have needed it.
    """
    cap = inspection.options.tool_result_cap
    for block in inspection.blocks:
        if block.tokens > cap and block.segment == "tool_result":
            changes = defaultdict(int, {block.start: block.tokens - cap, block.end: cap - block.tokens})
            for item in inspection.items.get(block, ()):
                for start, end, claimed in item.spans:
                    changes[start] -= claimed
                    changes[end] += claimed
            if spans := list(levels(changes)):
                reason = f"The result has {block.tokens:,} tokens; the cap is {cap:,}."
                yield WasteItem.of(bloat, inspection.thread, block, spans, reason)
