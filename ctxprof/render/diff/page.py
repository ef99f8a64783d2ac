"""The data of a comparison's page. A frame's width is growth plus shrinkage, and its colour is the net change."""

from ctxprof.compare.changes import Comparison
from ctxprof.model.options import Options
from ctxprof.render import wording
from ctxprof.render.diff.content import overview
from ctxprof.render.document import Json
from ctxprof.render.html.summed_data import Sums, hedges, summed_data

_ROWS = 200


def diff_data(comparison: Comparison, options: Options) -> Json:
    before, after = comparison.stacks
    marks = {
        stack: {"verdicts": {"tokens": tokens, "cost": cost}} for stack, (tokens, cost) in comparison.verdicts.items()
    }
    sides = [hedges(side.missing) for side in (comparison.before, comparison.after)]
    for hedged, is_low in zip(sides, comparison.measures["input_tokens"].at_least, strict=True):
        hedged["tokens"] = "at least " * is_low  # as in the tables, where a side call's tokens are on neither side
    return summed_data("diff", overview(comparison, _ROWS), {"segment": Sums(after, before, marks)}) | {
        "priceBasis": wording.price_basis(options),
        "hedgesBefore": sides[0],
        "hedges": sides[1],
        "hasVerdicts": bool(marks),
    }
