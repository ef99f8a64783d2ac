"""An audit as JSON. Turns are numbered from 1."""

from collections.abc import Callable

from ctxprof.model.audit import QUESTIONS, Claim, Evidence, Finding, SubagentRun
from ctxprof.privacy import excerpt
from ctxprof.profiles import Profile
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.document import FORMAT_VERSION, Json, made_safe, missing_dict

_PROMPT_WIDTH = 300


def audit_dict(profile: Profile, *, text: bool = False) -> Json:
    """The audit's part of `as_dict`."""
    document = {
        "format_version": FORMAT_VERSION,
        "file": profile.session.file,
        "missing": missing_dict(profile.missing),
    }
    parts = {name: make(profile) for name, make in AUDIT_PARTS.items()}
    return made_safe(document | parts, Disclosure(profile.session, private=text))


def _questions(profile: Profile) -> Json:
    audit = profile.audit
    raised = {finding.question for finding in audit.findings if finding.severity != "low"}
    return {one: "findings" if one in raised else audit.answer_if_clear(one) for one in QUESTIONS}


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
        "description": run.description,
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
    return [{"quote": one.quote, "block": one.block.ref, "at": one.block.at._asdict()} for one in evidence]


AUDIT_PARTS: dict[str, Callable[[Profile], object]] = {
    "questions": _questions,
    "findings": lambda profile: list(map(_finding, profile.audit.findings)),
    "claims": lambda profile: list(map(_claim, profile.audit.claims)),
    "subagents": lambda profile: [_subagent(profile, one) for one in profile.audit.subagents],
}
