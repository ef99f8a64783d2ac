"""A comparison as JSON."""

from ctxprof.batch.intervals import CONFIDENCE
from ctxprof.compare.changes import Comparison, Difference, Success
from ctxprof.compare.sides import Side
from ctxprof.render.diff.content import notes
from ctxprof.render.document import FORMAT_VERSION, Json, made_safe, missing_dict, unread_dict


def diff_dict(comparison: Comparison) -> Json:
    document = {
        "format_version": FORMAT_VERSION,
        "before": _side(comparison.before),
        "after": _side(comparison.after),
        "confidence": CONFIDENCE,
        "totals": {name: _change(change) for name, change in comparison.measures.items()},
        "success": _success(comparison.success) if comparison.success else None,
        "success_by_scenario": [_success(one, "scenario") for one in comparison.success_by_scenario],
        "segments": [_change(one, "segment") for one in comparison.segments],
        "tools": [_change(one, "tool") for one in comparison.tools],
        "targets": [_change(one, "segment", "label", "target") for one in comparison.targets],
        "findings": [_change(one, "rule") for one in comparison.findings],
        "notes": notes(comparison),
    }
    return made_safe(document)


def _side(side: Side) -> Json:
    unread = [unread_dict(file, why) for file, why in side.unread]
    return {
        "path": side.name,
        "runs": len(side.runs),
        "files": side.files,
        "unread": unread,
        "missing": missing_dict(side.missing),
    }


def _change(change: Difference, *keys: str) -> Json:
    return {
        **dict(zip(keys, change.name, strict=False)),
        "before": change.before,
        "after": change.after,
        "change": change.change,
        "interval": change.interval,
        "verdict": change.verdict,
        "at_least": change.at_least,
    }


def _success(success: Success, *keys: str) -> Json:
    names = ("passed_before", "judged_before", "passed_after", "judged_after")
    return _change(success.change, *keys) | dict(zip(names, success.before + success.after, strict=True))
