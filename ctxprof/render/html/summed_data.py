"""The data of a merged or differential page. A merged page is a comparison with nothing before."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest

from ctxprof.model.gaps import Missing
from ctxprof.model.samples import Frame, Sample, Samples, Stack
from ctxprof.privacy import masked_name
from ctxprof.render.document import Json
from ctxprof.render.html.packing import FrameTree, Strings, packed_overview, packed_table
from ctxprof.render.layout import Overview
from ctxprof.sampling.stacks import without_lone_levels

_MOST_LEAVES = 3_000  # by each measure
_NOTHING = Sample()


@dataclass(slots=True)
class Sums:
    """One flamegraph. Pass every sample, however many: the smallest are summed into one frame under their parent."""

    after: Samples
    before: Samples = field(default_factory=Samples)  # samples are matched by their stacks
    marks: Mapping[Stack, Json] = field(default_factory=dict)  # more of some frames: name, link, hedges, verdicts


def summed_data(kind: str, overview: Overview, stacks: Mapping[str, Sums]) -> Json:
    """The first stack is the first view, and the one that the stacks of tables are in."""
    strings, (first, sums) = Strings(), next(iter(stacks.items()))
    linked = [stack for table in overview.tables for stack in table.stacks if stack]
    graphs = {by: _Graph(by, one, linked if by == first else ()) for by, one in stacks.items()}
    return {
        "kind": kind,
        **packed_overview(overview),
        "firstView": {"by": first, "weight": "tokens", "waiting": False},
        "priced": all(side.total().usd is not None for side in (sums.before, sums.after) if side),
        "tables": [
            packed_table(table, table.links or [graphs[first].link(stack) for stack in table.stacks])
            for table in overview.tables
        ],
        "leaves": {by: graph.leaves for by, graph in graphs.items()},
        "marks": {id: mark for graph in graphs.values() for id, mark in graph.marks.items()},
        "stacks": {by: graph.tree.packed(strings) for by, graph in graphs.items()},
        "strings": list(strings),
    }


def hedges(missing: Missing) -> Json:
    return {"tokens": missing.hedge("tokens"), "waste": missing.hedge("waste"), "cost": missing.hedge("cost")}


class _Graph:
    def __init__(self, by: str, sums: Sums, linked: Sequence[Stack]) -> None:
        self._by = by
        self.tree = FrameTree(lambda frame: masked_name(frame.name))
        old, new = ({one.stack: one for one in side} for side in (sums.before, sums.after))
        # Taken leaf by leaf, so that growth in one does not hide shrinkage in another.
        changes = sums.after.minus(sums.before) if old else sums.after
        moved = {one.stack: [abs(value) for value in _values(one)] for one in changes}
        kept = set(linked)
        for measure in range(3):
            kept.update(nlargest(_MOST_LEAVES, moved, key=lambda stack: moved[stack][measure]))
        self._shown = without_lone_levels([*(stack if stack in kept else stack[:2] for stack in moved), *kept])

        groups: defaultdict[tuple[Stack, bool], list[Stack]] = defaultdict(list)
        for stack in moved:
            groups[(stack, False) if stack in kept else (stack[:2], True)].append(stack)
        self.leaves: list[list[float]] = []
        self.marks = {self._id(()): sums.marks[()]} if () in sums.marks else {}
        for (path, is_rest), stacks in sorted(groups.items()):
            rows = [[*_values(old.get(one, _NOTHING)), *_values(new.get(one, _NOTHING)), *moved[one]] for one in stacks]
            rest = [Frame("word", f"{len(stacks):,} others, summed")] * is_rest
            leaf = self.tree.place((*self._shown[path], *rest))
            self.leaves.append([leaf, *(round(sum(column), 2) for column in zip(*rows, strict=True))])
            self._mark(path, sums.marks)

    def link(self, stack: Stack) -> Json | None:
        return {"frame": self._id(self._shown[stack])} if stack else None

    def _mark(self, stack: Stack, marks: Mapping[Stack, Json]) -> None:
        shown = self._shown[stack]
        for depth in range(1, len(stack) + 1):
            if (mark := marks.get(stack[:depth])) and stack[depth - 1] in shown:
                self.marks[self._id(shown[: shown.index(stack[depth - 1]) + 1])] = mark

    def _id(self, shown: Stack) -> str:
        return f"{self._by[0]}{self.tree.place(shown)}"


def _values(sample: Sample) -> list[float]:
    """Carried tokens, waste and microdollars."""
    return [sample.carried, sample.waste, (sample.usd or 0) * 1e6]
