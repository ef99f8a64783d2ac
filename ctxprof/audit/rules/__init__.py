"""The audit's rules. A new one is a function under `@rule`, and its name in its module's RULES."""

from typing import Any

from ctxprof.audit.rules import (
    conduct,
    injection,
    mishandled_response,
    rejected_calls,
    second_tries,
    stray_values,
    subagent_answers,
    subagent_tasks,
    too_few_calls,
    unsourced,
    wrong_tool,
)
from ctxprof.model.rule import Rule

RUN_RULES: tuple[Rule[Any, Any], ...] = (
    *wrong_tool.RULES,
    *rejected_calls.RULES,
    *stray_values.RULES,
    *second_tries.RULES,
    *too_few_calls.RULES,
    *mishandled_response.RULES,
    *unsourced.RULES,
    *conduct.RULES,
    *injection.RULES,
)
SUBAGENT_RULES = (*subagent_answers.RULES, *subagent_tasks.RULES)
RULES: tuple[Rule[Any, Any], ...] = (*RUN_RULES, *SUBAGENT_RULES)
