"""How the runs of a scenario went."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ctxprof.batch.intervals import Interval, rate_interval
from ctxprof.history.records import RunRecord
from ctxprof.model.totals import Totals


@dataclass(slots=True)
class Outcomes:
    runs: int
    judged: int  # runs with a recorded outcome; the others count neither way
    passed: int
    success_rate: float | None
    success_interval: Interval | None
    mean_steps: float
    mean_cost_usd: float | None  # None unless every request has a price
    stop_reasons: dict[str, int]  # the commonest first


def outcomes_of(runs: Sequence[RunRecord]) -> Outcomes:
    judged = sum(run.passed is not None for run in runs)
    passed = sum(run.passed is True for run in runs)
    totals = Totals.sum(run.totals for run in runs)
    reasons = Counter(run.stop_reason or "unknown" for run in runs)
    return Outcomes(
        runs=len(runs),
        judged=judged,
        passed=passed,
        success_rate=passed / judged if judged else None,
        success_interval=rate_interval(passed, judged) if judged else None,
        mean_steps=sum(run.steps for run in runs) / len(runs),
        mean_cost_usd=None if totals.unpriced_requests else totals.priced_usd / len(runs),
        stop_reasons=dict(sorted(reasons.items(), key=lambda pair: (-pair[1], pair[0]))),
    )
