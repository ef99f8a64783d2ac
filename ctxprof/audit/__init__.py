"""What to distrust in a run: findings, claims and subagent runs.

`run` is a thread as the rules see it, `state` what its calls came to, `evidence` where its values came from, `claims`
the verdicts on its answers, and `rules` the findings.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from ctxprof.audit.claims import Judged, JudgedRun
from ctxprof.audit.delegations import delegations
from ctxprof.audit.rules import RULES, RUN_RULES, SUBAGENT_RULES
from ctxprof.audit.run import Run
from ctxprof.model.audit import QUESTIONS, Audit, Claim, Finding
from ctxprof.model.options import Options
from ctxprof.model.rule import Rule, chosen
from ctxprof.model.session import Block, Session, Thread
from ctxprof.privacy import excerpt

__all__ = ["RULES", "audit_session"]

_SEVERITIES = ("high", "medium", "low")
_CLAIM_WIDTH = 240


def audit_session(session: Session, options: Options) -> Audit:
    rules = chosen(RULES, options)
    asked, names = {rule.group for rule in rules}, {rule.name for rule in rules}
    audit = Audit(unasked=[question for question in QUESTIONS if question not in asked])
    runs = [JudgedRun(session, thread) for thread in session.threads]
    by_id: dict[str, Run] = {run.thread.id: run for run in runs}
    for run in runs:
        found = list(_apply(RUN_RULES, names, run, run.thread))
        for delegated in delegations(run, by_id):
            audit.subagents.append(delegated.run)
            about_it = list(_apply(SUBAGENT_RULES, names, delegated, run.thread))
            delegated.run.rules = [finding.rule for finding in about_it]
            found += about_it
        audit.findings += sorted(found, key=lambda finding: finding.turn)
        audit.claims += [_claim(judged, run.thread) for judged in run.claims]
    audit.findings.sort(key=lambda finding: _SEVERITIES.index(finding.severity))
    return audit


def _apply(rules: Iterable[Rule[Any, Any]], names: set[str], subject: object, thread: Thread) -> Iterator[Finding]:
    for rule in rules:
        if rule.name not in names:
            continue
        for hit in rule.find(subject):
            if block := hit.where if isinstance(hit.where, Block) else hit.where.block:
                turn = min(block.first_turn, len(thread.turns) - 1)
                question = next((one for one in QUESTIONS if one == rule.group), None)
                said = hit.severity, hit.text, rule.fix
                yield Finding(rule.name, question, *said, thread, turn, block, block.at, [*hit.evidence])


def _claim(judged: Judged, thread: Thread) -> Claim:
    ruling, answer, text = judged.ruling, judged.case.answer, excerpt(judged.statement.text, _CLAIM_WIDTH)
    return Claim(text, ruling.verdict, ruling.reason, thread, answer.first_turn, answer, [*ruling.evidence])
