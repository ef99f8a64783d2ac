"""Cache rebuilds that could have been avoided. These changes send the same tokens, and pay less for them."""

from bisect import bisect_right

from ctxprof.advice.case import Case, Proposal
from ctxprof.advice.change import Change
from ctxprof.advice.rules.caching import cache_lifetime
from ctxprof.advice.wording import heaviest, size
from ctxprof.cost.cache import FIVE_MINUTES
from ctxprof.model.cost import CacheMiss
from ctxprof.model.rule import rule
from ctxprof.model.waste import Span
from ctxprof.units import plural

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
    "history_changed": (
        "Editing earlier messages",
        "Look for a hook, plugin or proxy that rewrites earlier messages, and finish a task before you resume it.",
        "Only append to the message list; if you must edit it, do so rarely and in batches.",
    ),
}


@rule(
    "advice",
    "Settle the model, the tools and the system prompt before the first request, and only append to the history.",
)
def cache_broken(case: Case) -> Proposal | None:
    """A change of model, tools, system prompt or earlier messages made requests pay again for a cached prefix."""
    misses = [miss for miss in case.cache_misses if miss.cause in _BREAKS]
    if not misses:
        return None
    causes = heaviest((miss.cause, miss.tokens) for miss in misses)
    what, in_agent, in_code = _BREAKS[causes[0]]
    times = "once" if len(misses) == 1 else f"{len(misses)} times"
    return Proposal(
        f"{what}{' and more' if causes[1:] else ''} rebuilt the cache {times}",
        in_agent.format(compact=case.agent.compact) if case.agent.compact else in_code,
        "These requests read what the one before them had cached; what an edit took out stays, and is read too.",
        Change(reads=case.kept_warm(misses), kept=_edited_out(case, misses)),
    )


@rule("advice", "Compact before a long pause, or start afresh after it, so that there is little to write again.")
def cache_expired(case: Case) -> Proposal | None:
    """After a pause, a request paid again for the whole history."""
    misses = [miss for miss in case.cache_misses if _follows_a_pause(miss)]
    other = cache_lifetime.find(case) if misses else None
    if other and case.saving(other.change).share >= other.least_share:  # a setting is easier than a habit
        misses = [miss for miss in misses if not other.change.reads.get(case.turn(miss))]
    if not misses:
        return None
    agent = case.agent
    worst = max(misses, key=lambda miss: miss.tokens)
    if case.turn(worst) not in case.prompted:
        action = "A tool or an approval kept it waiting. Run slow commands in the background, and allow routine ones."
    elif agent.compact:
        action = (
            f"Finish the task before a long break. Otherwise run {agent.compact} before you leave, "
            f"or {agent.start_afresh} when you return."
        )
    else:
        action = "When a conversation goes idle, summarise it while the cache is warm, and resume from the summary."
    return Proposal(
        f"{size(sum(miss.tokens for miss in misses))} tokens were paid for again after {plural(len(misses), 'pause')}",
        action,
        "The work goes on before the cache expires. Compacting first saves part of this.",
        Change(reads=case.kept_warm(misses)),
    )


def _follows_a_pause(miss: CacheMiss) -> bool:
    usage = miss.thread.turns[miss.turn].usage
    lifetime_unknown = miss.cause == "unknown" and usage is not None and usage.cache_write_1h is None
    return miss.cause == "expired" or (lifetime_unknown and (miss.idle_seconds or 0) > FIVE_MINUTES)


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
