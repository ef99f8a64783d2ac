"""A summary in place of the history: by hand where the work changes, or by the agent at a smaller size."""

from collections.abc import Iterator
from itertools import pairwise

from ctxprof import units
from ctxprof.advice.case import Case
from ctxprof.advice.compactor import Compactor
from ctxprof.advice.proposal import NEVER_SHOWN, Proposal, Proposals
from ctxprof.cost.cache import idle_seconds
from ctxprof.cost.rebuild_causes import ONE_HOUR
from ctxprof.model.rule import rule
from ctxprof.model.session import Call, Prompt, Thread
from ctxprof.payback import LEAST_HISTORY, LEFT

_SIZES = (400_000, 300_000, 200_000, 160_000, 130_000, 100_000)  # below these, summaries lose too much too often
_LEAST_PROMPT = 14  # tokens; a shorter one, such as "go on", leans on what came before
_BEFORE, _AFTER = 60, 20  # turns on each side of a prompt whose files are compared
_FEWEST_FILES = 3  # after it, to tell by
_MANY_REQUESTS = 30
_TALK = 10  # turns in a row with no call
_BREAK = 900  # seconds
_LEAST_ROOM = 70_000  # between the prefix and the size at which to compact
_HANDS_OVER = (("git", "commit"), ("git", "push"), ("gh", "pr create"))
_ASSUMED = (
    f"The history becomes {units.tokens(LEFT)} tokens, and the files that are edited later are read again. "
    "The summary's request and the new cache are paid for. What a summary forgets is not modelled."
)


@rule(
    "advice",
    "Compact at a break in the work, start afresh for a new task, or lower the size at which the agent compacts.",
)
def compact(case: Case) -> Proposals:
    """A long history was carried through many later requests.

    A turn is named only where the work changed: the last task was finished, the prompt states a new one, and the
    agent went on to other files, or to mere talk.
    """
    if case.requests.window.max(initial=0) < LEAST_HISTORY:
        return
    compactor = Compactor(case)
    if breaks := compactor.best_of(list(_changes_of_work(case))):
        yield _at_breaks(case, compactor, breaks)
    yield from _by_hand(case, compactor)
    yield from _by_the_agent(case, compactor)


def _at_breaks(case: Case, compactor: Compactor, breaks: list[int]) -> Proposal:
    first = case.thread_of(breaks[0])[1]
    more = f", and {units.plural(len(breaks) - 1, 'time')} more" if breaks[1:] else ""
    agent = case.agent
    return Proposal(
        f"The work changed at turn {breaks[0] - first + 1}, with {units.tokens(case.requests.window[breaks[0] - 1])} "
        f"tokens of history{more}",
        "Summarise the history, or start a new one, when the user turns to another task."
        if case.fixes.in_own_code
        else f"Before such a prompt run {agent.compact}, or {agent.start_afresh} if it needs none of the history.",
        _ASSUMED,
        compactor.compacted(sorted(breaks)),
        turns=breaks,
        least_share=0.08,
        supposed=True,
    )


def _by_hand(case: Case, compactor: Compactor) -> Proposals:
    """A user can type a command only between prompts, so this does nothing for a long unattended run."""
    if case.fixes.in_own_code or case.fixes.setting("compact_at"):
        return
    for limit in _SIZES:
        if moments := compactor.over(limit, among=case.prompted):
            action = f"Run {case.agent.compact} before your next prompt whenever the window is over that size."
            yield _at_size(case, compactor, limit, moments, action)


def _by_the_agent(case: Case, compactor: Compactor) -> Proposals:
    setting = case.agent.settings.get("compact_at")
    if not setting and not case.fixes.in_own_code:
        return
    for limit in _SIZES:
        if not (moments := compactor.over(limit)):
            continue
        if setting:
            buffer = "" if str(setting.spell(limit)) == str(limit) else ", which allows for the agent's own buffer"
            action = f"{case.fixes.to_set('compact_at', limit)}{buffer}."
            yield _at_size(case, compactor, limit, moments, action)._replace(setting="compact_at", values={limit: 1})
        else:
            action = f"Summarise the history in your agent loop once the window passes {units.tokens(limit)} tokens."
            yield _at_size(case, compactor, limit, moments, action)


def _at_size(case: Case, compactor: Compactor, limit: int, moments: list[int], action: str) -> Proposal:
    over = int((case.requests.window > limit).sum())
    least_share = 0.08 if over >= _MANY_REQUESTS else 0.2  # it strikes in mid-task, so it must be worth that
    return Proposal(
        f"{units.plural(over, 'request')} sent over {units.tokens(limit)} tokens; compact at that size",
        action,
        f"It compacts {'once' if len(moments) == 1 else f'{len(moments)} times'}. {_ASSUMED}",
        compactor.compacted(moments),
        turns=moments,
        least_share=least_share if limit - case.prefix >= _LEAST_ROOM else NEVER_SHOWN,
        supposed=True,
    )


def _changes_of_work(case: Case) -> Iterator[int]:
    for thread, first in case.requests.first_turn.items():
        if thread.parent:
            continue
        calls, seen = case.calls[first : first + len(thread.turns)], set[str]()
        for before, prompt in pairwise(thread.prompts):
            seen |= _files(calls[before.start : before.end])
            if _states_a_task(thread, before, prompt) and _moves_on(thread, prompt, calls, seen):
                yield first + prompt.start


def _states_a_task(thread: Thread, before: Prompt, prompt: Prompt) -> bool:
    """What follows talk or an interruption carries it on, unless hours lie between."""
    done = [turn.activity for turn in thread.turns[before.start : before.end]]
    is_finished = done[-1] == "answer" and ("edit" in done or "run" in done or _idle(thread, prompt) > ONE_HOUR)
    return is_finished and prompt.block is not None and prompt.block.tokens >= _LEAST_PROMPT


def _moves_on(thread: Thread, prompt: Prompt, calls: list[list[Call]], seen: set[str]) -> bool:
    """After a commit or a break, most files must be others than lately. Without one, nearly all must be new."""
    turn = prompt.start
    earlier = calls[max(turn - _BEFORE, 0) : turn]
    handed_over = any(call.action.family in _HANDS_OVER for made in earlier[-4:] for call in made)
    if [one.activity for one in thread.turns[turn : turn + _TALK]] == ["answer"] * _TALK:
        return True
    if not any(calls[turn : prompt.end]):  # it was answered from the history
        return False
    idle = _idle(thread, prompt)
    if handed_over or idle > _BREAK:
        files, old, most = _files(calls[turn : turn + _AFTER]), _files(earlier), 1 / 2 if handed_over else 1 / 3
    else:
        files, old, most = _files(calls[turn : min(turn + _AFTER, prompt.end)]), seen, 1 / 8
    return (len(files) >= _FEWEST_FILES or idle > ONE_HOUR) and len(files & old) <= most * len(files)


def _idle(thread: Thread, prompt: Prompt) -> float:
    return idle_seconds(thread.turns[prompt.start - 1], thread.turns[prompt.start]) or 0


def _files(turns: list[list[Call]]) -> set[str]:
    actions = (call.action for calls in turns for call in calls)
    return {path for action in actions if action.kind in ("read", "edit", "write") for path in action.paths}
