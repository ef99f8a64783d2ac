"""What to change over a whole history, for each agent."""

from dataclasses import dataclass

from ctxprof.history.policy import Candidates, Policy, PolicyLine
from ctxprof.history.records import Lessons
from ctxprof.history.selection import Entry


@dataclass(slots=True)
class Habit:
    """One rule over one agent's sessions: its setting as one policy, or else its recommendations summed."""

    rule: str
    agent: str
    action: str = ""  # the setting, or as worded for the session that would save most
    example: Entry | None = None  # that session
    best: tuple[float, int] = (-1, -1)
    sessions: int = 0
    saved_tokens: int = 0
    saved_usd: float | None = None
    is_policy: bool = False

    def add(self, example: Entry, action: str, tokens: int, dollars: float | None) -> None:
        self.saved_tokens += tokens
        if dollars is not None:
            self.saved_usd = (self.saved_usd or 0) + dollars
        if (saving := (dollars or 0, tokens)) > self.best:
            self.best, self.action, self.example = saving, action, example


class Habits:
    def __init__(self) -> None:
        self._summed: dict[tuple[str, str], Habit] = {}
        self._candidates: dict[str, Candidates] = {}

    def add(self, entry: Entry, lessons: Lessons) -> None:
        agent = entry.summary.agent
        for rule, action, tokens, dollars in lessons["habits"]:
            habit = self._summed.get((agent, rule)) or self._summed.setdefault((agent, rule), Habit(rule, agent))
            habit.sessions += 1
            habit.add(entry, action, tokens, dollars)
        candidates = self._candidates.get(agent) or self._candidates.setdefault(agent, Candidates(agent))
        candidates.add(entry, lessons["version"], lessons["trials"])

    def result(self) -> tuple[list[Habit], list[Policy]]:
        """Each with the largest saving first."""
        policies = [candidates.best() for candidates in self._candidates.values()]
        settings: dict[tuple[str, str], list[PolicyLine]] = {}
        for policy in policies:
            for line in policy.lines:
                if line.is_setting:
                    settings.setdefault((policy.agent, line.rule), []).append(line)
        habits = self._summed | {key: _of_settings(*key, lines) for key, lines in settings.items()}
        return (
            sorted(habits.values(), key=lambda one: (-(one.saved_usd or 0), -one.saved_tokens, one.rule, one.agent)),
            sorted(
                (policy for policy in policies if policy.available),
                key=lambda one: (-(one.saved_usd or 0), -one.saved_tokens, one.agent),
            ),
        )


def _of_settings(agent: str, rule: str, lines: list[PolicyLine]) -> Habit:
    habit = Habit(rule, agent, sessions=max(line.sessions for line in lines), is_policy=True)
    for line in lines:
        habit.add(line.example, line.action, line.saved_tokens, line.saved_usd)
    habit.action = " ".join(dict.fromkeys(line.action for line in lines))
    return habit
