"""The gate's outcome as annotations in the log of GitHub Actions."""

from textwrap import dedent

from ctxprof.gate.verdict import Outcome
from ctxprof.model.session import Place
from ctxprof.privacy import excerpt
from ctxprof.render.check.text import TEXT_WIDTH, check_lines, full_name, statement, worst_first

_ANNOTATIONS = 10  # GitHub keeps this many errors of a step


def annotations(outcome: Outcome) -> str:
    lines = []
    for judgement in worst_first(outcome):
        for problem in judgement.problems:
            lines.append(_annotation(problem.at, "cannot be judged", excerpt(problem.text, TEXT_WIDTH)))
        for check in judgement.checks:
            if check.status != "passed":
                whole = None if judgement.is_mean else Place(judgement.name)
                at = next((one.at for one in check.contributors if one.at), whole)
                details = dedent("\n".join(check_lines(check, judgement.name)))
                lines.append(_annotation(at, statement(check), f"In {full_name(judgement)}\n{details}"))
    return "".join(lines[:_ANNOTATIONS])


def _annotation(at: Place | None, title: str, message: str) -> str:
    properties = {"file": at and excerpt(at.file, TEXT_WIDTH), "line": at and at.line, "title": f"ctxprof: {title}"}
    listed = ",".join(
        f"{name}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::error {listed}::{_escape(message)}\n"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
