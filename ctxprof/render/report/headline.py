"""The title, the four figures, and what the reader must know before trusting them."""

from pathlib import PurePath

from ctxprof import units
from ctxprof.model.frames import Figure, Overview
from ctxprof.model.gaps import count
from ctxprof.model.profile import Profile, Totals
from ctxprof.render import wording
from ctxprof.render.report.redaction import Redactor

_MODELS_NAMED = 3


def headline(profile: Profile, redactor: Redactor) -> Overview:
    totals = profile.totals
    duration = [units.duration(profile.timing.total)] if profile.timing else []
    waste = Figure("Waste ratio", units.percent(totals.waste_ratio), wording.waste_split(totals))
    return Overview(
        title=title(redactor),
        subtitle=" · ".join(wording.description(profile) + duration),
        figures=[_cost(profile), _input(totals), Figure("Peak window", *wording.peak(profile)), waste],
        notes=_notes(profile, redactor),
    )


def title(redactor: Redactor) -> str:
    return redactor.quote(PurePath(redactor.session.file).name, "Anonymized session")


def _some(models: list[str], redactor: Redactor) -> str:
    named = ", ".join(map(redactor.name, models[:_MODELS_NAMED]))
    return f"{named} and {len(models) - _MODELS_NAMED} more" if len(models) > _MODELS_NAMED else named


def _cost(profile: Profile) -> Figure:
    bill, note = profile.bill, wording.price_basis(profile.options)
    if bill.total is None:
        note = "no API list price is known; give one with --price"
    elif bill.unpriced_turns:
        note += f"; without {units.plural(bill.unpriced_turns, 'turn')} of unknown price"
    elif bill.estimated_turns:
        note += f"; estimated for {units.plural(bill.estimated_turns, 'turn')}"
    return Figure("Cost", wording.session_cost(profile), note)


def _input(totals: Totals) -> Figure:
    about = "about " if totals.reported_requests < totals.requests else ""
    note = f"over all turns; {units.tokens(totals.output_tokens)} of output"
    return Figure("Input tokens", about + units.tokens(totals.input_tokens), note)


def _notes(profile: Profile, redactor: Redactor) -> list[str]:
    notes = [f"{cause}." for cause in wording.estimates(profile)]
    if missing := count(profile.session.gaps, "subagents"):
        notes.append(f"All figures are {wording.missing_subagents(missing)}.")
    if not profile.totals.waste_is_knowable:
        notes.append("Most of what entered the window is not in the file, so the waste ratio says little.")
    if profile.bill.total is not None and profile.bill.unpriced_models:
        notes.append(f"No price is known for {_some(profile.bill.unpriced_models, redactor)}.")
    if any(diagnostic.lost for diagnostic in profile.session.diagnostics):
        notes.append("The file is damaged and records are missing, so totals may be too low. See Diagnostics.")
    return notes
