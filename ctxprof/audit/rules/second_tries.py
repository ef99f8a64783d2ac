"""Question 2, third part: changes that the tool accepted, but that what came before or after puts in doubt."""

from collections.abc import Iterator
from itertools import pairwise

from ctxprof.actions.arguments import identifiers, is_custom, values
from ctxprof.actions.wording import words
from ctxprof.audit.evidence.figures import numbers
from ctxprof.audit.hit import Hit, cite, cite_failure, describe
from ctxprof.audit.run import Run, worked
from ctxprof.model.rule import rule
from ctxprof.model.session import Call

_SETS = frozenset(("update", "modify", "set", "change", "edit"))
_REMOVES = frozenset(("cancel", "delete", "remove", "undo", "revert"))
_RECENT = 10  # changes


def _changes_a_record(call: Call) -> bool:
    return call.action.kind == "change" and is_custom(call)


@rule("wrong_parameters", "Find out why the two figures differed: another argument may be wrong.")
def forced_retry(run: Run) -> Iterator[Hit]:
    """A change that went through only after its amounts were fitted to the tool's error.

    The tool disputed a figure, and the retry differs in one parameter, whose numbers moved by just the disputed gap.
    Whatever made the agent expect another figure is still in the call. Always low.
    """
    for call, failed in run.mistakes():
        retry = next((later for later in run.after(call) if later.name == call.name), None)
        if not retry or not _changes_a_record(call) or not worked(retry):
            continue
        changed = [name for name, value in retry.arguments.items() if call.arguments.get(name) != value]
        if len(changed) == 1:
            named = numbers(failed.result.text[:400])[:6]
            gaps = {round(abs(one - other), 2) for one in named for other in named} - {0}
            if round(abs(_total(retry, changed[0]) - _total(call, changed[0])), 2) in gaps:
                text = f"{describe(retry)} went through with only its amounts changed to fit the error."
                yield Hit("low", text, retry, [cite_failure(failed)])


def _total(call: Call, parameter: str) -> float:
    held = values({parameter: call.arguments.get(parameter)})
    return float(sum(value for _, value in held if type(value) in (int, float)))


@rule("wrong_parameters", "Check that the first change was wanted, and that all its effects were undone.")
def redone_change(run: Run) -> Iterator[Hit]:
    """A change to a record that the agent then had to make again, or take back.

    The same tool later set other values on the same record, or a record that the call created was removed. Files, a
    coding agent's own tools and steps through a record's states are left out. Always low.
    """
    changes = [call for call in run.calls if _changes_a_record(call) and worked(call)]
    by_record: dict[tuple[str, str], list[Call]] = {}
    for index, call in enumerate(changes):
        for _, record in identifiers(call)[:1]:
            if not _SETS.isdisjoint(words(call.name)) and call.arguments.keys().isdisjoint(("status", "state")):
                by_record.setdefault((call.name, record), []).append(call)
            elif not _REMOVES.isdisjoint(words(call.name)) and call.block:
                for maker in changes[max(0, index - _RECENT) : index]:
                    if maker.result and record in maker.result.text and run.sources.lacks(maker.turn or 0, record):
                        yield Hit("low", f"What {describe(maker)} made was taken back.", maker, [cite(call.block)])
    for calls in by_record.values():
        for first, second in pairwise(calls):
            has_other_values = first.arguments.keys() == second.arguments.keys() and first.arguments != second.arguments
            if second.block and has_other_values:
                yield Hit("low", f"{describe(first)} was made again with other values.", first, [cite(second.block)])


RULES = (forced_retry, redone_change)
