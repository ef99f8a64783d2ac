"""The tables of one session's report."""

from collections.abc import Sequence, Sized
from heapq import nlargest
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

from ctxprof import units
from ctxprof.model.audit import SubagentRun
from ctxprof.model.samples import Sample, Samples
from ctxprof.profiles import Profile
from ctxprof.render import cells, spending
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.layout import Number, Table
from ctxprof.render.report import prompts
from ctxprof.render.report.events import rebuild_cause
from ctxprof.render.report.links import Link, to_block, to_parts

_UNKNOWN = Number("unknown", None)
Row = list[str | Number]


class LinkedTable(NamedTuple):
    table: Table
    links: Sequence[Link | None]  # one for each row


def segments(profile: Profile) -> Table:
    """What the page shows as the flamegraph's first row."""
    rows: list[Row] = [
        [name.replace("_", " "), cells.tokens(tokens), _share(tokens, profile)]
        for name, tokens in sorted(profile.carried_by_segment.items(), key=lambda pair: -pair[1])
    ]
    return Table(
        "Segments", ["Segment", "Carried", "Share"], rows, "Unlogged tokens were billed but are not in the file."
    )


def tables(profile: Profile, disclosure: Disclosure, most_rows: int) -> list[LinkedTable]:
    """Those that have rows."""
    made = [
        make(profile, disclosure, most_rows)
        for make in (_prompts, _consumers, _cache_rebuilds, _subagents, _diagnostics)
    ]
    return [one for one in made if one.table.rows]


def _prompts(profile: Profile, disclosure: Disclosure, most_rows: int) -> LinkedTable:
    dearest = prompts.dearest(profile, most_rows)
    columns = prompts.prompt_columns(dearest, profile, disclosure)
    note = "A prompt costs twice: while it is answered, and later, when other prompts carry what it brought in."
    if len(dearest) < len(profile.prompts):
        note += f" These are the dearest {len(dearest):,} of {len(profile.prompts):,}."
    table = Table("Prompts", list(columns), list(zip(*columns.values(), strict=True)), note)
    return LinkedTable(table, [prompts.to_prompt(one) for one in dearest])


def _consumers(profile: Profile, disclosure: Disclosure, most_rows: int) -> LinkedTable:
    leading = _leading(profile.consumers, most_rows)
    rows: list[Row] = [
        [
            *_what_and_segment(one, disclosure),
            cells.count(len(one.parts)),
            cells.tokens(one.tokens),
            cells.tokens(one.carried),
            _share(one.carried, profile),
            cells.tokens(one.waste),
            cells.usd(one.usd),
        ]
        for one in leading
    ]
    columns = ["What", "Segment", "Blocks", "Size", "Carried", "Share", "Waste", "Cost"]
    note = "Carried is a block's size times the turns that sent it. Waste is the part of that which a rule claims."
    if len(leading) < len(profile.consumers):
        note += f" These are the leading {len(leading):,} of {len(profile.consumers):,}."
    links = [to_parts(cells.text(row[0]), one) for row, one in zip(rows, leading, strict=True)]
    return LinkedTable(Table("Top consumers", columns, rows, note), links)


def _what_and_segment(consumer: Sample, disclosure: Disclosure) -> tuple[str, str]:
    label, target = disclosure.name(consumer.block.label), disclosure.target(consumer.block)
    segment = consumer.block.segment.replace("_", " ")
    if target and consumer.block.segment != "unlogged":
        return target, f"{segment} · {label}"
    return f"{label} {target}".strip() or segment, segment


def _leading(consumers: Samples, most_rows: int) -> Samples:
    """The top of every column that the reader may sort by, in their own order."""
    figures = [(one.carried, one.usd or 0, one.waste, one.tokens, len(one.parts)) for one in consumers]
    rankings = [
        nlargest(most_rows, range(len(column)), key=column.__getitem__) for column in zip(*figures, strict=True)
    ]
    by_rank = dict.fromkeys(chain.from_iterable(zip(*rankings, strict=True)))
    return Samples(consumers[index] for index in sorted(list(by_rank)[:most_rows]))


def _cache_rebuilds(profile: Profile, disclosure: Disclosure, most_rows: int) -> LinkedTable:
    misses = nlargest(most_rows, profile.cache_misses, key=lambda miss: miss.tokens)
    rows: list[Row] = [
        [
            disclosure.turn(miss.thread, miss.turn),
            rebuild_cause(miss),
            cells.tokens(miss.tokens),
            cells.usd(miss.cost_usd),
        ]
        for miss in misses
    ]
    note = "Tokens that had been cached, yet were paid for again." + _left_out(misses, profile.cache_misses)
    table = Table("Cache rebuilds", ["Where", "Cause", "Tokens", "Extra cost"], rows, note)
    return LinkedTable(table, [Link(miss.thread, miss.turn) for miss in misses])


def _subagents(profile: Profile, disclosure: Disclosure, most_rows: int) -> LinkedTable:
    runs = profile.audit.subagents[:most_rows]
    rows: list[Row] = []
    links: list[Link | None] = []
    by_thread = {one.thread: one for one in profile.samples.group(lambda one: (one.thread,))} if runs else {}
    for number, run in enumerate(runs, 1):
        turns = run.child.turns if run.child else []
        rows.append(
            [
                _run_name(run, number, disclosure),
                disclosure.name(run.outcome),
                cells.count(len(turns)) if turns else _UNKNOWN,
                _UNKNOWN if run.seconds is None else Number(units.duration(run.seconds), run.seconds),
                cells.usd(profile.bill.of_thread(run.child) if run.child else None),
            ]
        )
        if run.child in by_thread and turns:
            links.append(to_parts(disclosure.thread(run.child), by_thread[run.child], spending.weight_of(profile)))
        else:
            links.append(to_block(run.thread, run.call.block) if run.call.block else None)
    note = "Turns and cost are known where the subagent's own transcript was found."
    note += _left_out(runs, profile.audit.subagents)
    return LinkedTable(Table("Subagent runs", ["Task", "Outcome", "Turns", "Time", "Cost"], rows, note), links)


def _run_name(run: SubagentRun, number: int, disclosure: Disclosure) -> str:
    return disclosure.thread(run.child) if run.child else disclosure.prose(run.description) or f"run {number}"


def _diagnostics(profile: Profile, disclosure: Disclosure, most_rows: int) -> LinkedTable:
    shown = sorted(profile.session.diagnostics, key=lambda one: not one.lost)[:most_rows]
    rows: list[Row] = []
    for one in shown:
        file = "" if one.at.file == profile.session.file else PurePath(disclosure.file(one.at.file)).name
        rows.append([disclosure.quote(one.text, one.kind), ", ".join(filter(None, [file, disclosure.place(one.at)]))])
    note = "Damage in the file, and what the profile could not explain." + _left_out(shown, profile.session.diagnostics)
    return LinkedTable(Table("Diagnostics", ["What", "Where"], rows, note), [None] * len(rows))


def _left_out(shown: Sized, everything: Sized) -> str:
    return f" These are {len(shown):,} of {len(everything):,}." if len(shown) < len(everything) else ""


def _share(carried: float, profile: Profile) -> Number:
    share = carried / (profile.totals.input_tokens or 1)
    return Number(units.percent(share), share)
