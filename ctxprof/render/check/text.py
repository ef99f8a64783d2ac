"""The gate's outcome as plain text, which the other formats quote."""

import re
import shlex
from collections import Counter
from textwrap import TextWrapper

from ctxprof.gate.verdict import Check, Judgement, Outcome, Problem, Status
from ctxprof.privacy import excerpt
from ctxprof.units import place, plural

LABELS: dict[Status, str] = {"passed": "PASS", "failed": "FAIL", "unknown": "ERROR"}
TEXT_WIDTH = 1_000  # of one name, note or problem
_WIDTH = 80
_PASSES_SHOWN = 10


def failure_message(judgement: Judgement) -> str:
    """Each limit that was exceeded or could not be judged, with the actual value and what to do. Empty for a pass."""
    lines = [line for problem in judgement.problems for line in _wrap(problem_text(problem), 8, "  ERROR ")]
    for check in judgement.checks:
        if check.status != "passed":
            lines += check_lines(check, judgement.name)
    return "\n".join(lines)


def outcome_text(outcome: Outcome) -> str:
    lines = [headline(outcome)]
    passes = [judgement for judgement in outcome.judgements if judgement.passed and judgement.checks]
    for judgement in worst_first(outcome):
        if not judgement.passed or (judgement.checks and len(passes) <= _PASSES_SHOWN):
            lines += ["", f"In {full_name(judgement)}"]
            lines += failure_message(judgement).splitlines()
            lines += [line for one in judgement.checks if one.status == "passed" for line in check_lines(one, "")]
    if outcome.notes:
        lines += ["", *(f"Note: {excerpt(note, TEXT_WIDTH)}" for note in outcome.notes)]
    return "\n".join(lines) + "\n"


def headline(outcome: Outcome) -> str:
    sessions = [judgement for judgement in outcome.judgements if not judgement.is_mean]
    means = Counter(judgement.status for judgement in outcome.judgements if judgement.is_mean)
    failed = sum(any(check.status == "failed" for check in judgement.checks) for judgement in sessions)
    unknown = sum(judgement.status == "unknown" for judgement in sessions)
    total = plural(len(sessions), "session")
    if outcome.status == "passed":
        judged = any(judgement.checks for judgement in sessions) or means
        return f"PASS: {total} within every limit" if judged else f"Read {total}; no limit was checked"
    parts = [
        f"{failed:,} of {total} over a limit" if failed else "",
        f"{unknown:,} of {total} could not be fully judged" if unknown else "",
        f"{plural(means['failed'], 'mean')} grew past the baseline" if means["failed"] else "",
        f"{plural(means['unknown'], 'mean')} could not be compared" if means["unknown"] else "",
    ]
    return f"{LABELS[outcome.status]}: {'; '.join(filter(None, parts))}"


def full_name(judgement: Judgement) -> str:
    return excerpt(judgement.name + (f", run {judgement.run}" if judgement.run else ""), TEXT_WIDTH)


def worst_first(outcome: Outcome) -> list[Judgement]:
    def excess(judgement: Judgement) -> float:
        return max(((one.actual or 0) / (one.limit or 1e-9) for one in judgement.checks), default=0)

    return sorted(outcome.judgements, key=lambda one: (one.passed, one.status == "failed", -excess(one)))


def check_lines(check: Check, file: str) -> list[str]:
    lines = [f"  {LABELS[check.status]:5} {statement(check)}"]
    if check.note:
        lines += _wrap(check.note, 8)
    fixes = set()
    for one in check.contributors:
        at = one.at and place(one.at._replace(field=None), with_file=one.at.file != file)
        where = ", ".join(filter(None, [at, one.ref]))
        lines += _wrap(one.what + (f" [{where}]" if where else ""), 16, f"{one.amount:>14}  ")
        if one.fix not in fixes:
            fixes.add(one.fix)
            lines += _wrap(f"fix: {one.fix}", 16)
    if check.more:
        lines.append(f"{'':16}and {check.more:,} more")
    if ref := next((one.ref for one in check.contributors if one.ref and not file.startswith("<")), None):
        lines.append(f"{'':8}see: ctxprof show {excerpt(shlex.quote(file), TEXT_WIDTH)} {ref}")
    return lines


def statement(check: Check) -> str:
    actual, limit = values(check)
    if check.status == "unknown":
        return f"{check.title} cannot be judged (--{check.name} {limit})"
    verb = "over" if check.status == "failed" else "within"
    return f"{check.title}: {'at least ' * check.at_least}{actual}, {verb} the limit of {limit} (--{check.name})"


def values(check: Check) -> tuple[str, str]:
    """The actual value and the limit, with as many digits as it takes to tell them apart."""
    limit = _number(check, check.limit, 10).removeprefix("+")
    limit = re.sub(r"(\.\d\d\d*?)0+$" if check.unit == "usd" else r"(?:(\.\d*[1-9])|\.)0*(?=%)", r"\1", limit)
    if check.actual is None:
        return "unknown", limit
    scale, digits = (1, 2) if check.unit == "usd" else (100, 1)
    actual, bound = check.actual * scale, check.limit * scale
    while digits < 10 and (
        (round(actual, digits) > round(bound, 10)) != (check.status == "failed")
        or (actual and not round(actual, digits))
    ):
        digits += 1
    return _number(check, check.actual, digits), limit


def _number(check: Check, value: float, digits: int) -> str:
    if check.unit == "usd":
        return f"${value:,.{digits}f}"
    if check.unit in ("ratio", "growth"):
        return f"{value:{'+' if check.unit == 'growth' else ''}.{digits}%}"
    return f"{value:,.0f}"


def problem_text(problem: Problem) -> str:
    located = problem.at.line or problem.at.message is not None
    return problem.text + (f" [{place(problem.at, with_file=True)}]" if located else "")


def _wrap(text: str, indent: int, first: str = "") -> list[str]:
    margin = " " * indent
    wrapper = TextWrapper(_WIDTH, first or margin, margin, break_long_words=False, break_on_hyphens=False)
    return wrapper.wrap(excerpt(text, TEXT_WIDTH))
