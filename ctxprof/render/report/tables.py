"""The tables of one session's report."""

from collections.abc import Sized
from heapq import nlargest
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

from ctxprof import units
from ctxprof.model.samples import Sample, Samples
from ctxprof.profiles import Profile
from ctxprof.render import cells, wording
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.layout import Number, Table
from ctxprof.render.report.links import Link, to_block

_UNKNOWN = Number("unknown", None)
Row = list[str | Number]


class LinkedTable(NamedTuple):
    table: Table
    links: list[Link | None]  # one for each row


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
    dearest = nlargest(most_rows, profile.prompts, key=lambda one: (one.totals.priced_usd, one.totals.input_tokens))
    rows: list[Row] = [
        [
            f"prompt {one.number} {disclosure.opening(one.prompt.block, 80)}".strip(),
            units.turns(one.prompt.start, one.prompt.end),
            wording.activities(one),
            cells.count(one.totals.requests),
            cells.tokens(one.totals.input_tokens),
            Number(units.duration(one.brought.seconds), one.brought.seconds) if profile.timing else _UNKNOWN,
            cells.usd(one.totals.cost_usd),
            cells.usd(one.later_usd),
        ]
        for one in dearest
    ]
    columns = ["Prompt", "Turns", "What was done", "Requests", "Input", "Time", "Cost", "Later"]
    note = "Cost is that of its requests. Later is what carrying its results cost the prompts after it."
    table = Table("Prompts", columns, rows, note + _left_out(dearest, profile.prompts))
    return LinkedTable(table, [Link(one.thread, one.prompt.start) for one in dearest])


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
    return LinkedTable(Table("Top consumers", columns, rows, note), [_to_consumer(one) for one in leading])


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


def _to_consumer(consumer: Sample) -> Link:
    """To the turn in which the last of its blocks joined its biggest one."""
    top, thread = consumer.block, consumer.thread
    arrivals = (one.block.start for one in consumer.parts if one.thread is thread and one.block.start < top.end)
    return to_block(thread, top, max(arrivals, default=0))._replace(whole_target=True)


def _cache_rebuilds(profile: Profile, disclosure: Disclosure, most_rows: int) -> LinkedTable:
    misses = nlargest(most_rows, profile.cache_misses, key=lambda miss: miss.tokens)
    rows: list[Row] = [
        [
            disclosure.turn(miss.thread, miss.turn),
            miss.detail if miss.cause.endswith("_changed") else f"{miss.cause}: {miss.detail}",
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
    for number, run in enumerate(runs, 1):
        turns = run.child.turns if run.child else []
        rows.append(
            [
                disclosure.prose(run.description) or f"run {number}",
                disclosure.name(run.outcome),
                cells.count(len(turns)) if turns else _UNKNOWN,
                _UNKNOWN if run.seconds is None else Number(units.duration(run.seconds), run.seconds),
                cells.usd(profile.bill.of_thread(run.child) if run.child else None),
            ]
        )
        if run.child and turns:
            links.append(Link(run.child, len(turns) - 1))
        else:
            links.append(to_block(run.thread, run.call.block) if run.call.block else None)
    note = "Turns and cost are known where the subagent's own transcript was found."
    note += _left_out(runs, profile.audit.subagents)
    return LinkedTable(Table("Subagent runs", ["Task", "Outcome", "Turns", "Time", "Cost"], rows, note), links)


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
