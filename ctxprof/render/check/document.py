"""The gate's outcome as JSON."""

from ctxprof.gate.verdict import EXIT_CODES, Check, Outcome
from ctxprof.model.session import Place
from ctxprof.privacy import clean
from ctxprof.render.document import FORMAT_VERSION, Json


def outcome_dict(outcome: Outcome) -> Json:
    return {
        "format_version": FORMAT_VERSION,
        "status": outcome.status,
        "exit_code": EXIT_CODES[outcome.status],
        "sessions": [
            {
                "name": clean(judgement.name),
                "run": judgement.run and clean(judgement.run),
                "is_mean": judgement.is_mean,
                "status": judgement.status,
                "problems": [{"text": clean(one.text), "at": _place(one.at)} for one in judgement.problems],
                "checks": [check_dict(check) for check in judgement.checks],
            }
            for judgement in outcome.judgements
        ],
        "notes": [clean(note) for note in outcome.notes],
    }


def check_dict(check: Check) -> Json:
    return {
        "name": check.name,
        "title": check.title,
        "status": check.status,
        "unit": check.unit,
        "limit": check.limit,
        "actual": check.actual,
        "at_least": check.at_least,
        "note": check.note,
        "contributors": [
            {"amount": one.amount, "what": one.what, "fix": one.fix, "at": _place(one.at), "ref": one.ref or None}
            for one in check.contributors
        ],
        "more_contributors": check.more,
    }


def _place(at: Place | None) -> Json | None:
    return at._replace(file=clean(at.file), field=at.field and clean(at.field))._asdict() if at else None
