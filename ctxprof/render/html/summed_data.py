"""The data of a merged or differential page. A merged page is a comparison with nothing before."""

from collections import defaultdict
from heapq import nlargest

from ctxprof.model.samples import Frame, Sample, Samples, Stack
from ctxprof.render.disclosure import masked_name
from ctxprof.render.document import Json
from ctxprof.render.html.packing import FrameTree, Strings, packed_overview, packed_table
from ctxprof.render.layout import Overview
from ctxprof.sampling.stacks import without_lone_levels

_MOST_LEAVES = 3_000  # by each measure
_NOTHING = Sample()


def summed_data(overview: Overview, before: Samples, after: Samples) -> Json:
    old, new = ({one.stack: one for one in side} for side in (before, after))
    # Taken leaf by leaf, so that growth in one does not hide shrinkage in another.
    moved = {one.stack: [abs(value) for value in _values(one)] for one in after.minus(before)}
    kept = {stack for table in overview.tables for stack in table.stacks}
    for measure in range(3):
        kept.update(nlargest(_MOST_LEAVES, moved, key=lambda stack: moved[stack][measure]))
    shown = without_lone_levels([*moved, *kept])

    strings = Strings()
    tree = FrameTree(lambda frame: masked_name(frame.name))
    groups: defaultdict[tuple[Stack, bool], list[Stack]] = defaultdict(list)
    for stack in sorted(moved):
        groups[(shown[stack], False) if stack in kept else (shown[stack][:2], True)].append(stack)
    leaves = []
    for (path, is_rest), stacks in groups.items():
        rows = [
            [*_values(old.get(stack, _NOTHING)), *_values(new.get(stack, _NOTHING)), *moved[stack]] for stack in stacks
        ]
        leaf = tree.place((*path, Frame("word", f"{len(stacks):,} others, summed")) if is_rest else path)
        leaves.append([leaf, *(round(sum(column), 2) for column in zip(*rows, strict=True))])

    tables = []
    for table in overview.tables:
        links = [{"frame": f"s{tree.place(shown[stack])}"} for stack in table.stacks]
        tables.append(packed_table(table, links or [None] * len(table.rows)))
    return {
        **packed_overview(overview),
        "priced": all(side.total().usd is not None for side in (before, after) if side),
        "tables": tables,
        "leaves": leaves,
        "stacks": {"segment": tree.packed(strings)},
        "strings": list(strings),
    }


def _values(sample: Sample) -> list[float]:
    """Carried tokens, waste and microdollars."""
    return [sample.carried, sample.waste, (sample.usd or 0) * 1e6]
