"""The report: one offline page with a flamegraph. Python works out the data; `scripts/` selects, folds and draws."""

from ctxprof.model.samples import Samples
from ctxprof.render.html.bundle import bundle
from ctxprof.render.html.session_data import session_data
from ctxprof.render.html.summed_data import summed_data
from ctxprof.render.layout import Overview
from ctxprof.render.report.request import Report


def report_page(report: Report, origin: str = "") -> str:
    """The page of one session. `origin` marks which input it was made from."""
    return bundle(session_data(report), origin)


def merged_page(overview: Overview, samples: Samples) -> str:
    """The page of many sessions: one flamegraph of all `samples`, by carried tokens or by cost.

    Pass every one, however many: the smallest are summed into one frame under their parent.
    """
    return bundle({"kind": "merged", **summed_data(overview, Samples(), samples)})


def diff_page(overview: Overview, before: Samples, after: Samples) -> str:
    """The page of a comparison. A frame's width is growth plus shrinkage, and its colour is the net change.

    Samples are matched by their stacks. For folders of runs, pass each side's mean per run.
    """
    return bundle({"kind": "diff", **summed_data(overview, before, after)})
