"""The screen of `ctxprof audit`."""

from rich.console import Console

from ctxprof import units
from ctxprof.model.audit import QUESTION_TITLES, VERDICTS, Claim, Evidence, Finding
from ctxprof.model.prose import Prose
from ctxprof.model.session import Block
from ctxprof.privacy import excerpt
from ctxprof.profiles import Profile
from ctxprof.render import wording
from ctxprof.render.disclosure import on_screen
from ctxprof.render.terminal.console import SEVERITY_STYLES, is_own_screen, make_console
from ctxprof.render.terminal.lines import heading, line, print_prose

_VERDICT_STYLES = {"contradicted": "bold red", "unsupported": "yellow", "confirmed": "green"}
_MOST_FINDINGS, _MOST_CLAIMS = 20, 12  # in one section, without --all


def print_audit(profile: Profile, *, everything: bool) -> None:
    console, audit = make_console(), profile.audit
    console.print(excerpt(profile.session.file, 500), style="bold", soft_wrap=True)
    calls = sum(len(thread.calls) for thread in profile.session.threads)
    line(console, (f"{units.plural(profile.totals.requests, 'turn')}, {units.plural(calls, 'tool call')}", "dim"))
    for gap in wording.gaps(profile.missing):
        print_prose(console, gap, "yellow")
    for question, title in QUESTION_TITLES.items():
        findings = [one for one in audit.findings if one.question == question]
        _print_findings(console, title, findings, everything, "not checked" if question in audit.unasked else "")
    if others := [one for one in audit.findings if not one.question]:
        _print_findings(console, "Other findings", others, everything)
    _print_claims(console, audit.claims, everything)
    _print_subagents(console, profile)
    console.line()
    print_prose(
        console,
        '"No evidence" is not a pass: rules see only what the transcript shows. '
        "`ctxprof show PATH b12` prints a block or a subagent run; `ctxprof rules NAME` explains a rule.",
        "dim",
    )


def _print_findings(console: Console, title: str, findings: list[Finding], everything: bool, note: str = "") -> None:
    wanted = [one for one in findings if everything or one.severity != "low"]
    shown = wanted if everything else wanted[:_MOST_FINDINGS]
    note = note or (units.plural(len(wanted), "finding") if wanted else "no evidence")
    if len(wanted) < len(findings):
        note += f"; {len(findings) - len(wanted)} low, shown by --all"
    console.line()
    heading(console, title, note)
    for one in shown:
        where = _where(one.block, one.turn)
        line(console, (f"  {one.severity} ", SEVERITY_STYLES[one.severity]), (one.rule, "bold"), (f"  {where}", "dim"))
        print_prose(console, one.text, indent=4)
        _print_evidence(console, one.evidence)
        print_prose(console, f"To do: {one.check}", indent=4)
    if len(shown) < len(wanted):
        line(console, (f"  {len(wanted) - len(shown)} more, shown by --all", "dim"))


def _where(block: Block, turn: int) -> str:
    return ", ".join(filter(None, (block.ref, f"turn {turn + 1}", excerpt(units.place(block.at)))))


def _print_evidence(console: Console, evidence: list[Evidence]) -> None:
    for one in evidence:
        print_prose(console, f"{one.block.ref} > {_shown(one.quote, 200)}", "cyan", indent=6)


def _print_claims(console: Console, claims: list[Claim], everything: bool) -> None:
    console.line()
    heading(console, "Claims", wording.verdict_counts(claims) or "no checkable statement in any answer")
    # The gravest first, and among equals the latest, since the last answer is the one that people act on.
    ranked = sorted(claims, key=lambda claim: (VERDICTS.index(claim.verdict), -claim.turn))
    contradicted = sum(claim.verdict == "contradicted" for claim in claims)
    most = len(ranked) if everything else max(_MOST_CLAIMS, contradicted)
    kept = {id(claim) for claim in ranked[:most]}
    for claim in sorted((one for one in claims if id(one) in kept), key=lambda one: VERDICTS.index(one.verdict)):
        where = _where(claim.block, claim.turn)
        line(console, (f"  {claim.verdict}", _VERDICT_STYLES[claim.verdict]), (f"  {where}", "dim"))
        print_prose(console, f"“{claim.text}”", indent=4)
        print_prose(console, claim.reason, "dim", indent=4)
        _print_evidence(console, claim.evidence[: None if claim.verdict != "confirmed" or everything else 1])
    if len(kept) < len(claims):
        line(console, (f"  {len(claims) - len(kept)} more, shown by --all", "dim"))


def _print_subagents(console: Console, profile: Profile) -> None:
    runs = profile.audit.subagents
    if not runs:
        return
    console.line()
    heading(console, "Subagent runs", str(len(runs)))
    for run in runs:
        cost = profile.bill.of_thread(run.child) if run.child else None
        figures = (
            run.outcome,
            "duration unknown" if run.seconds is None else units.duration(run.seconds),
            "cost unknown" if cost is None else units.usd(cost),
        )
        ref = run.call.block.ref if run.call.block else ""
        line(
            console,
            f"  {ref} ",
            ", ".join(map(excerpt, figures)),
            (f"  {_shown(run.description, 80)}", "bold"),
        )
        print_prose(
            console, _shown(Prose(run.prompt), 150) if run.prompt else "(no prompt in the file)", "dim", indent=4
        )
        if run.rules:
            print_prose(console, f"Findings: {', '.join(run.rules)}", indent=4)


def _shown(text: Prose, width: int) -> str:
    return on_screen(text, width) if is_own_screen() else ""
