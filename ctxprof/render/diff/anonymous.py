"""A comparison with stand-ins for its names. It is made anew, so that no output can show what is left out."""

from dataclasses import replace

from ctxprof.compare.changes import Comparison, Difference, Name
from ctxprof.compare.sides import Side
from ctxprof.model.samples import Samples, Stack
from ctxprof.render.disclosure import StandIns


def anonymized(comparison: Comparison) -> Comparison:
    """Numbers stay, and so do the public names of tools."""
    names = StandIns()

    def side(one: Side, label: str) -> Side:
        runs = [replace(run, sources=[], tools=[], stacks=[], places={}) for run in one.runs]
        unread = [(names.of(file, "unread file"), why.without_reason()) for file, why in one.unread]
        return Side(label, runs, [names.of(file, "session") for file in one.files], unread)

    def stack(frames: Stack) -> Stack:
        return tuple(map(names.frame, frames))

    def target(name: Name) -> Name:
        segment, label, own = name
        last = [frame for frame in comparison.places.get(name, ())[-1:] if frame.kind not in ("segment", "word")]
        hidden = names.frame(last[0]).name if own and last else names.of(own, "target")
        return segment, names.unless_public(label, "tool"), hidden

    def renamed(change: Difference, *name: str) -> Difference:
        return change._replace(name=name)

    before, after = (Samples(replace(one, stack=stack(one.stack)) for one in mean) for mean in comparison.stacks)
    return Comparison(
        side(comparison.before, "before"),
        side(comparison.after, "after"),
        scenarios=comparison.scenarios,
        mix_differs=comparison.mix_differs,
        measures=comparison.measures,
        success=comparison.success,
        success_by_scenario=[
            one._replace(change=renamed(one.change, names.of(one.change.name[0], "scenario")))
            for one in comparison.success_by_scenario
        ],
        segments=comparison.segments,
        tools=[renamed(one, names.unless_public(one.name[0], "tool")) for one in comparison.tools],
        targets=[renamed(one, *target(one.name)) for one in comparison.targets],
        findings=comparison.findings,
        stacks=(before, after),
        places={target(name): stack(frames) for name, frames in comparison.places.items()},
        verdicts={stack(frames): verdicts for frames, verdicts in comparison.verdicts.items()},
    )
