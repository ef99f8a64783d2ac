"""What a request was spent on, from its calls."""

from ctxprof.actions import programs, vocabulary
from ctxprof.model.session import ActionKind, Activity, Call, Thread

_BY_KIND: dict[ActionKind, Activity] = {
    "read": "look",
    "search": "look",
    "list": "look",
    "fetch": "look",
    "write": "edit",
    "edit": "edit",
    "poll": "poll",
    "delegate": "delegate",
}
# A turn with several calls has the first of these that any has. So it has failed only if none of its work succeeded.
_PRECEDENCE: tuple[Activity, ...] = ("delegate", "edit", "check", "run", "look", "poll", "failed", "plan", "answer")
_RANKS = {activity: rank for rank, activity in enumerate(_PRECEDENCE)}


def activity_of(call: Call) -> Activity:
    """A check that ran and found faults did its job, and is no failed call."""
    action = call.action
    if call.failure and not (action.checks and call.failure.cause == "command"):
        return "failed"
    if call.name in vocabulary.HANDS_BACK or vocabulary.asks_a_person(call.name):
        return "answer"
    if vocabulary.role_of(call.name) in ("plan", "read_plan"):
        return "plan"
    if action.kind in _BY_KIND:
        return _BY_KIND[action.kind]
    if action.checks:
        return "check"
    edits = action.written or any(
        step[0] == "apply_patch" or programs.effect_of(step) == "edit" for step in action.steps
    )
    return "edit" if edits else "run"


def mark_activities(thread: Thread) -> None:
    for call in thread.calls:
        if (index := call.turn) is not None and index < len(thread.turns):
            turn, activity = thread.turns[index], activity_of(call)
            if _RANKS[activity] < _RANKS[turn.activity]:
                turn.activity = activity
    for turn in thread.turns:
        if turn.compacts or thread.kind == "compaction":
            turn.activity = "compact"
