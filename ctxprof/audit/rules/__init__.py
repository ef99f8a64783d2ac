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

_OF_CALLS = (*wrong_tool.RULES, *rejected_calls.RULES, *stray_values.RULES, *second_tries.RULES, *too_few_calls.RULES)
_OF_ANSWERS = (*mishandled_response.RULES, *unsourced.RULES)
RUN_RULES: tuple[Rule[Any, Any], ...] = (*_OF_CALLS, *_OF_ANSWERS, *conduct.RULES, *injection.RULES)
SUBAGENT_RULES = (*subagent_answers.RULES, *subagent_tasks.RULES)
RULES: tuple[Rule[Any, Any], ...] = (*RUN_RULES, *SUBAGENT_RULES)
