"""The turn at which a summary in place of the history would have saved most."""

import numpy as np

from ctxprof.advice.case import Case, Proposal
from ctxprof.advice.change import Change, Cuts, Summary
from ctxprof.advice.rules.prefix import is_prefix
from ctxprof.advice.wording import size
from ctxprof.cost.requests import Requests, part_rates
from ctxprof.cost.spans import Floats, Ints, per_turn, running
from ctxprof.model.rule import rule

_SUMMARY = 4_000  # tokens that the model writes
_KEPT = 20_000  # the summary, and what the agent then reads again
_LEAST_HISTORY = 2 * _KEPT
_BREAK_PREFERENCE = 0.7  # a turn that the user began is named if it saves this much of what the best one does


@rule(
    "advice",
    "Compact at a break in the work, start afresh for a new task, or lower the size at which the agent compacts.",
)
def compact(case: Case) -> Proposal | None:
    """A long history was carried through many later requests."""
    requests = case.requests
    if requests.window.max(initial=0) < _LEAST_HISTORY:
        return None
    places = np.flatnonzero([not is_prefix(block) for block in requests.blocks] & (requests.end > requests.start + 1))
    # What arrives for a turn is still news to it, and stays.
    history = per_turn(requests.start[places] + 1, requests.end[places], requests.tokens[places], len(requests.turns))
    gain = np.where(history >= _LEAST_HISTORY, _gains(requests, places, history, priced=bool(case.bill.total)), 0)
    turn = int(gain.argmax())
    if gain[turn] <= 0:
        return None
    at_break = max(sorted(case.prompted), key=lambda one: gain[one], default=turn)
    if gain[at_break] >= _BREAK_PREFERENCE * gain[turn]:
        turn = at_break

    places = places[(requests.start[places] < turn) & (turn < requests.end[places])]
    dropped = np.floor(requests.tokens[places] * (1 - _KEPT / history[turn]))
    cuts = Cuts(places, np.full(len(places), turn), requests.end[places], dropped)
    first = int(requests.shift[places[0]])
    thread = next(one for one, at in requests.first_turn.items() if at == first and one.turns)
    window = int(requests.window[turn - 1])
    whose = "a subagent " if thread.is_subagent else ""
    return Proposal(
        f"Compact {whose}at turn {turn - first + 1} of {len(thread.turns)}, at {size(window)} tokens",
        _action(case, window, at_break=turn in case.prompted, in_subagent=thread.is_subagent),
        f"A {size(_SUMMARY)} summary and {size(_KEPT - _SUMMARY)} read again replace {size(history[turn])} of history;"
        " the summary's request and the new cache are paid for.",
        Change(cuts, summary=Summary(turn, _SUMMARY)),
        least_share=0.08,
        supposed=True,
    )


def _gains(requests: Requests, places: Ints, history: Floats, *, priced: bool) -> Floats:
    """Roughly what compacting before each turn would save. Only the best is replayed in full."""
    turns = len(requests.turns)
    sent = np.roll(requests.window, 1)
    if priced:
        read, write, fresh = part_rates(requests.rates, requests.long_share)
        new = np.where(requests.written > 0, write, fresh)
        old = np.where(2 * requests.read >= requests.window, read, new) * requests.passes
        warm = np.roll(requests.read + requests.written, 1)
        once = warm * read + (sent - warm) * fresh + _SUMMARY * requests.rates[:, 5] + _KEPT * np.maximum(new - old, 0)
    else:
        old, once = np.ones(turns), sent
    so_far = running(old)
    start, end = requests.start[places] + 1, requests.end[places]
    still_to_pay = per_turn(start, end, requests.tokens[places] * so_far[end], turns) - history * so_far[:-1]
    gains: Floats = still_to_pay * (1 - _KEPT / np.maximum(history, _KEPT)) - once
    return gains


def _action(case: Case, window: int, *, at_break: bool, in_subagent: bool) -> str:
    agent = case.agent
    if in_subagent:
        return "Give each subagent a narrower task, so that it finishes before its history grows this long."
    if at_break and agent.compact:
        return (
            f"You sent a new prompt there. At such a break run {agent.compact}, "
            f"or {agent.start_afresh} if the next task needs none of the history."
        )
    if window < agent.lowest_compact_at * 0.8:
        return f"Split a task this long into steps, and run {agent.compact} between them."
    thousands = max(round(window, -4), agent.lowest_compact_at) // 1_000
    return f"{agent.compact_at.format(thousands=thousands)}, or split the task into steps."
