"""Works out what changed, and whether it is more than the runs vary by themselves."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ctxprof.batch.intervals import CONFIDENCE, Interval, Spread, rate_change_interval, weighted_mean_interval
from ctxprof.compare.sides import RunFigures, Side
from ctxprof.model.gaps import Measure
from ctxprof.model.samples import Frame, Row, Samples, Stack, Weight

Unit = Literal["tokens", "usd", "ratio", "count"]
Verdict = Literal["higher", "lower", "within noise", "unchanged", "too few runs", "unknown"]
Name = tuple[str, ...]

MOST_ROWS = 200
_MOST_FRAMES = 1_000  # with a verdict
_DUST = 1e-9


class Difference(NamedTuple):
    name: Name  # of a target: its segment, tool and target
    unit: Unit
    before: float | None  # the mean of a run
    after: float | None
    verdict: Verdict
    interval: Interval | None = None  # of the change
    at_least: tuple[bool, bool] = (False, False)  # whether a gap may keep the figure before, or after, too low

    @property
    def change(self) -> float | None:
        return None if self.before is None or self.after is None or any(self.at_least) else self.after - self.before

    def hedged(self, before: bool, after: bool) -> "Difference":
        return self._replace(verdict="unknown", interval=None, at_least=(before, after))


class Success(NamedTuple):
    change: Difference
    before: tuple[int, int]  # passed, and runs with an outcome
    after: tuple[int, int]


@dataclass(slots=True)
class Comparison:
    before: Side
    after: Side
    scenarios: int  # how many are compared like with like; 0 when all runs are pooled
    mix_differs: bool  # the sides ran different scenarios
    measures: dict[str, Difference]
    success: Success | None
    success_by_scenario: list[Success]
    segments: list[Difference]  # these four: the largest change first
    tools: list[Difference]
    targets: list[Difference]
    findings: list[Difference]
    stacks: tuple[Samples, Samples]  # each side's mean run
    places: dict[Name, Stack]  # where each target stands in them
    verdicts: dict[Stack, tuple[Verdict, Verdict]] = field(default_factory=dict)  # of frames: on tokens, and on cost

    @property
    def is_of_two_runs(self) -> bool:
        return len(self.before.runs) == len(self.after.runs) == 1


# Each figure's unit, and the measure whose gaps make it unknown. The errands that a file omits would not be in its
# input on either side, so tokens go by the peak's gaps.
_MEASURES: dict[str, tuple[Unit, Measure | None]] = {
    "cost_usd": ("usd", "cost"),
    "input_tokens": ("tokens", "peak"),
    "output_tokens": ("tokens", "peak"),
    "peak_tokens": ("tokens", "peak"),
    "requests": ("count", "peak"),
    "findings": ("count", "findings"),
    "waste_tokens": ("tokens", "waste"),
    "waste_ratio": ("ratio", "waste"),
    "redundant_ratio": ("ratio", "waste"),
    "over_budget_ratio": ("ratio", "waste"),
    "unlogged_ratio": ("ratio", None),
}


def compare(before: Side, after: Side, *, with_verdicts: bool = False) -> Comparison:
    """`with_verdicts` judges every frame of the flamegraph too, where there is noise to judge it against."""
    old, new = _by_scenario(before), _by_scenario(after)
    matched = old.keys() == new.keys() and len(old) > 1
    design = _Design([(old[name], new[name]) for name in old] if matched else [(before.runs, after.runs)])
    shared = sorted(name for name in old if name and name in new)
    confidence = _confidence_for(len(shared))
    by_scenario = [_success(name, old[name], new[name], confidence) for name in shared] if len(shared) > 1 else []
    places = {name: stack for side in (before, after) for run in side.runs for name, stack in run.places.items()}
    comparison = Comparison(
        before,
        after,
        scenarios=len(old) if matched else 0,
        mix_differs=old.keys() != new.keys(),
        measures={name: design.measure(name, *details) for name, details in _MEASURES.items()},
        success=_success("success_rate", before.runs, after.runs, CONFIDENCE),
        success_by_scenario=[one for one in by_scenario if one],
        segments=design.table("tokens", lambda one: _carried(one.sources, depth=1)),
        tools=design.table("tokens", lambda one: _carried(one.tools)),
        targets=design.table("tokens", lambda one: _carried(one.sources)),
        findings=design.table("count", lambda one: {(rule,): count for rule, count in one.findings.items()}),
        stacks=(design.mean_run(0), design.mean_run(1)),
        places=places,
    )
    if with_verdicts and not comparison.is_of_two_runs:
        comparison.verdicts = _frame_verdicts(design, comparison)
    return comparison


def _frame_verdicts(design: "_Design", comparison: Comparison) -> dict[Stack, tuple[Verdict, Verdict]]:
    """A frame that is also a figure or a row has the verdict of that, so that the page never says two things."""
    tokens, cost = (
        {tuple(one.name): one.verdict for one in changes}
        for changes in (
            design.table("tokens", lambda one: _frames(one.stacks, "carried"), most=_MOST_FRAMES),
            design.table("usd", lambda one: _frames(one.stacks, "usd"), most=_MOST_FRAMES),
        )
    )
    on_tokens: dict[Stack, Verdict] = {**tokens, (): comparison.measures["input_tokens"].verdict}
    on_cost: dict[Stack, Verdict] = {**cost, (): comparison.measures["cost_usd"].verdict}
    on_tokens |= {comparison.places[one.name]: one.verdict for one in comparison.targets if one.name[-1]}
    on_tokens |= {(Frame("segment", one.name[0]),): one.verdict for one in comparison.segments}
    return {stack: (on_tokens.get(stack, "unknown"), on_cost.get(stack, "unknown")) for stack in on_tokens | on_cost}


def _frames(rows: list[Row], weight: Weight) -> dict[Stack, float]:
    sums: defaultdict[Stack, float] = defaultdict(float)
    for one in Samples.merge([rows]):
        for depth in range(1, len(one.stack) + 1):
            sums[one.stack[:depth]] += one.weight(weight)
    return sums


class _Design:
    """The runs before and after, scenario by scenario, so that what sets scenarios apart is not taken for noise."""

    def __init__(self, pairs: list[tuple[list[RunFigures], list[RunFigures]]]) -> None:
        self.pairs = pairs
        self.groups = [runs for pair in pairs for runs in pair]  # before and after, by turns

    def measure(self, name: str, unit: Unit, measure: Measure | None) -> Difference:
        spreads = [Spread.of([_figure(run, name) or 0 for run in runs], len(runs)) for runs in self.groups]
        change = self._change((name,), unit, spreads, CONFIDENCE)
        before, after = self._too_low(measure)
        if not before and not after:
            return change
        old = change.before if self._is_known(name, 0) else None
        new = change.after if self._is_known(name, 1) else None
        return change._replace(before=old, after=new).hedged(before, after)

    def _is_known(self, name: str, side: int) -> bool:
        return any(_figure(run, name) is not None for runs in self.groups[side::2] for run in runs)

    def _too_low(self, measure: Measure | None) -> list[bool]:
        """For each side, whether a gap could change the measure."""
        return [
            any(measure in run.missing.measures for runs in self.groups[side::2] for run in runs) for side in (0, 1)
        ]

    def table(
        self, unit: Unit, values: Callable[[RunFigures], Mapping[Name, float]], most: int = MOST_ROWS
    ) -> list[Difference]:
        numbers: defaultdict[Name, defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        changes: defaultdict[Name, float] = defaultdict(float)
        for index, runs in enumerate(self.groups):
            for run in runs:
                for name, value in values(run).items():
                    if value:
                        numbers[name][index].append(value)
                        changes[name] += (value if index % 2 else -value) / len(runs)
        confidence = _confidence_for(len(numbers))
        before, after = self._too_low("cost" if unit == "usd" else "peak")
        rows = []
        for name in sorted(numbers, key=lambda name: (-round(abs(changes[name]), 6), name))[:most]:
            spreads = [Spread.of(numbers[name][index], len(runs)) for index, runs in enumerate(self.groups)]
            change = self._change(name, unit, spreads, confidence)
            rows.append(change.hedged(before, after) if before or after else change)
        return rows

    def mean_run(self, side: int) -> Samples:
        weighed = [(run.stacks, 1 / len(runs) / len(self.pairs)) for runs in self.groups[side::2] for run in runs]
        return Samples.merge(*zip(*weighed, strict=True))

    def _change(self, name: Name, unit: Unit, spreads: list[Spread], confidence: float) -> Difference:
        count, olds, news = len(self.pairs), spreads[0::2], spreads[1::2]
        before, after = (sum(spread.mean for spread in side) / count for side in (olds, news))
        if count > 1 and any(spread.size < 2 for spread in spreads):
            # With no repeats, the only measure of noise is how the scenarios' changes differ.
            terms = [(1.0, Spread.of([new.mean - old.mean for old, new in zip(olds, news, strict=True)], count))]
        else:
            terms = [(-1 / count, spread) for spread in olds] + [(1 / count, spread) for spread in news]
        interval = weighted_mean_interval(terms, confidence)
        return Difference(
            name,
            unit,
            before,
            after,
            _verdict(after - before, interval, exact=len(spreads) == sum(one.size for one in spreads) == 2),
            interval,
        )


def _verdict(change: float, interval: Interval | None, *, exact: bool = False) -> Verdict:
    """`exact` is for one run against another, where the question is only what differs."""
    if abs(change) < _DUST and (not interval or interval[1] - interval[0] < _DUST):
        return "unchanged"
    if not interval and not exact:
        return "too few runs"
    low, high = interval or (change, change)
    return "higher" if low > _DUST else "lower" if high < -_DUST else "within noise"


def _confidence_for(rows: int) -> float:
    """Bonferroni's correction: among many rows, some would stand out by chance alone."""
    return 1 - (1 - CONFIDENCE) / max(rows, 1)


def _success(name: str, before: list[RunFigures], after: list[RunFigures], confidence: float) -> Success | None:
    old, new = (
        (sum(one.run.passed is True for one in runs), sum(one.run.passed is not None for one in runs))
        for runs in (before, after)
    )
    if not old[1] or not new[1]:
        return None
    rates, interval = (old[0] / old[1], new[0] / new[1]), rate_change_interval(old, new, confidence)
    return Success(Difference((name,), "ratio", *rates, _verdict(rates[1] - rates[0], interval), interval), old, new)


def _by_scenario(side: Side) -> dict[str | None, list[RunFigures]]:
    groups: dict[str | None, list[RunFigures]] = {}
    for one in side.runs:
        groups.setdefault(one.run.scenario, []).append(one)
    return groups


def _figure(run: RunFigures, name: str) -> float | None:
    return run.findings.total() if name == "findings" else getattr(run.run.totals, name)


def _carried(rows: list[Row], depth: int | None = None) -> dict[Name, float]:
    return {one.stack: one.carried for one in Samples.merge([rows]).group(lambda one: one.stack[:depth])}
