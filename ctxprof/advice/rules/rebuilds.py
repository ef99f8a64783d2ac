"""Cache rebuilds that could have been avoided. These changes send the same tokens, and pay less for them."""

from bisect import bisect_right
from collections import Counter
from dataclasses import replace

from ctxprof import units
from ctxprof.actions.vocabulary import asks_a_person
from ctxprof.advice.case import Case
from ctxprof.advice.change import Change, Extra
from ctxprof.advice.proposal import Proposal, Proposals
from ctxprof.advice.rules.caching import cache_lifetime
from ctxprof.advice.wording import heaviest
from ctxprof.agents import TOOL_SEARCHES
from ctxprof.cost.rebuild_causes import ONE_HOUR
from ctxprof.model.cost import CacheMiss
from ctxprof.model.rule import rule
from ctxprof.model.vendors import is_claude
from ctxprof.model.waste import Span
from ctxprof.payback import LEAST_HISTORY, LEFT, SUMMARY

# By cause: what happened, what to do in a coding agent, and what to do in one's own.
_BREAKS = {
    "model_changed": (
        "Switching models",
        "Pick the model at the start, or switch right after {compact}: each model has a cache of its own.",
        "Keep one model for a conversation, and give the other a short task of its own: each model has its own cache.",
    ),
    "tools_changed": (
        "Changing the tools",
        "Connect MCP servers and plugins before the first prompt, and leave them alone until the task is done.",
        "Send the same tools in the same order in every request; restrict them with tool_choice instead.",
    ),
    "system_changed": (
        "Changing the system prompt",
        "Change settings and upgrade the agent between sessions, not in the middle of one that you resume.",
        "Keep the system prompt fixed: put the time, ids and other changing text in the latest message.",
    ),
    "effort_changed": (
        "Changing the effort",
        "Set the effort before the first prompt or right after {compact}, and keep it out of skills run mid-task.",
        "Keep the effort and the thinking settings the same for a whole conversation.",
    ),
    "settings_changed": (
        "Changing a setting",
        "Choose the speed or the tier before the first prompt, and leave it alone until the task is done.",
        "Keep the tier, the output format, tool_choice and the cache key the same for a whole conversation.",
    ),
    "unknown": (
        "Something that the file does not show",
        "See what you did just before these turns: a restart, a resume, or a change of settings, extensions or proxy.",
        "Compare these requests with the ones before them: tools, system prompt and settings must match exactly.",
    ),
    "history_changed": (
        "Editing earlier messages",
        "Look for a hook, plugin or proxy that rewrites earlier messages, and finish a task before you resume it.",
        "Only append to the message list; if you must edit it, do so rarely and in batches.",
    ),
}
_AFTER_PAUSES = {
    "command": "Have slow commands and subagents run in the background, and checked on before the cache expires.",
    "approval": "Calls likely waited for approval: allow the routine ones that you trust.",
    "question": "It waited for your answer: turn on notifications, or settle such questions in the prompt.",
    "short": "Send the next prompt before you step away. If the task is done, run {compact} first, or {afresh} after.",
    "long": "Run {compact} before a long break, or {afresh} after it if the task is new.",
    "switch": "Run {compact} before you switch models, or {afresh} if the task is new.",
    "own": "When a conversation goes idle, summarise it while the cache is warm, and resume from the summary.",
}
# Nobody can be asked to work through the night, and another model starts cold. So only a smaller history helps.
_COLD_ANYWAY = ("long", "switch")
_MINOR = 0.2  # of the tokens; a kind of pause below this is neither advised on nor counted
# Where the cause is only likely, it is the agent's own doing, and no hook or setting is to blame.
_UPGRADE = "Upgrade the agent, since releases often mend this. If it goes on, {compact} sooner so that each costs less."
_BY_THE_AGENT = {
    "history_changed": ("The agent's edits of its history", _UPGRADE),
    "system_changed": ("The agent's changes to its prefix", _UPGRADE),
}
_BY_TOOL_SEARCH = (
    "Loading tools in mid-session",
    "Name the tools that a task will need in your first prompt, so that they load while the window is small.",
)


@rule(
    "advice",
    "Settle the model, the tools and the system prompt before the first request, and only append to the history.",
)
def cache_broken(case: Case) -> Proposals:
    """A change of model, effort, tools, system prompt or earlier messages made requests pay again for their prefix."""
    avoidable = list(filter(_is_avoidable, case.cache_misses))
    if not avoidable:
        return
    cause = heaviest((miss.cause, miss.tokens) for miss in avoidable)[0]
    misses = [miss for miss in avoidable if miss.cause == cause]
    what, in_agent, in_code = _BREAKS[cause]
    is_likely = 2 * sum(miss.tokens for miss in misses if miss.likely) > sum(miss.tokens for miss in misses)
    if cause == "tools_changed":
        if _follows_a_tool_search(case, max(misses, key=lambda miss: miss.tokens)):
            what, in_agent = _BY_TOOL_SEARCH
    elif is_likely and cause in _BY_THE_AGENT:
        what, in_agent = _BY_THE_AGENT[cause]
    times = "once" if len(misses) == 1 else f"{len(misses)} times"
    yield Proposal(
        f"{what} {'likely ' if is_likely else ''}rebuilt the cache {times}",
        in_code if case.fixes.in_own_code else in_agent.format(compact=case.agent.compact),
        "These requests read what the one before them had cached; what an edit took out stays, and is read too.",
        Change(reads=case.kept_warm(misses), kept=_edited_out(case, misses)),
        least_share=0.07 if cause == "unknown" else 0.02,
    )


@rule("advice", "Compact before a long pause, or start afresh after it, so that there is little to write again.")
def cache_expired(case: Case) -> Proposals:
    """After a pause, a request paid again for the whole history."""
    if not (misses := _expiries_that_no_setting_mends(case)):
        return
    kinds = {case.turn(miss): _kind_of_pause(case, miss) for miss in misses}
    cold = {turn for turn, kind in kinds.items() if kind in _COLD_ANYWAY}
    spared = {case.turn(one): _spared(case, one) if case.turn(one) in cold else one.tokens for one in misses}
    advised = _main_kinds(kinds, spared)
    misses = [miss for miss in misses if kinds[case.turn(miss)] in advised and spared[case.turn(miss)]]
    if not misses:
        return
    longest = units.duration(max(miss.idle_seconds or 0 for miss in misses))
    paid, pauses = units.tokens(sum(miss.tokens for miss in misses)), units.plural(len(misses), "pause")
    yield Proposal(
        f"{paid} tokens were paid for again after {pauses} of {'up to ' if misses[1:] else ''}{longest}",
        _after_pauses(case, advised),
        "After a wait or a short break, the work goes on before the cache expires. Before a break of over an hour or "
        "a switch of model, a summary is paid for, and only what it leaves is written again.",
        Change(
            reads=case.kept_warm(replace(miss, tokens=spared[case.turn(miss)]) for miss in misses),
            extras=[Extra(turn, SUMMARY) for turn in map(case.turn, misses) if turn in cold],
        ),
    )


def _is_avoidable(miss: CacheMiss) -> bool:
    """Only Anthropic's cache promises a hit, so only there does a miss of no known cause show a change."""
    return is_claude(miss.thread.turns[miss.turn].model) if miss.cause == "unknown" else miss.cause in _BREAKS


def _main_kinds(kinds: dict[int, str], spared: dict[int, int]) -> list[str]:
    """The kinds of pause that cost most. Both tables are by turn."""
    by_kind = Counter[str]()
    for turn, tokens in spared.items():
        by_kind[kinds[turn]] += tokens
    return [kind for kind, tokens in by_kind.most_common(2) if tokens > _MINOR * by_kind.total()]


def _after_pauses(case: Case, kinds: list[str]) -> str:
    in_code = ("own" if case.fixes.in_own_code and kind in ("short", *_COLD_ANYWAY) else kind for kind in kinds)
    action = " ".join(_AFTER_PAUSES[kind] for kind in dict.fromkeys(in_code))
    return action.format(compact=case.agent.compact, afresh=case.agent.start_afresh)


def _expiries_that_no_setting_mends(case: Case) -> list[CacheMiss]:
    """A setting is easier than a habit."""
    paused = set(map(case.turn, case.expiries))
    expired = (miss for miss in case.cache_misses if miss.cause == "expired")
    misses = [miss for miss in expired if case.turn(miss) in paused or case.turn(miss) in case.prompted]
    if not misses:
        return []
    for other in cache_lifetime.find(case):
        if other.if_dearer and case.saving(other.change).share >= other.least_share:
            misses = [miss for miss in misses if case.turn(miss) not in other.change.reads]
    return misses


def _follows_a_tool_search(case: Case, miss: CacheMiss) -> bool:
    return any(call.name in TOOL_SEARCHES for call in case.calls[case.turn(miss) - 1])


def _kind_of_pause(case: Case, miss: CacheMiss) -> str:
    turn, idle = case.turn(miss), miss.idle_seconds or 0
    if turn in case.prompted:
        is_switch = case.requests.turns[turn].model != case.requests.turns[turn - 1].model
        return "long" if idle > ONE_HOUR else "switch" if is_switch else "short"
    if any(asks_a_person(call.name) for call in case.calls[turn - 1]):
        return "question"
    return "approval" if 2 * case.waited_for_user[turn - 1] > idle else "command"


def _spared(case: Case, miss: CacheMiss) -> int:
    """The tokens that a compaction would have kept out of this rebuild, if they are worth its price."""
    turn = case.turn(miss)
    left = case.prefix + LEFT + case.needs.read_again[turn]
    spared = int(min(miss.tokens, case.requests.window[turn - 1] - left))
    return spared if spared >= LEAST_HISTORY / 2 else 0


def _edited_out(case: Case, misses: list[CacheMiss]) -> list[Span]:
    """Leaving the history alone also means carrying what the edits removed, until the next compaction."""
    edits = {(miss.thread, miss.turn) for miss in misses if miss.cause == "history_changed"}
    spans = []
    for thread in dict.fromkeys(miss.thread for miss in misses):
        first = case.requests.first_turn[thread]
        ends = sorted({len(thread.turns), *(mark.turn for mark in thread.compactions if mark.kind == "full")})
        spans += [
            Span(first + block.end, first + ends[bisect_right(ends, block.end)], block.tokens)
            for block in thread.blocks
            if (thread, block.end) in edits and block.start < block.end
        ]
    return spans
