"""Holds a recorded run to the gate's limits, inside a test."""

from dataclasses import fields
from typing import Any

from ctxprof.config import load_limits, load_options
from ctxprof.gate import Limits, judge
from ctxprof.pipeline import profile
from ctxprof.profiles import Profile
from ctxprof.render.check.text import failure_message
from ctxprof.tracing.recording.recorder import Recorder

# Growth needs a baseline, which one run has not.
_LIMITS = [field.name for field in fields(Limits) if field.name != "max_growth"]


class BudgetedRun(Recorder):
    def profile(self) -> Profile:
        """The profile of the run so far, under the project's ctxprof settings."""
        return profile(self.path, load_options({}))

    def assert_budget(self, **limits: Any) -> None:
        """Fail with the gate's message. Limits are named like the flags of `ctxprof check`: `max_waste=0.25`."""
        __tracebackhide__ = True
        if unknown := sorted(set(limits) - set(_LIMITS)):
            raise TypeError(f"no limit named {unknown[0]}; the limits are {', '.join(_LIMITS)}")
        if self.is_incomplete:  # on a disk that is still full, the trace cannot even say so
            raise AssertionError(f"{self.path}: lines could not be written, so the budget cannot be checked")
        judgement = judge(self.profile(), load_limits(limits)[0])
        if not judgement.passed:
            raise AssertionError(failure_message(judgement))
