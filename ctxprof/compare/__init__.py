"""Compares two sessions, or two sets of runs."""

from ctxprof.compare.changes import Comparison, Difference, compare
from ctxprof.compare.sides import Side, read_sides

__all__ = ["Comparison", "Difference", "Side", "compare", "read_sides"]
