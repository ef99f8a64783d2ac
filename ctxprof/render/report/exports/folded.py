"""Folded stacks, for flamegraph.pl and its kin: "root;child;leaf weight"."""

from collections import Counter

from ctxprof.render.report.exports.stacks import weighed
from ctxprof.render.report.request import Report


def folded(report: Report) -> bytes:
    totals: Counter[str] = Counter()
    for stack, weight in weighed(report, report.weight):
        totals[";".join(map(_frame, stack))] += weight
    return "".join(f"{stack} {weight}\n" for stack, weight in sorted(totals.items()) if weight).encode()


def _frame(name: str) -> str:
    # The format has no escapes. flamegraph.pl reads a number that ends a stack as the count of a second profile.
    name = name.replace(";", ",")
    return f"[{name}]" if name.rpartition(" ")[2].replace(".", "", 1).isdigit() else name
