"""The words and tables of a comparison, for the terminal and the page alike."""

from collections import Counter
from collections.abc import Callable, Iterable

from ctxprof import units
from ctxprof.compare.changes import MOST_ROWS, Comparison, Difference, Name, Success, Unit
from ctxprof.compare.sides import Side
from ctxprof.model.samples import Frame, Stack
from ctxprof.render.layout import Figure, Number, Overview, Table, cut_note

_LABELS = {
    "success_rate": "success",
    "cost_usd": "cost",
    "input_tokens": "input tokens",
    "output_tokens": "output tokens",
    "peak_tokens": "peak window",
    "requests": "turns",
    "findings": "findings",
    "waste_tokens": "wasted tokens",
    "waste_ratio": "waste",
    "redundant_ratio": "  redundant",
    "over_budget_ratio": "  over budget",
    "unlogged_ratio": "unlogged",
}
_HEADLINE = ("cost_usd", "input_tokens")
_NEW = 1e18  # the relative change of what was not there before, for sorting


def overview(comparison: Comparison, top: int) -> Overview:
    figures = [
        Figure(
            _LABELS[change.name[0]].capitalize(),
            _relative(change),
            " to ".join(_sides(change, "at least ")) + ("" if comparison.is_of_two_runs else f"; {change.verdict}"),
        )
        for change in _leading(comparison, (*_HEADLINE, "peak_tokens", "requests"))
    ]
    subtitle = f"{side_name(comparison.before)} → {side_name(comparison.after)}"
    shown = [table for table in tables(comparison, top) if table.rows]
    return Overview(headline(comparison), subtitle, figures, notes(comparison), shown)


def headline(comparison: Comparison) -> str:
    """What changed, or that nothing can be said to have."""
    leading = _leading(comparison, _HEADLINE)
    if comparison.measures["input_tokens"].verdict == "unknown":
        label, side = (
            ("before", comparison.before)
            if comparison.measures["input_tokens"].at_least[0]
            else ("after", comparison.after)
        )
        return f"Cannot be compared: {label}, {side.missing.sentences()[0]}"
    if all(change.verdict in ("unchanged", "unknown") for change in [*leading, *comparison.measures.values()]):
        return "No change in the totals"
    parts = []
    for change in leading:
        amount, label = _relative(change), _LABELS[change.name[0]]
        if comparison.success and change is comparison.success.change:
            amount = "{}/{} to {}/{}".format(*comparison.success.before, *comparison.success.after)
        doubt = f" ({change.verdict})" if change.verdict in ("within noise", "too few runs") else ""
        parts.append(f"{label} unchanged" if change.verdict == "unchanged" else f"{label} {amount}{doubt}")
    if not comparison.is_of_two_runs and all(change.verdict in ("within noise", "unchanged") for change in leading):
        others = [one for one in comparison.measures.values() if one.verdict in ("higher", "lower")]
        but = ", ".join(f"{_LABELS[one.name[0]].strip()} {one.verdict}" for one in others)
        noise = ", ".join(part.removesuffix(" (within noise)") for part in parts)
        return f"Within noise: {noise}" + (f". Beyond it: {but}" if but else "")
    return ", ".join(parts).capitalize()


def _leading(comparison: Comparison, names: Iterable[str]) -> list[Difference]:
    changes = [comparison.success.change] if comparison.success else []
    return changes + [comparison.measures[name] for name in names if comparison.measures[name].verdict != "unknown"]


def side_name(side: Side) -> str:
    return f"{side.name} ({units.plural(len(side.runs), 'run')})" if len(side.runs) > 1 else side.files[0]


def tables(comparison: Comparison, top: int) -> list[Table]:
    sampled = not comparison.is_of_two_runs
    columns = ["before", "after", "change", *(["95% interval", "verdict"] if sampled else ["relative"])]

    def changed(
        title: str, column: str, changes: list[Difference], place: Callable[[Name], Stack], note: str = "carried tokens"
    ) -> Table:
        moved = [one for one in changes if one.verdict != "unchanged" and one.change and one.name[-1]]
        moved.sort(key=lambda one: one.verdict not in ("higher", "lower"))
        rows = [_row(_name(one), one, sampled) for one in moved[:top]]
        note += "; the intervals hold together" * sampled
        if len(changes) == MOST_ROWS and changes[-1].change:
            note = f"{len(rows):,} of the largest changes; {note}"
        else:
            note = cut_note(note, top, len(moved))
        return Table(title, [column, *columns], rows, note, [place(one.name) for one in moved[:top]])

    totals = [_success_row("success", comparison.success, sampled)] if comparison.success else []
    totals += [_row(_LABELS[name], change, sampled) for name, change in comparison.measures.items()]
    by_scenario = sorted(comparison.success_by_scenario, key=lambda one: one.change.change or 0)
    scenarios = [_success_row(one.change.name[0], one, sampled) for one in by_scenario if one.change.change]
    tool_frames = _tool_frames(comparison)
    parts = [
        Table("Totals", ["measure", *columns], totals, "means of a run" if sampled else ""),
        Table(
            "Success by scenario",
            ["scenario", *columns],
            scenarios[:top],
            cut_note("those that moved", top, len(scenarios)),
        ),
        changed("By segment", "segment", comparison.segments, lambda name: (Frame("segment", name[0]),)),
        changed("By tool", "tool", comparison.tools, lambda name: tool_frames.get(name[0], ())),
        changed("By target", "target", comparison.targets, comparison.places.__getitem__),
        changed("Findings by rule", "rule", comparison.findings, lambda name: (), "high and medium"),
    ]
    # With a part of one side missing, every row of it would read as a saving.
    return parts[:2] if comparison.measures["input_tokens"].verdict == "unknown" else parts


def _row(name: str, change: Difference, sampled: bool) -> list[str | Number]:
    cells = [
        Number(text, value) for text, value in zip(_sides(change, ">"), (change.before, change.after), strict=True)
    ]
    cells.append(Number(_signed(change.change, change.unit), change.change))
    if not sampled:
        return [name, *cells, _relative_cell(change)]
    interval = " to ".join(_signed(end, change.unit) for end in change.interval or ())
    return [
        name,
        *cells,
        Number(interval if change.verdict != "unchanged" else "", change.interval and change.interval[0]),
        change.verdict,
    ]


def _success_row(name: str, success: Success, sampled: bool) -> list[str | Number]:
    counts = (Number(f"{passed}/{runs}", passed / runs) for passed, runs in (success.before, success.after))
    return [name, *counts, *_row(name, success.change, sampled)[3:]]


def _tool_frames(comparison: Comparison) -> dict[str, Stack]:
    """A tool has a frame for its definition, one for its calls and one for its results. This is the widest."""
    before, after = comparison.stacks
    widths: Counter[Stack] = Counter()
    for one in after.minus(before):
        for depth, frame in enumerate(one.stack, 1):
            if frame.kind == "tool":
                widths[one.stack[:depth]] += round(abs(one.carried))
    return {stack[-1].name: stack for stack, _ in reversed(widths.most_common())}


def notes(comparison: Comparison) -> list[str]:
    found = []
    if comparison.is_of_two_runs:
        found.append("One run each: runs vary by themselves, so compare folders of runs to tell a change from noise.")
    if comparison.scenarios:
        found.append(f"The {comparison.scenarios} scenarios are compared like with like, and weigh the same in a mean.")
    if comparison.mix_differs:
        found.append("The two sides ran different scenarios, which alone may explain a change.")
    for label, side in (("Before", comparison.before), ("After", comparison.after)):
        found += [f"{label}: {text}." for text in side.missing.sentences(remedies=True)]
        if estimated := sum(one.run.totals.reported_requests < one.run.totals.requests for one in side.runs):
            runs = units.plural(estimated, "run")
            found.append(f"{label}: sizes are estimates in {runs}, for lack of reported window sizes.")
        found += [f"{label}: left out {file}: {why.reason}" for file, why in side.unread]
    return found


def _name(change: Difference) -> str:
    if len(change.name) == 1:
        return change.name[0]
    segment, label, target = change.name
    return f"{label} call {target}" if segment == "tool_call" else f"{label or segment} {target}"


def _sides(change: Difference, hedge: str) -> list[str]:
    pairs = zip((change.before, change.after), change.at_least, strict=True)
    return [hedge * (is_low and value is not None) + _value(value, change.unit) for value, is_low in pairs]


def _value(value: float | None, unit: Unit) -> str:
    if value is None or unit == "usd":
        return units.usd(value)
    if unit == "count":
        return f"{round(value, 2 if value < 1 else 1):,g}"
    return units.percent(value) if unit == "ratio" else units.tokens(value)


def _signed(value: float | None, unit: Unit) -> str:
    if value is None:
        return ""
    if abs(value) < 1e-9:
        return "0"
    size = f"{abs(value) * 100:.{1 if abs(value) < 0.0995 else 0}f}pt" if unit == "ratio" else _value(abs(value), unit)
    return ("+" if value > 0 else "-") + size


def _ratio(change: Difference) -> float | None:
    return change.change / change.before if change.before and change.change is not None else None


def _relative_cell(change: Difference) -> Number:
    text = "" if change.unit == "ratio" else _relative(change)
    return Number(text, _NEW if text == "new" else _ratio(change) if text else None)


def _relative(change: Difference) -> str:
    if change.unit == "ratio":
        return _signed(change.change, "ratio")
    if (ratio := _ratio(change)) is None:
        return "new" if change.change else ""
    if change.verdict == "unchanged":
        return "0%"
    return f"{ratio:+,.{0 if abs(ratio) >= 0.0995 else 1 if abs(ratio) >= 0.0005 else 3}%}"
