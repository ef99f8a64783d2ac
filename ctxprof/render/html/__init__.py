"""The report: one offline page with a flamegraph. Python works out the data; `scripts/` selects, folds and draws."""

from ctxprof.model.samples import Samples
from ctxprof.render.html.bundle import bundle
from ctxprof.render.html.session_data import session_data
from ctxprof.render.html.summed_data import Sums, summed_data
from ctxprof.render.layout import Overview
from ctxprof.render.report.request import Report


def report_page(report: Report, origin: str = "") -> str:
    """The page of one session. `origin` marks which input it was made from."""
    return bundle(session_data(report), origin)


def merged_page(overview: Overview, samples: Samples) -> str:
    """One flamegraph of all `samples`, by carried tokens or by cost."""
    return bundle(summed_data("merged", overview, {"segment": Sums(samples)}))
