"""Output that nobody needed."""

from ctxprof import units
from ctxprof.advice.case import Case
from ctxprof.advice.fixes import habit, most_typical
from ctxprof.advice.proposal import Proposal, Proposals
from ctxprof.advice.quieting import unneeded_tokens
from ctxprof.advice.wording import family_of, heaviest, tool_name
from ctxprof.model.rule import rule

_SMALL = 500  # tokens of a result that there is no point in quieting


@rule("advice", "Give the command its quiet flag, or list file names before searching inside them.")
def noisy_calls(case: Case) -> Proposals:
    """One family of calls printed much that nobody needed.

    That is the log of a check or an install that succeeded, or the hits of a search in files that were never opened.
    """
    opened = case.needs.opened
    if not opened:  # then what was searched for was the answer itself
        results = [(block, call) for block, call in case.results if call.action.kind not in ("search", "list")]
    else:
        results = case.results
    cuts = {
        block: tokens
        for block, call in results
        if block.tokens > _SMALL and (tokens := unneeded_tokens(block, call, opened))
    }
    if not cuts:
        return
    name = heaviest((family_of(block), tokens * (block.end - block.start)) for block, tokens in cuts.items())[0]
    cuts = {block: tokens for block, tokens in cuts.items() if family_of(block) == name}
    worst = most_typical(list(cuts))
    is_search = worst.call and worst.call.action.kind in ("search", "list")
    yield Proposal(
        f"{units.plural(len(cuts), 'call')} printed {units.tokens(sum(cuts.values()))} tokens that nobody needed",
        case.fixes.to_shorten(worst),
        "Hits in files that were never opened come as file names only."
        if is_search
        else "A run that succeeded prints only its verdict. One that failed prints all that it did.",
        case.shrink(cuts),
        names=tool_name(name),
        lead=[worst],
        instruction="" if case.fixes.in_own_code else habit(worst),
    )
