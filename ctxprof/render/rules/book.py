"""The documentation of every rule, gathered from the rules themselves."""

import textwrap
from typing import Any, NamedTuple

from ctxprof.model.rule import Group, Rule
from ctxprof.rules import RULES

TITLES: dict[Group, str] = {
    "redundant": "Waste: redundant",
    "over_budget": "Waste: over budget",
    "advice": "Recommendations",
    "wrong_tool": "Audit: wrong tool",
    "wrong_parameters": "Audit: wrong parameters",
    "too_few_calls": "Audit: too few calls",
    "mishandled_response": "Audit: mishandled response",
    "conduct": "Audit: the course of the run",
    "subagents": "Audit: subagents",
}
_INTRODUCTION = """# Rules

This page is made from the rules: `ctxprof rules --markdown > docs/rules.md`. `ctxprof rules` lists them and
`ctxprof rules NAME` explains one.

`--ignore` and `--select` take the name of any rule, or of a group. `--select` narrows only the analysis (waste, advice
or audit) whose rules it names. The groups are:
"""
_WIDTH = 120


class Chapter(NamedTuple):
    title: str
    rules: list[Rule[Any, Any]]


def chapters() -> list[Chapter]:
    return [Chapter(title, [rule for rule in RULES if rule.group == group]) for group, title in TITLES.items()]


def rules_page() -> str:
    parts = [_INTRODUCTION + _paragraph(", ".join(f"`{group.replace('_', '-')}`" for group in TITLES) + ".")]
    for title, rules in chapters():
        parts.append(f"## {title}\n")
        for rule in rules:
            what, fix = f"{rule.summary} {rule.details}", f"**What to do:** {rule.fix}"
            parts += [f"### `{rule.name}`\n", _paragraph(what), _paragraph(fix)]
    return "\n".join(parts)


def _paragraph(text: str) -> str:
    return textwrap.fill(text.strip(), _WIDTH, break_on_hyphens=False, break_long_words=False) + "\n"
