"""The title, the figures, and what the reader must know before trusting them."""

from pathlib import PurePath

from ctxprof import units
from ctxprof.profiles import Profile
from ctxprof.render import wording
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.layout import Figure, Overview

_MODELS_NAMED = 3
_WORTH_SAYING = 0.05  # of the cost


def headline(profile: Profile, disclosure: Disclosure) -> Overview:
    totals = profile.totals
    split = f"{units.percent(totals.redundant_ratio)} redundant; {units.percent(totals.over_budget_ratio)} over budget"
    waste = Figure("Waste ratio", wording.waste_ratio(totals, profile.missing), split)
    return Overview(
        title=title(disclosure),
        subtitle=" · ".join(wording.description(profile, disclosure)),
        figures=[
            _cost(profile),
            *_time(profile),
            _input(profile),
            _peak(profile),
            waste,
        ],
        notes=_notes(profile, disclosure),
    )


def saving_beside_waste(profile: Profile) -> str:
    """What all the advice is worth, and why that is not the waste ratio."""
    advice, totals = profile.advice, profile.totals
    count = len(advice.recommendations)
    if not count:
        return ""
    if advice.combined_usd and totals.priced_usd:
        amount, share, whole = units.usd(advice.combined_usd), advice.combined_usd / totals.priced_usd, "the cost"
    else:
        amount, share, whole = units.tokens(advice.combined_tokens), totals.share(advice.combined_tokens), "input"
    changes = {1: "This change saves", 2: "Both changes save"}.get(count, f"All {count} changes save")
    saving = f"{changes} about {amount} ({units.percent(share)} of {whole})."
    if share > totals.waste_ratio:
        return f"{saving} Waste is lower: it is only repeated, stale or oversized input."
    return f"{saving} Waste is higher: not all of it is worth removing."


def title(disclosure: Disclosure) -> str:
    session = disclosure.session
    return disclosure.prose(session.title) or disclosure.quote(PurePath(session.file).name, "Anonymized session")


def _some(models: list[str], disclosure: Disclosure) -> str:
    named = ", ".join(map(disclosure.name, models[:_MODELS_NAMED]))
    return f"{named} and {len(models) - _MODELS_NAMED} more" if len(models) > _MODELS_NAMED else named


def _cost(profile: Profile) -> Figure:
    bill, note = profile.bill, wording.price_basis(profile.options, profile.bill.price_lists)
    if bill.total is None:
        note = "no API list price is known; give one with --price"
    elif bill.unpriced_turns:
        note += f"; without {units.plural(bill.unpriced_turns, 'turn')} of unknown price"
    elif bill.estimated_turns:
        note += f"; estimated for {units.plural(bill.estimated_turns, 'turn')}"
    if any(gap.paid for gap in profile.gaps):
        note += f"; {units.usd(bill.unrequested)} of it has no request in the file"
    rebuilds = sum(miss.cost_usd or 0 for miss in profile.cache_misses)
    if bill.total and rebuilds >= _WORTH_SAYING * bill.total:
        note += f"; {units.usd(rebuilds)} on cache rebuilds"
    return Figure("Cost", wording.session_cost(profile), note)


def _time(profile: Profile) -> list[Figure]:
    if not (timing := profile.timing):
        return []
    working = sum(one.seconds for one in profile.samples)
    waiting = timing.total - working
    note = f"at work; {units.duration(waiting)} waiting" if waiting >= 1 else "at work"
    return [Figure("Time", units.duration(working), note)]


def _input(profile: Profile) -> Figure:
    totals = profile.totals
    note = f"{units.percent(totals.unlogged_ratio)} unlogged; {units.tokens(totals.output_tokens)} of output"
    return Figure("Input tokens", wording.input_tokens(totals, profile.missing), note)


def _peak(profile: Profile) -> Figure:
    size, note = wording.peak(profile)
    return Figure("Peak window", size, note.replace(", ", "; "))


def _notes(profile: Profile, disclosure: Disclosure) -> list[str]:
    notes = [*wording.gaps(profile.missing), *(f"{cause}." for cause in wording.estimates(profile))]
    if profile.bill.total is not None and profile.bill.unpriced_models:
        notes.append(f"No price is known for {_some(profile.bill.unpriced_models, disclosure)}.")
    return notes
