"""Finds the tokens that a window did not need. A rule is a function under `@rule`, and one entry in RULES."""

from ctxprof.model.options import Options
from ctxprof.model.rule import chosen
from ctxprof.model.session import Session
from ctxprof.model.waste import WasteItem
from ctxprof.waste.inspection import Inspection
from ctxprof.waste.rules import bloat, duplicate, schema, stale

# In this order: each rule sees only the tokens that those before it left.
RULES = (stale.stale, duplicate.duplicate, bloat.bloat, schema.schema)


def find_waste(session: Session, options: Options) -> list[WasteItem]:
    """The most carried first. The session must have been through `actions` and the ledger."""
    found: list[WasteItem] = []
    rules = chosen(RULES, options)
    for thread in session.threads:
        inspection = Inspection(thread, options)
        for rule in rules:
            for item in list(rule.find(inspection)):
                inspection.items.setdefault(item.block, []).append(item)
                found.append(item)
    return sorted(found, key=lambda item: -item.carried)
