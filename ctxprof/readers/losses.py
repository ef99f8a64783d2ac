"""Signs that records were removed from an agent's log, which otherwise holds every call and every result."""

from collections.abc import Container

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Call, Diagnostic, Gap, Place, Session, Thread

_STARTS_ANEW = (Kind.NOTIFICATION, Kind.INTERRUPTION, Kind.SUMMARY, Kind.AGENT_MESSAGE)


def lost(text: str, places: list[Place]) -> list[Diagnostic]:
    """One diagnostic for all the places."""
    more = f" ({len(places)} times)" if len(places) > 1 else ""
    return [Diagnostic("missing-record", text + more, places[0], lost=True)] if places else []


def unpaired(thread: Thread, run_by_api: Container[Call] = ()) -> list[Diagnostic]:
    """A run that is killed leaves a call unanswered too, but then only a new message sets it going again."""
    resumed, made, results = set(), set(), []
    for block in thread.blocks:
        if block.call and block.segment == "tool_call":
            made.add(block.call.id)
        elif block.call and block.segment == "tool_result":
            results.append((block.call, block.at))
        elif block.segment == "user" or block.kind in _STARTS_ANEW:
            resumed.add(block.start)
    answered = {call.id for call, _ in results}
    unanswered = [
        call.block.at
        for call in thread.calls
        if call.id not in answered and call.block and call.block.start < call.block.end
        if call.turn is not None and call.block.start not in resumed and call not in run_by_api
    ]
    unasked = [at for call, at in results if call.id and call.id not in made]
    return [
        *lost("the result of a call is not in the file, although the conversation went on", unanswered),
        *lost("a result's call is not in the file", unasked),
    ]


def answers(thread: Thread) -> set[int]:
    """The turns that reply and call nothing. A subagent that completed has one."""
    replies = {block.turn for block in thread.blocks if block.kind is Kind.REPLY and block.turn is not None}
    return replies - {call.turn for call in thread.calls}


def cut_short(at: Place) -> list[Diagnostic]:
    return lost("a subagent's file ends before the subagent did", [at])


def outlived(child: Thread, parents_end: float | None) -> list[Diagnostic]:
    """For a subagent that no call in the file started."""
    first = child.turns[0]
    began = first.started or first.ended
    is_late = began and parents_end and began > parents_end
    return lost("a subagent began after its parent's file ends, so that file is cut short", [first.at] * bool(is_late))


def missing_subagents(session: Session) -> list[Gap]:
    calls = [(thread, call, call.delegation) for thread in session.threads for call in thread.calls if call.delegation]
    unfound = []
    for thread, call, run in calls:
        count = run.agents - len(run.threads)
        if call.block and call.turn is not None and run.did_start and count > 0:
            unfound.append(Gap("subagents", call.block.at, count, (run.last_size or 0) * count // run.agents, thread))
    delegated = {child for _, _, run in calls for child in run.threads}
    # A transcript may be there with nothing to tie it to its call.
    unclaimed = sum(thread.is_subagent and thread not in delegated for thread in session.threads)
    gaps = []
    for gap in unfound:
        found = min(unclaimed, gap.count)
        unclaimed, gap.count = unclaimed - found, gap.count - found
        if gap.count:
            gaps.append(gap)
    return gaps
