"""The settings and instructions that would have paid over all of one agent's sessions, losses included."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any, NamedTuple

from ctxprof.agents import agent_named
from ctxprof.agents.remedies import Setting, version_key
from ctxprof.history.selection import Entry
from ctxprof.model.advice import INSTRUCTION

_LEAST_SHARE = 0.01  # of all that the agent cost
_LEAST_USD = 0.05
_NEARLY_AS_GOOD = 0.9
_MOST_INSTRUCTIONS = 4
_MOST_NAMES = 8
_FEWEST_SESSIONS = 3  # from which to say that a server or a skill is never used, or that a fault is rare
_LISTS = ("drop_servers", "drop_skills")
_PLAIN_NAME = re.compile(r"[\w.-]{1,64}")  # any other would need quoting, or was masked

Saving = tuple[Entry, int, float | None]  # in one session: tokens and dollars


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
class _Candidate:
    """One value of a setting, tried in each session that it changes. In columns, for there are very many trials."""

    rule: str
    entries: list[Entry] = field(default_factory=list)
    tokens: list[int] = field(default_factory=list)
    dollars: list[float | None] = field(default_factory=list)
    is_ruled_out: bool = False

    @property
    def recurs(self) -> bool:
        return self.entries[0] is not self.entries[-1]  # they stand session by session

    @property
    def is_never_used(self) -> bool:
        return len(self.entries) >= _FEWEST_SESSIONS and not self.is_ruled_out

    def gain(self, *, in_dollars: bool) -> float:
        return sum(filter(None, self.dollars)) if in_dollars else sum(self.tokens)

    def savings(self) -> Iterator[Saving]:
        return zip(self.entries, self.tokens, self.dollars, strict=True)


_Values = dict[str | int, _Candidate]


@dataclass(slots=True)
class Candidates:
    """Gathers one agent's trials."""

    agent: str
    _entries: list[Entry] = field(default_factory=list)
    _versions: set[str] = field(default_factory=set)
    _settings: defaultdict[str, _Values] = field(default_factory=lambda: defaultdict(dict))

    def add(self, entry: Entry, version: str | None, trials: Iterable[Sequence[Any]]) -> None:
        """Each trial has the fields of a `Trial`."""
        self._entries.append(entry)
        self._versions.add(version or "")
        for rule, setting, value, tokens, dollars, rules_out in trials:
            values = self._settings[setting]
            candidate = values.get(value) or values.setdefault(value, _Candidate(rule))
            candidate.entries.append(entry)
            candidate.tokens.append(tokens)
            candidate.dollars.append(dollars)
            candidate.is_ruled_out |= rules_out

    def best(self) -> Policy:
        cost = sum(entry.summary.totals.priced_usd for entry in self._entries)
        sent = sum(entry.summary.totals.input_tokens for entry in self._entries)
        least = max(_LEAST_SHARE * cost, _LEAST_USD) if cost else _LEAST_SHARE * sent
        chosen = []
        for name, candidates in self._settings.items():
            for values in _choices(name, _ranked(candidates, in_dollars=bool(cost)), candidates, len(self._entries)):
                joint = _joined([candidates[value] for value in values])
                if (net := joint.gain(in_dollars=bool(cost))) > least:
                    chosen.append((net, self._line(name, values, joint), joint))
        chosen.sort(key=lambda one: (-one[0], one[1].text))
        tokens, usd = _together([joint for _, line, joint in chosen if line.is_available])
        return Policy(self.agent, len(self._entries), [line for _, line, _ in chosen], tokens, usd)

    def _line(self, name: str, values: list[str | int], joint: _Candidate) -> PolicyLine:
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
        gains = [dollars or tokens for _, tokens, dollars in joint.savings()]
        priced = [dollars for dollars in joint.dollars if dollars is not None]
        example, _, _ = max(joint.savings(), key=lambda one: (one[2] or 0, one[1]))
        return PolicyLine(
            joint.rule,
            where,
            text,
            action,
            setting is not None,
            is_available,
            sum(gain > 0 for gain in gains),
            sum(gain < 0 for gain in gains),
            sum(joint.tokens),
            sum(priced) if priced else None,
            example,
            name in _LISTS,
        )


def _ranked(candidates: _Values, *, in_dollars: bool) -> list[str | int]:
    gains = {value: candidate.gain(in_dollars=in_dollars) for value, candidate in candidates.items()}
    ranked = sorted(candidates, key=lambda value: (-gains[value], str(value)))
    if not isinstance(ranked[0], int):
        return ranked
    enough = _NEARLY_AS_GOOD * gains[ranked[0]]  # a limit, whose harm to the work is not priced: the mildest good one
    return sorted((one for one in ranked if gains[one] >= enough), key=int, reverse=True)


def _choices(name: str, ranked: list[str | int], candidates: _Values, sessions: int) -> list[list[str | int]]:
    """The values of each line: a setting has one or a list of names, and every instruction is a line of its own."""
    if name == INSTRUCTION:
        recurring = [one for one in ranked if candidates[one].recurs or sessions < _FEWEST_SESSIONS]
        return [[value] for value in recurring[:_MOST_INSTRUCTIONS]]
    if name in _LISTS:
        ranked = [one for one in ranked if _PLAIN_NAME.fullmatch(str(one)) and candidates[one].is_never_used]
    return [ranked[: _MOST_NAMES if name in _LISTS else 1]] if ranked else []


def _joined(candidates: list[_Candidate]) -> _Candidate:
    """With each session once: what several names save adds up, and an instruction that two rules gave counts once."""
    joint, places = _Candidate(candidates[0].rule), dict[str, int]()
    for candidate in candidates:
        previous = None
        for entry, tokens, dollars in candidate.savings():
            if entry is previous:  # the first is the larger
                continue
            previous = entry
            if (place := places.setdefault(entry.path, len(places))) == len(joint.entries):
                joint.entries.append(entry)
                joint.tokens.append(tokens)
                joint.dollars.append(dollars)
            else:
                joint.tokens[place] += tokens
                joint.dollars[place] = None if dollars is None else dollars + (joint.dollars[place] or 0)
    return joint


def _together(lines: list[_Candidate]) -> tuple[int, float | None]:
    """In each session, every change saves its share of what the others leave."""
    sessions: defaultdict[str, list[Saving]] = defaultdict(list)
    for line in lines:
        for saving in line.savings():
            sessions[saving[0].path].append(saving)
    all_tokens, all_dollars = 0.0, []
    for savings in sessions.values():
        entries, tokens, dollars = zip(*savings, strict=True)
        totals = entries[0].summary.totals
        all_tokens += _compounded(totals.input_tokens, tokens)
        if totals.priced_usd:
            all_dollars.append(_compounded(totals.priced_usd, filter(None, dollars)))
    return round(all_tokens), sum(all_dollars) if all_dollars else None


def _compounded(whole: float, savings: Iterable[float]) -> float:
    return whole * (1 - prod(max(1 - saving / whole, 0) for saving in savings)) if whole else 0
