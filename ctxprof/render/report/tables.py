"""The tables of one session's report."""

from collections.abc import Sized
from heapq import nlargest
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

from ctxprof import units
from ctxprof.model.frames import Number, Table
from ctxprof.model.profile import Consumer, Profile
from ctxprof.model.session import Block, Thread
from ctxprof.render import cells
from ctxprof.render.report.links import Link, to_block
from ctxprof.render.report.redaction import Redactor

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


def tables(profile: Profile, redactor: Redactor, most_rows: int) -> list[LinkedTable]:
    """Those that have rows."""
    made = [make(profile, redactor, most_rows) for make in (_consumers, _cache_rebuilds, _subagents, _diagnostics)]
    return [one for one in made if one.table.rows]


def _consumers(profile: Profile, redactor: Redactor, most_rows: int) -> LinkedTable:
    threads = {block: thread for thread in profile.session.threads for block in thread.blocks}
    leading = _leading(profile.consumers, most_rows)
    rows: list[Row] = [
        [
            *_what_and_segment(one, redactor),
            cells.count(len(one.blocks)),
            cells.tokens(one.tokens),
            cells.tokens(one.carried_tokens),
            _share(one.carried_tokens, profile),
            cells.tokens(one.waste_tokens),
            cells.usd(one.cost_usd),
        ]
        for one in leading
    ]
    columns = ["What", "Segment", "Blocks", "Size", "Carried", "Share", "Waste", "Cost"]
    note = "Carried is a block's size times the turns that sent it. Waste is the part of that which a rule claims."
    if len(leading) < len(profile.consumers):
        note += f" These are the leading {len(leading):,} of {len(profile.consumers):,}."
    return LinkedTable(Table("Top consumers", columns, rows, note), [_to_consumer(one, threads) for one in leading])


def _what_and_segment(consumer: Consumer, redactor: Redactor) -> tuple[str, str]:
    label, target = redactor.name(consumer.label), redactor.target(consumer.blocks[0])
    segment = consumer.segment.replace("_", " ")
    if target and consumer.segment != "unlogged":
        return target, f"{segment} · {label}"
    return f"{label} {target}".strip() or segment, segment


def _leading(consumers: list[Consumer], most_rows: int) -> list[Consumer]:
    """The top of every column that the reader may sort by, in their own order."""
    figures = [
        (one.carried_tokens, one.cost_usd or 0, one.waste_tokens, one.tokens, len(one.blocks)) for one in consumers
    ]
    rankings = [
        nlargest(most_rows, range(len(column)), key=column.__getitem__) for column in zip(*figures, strict=True)
    ]
    by_rank = dict.fromkeys(chain.from_iterable(zip(*rankings, strict=True)))
    return [consumers[index] for index in sorted(list(by_rank)[:most_rows])]


def _to_consumer(consumer: Consumer, threads: dict[Block, Thread]) -> Link:
    """To the turn in which the last of its blocks joined its biggest one."""
    top = consumer.blocks[0]
    arrivals = (block.start for block in consumer.blocks if threads[block] is threads[top] and block.start < top.end)
    return to_block(threads[top], top, max(arrivals, default=0))._replace(whole_target=True)


def _cache_rebuilds(profile: Profile, redactor: Redactor, most_rows: int) -> LinkedTable:
    misses = nlargest(most_rows, profile.cache_misses, key=lambda miss: miss.tokens)
    rows: list[Row] = [
        [
            redactor.turn(miss.thread, miss.turn),
            miss.detail if miss.cause.endswith("_changed") else f"{miss.cause}: {miss.detail}",
            cells.tokens(miss.tokens),
            cells.usd(miss.cost_usd),
        ]
        for miss in misses
    ]
    note = "Tokens that had been cached, yet were paid for again." + _left_out(misses, profile.cache_misses)
    table = Table("Cache rebuilds", ["Where", "Cause", "Tokens", "Extra cost"], rows, note)
    return LinkedTable(table, [Link(miss.thread, miss.turn) for miss in misses])


def _subagents(profile: Profile, redactor: Redactor, most_rows: int) -> LinkedTable:
    runs = profile.audit.subagents[:most_rows]
    rows: list[Row] = []
    links: list[Link | None] = []
    for number, run in enumerate(runs, 1):
        turns = run.child.turns if run.child else []
        rows.append(
            [
                f"run {number}",
                redactor.name(run.outcome),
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


def _diagnostics(profile: Profile, redactor: Redactor, most_rows: int) -> LinkedTable:
    shown = sorted(profile.session.diagnostics, key=lambda one: not one.lost)[:most_rows]
    rows: list[Row] = []
    for one in shown:
        file = "" if one.at.file == profile.session.file else PurePath(redactor.file(one.at.file)).name
        rows.append([redactor.quote(one.text, one.kind), ", ".join(filter(None, [file, redactor.place(one.at)]))])
    note = "Damage in the file, and what the profile could not explain." + _left_out(shown, profile.session.diagnostics)
    return LinkedTable(Table("Diagnostics", ["What", "Where"], rows, note), [None] * len(rows))


def _left_out(shown: Sized, everything: Sized) -> str:
    return f" These are {len(shown):,} of {len(everything):,}." if len(shown) < len(everything) else ""


def _share(carried: int, profile: Profile) -> Number:
    share = carried / (profile.totals.input_tokens or 1)
    return Number(units.percent(share), share)
