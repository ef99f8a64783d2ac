"""The settings and instructions that would have paid over all of one agent's sessions, losses included."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any, NamedTuple

from ctxprof.agents import agent_named
from ctxprof.agents.remedies import Setting, version_key
from ctxprof.history.selection import Entry
from ctxprof.model.advice import INSTRUCTION, Trial

_LEAST_SHARE = 0.01  # of all that the agent cost
_LEAST_USD = 0.05
_NEARLY_AS_GOOD = 0.9
_MOST_INSTRUCTIONS = 4
_MOST_NAMES = 8
_FEWEST_SESSIONS = 3  # from which to say that a server or a skill is never used, or that a fault is rare
_LISTS = ("drop_servers", "drop_skills")
_PLAIN_NAME = re.compile(r"[\w.-]{1,64}")  # any other would need quoting, or was masked

Tried = list[tuple[Entry, Trial]]  # one candidate, in each session that it changes


class PolicyLine(NamedTuple):
    rule: str
    where: str
    text: str
    action: str  # the same as a sentence
    is_setting: bool
    is_available: bool  # in the newest version of the agent that was seen
    sessions: int  # those that gain
    losing_sessions: int
    saved_tokens: int
    saved_usd: float | None
    example: Entry  # the session that gains most
    holds_names: bool  # of the user's own servers or skills; all else in a line is in ctxprof's words


class Policy(NamedTuple):
    agent: str
    sessions: int
    lines: list[PolicyLine]  # the largest saving first
    saved_tokens: int  # of the available lines together
    saved_usd: float | None

    @property
    def available(self) -> list[PolicyLine]:
        return [line for line in self.lines if line.is_available]


@dataclass(slots=True)
class Candidates:
    """Gathers one agent's trials."""

    agent: str
    _entries: list[Entry] = field(default_factory=list)
    _versions: set[str] = field(default_factory=set)
    _outcomes: defaultdict[str, defaultdict[str | int, Tried]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(list))
    )

    def add(self, entry: Entry, version: str | None, trials: Sequence[Sequence[Any]]) -> None:
        self._entries.append(entry)
        self._versions.add(version or "")
        for trial in map(Trial._make, trials):
            self._outcomes[trial.setting][trial.value].append((entry, trial))

    def best(self) -> Policy:
        cost = sum(entry.summary.totals.priced_usd for entry in self._entries)
        sent = sum(entry.summary.totals.input_tokens for entry in self._entries)
        least = max(_LEAST_SHARE * cost, _LEAST_USD) if cost else _LEAST_SHARE * sent

        def gain(outcomes: Tried) -> float:
            return sum((trial.saved_usd or 0) if cost else trial.saved_tokens for _, trial in outcomes)

        chosen = []
        for name, candidates in self._outcomes.items():
            gains = {value: gain(outcomes) for value, outcomes in candidates.items()}
            ranked = sorted(candidates, key=lambda value: (-gains[value], str(value)))
            if isinstance(ranked[0], int):  # a limit, whose harm to the work is not priced: the mildest good one
                enough = _NEARLY_AS_GOOD * gains[ranked[0]]
                ranked = sorted((one for one in ranked if gains[one] >= enough), key=int, reverse=True)
            for values in _choices(name, ranked, candidates, len(self._entries)):
                outcomes = _by_session([one for value in values for one in candidates[value]])
                if (net := gain(outcomes)) > least:
                    chosen.append((net, self._line(name, values, outcomes), outcomes))
        chosen.sort(key=lambda one: (-one[0], one[1].text))
        tokens, usd = _together([one for _, line, outcomes in chosen if line.is_available for one in outcomes])
        return Policy(self.agent, len(self._entries), [line for _, line, _ in chosen], tokens, usd)

    def _line(self, name: str, values: list[str | int], outcomes: Tried) -> PolicyLine:
        agent = agent_named(self.agent)
        setting: Setting | None = next((one for key, one in agent.remedies.settings.items() if key == name), None)
        is_available = not setting or setting.is_in(max(self._versions, key=version_key))
        if setting:
            where, text = setting.where, setting.filled(*values)
            action = f"{setting.action(*values) if is_available else setting.upgrade(agent.title, *values)}."
        else:
            order = str(values[0])
            where, text = agent.remedies.instructions, f"- {order[0].upper()}{order[1:]}."
            action = agent.remedies.to_instruct(order)
        gains = [trial.saved_usd or trial.saved_tokens for _, trial in outcomes]
        priced = [trial.saved_usd for _, trial in outcomes if trial.saved_usd is not None]
        return PolicyLine(
            outcomes[0][1].rule,
            where,
            text,
            action,
            setting is not None,
            is_available,
            sum(gain > 0 for gain in gains),
            sum(gain < 0 for gain in gains),
            sum(trial.saved_tokens for _, trial in outcomes),
            sum(priced) if priced else None,
            max(outcomes, key=lambda one: (one[1].saved_usd or 0, one[1].saved_tokens))[0],
            name in _LISTS,
        )


def _choices(
    name: str, ranked: list[str | int], candidates: dict[str | int, Tried], sessions: int
) -> Iterator[list[str | int]]:
    """The values of each line: a setting has one or a list of names, and every instruction is a line of its own."""
    if name == INSTRUCTION:
        recurring = [one for one in ranked if _recurs(candidates[one]) or sessions < _FEWEST_SESSIONS]
        yield from ([value] for value in recurring[:_MOST_INSTRUCTIONS])
    elif name in _LISTS:
        idle = [one for one in ranked if _PLAIN_NAME.fullmatch(str(one)) and _is_never_used(candidates[one])]
        yield idle[:_MOST_NAMES]
    else:
        yield ranked[:1]


def _recurs(outcomes: Tried) -> bool:
    return outcomes[0][0] is not outcomes[-1][0]  # they stand session by session


def _is_never_used(outcomes: Tried) -> bool:
    return len(outcomes) >= _FEWEST_SESSIONS and not any(trial.rules_out for _, trial in outcomes)


def _by_session(outcomes: Tried) -> Tried:
    """What several names save adds up, and an instruction that two rules gave is counted once."""
    merged: dict[str, tuple[Entry, Trial]] = {}
    for entry, trial in outcomes:
        _, other = merged.get(entry.path, (None, None))
        if other and other.value != trial.value:
            usd = None if trial.saved_usd is None else trial.saved_usd + (other.saved_usd or 0)
            trial = trial._replace(saved_tokens=trial.saved_tokens + other.saved_tokens, saved_usd=usd)
        elif other:
            continue  # the first is the larger
        merged[entry.path] = entry, trial
    return list(merged.values())


def _together(outcomes: Tried) -> tuple[int, float | None]:
    """In each session, every change saves its share of what the others leave."""
    sessions: dict[str, tuple[Entry, list[Trial]]] = {}
    for entry, trial in outcomes:
        sessions.setdefault(entry.path, (entry, []))[1].append(trial)
    tokens, dollars = 0.0, []
    for entry, trials in sessions.values():
        totals = entry.summary.totals
        tokens += _compounded(totals.input_tokens, [trial.saved_tokens for trial in trials])
        if totals.priced_usd:
            dollars.append(_compounded(totals.priced_usd, [trial.saved_usd or 0 for trial in trials]))
    return round(tokens), sum(dollars) if dollars else None


def _compounded(whole: float, savings: Sequence[float]) -> float:
    return whole * (1 - prod(max(1 - saving / whole, 0) for saving in savings)) if whole else 0
