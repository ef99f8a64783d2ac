"""Every rule, for what has to know them all by name."""

from difflib import get_close_matches
from typing import Any

from ctxprof import advice, audit, waste
from ctxprof.errors import CtxprofError
from ctxprof.model.rule import Rule

RULES: tuple[Rule[Any, Any], ...] = (*waste.RULES, *advice.RULES, *audit.RULES)


def named(name: str) -> list[Rule[Any, Any]]:
    """The rule with this name, or the rules of the group."""
    if found := [rule for rule in RULES if rule.is_named([name])]:
        return found
    close = get_close_matches(name, [rule.name for rule in RULES], n=1)
    hint = f"did you mean {close[0]}?" if close else "`ctxprof rules` lists them"
    raise CtxprofError(f"no rule is named {name!r}; {hint}")
