"""Requests that need not have been made. Each one sends the whole window again."""

import re
from collections import defaultdict

from ctxprof.advice.case import Case
from ctxprof.advice.change import Change
from ctxprof.advice.proposal import Proposal, Proposals
from ctxprof.advice.wording import family, file_name, heaviest, tool_name
from ctxprof.model.rule import rule
from ctxprof.model.session import Call, Cause

_FEWEST = 3  # requests that make a habit
_MOST_AT_ONCE = 4  # turns whose calls an agent will put in one message
_REMEMBERED = 200  # blocks in which an argument is looked for
_NOTHING_FOUND = 30  # tokens of a result
_LONGEST_WAIT = 240  # seconds; a longer one risks the cache
_WORD = re.compile(r"[A-Za-z_][\w-]{3,}")
_FOLDERS = re.compile(r"(?<![\w.~-])[\w.~-]*+/")
_NUMBERS = re.compile(r"\d+|[\w.~-]*/[\w./-]+")
_AFTER_FAILURES: dict[Cause, str] = {
    "unknown_tool": "Name the tools that exist in {instructions}, or connect the one that it keeps calling.",
    "unavailable": "Grant the access or start the service that it needs, or say in {instructions} to do without.",
    "missing": "Install what is missing, or say in {instructions} where things are.",
    "command": "Put the form of this command that works in {instructions}.",
    "rejected": "Read the error at these turns, and put the rule that it states in {instructions}.",
}


@rule("advice", "Tell the agent to make independent calls in one message.")
def separate_calls(case: Case) -> Proposals:
    """Looks or edits that did not depend on each other were made one request at a time.

    A look is independent if all that it names was in the window before the look ahead of it, and none of that is in
    the result of that look. Edits in a row are independent if they all succeeded.
    """
    turns = case.requests.turns
    skipped, first = [], 0
    for turn in range(1, len(turns)):
        activity = turns[turn].activity
        joins = activity in ("look", "edit") and activity == turns[turn - 1].activity and turn - first < _MOST_AT_ONCE
        if joins and _can_go(case, turn) and _is_independent(case, first, turn):
            skipped.append(turn)
        else:
            first = turn
    edits = sum(turns[turn].activity == "edit" for turn in skipped)
    yield from _without(
        case,
        skipped,
        f"{len(skipped)} requests made calls that could have gone with the one before",
        "make independent reads, searches and edits together, as several calls in one message",
        f"{len(skipped) - edits} looks and {edits} edits join the request before them, up to {_MOST_AT_ONCE} at once.",
        least_share=0.04,
    )


def _is_independent(case: Case, first: int, turn: int) -> bool:
    earlier, calls = [call for one in case.calls[first:turn] for call in one], case.calls[turn]
    if not earlier or not calls or any(call.failure or not call.result for call in (*earlier, *calls)):
        return False
    if case.requests.turns[turn].activity == "edit":
        return all(call.action.kind in ("edit", "write") and call.action.paths for call in (*earlier, *calls))
    if any(_follows_from(call, other) for call in calls for other in earlier):
        return False
    return _was_known_before(case, turn, calls, earlier)


def _was_known_before(case: Case, turn: int, calls: list[Call], earlier: list[Call]) -> bool:
    """All that the calls name was in the window before the earlier ones, and is not in those or their results."""
    words = {word for call in calls for word in _named(call)}
    shown = [text for call in earlier if call.result for text in (call.result.text, *_named(call))]
    if not words or any(word in text for word in words for text in shown) or not earlier[0].block:
        return False
    place = case.place[earlier[0].block]
    start = max(place - _REMEMBERED, case.place[case.thread_of(turn)[0].blocks[0]])
    known = case.requests.blocks[start:place][::-1]
    return all(any(word in block.text for block in known) for word in words)


def _follows_from(call: Call, earlier: Call) -> bool:
    """A file is paged through, a search that found nothing is tried another way, and one that did gives the line."""
    action, before = call.action, earlier.action
    if any(path in before.paths or file_name(path) in before.target for path in action.paths):
        return True
    starts_inside = action.lines is not None and action.lines[0] != 1
    is_empty = earlier.result is not None and earlier.result.tokens < _NOTHING_FOUND
    return before.kind != "read" and (is_empty or starts_inside)


def _named(call: Call) -> list[str]:
    """What the model had to know to make the call: the files that it reads, or else the words that it looks for."""
    action = call.action
    if action.kind == "read" and action.paths:
        return [file_name(path).rpartition(".")[0] or file_name(path) for path in action.paths]
    asked = " ".join(word for step in action.steps for word in step[1:] if word[:1] != "-") or action.target
    return _WORD.findall(_FOLDERS.sub("", asked[:500]))


@rule("advice", "Tell the agent to update its task list along with other calls.")
def task_list_requests(case: Case) -> Proposals:
    """Requests did nothing but update the task list."""
    skipped = [turn for turn, one in enumerate(case.requests.turns) if one.activity == "plan" and _goes_on(case, turn)]
    yield from _without(
        case,
        skipped,
        f"{len(skipped)} requests only updated the task list",
        "update the task list in the same message as the next real call, never in one of its own",
        "Each update goes with the calls of the next request.",
    )


@rule("advice", "Tell the agent to wait once, for long, instead of asking again and again.")
def tight_polling(case: Case) -> Proposals:
    """Requests did nothing but ask again whether something had finished."""
    turns = case.requests.turns
    skipped, since = [], None
    for turn in range(1, len(turns)):
        now = turns[turn].started or turns[turn].ended
        is_soon = not now or not since or now - since < _LONGEST_WAIT
        if is_soon and _asks_again(case, turn) and _can_go(case, turn):
            skipped.append(turn)
        else:
            since = now
    waited_for = heaviest((family(case.calls[turn][0]), case.requests.window[turn]) for turn in skipped)
    yield from _without(
        case,
        sorted(skipped, key=lambda turn: family(case.calls[turn][0]) != waited_for[0]),
        f"{len(skipped)} requests only polled again",
        f"wait for a long command with {case.agent.long_wait}, not with many short polls",
        f"Polls in a row become one wait of up to {_LONGEST_WAIT // 60} minutes.",
        named=waited_for[0] if skipped else "",
    )


def _asks_again(case: Case, turn: int) -> bool:
    before, now = case.calls[turn - 1], case.calls[turn]
    if not now or not before:
        return False
    if case.requests.turns[turn].activity == "poll":
        return case.requests.turns[turn - 1].activity == "poll" and _aims(now) <= _aims(before)
    return all(map(_sleeps, now + before)) and set(map(family, now)) == set(map(family, before))


def _sleeps(call: Call) -> bool:
    return "sleep" in [step[0] for step in call.action.steps if step]


def _aims(calls: list[Call]) -> set[object]:
    return {call.action.follows or call.action.target for call in calls}


@rule("advice", "Remove the cause of the error, or tell the agent how to avoid it.")
def repeated_failures(case: Case) -> Proposals:
    """Calls failed in the same way again and again."""
    alike: defaultdict[tuple[str, Cause, str], list[int]] = defaultdict(list)
    for turn, one in enumerate(case.requests.turns):
        if one.activity == "failed" and _goes_on(case, turn) and (signature := _signature(case.calls[turn])):
            alike[signature].append(turn)
    if not alike:
        return
    (name, cause, _), turns = max(alike.items(), key=lambda item: case.requests.window[item[1][1:]].sum())
    if len(turns) >= _FEWEST:
        yield Proposal(
            f"{len(turns)} requests failed in the same way",
            _AFTER_FAILURES[cause].format(instructions=case.agent.instructions),
            "Only the first of them is made.",
            Change(skipped=turns[1:]),
            names=tool_name(name),
            lead=[call.result for turn in turns for call in case.calls[turn] if call.failure and call.result],
            turns=turns,
        )


def _signature(calls: list[Call]) -> tuple[str, Cause, str] | None:
    for call in calls:
        if call.failure and call.failure.cause != "declined":
            return family(call), call.failure.cause, _NUMBERS.sub("", call.failure.result.text[-400:])[-100:]
    return None


def _goes_on(case: Case, turn: int) -> bool:
    """The next request followed from this one's calls."""
    return turn + 1 not in case.openings


def _can_go(case: Case, turn: int) -> bool:
    return turn not in case.openings and _goes_on(case, turn)


def _without(
    case: Case,
    skipped: list[int],
    headline: str,
    order: str,
    assumption: str,
    named: str = "",
    least_share: float = 0.02,
) -> Proposals:
    if len(skipped) >= _FEWEST:
        yield Proposal(
            headline,
            case.agent.to_instruct(order),
            f"{assumption} The model writes as much as it did.",
            Change(skipped=skipped),
            names=tool_name(named),
            turns=skipped if named else sorted(skipped, key=lambda turn: -case.requests.window[turn]),
            least_share=least_share,
            instruction=order,
        )
