"""What every JSON output shares."""

from typing import TYPE_CHECKING, Any

import orjson

from ctxprof.model.gaps import Missing
from ctxprof.model.prose import Prose
from ctxprof.model.totals import Totals
from ctxprof.privacy import clean
from ctxprof.render.disclosure import Disclosure

if TYPE_CHECKING:
    from ctxprof.batch.unread import Unread

FORMAT_VERSION = 1

Json = dict[str, Any]


_TOTALS = """requests reported_requests input_tokens billed_input_tokens output_tokens peak_tokens waste_tokens
redundant_tokens over_budget_tokens unlogged_tokens waste_ratio redundant_ratio over_budget_ratio unlogged_ratio
growth_tokens unlogged_growth_tokens cost_usd unpriced_requests""".split()  # noqa: SIM905


def totals_dict(totals: Totals) -> Json:
    return {name: getattr(totals, name) for name in _TOTALS}


def unread_dict(file: str, why: "Unread") -> Json:
    return {"file": file, "reason": why.reason, "is_other_file": why.kind != "failed", "kind": why.kind}


def missing_dict(missing: Missing) -> Json:
    return {"gaps": dict(missing.counts), "at_least": list(missing.measures)}


def made_safe(document: Json, disclosure: Disclosure | None = None) -> Json:
    """A copy with every string masked, and every float rounded so that sums in another order give the same bytes.

    Free text is empty, unless the disclosure allows it.
    """
    known: dict[str, str] = {}

    def safe(value: Any) -> Any:
        kind = type(value)
        if kind is str:
            return known.get(value) or known.setdefault(value, clean(value))
        if kind is dict:
            return {known.get(key) or safe(key): one if type(one) is int else safe(one) for key, one in value.items()}
        if kind is list or kind is tuple:
            return [safe(one) for one in value]
        if kind is Prose:
            return disclosure.prose(value) if disclosure else ""
        return round(value, 8) if kind is float else value

    return dict(safe(document))


def dumps(document: Json) -> bytes:
    return orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
