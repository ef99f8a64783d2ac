"""What to change, ranked by what a replay of the session shows that it would save."""

from ctxprof.advice.case import Case
from ctxprof.advice.ranking import advise
from ctxprof.advice.rules import RULES

__all__ = ["RULES", "Case", "advise"]
