"""What a rule is, be it of waste, advice or the audit. `ctxprof rules` and docs/rules.md are made from the rules."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from ctxprof.model.options import Options

Subject = TypeVar("Subject")
Found = TypeVar("Found")
Severity = Literal["high", "medium", "low"]
Group = Literal[
    "redundant",
    "over_budget",
    "advice",
    "wrong_tool",
    "wrong_parameters",
    "too_few_calls",
    "mishandled_response",
    "conduct",
    "subagents",
]


@dataclass(frozen=True, slots=True)
class Rule(Generic[Subject, Found]):
    name: str
    group: Group
    summary: str
    details: str
    fix: str  # what to do, whichever the agent; holds no transcript text
    find: Callable[[Subject], Found]

    def is_named(self, names: Iterable[str]) -> bool:
        """A group's name stands for all its rules."""
        return any(name == self.name or name.replace("-", "_") == self.group for name in names)


AnyRule = TypeVar("AnyRule", bound=Rule[Any, Any])


def rule(group: Group, fix: str) -> Callable[[Callable[[Subject], Found]], Rule[Subject, Found]]:
    """The function's name is the rule's. Its docstring's first line is the summary, and the rest the details."""

    def declare(find: Callable[[Subject], Found]) -> Rule[Subject, Found]:
        summary, _, details = (find.__doc__ or "").partition("\n")
        return Rule(find.__name__.replace("_", "-"), group, summary, " ".join(details.split()), fix, find)

    return declare


def chosen(rules: Sequence[AnyRule], options: Options) -> list[AnyRule]:
    """Those of one analysis that are to run. `select` narrows only an analysis whose rules it names."""
    selected = [one for one in rules if one.is_named(options.select)] or rules
    return [one for one in selected if not one.is_named(options.ignore)]
