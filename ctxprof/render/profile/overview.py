"""`ctxprof PATH`: one screen that leads with the answer."""

from collections.abc import Callable
from functools import partial

from rich.console import Console
from rich.text import Text

from ctxprof import units
from ctxprof.batch.aside import aside
from ctxprof.model.advice import Advice, Recommendation
from ctxprof.model.audit import QUESTIONS
from ctxprof.model.gaps import Missing
from ctxprof.privacy import excerpt
from ctxprof.profiles import Profile
from ctxprof.render import spending, wording
from ctxprof.render.profile.prompts import print_dearest
from ctxprof.render.profile.vitals import INDENT, print_rows, print_vitals
from ctxprof.render.terminal.console import SEVERITY_STYLES, make_console
from ctxprof.render.terminal.lines import Part, heading, print_prose, wrapped

_TOP = 3
_NOTABLE = 0.05  # of the input
_ONE_SCREEN = 42  # lines, where no terminal says otherwise


def print_overview(profile: Profile) -> None:
    """The fullest form that fits, or the answer would scroll off the top."""
    console = make_console()
    room = console.height - 1 if console.is_terminal else _ONE_SCREEN
    # No other analysis needs the audit, so it runs beside them.
    with aside(partial(_audit, profile, profile.missing)) as audit:
        for changes, brief in ((_TOP, False), (2, False), (2, True)):
            with console.capture() as screen:
                _print_parts(console, profile, audit, changes, brief=brief)
            if screen.get().count("\n") <= room:
                break
    console.file.write(screen.get())


def _print_parts(
    console: Console, profile: Profile, audit: Callable[[], list[list[Part]]], changes: int, *, brief: bool
) -> None:
    print_vitals(console, profile, brief=brief)
    for print_part in (print_dearest, _print_spending, partial(_print_advice, most=changes)):
        if not brief:
            console.line()
        print_part(console, profile, brief=brief)
    print_rows(console, "Audit", audit()[: 1 if brief else None])
    _print_caveats(console, profile)
    if not brief:
        print_prose(console, "Next: ctxprof report (flamegraph), audit, --prompt N, --turn N, show PATH b12", "dim")


def _print_spending(console: Console, profile: Profile, *, brief: bool) -> None:
    totals = profile.totals
    sent = wording.input_tokens(totals, profile.missing)
    unseen = f", {units.percent(totals.unlogged_ratio)} unlogged" if totals.unlogged_ratio >= _NOTABLE else ""
    heading(console, "What it went on", f"carrying included; {sent} input tokens{unseen}")
    spending.print_spending(console, profile.samples, spending.weight_of(profile), 2 if brief else 4)


def _print_advice(console: Console, profile: Profile, *, brief: bool, most: int) -> None:
    advice = profile.advice
    shown = _distinct(advice.recommendations)[:most]
    heading(console, "What to change", _combined_saving(advice, len(shown)))
    for rank, one in enumerate(shown):
        amount = units.tokens(one.saved_tokens) if one.saved_usd is None else units.usd(one.saved_usd)
        wrapped(console, Text(f"{amount:>7} ", "bold green"), excerpt(one.title, 200))
        if not (brief and rank):
            print_prose(console, one.action, "dim", indent=INDENT)
    if not brief:
        print_rows(console, "Or save", _trade_offs(advice))
        print_rows(console, "Slow", [[excerpt(one.title, 200)] for one in advice.time_savers[:1]])
    print_rows(console, "Waste", [_waste(profile)])


def _combined_saving(advice: Advice, shown: int) -> str:
    count = len(advice.recommendations)
    if count < 2:
        return "estimated saving" if count else "nothing worth changing"
    together = f"all {count} in the report" if count > shown else "together"
    return f"estimates; {together} save {wording.saving(advice.combined_tokens, advice.combined_usd)}"


def _distinct(ranked: list[Recommendation]) -> list[Recommendation]:
    """Without those whose action a larger one already asks for."""
    return [one for rank, one in enumerate(ranked) if not any(one.action in above.action for above in ranked[:rank])]


def _trade_offs(advice: Advice) -> list[list[Part]]:
    ways = [
        f"{units.usd(one.saved_usd)} {f'on {one.names}' if one.names else 'at lower effort'}"
        for one in advice.trade_offs
    ]
    return [[", ".join(ways), ("; quality not modelled", "dim")]] if ways else []


def _waste(profile: Profile) -> list[Part]:
    """Waste is only what a rule can prove, so advice often saves more. The two must not seem to disagree."""
    totals = profile.totals
    ratio = (wording.waste_ratio(totals, profile.missing), "bold")
    saved = (profile.advice.combined_usd or 0) / (totals.cost_usd or 1) or totals.share(profile.advice.combined_tokens)
    if saved > totals.waste_ratio + _NOTABLE:
        return [ratio, " of input is provable waste", ("; the changes cut more than that", "dim")]
    return [ratio, " of input is provably repeated, stale or oversized"]


def _audit(profile: Profile, missing: Missing) -> list[list[Part]]:
    findings = [one for one in profile.findings if one.severity != "low"]
    claims = wording.verdict_counts(profile.audit.claims)
    verdict: Part = "no rule found a mistake"
    if findings:
        verdict = (missing.hedge("findings") + units.plural(len(findings), "finding"), "bold")
    elif len(profile.audit.unasked) == len(QUESTIONS):
        verdict = "not checked"
    elif "findings" in missing.measures:
        verdict = "no rule found a mistake in what the file holds"
    rows: list[list[Part]] = [[verdict, f"; claims: {claims}" if claims else ""]]
    for one in findings[:1]:
        where = wording.turn_name(profile.session, one.thread, one.turn)
        rows.append(
            [(one.severity, SEVERITY_STYLES[one.severity]), f", {where}, {one.block.ref}: {excerpt(one.text, 115)}"]
        )
    return rows


def _print_caveats(console: Console, profile: Profile) -> None:
    # The cost's own lines tell of prices, and of errands that the agent's total covers.
    untold = [gap for gap in profile.gaps if gap.kind != "prices" and not (gap.kind == "side_calls" and gap.paid)]
    for cause in (*wording.gaps(Missing.of(untold)), *wording.estimates(profile)):
        print_prose(console, cause, "yellow")
    if skipped := profile.session.skipped:
        kinds = excerpt(", ".join(skipped), 36)
        print_prose(console, f"Skipped {units.plural(skipped.total(), 'record')} of unknown type: {kinds}", "dim")
    diagnostics = profile.session.diagnostics
    if first := max(diagnostics, key=lambda one: one.lost, default=None):
        more = f" (+{len(diagnostics) - 1} in --json)" if len(diagnostics) > 1 else ""
        where = excerpt(units.place(first.at, with_file=first.at.file != profile.session.file), 300)
        console.print(f"{where}{': ' * bool(where)}{excerpt(first.text)}{more}", style="yellow")
