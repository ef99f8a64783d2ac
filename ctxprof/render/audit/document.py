"""An audit as JSON. Turns are numbered from 1."""

from ctxprof.model.audit import QUESTIONS, Claim, Evidence, Finding, SubagentRun
from ctxprof.model.profile import Profile
from ctxprof.privacy import excerpt
from ctxprof.render.document import FORMAT_VERSION, Json, made_safe

_PROMPT_WIDTH = 300


def audit_dict(profile: Profile) -> Json:
    """The audit's part of `as_dict`."""
    return made_safe({"format_version": FORMAT_VERSION, "file": profile.session.file, **audit_fields(profile)})


def audit_fields(profile: Profile) -> Json:
    audit = profile.audit
    raised = {finding.question for finding in audit.findings if finding.severity != "low"}
    return {
        "questions": {one: "findings" if one in raised else audit.answer_if_clear(one) for one in QUESTIONS},
        "findings": [_finding(one) for one in audit.findings],
        "claims": [_claim(one) for one in audit.claims],
        "subagents": [_subagent(profile, one) for one in audit.subagents],
    }


def _finding(one: Finding) -> Json:
    return {
        "rule": one.rule,
        "question": one.question,
        "severity": one.severity,
        "text": one.text,
        "check": one.check,
        "thread": one.thread.id,
        "turn": one.turn + 1,
        "block": one.block.ref,
        "at": one.at._asdict(),
        "evidence": _evidence(one.evidence),
    }


def _claim(one: Claim) -> Json:
    return {
        "text": one.text,
        "verdict": one.verdict,
        "reason": one.reason,
        "thread": one.thread.id,
        "turn": one.turn + 1,
        "block": one.block.ref,
        "at": one.block.at._asdict(),
        "evidence": _evidence(one.evidence),
    }


def _subagent(profile: Profile, run: SubagentRun) -> Json:
    return {
        "description": "",
        "prompt": excerpt(run.prompt, _PROMPT_WIDTH),
        "outcome": run.outcome,
        "rules": run.rules,
        "seconds": run.seconds,
        "cost_usd": profile.bill.of_thread(run.child) if run.child else None,
        "parent": run.thread.id,
        "thread": run.child.id if run.child else None,
        "block": run.call.block.ref if run.call.block else None,
    }


def _evidence(evidence: list[Evidence]) -> list[Json]:
    return [{"quote": "", "block": one.block.ref, "at": one.block.at._asdict()} for one in evidence]
