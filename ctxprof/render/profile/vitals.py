"""The top of the profile screen: what was read, and its cost, time and window."""

from collections import defaultdict

from rich.console import Console
from rich.text import Text

from ctxprof import units
from ctxprof.model.cost import CacheMiss
from ctxprof.model.session import Thread
from ctxprof.privacy import excerpt
from ctxprof.profiles import Profile
from ctxprof.render import wording
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.terminal.console import is_own_screen
from ctxprof.render.terminal.lines import Part, block_name, fitting, line, wrapped

INDENT = 8
_SLOW = 120  # seconds
_SLOW_SHARE = 0.1  # of the time spent working
_NOTABLE_SHARE = 0.15  # of the cost
_SPEND = {"cache_read": "cache reads", "cache_write": "cache writes", "fresh_input": "uncached", "output": "output"}


def print_vitals(console: Console, profile: Profile, *, brief: bool) -> None:
    print_source(console, profile)
    print_rows(console, "Cost", _cost(console, profile))
    print_rows(console, "Time", _time(console, profile)[: 1 if brief else None])
    print_rows(console, "Window", _window(console, profile)[: 1 if brief else None])


def print_rows(console: Console, title: str, rows: list[list[Part]]) -> None:
    for index, row in enumerate(rows):
        wrapped(console, Text(("" if index else title).ljust(INDENT), "bold"), *row)


def print_source(console: Console, profile: Profile) -> None:
    session = profile.session
    disclosure = Disclosure(session, private=is_own_screen())
    title = disclosure.prose(session.title, console.width)
    if title:
        line(console, (title, "bold"))
    console.print(Text(excerpt(session.file, 1000), "dim" if title else "bold"), soft_wrap=True)
    wrapped(console, Text(), (", ".join(wording.description(profile, disclosure)), "dim"))


def _cost(console: Console, profile: Profile) -> list[list[Part]]:
    bill = profile.bill
    unpriced = excerpt(", ".join(bill.unpriced_models), 36) or "an unnamed model"
    if bill.total is None:
        rows: list[list[Part]] = [[("unknown", "bold"), f": no price for {unpriced}; set one with --price"]]
    else:
        kinds = sorted((kind for kind in _SPEND if bill.by_kind.get(kind)), key=lambda kind: -bill.by_kind[kind])
        shares = [f"{units.percent(bill.by_kind[kind] / bill.total)} {_SPEND[kind]}" for kind in kinds[:2]]
        cost = wording.session_cost(profile)
        basis = f" at {wording.price_basis(profile.options, bill.price_lists)}"
        rows = [[(cost, "bold"), basis, ": " * bool(shares), fitting(shares, _room(console, cost + basis) - 2, ", ")]]
        if bill.unpriced_turns:
            rows.append([f"no price for {units.plural(bill.unpriced_turns, 'turn')} on {unpriced}"])
        if any(gap.paid for gap in profile.gaps):
            rows.append(
                [f"{units.usd(bill.unrequested)} of it is in the agent's own total, with no request in the file"]
            )
    if profile.cache_misses:
        rows.append([_rebuilds(console, profile.cache_misses)])
    if bill.total and (usd := _after_compactions(profile)) >= _NOTABLE_SHARE * bill.total:
        rows.append([f"{units.usd(usd)} on the first requests after the history was cut or compacted"])
    return rows


def _rebuilds(console: Console, misses: list[CacheMiss]) -> str:
    """With as many causes as fit, the largest first."""
    costs = [miss.cost_usd for miss in misses if miss.cost_usd is not None]
    amount = units.usd(sum(costs)) if costs else f"{units.tokens(sum(miss.tokens for miss in misses))} tokens"
    by_cause = defaultdict(list)
    for miss in misses:
        cause = "of unknown cause" if miss.cause == "unknown" else miss.cause.replace("_", " ")
        by_cause["likely " * miss.likely + cause].append(miss.tokens)
    ranked = sorted(by_cause, key=lambda cause: -sum(by_cause[cause]))
    lead = f"{amount} on {units.plural(len(misses), 'cache rebuild')}: "
    return lead + fitting([f"{len(by_cause[cause])} {cause}" for cause in ranked], _room(console, lead), ", ")


def _after_compactions(profile: Profile) -> float:
    """Such a request has to cache its window anew, which is not counted as a rebuild."""
    rebuilt = {miss.thread.turns[miss.turn] for miss in profile.cache_misses}
    turns = {
        thread.turns[turn]: profile.by_turn[thread.turns[turn]].priced_usd
        for thread in profile.session.threads
        for turn in _compacted(thread)
    }
    return sum(usd for turn, usd in turns.items() if turn not in rebuilt)


def _compacted(thread: Thread) -> list[int]:
    return [one.turn for one in thread.compactions if one.kind in ("full", "partial") and one.turn < len(thread.turns)]


def _time(console: Console, profile: Profile) -> list[list[Part]]:
    timing = profile.timing
    if not timing:
        return [[("unknown", "bold"), ": the file has no timestamps"]]
    parts = {"model": timing.model, "tools": timing.tools, "waiting for you": timing.user, "other": timing.other}
    split = [f"{name} {units.duration(time)}" for name, time in parts.items() if time >= 0.05]
    rows: list[list[Part]] = [[(units.duration(timing.total), "bold"), ": " * bool(split), ", ".join(split)]]
    step = timing.slowest[0]
    if not profile.advice.time_savers and step.seconds >= max(_SLOW, _SLOW_SHARE * (timing.model + timing.tools)):
        where = wording.turn_name(profile.session, step.thread, step.turn)
        lead = f"slowest: {units.duration(step.seconds)} at {where}, "
        result = step.call.result if step.call else None
        rows.append([lead, block_name(result, _room(console, lead)) if result else "the model's reply"])
    return rows


def _window(console: Console, profile: Profile) -> list[list[Part]]:
    size, share_and_turn = wording.peak(profile)
    rows: list[list[Part]] = [[(f"peak {size}", "bold"), f" {share_and_turn}"]]
    if len(profile.session.threads[0].turns) > 2:
        rows.append(_growth(console, profile.session.threads[0]))
    return rows


def _room(console: Console, lead: str) -> int:
    return max(console.width - INDENT - len(lead), 16)


def _growth(console: Console, thread: Thread) -> list[Part]:
    """A sparkline in which each character is the largest of the turns that it stands for."""
    levels = "_.,:-=+#" if console.options.ascii_only else "▁▂▃▄▅▆▇█"
    sizes = [turn.input_tokens for turn in thread.turns]
    compacted = _compacted(thread)
    legend = f" turns 1-{len(sizes)}" + (", | compaction" if compacted else "")
    columns = max(min(len(sizes), console.width - INDENT - len(legend) - min(len(compacted), 20)), 1)
    marked = {turn * columns // len(sizes) for turn in compacted}
    heights = [0] * columns
    for turn, size in enumerate(sizes):
        heights[turn * columns // len(sizes)] = max(heights[turn * columns // len(sizes)], size)
    top = max(heights) + 1
    parts: list[Part] = []
    for column, height in enumerate(heights):
        parts += [("|" * (column in marked), "yellow"), (levels[height * len(levels) // top], "blue")]
    return [*parts, (legend, "dim")]
