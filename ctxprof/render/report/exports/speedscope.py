"""speedscope's own format: https://www.speedscope.app/file-format-schema.json"""

from collections.abc import Iterable
from typing import Any

import orjson

from ctxprof import __version__
from ctxprof.model.samples import Weight
from ctxprof.render import wording
from ctxprof.render.report.exports.stacks import Weighed, weighed
from ctxprof.render.report.headline import title
from ctxprof.render.report.request import Report


def speedscope(report: Report) -> bytes:
    profile, disclosure = report.profile, report.disclosure
    thread, turn = profile.peak
    window = (
        (stack, one.tokens)
        for stack, one in zip(report.stacks, report.samples, strict=True)
        if one.thread is thread and one.block.start <= turn < one.block.end
    )
    frames: dict[str, int] = {}
    profiles: dict[Weight | None, dict[str, Any]] = {
        "carried": _sampled("carried tokens", weighed(report, "carried"), frames)
    }
    if profile.totals.cost_usd is not None:
        basis = wording.price_basis(profile.options, profile.bill.price_lists)
        name = f"cost in microdollars, {profile.missing.hedge('cost')}{basis}"
        profiles["usd"] = _sampled(name, weighed(report, "usd"), frames)
    profiles[None] = _sampled(f"tokens of the peak window, {disclosure.turn(thread, turn)}", window, frames)
    if profile.timing:
        profiles["seconds"] = _sampled("time", weighed(report, "seconds"), frames, unit="milliseconds")
    return orjson.dumps(
        {
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "name": title(disclosure),
            "exporter": f"ctxprof@{__version__}",
            "activeProfileIndex": list(profiles).index(report.weight) if report.weight in profiles else 0,
            "shared": {"frames": [{"name": name} for name in frames]},
            "profiles": list(profiles.values()),
        }
    )


def _sampled(name: str, samples: Iterable[Weighed], frames: dict[str, int], unit: str = "none") -> dict[str, Any]:
    """One profile. It adds the frames that it names to `frames`."""
    shown = [(stack, weight) for stack, weight in samples if weight]
    return {
        "type": "sampled",
        "name": name,
        "unit": unit,  # the schema knows only time and bytes
        "startValue": 0,
        "endValue": sum(weight for _, weight in shown),
        "samples": [[frames.setdefault(frame, len(frames)) for frame in stack] for stack, _ in shown],
        "weights": [weight for _, weight in shown],
    }
