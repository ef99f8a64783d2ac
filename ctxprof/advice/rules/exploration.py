"""Reading around that a subagent could have done, handing back only what it found."""

from collections.abc import Iterator
from itertools import groupby

from ctxprof import units
from ctxprof.advice.case import Case
from ctxprof.advice.change import Extra
from ctxprof.advice.proposal import Proposal, Proposals
from ctxprof.advice.wording import carried
from ctxprof.model.rule import rule
from ctxprof.model.session import Block

_FEWEST_LOOKS = 4
_LEAST_UNUSED = 10_000  # tokens
_REPORT = 2_000  # tokens of the brief and the report, which are written and then carried
_ORDER = "when a search needs more than a few reads, hand it to a subagent and ask for a short report with paths"


@rule("advice", "Hand wide searches to a subagent, which returns a short report.")
def explore_in_subagent(case: Case) -> Proposals:
    """A run of looks brought results that were carried on and never used again.

    A file counts as used if a later call reads or changes it, or if a prompt names it.
    """
    if not case.agent.delegates and not any(thread.is_subagent for thread in case.session.threads):
        return
    cuts: dict[Block, int] = {}
    errands, runs = [], []
    for run, unused, errand in _worth_handing_over(case):
        tokens = sum(block.tokens for block in unused)
        cuts |= {block: block.tokens - block.tokens * _REPORT // tokens for block in unused}
        errands.append(errand)
        runs.append((carried(unused), run))
    if not runs:
        return
    runs.sort(reverse=True)
    change = case.shrink(cuts)
    change.extras = errands
    # The first request of a run now briefs the subagent, and the last reads the files that mattered.
    change.skipped = [turn for _, run in runs for turn in run[1:-1]]
    where = units.turns(runs[0][1][0], runs[0][1][-1] + 1)
    more = f" and {units.plural(len(runs) - 1, 'more run')}" if runs[1:] else ""
    yield Proposal(
        f"{units.tokens(sum(cuts.values()))} tokens explored and not used again, in {where}{more}",
        case.agent.to_instruct(_ORDER),
        f"A subagent makes the same looks behind a prefix of its own, and {units.tokens(_REPORT)} tokens of brief and "
        "report serve as well. Files that were used later are read by both.",
        change,
        turns=[turn for _, run in runs for turn in run],
        least_share=0.05,
        supposed=True,
        instruction=_ORDER,
    )


def _worth_handing_over(case: Case) -> Iterator[tuple[list[int], list[Block], Extra]]:
    """Runs of looks, each with its results that were not used again and with what a subagent would send."""
    last_use = {path: call.turn or 0 for call in case.session.threads[0].calls for path in call.action.paths}
    for run in _runs_of_looks(case):
        results = [call.result for turn in run for call in case.calls[turn] if call.result and call.result.carried]
        unused = [one for one in results if not _is_used(case, one, run[-1], last_use)]
        if sum(block.tokens for block in unused) >= _LEAST_UNUSED and _pays(case, unused, errand := _errand(case, run)):
            yield run, unused, errand


def _runs_of_looks(case: Case) -> Iterator[list[int]]:
    """In the main thread, whose turns come first."""
    thread = case.session.threads[0]
    for prompt in thread.prompts:
        for looks, group in groupby(
            range(prompt.start, prompt.end - 1), lambda one: thread.turns[one].activity == "look"
        ):
            run = list(group)
            if looks and len(run) >= _FEWEST_LOOKS and case.openings.isdisjoint(run[1:]):
                yield run


def _is_used(case: Case, result: Block, end: int, last_use: dict[str, int]) -> bool:
    action = result.call and result.call.action
    is_opened_again = action and action.kind == "read" and any(last_use[path] > end for path in action.paths)
    return bool(is_opened_again) or case.needs.is_needed_whole(result)


def _errand(case: Case, run: list[int]) -> Extra:
    """The subagent has the session's prefix, and its window grows as the session's did during the run."""
    window = case.requests.window
    sizes = case.prefix + (window[run[0] : run[-1] + 2] - window[run[0]]).clip(0)
    is_cached = case.requests.read[run].any()
    new = sizes[-1] if is_cached else sizes.sum()
    return Extra(run[0] + 1, _REPORT, (float(sizes.sum() - new), float(new)))


def _pays(case: Case, unused: list[Block], errand: Extra) -> bool:
    """Roughly, to leave out the runs that would lose. The replay prices the others."""
    assert errand.elsewhere
    _, read, write, _, fresh, _ = case.requests.rates[errand.turn]
    ratio = max(write, fresh) / read if read and case.requests.read[errand.turn] else 1
    return bool(carried(unused) > (errand.elsewhere[1] - sum(block.tokens for block in unused)) * ratio)
