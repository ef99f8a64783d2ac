"""What kept a session waiting. These changes save time and leave the bill as it is."""

from collections import Counter

from ctxprof.actions.vocabulary import asks_a_person
from ctxprof.advice.case import Case
from ctxprof.advice.change import Change
from ctxprof.advice.proposal import Proposal, Proposals
from ctxprof.advice.wording import family, heaviest, tool_name
from ctxprof.model.rule import rule
from ctxprof.model.session import Call, mcp_server
from ctxprof.model.timing import TimeStep
from ctxprof.units import duration, plural

_LEAST_SECONDS = 120
_LEAST_SHARE = 0.1  # of the time in which the model or a tool was at work
_SLOW_RUN = 10  # seconds, on average
_QUICK = ("read", "write", "edit", "search", "list")  # in a coding agent, a long one was waiting for approval
_RUN_HOOKS = (("git", "commit"), ("git", "push"))
_LONGEST_APPROVAL = 1_800  # seconds; after that the user was away, and would have been anyway


@rule(
    "advice", "Run only the tests that a change touches, wait for events and not for the clock, or use the background."
)
def slow_commands(case: Case) -> Proposals:
    """One family of calls was made again and again, and took much of the session's time."""
    steps = [(step, step.call.origin) for step in _steps(case) if step.call]
    steps = [(step, call) for step, call in steps if _does_work(case, call)]
    if not steps:
        return
    name = heaviest((family(call), step.seconds) for step, call in steps)[0]
    steps = sorted((pair for pair in steps if family(pair[1]) == name), key=lambda pair: -pair[0].seconds)
    calls = list(dict.fromkeys(call for _, call in steps))
    seconds = sum(step.seconds for step, _ in steps)
    if len(calls) > 1 and seconds >= _SLOW_RUN * len(calls) and _matters(case, seconds):
        action, assumption = _remedy(case, calls[0])
        yield Proposal(
            f"{plural(len(calls), 'run')} took {duration(seconds)}",
            action,
            assumption if case.fixes.in_own_code else f"{assumption} The time may include waits for approval.",
            Change(),
            names=tool_name(name),
            lead=[call.result for call in calls if call.result in case.place],
            turns=[_turn(case, step) for step, _ in steps],
            kind="time",
            seconds=seconds / 2,
        )


def _does_work(case: Case, call: Call) -> bool:
    """As opposed to waiting for a subagent or a person."""
    action = call.action
    if call.delegation or (action.kind == "poll" and not action.family):
        return False
    is_built_in = not action.command and not mcp_server(call.name)
    is_quick = action.kind in _QUICK or (action.family[:1] == ("git",) and action.family not in _RUN_HOOKS)
    return case.fixes.in_own_code or not (is_built_in or is_quick)


def _remedy(case: Case, call: Call) -> tuple[str, str]:
    instruct = case.agent.to_instruct
    if any(step[:1] == ("sleep",) for step in call.action.steps):
        return instruct("wait for the event itself, with a watch flag or a short loop, and never a fixed sleep"), (
            "Half of the time asleep came after the event."
        )
    if call.action.checks:
        return instruct("while working, check only what the change touches; run everything once, at the end"), (
            "The runs take half as long in all."
        )
    if call.action.family in _RUN_HOOKS:
        return "If hooks take this time, have them check only the changed files. If it waits for you, allow it.", (
            "The runs take half as long in all."
        )
    overlaps = "Half of the time overlaps with other work."
    if call.action.command:
        return instruct("run slow commands in the background, with a time limit, and go on with other work"), overlaps
    return instruct("make slow calls that do not depend on each other together, in one message"), overlaps


@rule("advice", "Allow routine commands and edits in the agent's permission settings.")
def slow_approvals(case: Case) -> Proposals:
    """Calls waited again and again for someone to approve them."""
    steps = [
        step
        for step in _steps(case)
        if step.part == "user"
        and step.seconds <= _LONGEST_APPROVAL
        and _turn(case, step) not in case.prompted
        and not any(call.failure or asks_a_person(call.name) for call in case.calls[_turn(case, step)])
    ]
    seconds = sum(step.seconds for step in steps)
    turns = heaviest((_turn(case, step), step.seconds) for step in steps)
    if len(turns) > 2 and _matters(case, seconds):
        names = Counter(family(call) for turn in turns for call in case.calls[turn][:1])
        yield Proposal(
            f"{plural(len(turns), 'call')} likely waited {duration(seconds)} for approval",
            "Allow the routine ones that you trust in the agent's permission settings.",
            "A call that outlasted what its tool can take was waiting for you, and no longer does.",
            Change(),
            names=", ".join(tool_name(name) for name, _ in names.most_common(2)),
            turns=turns,
            kind="time",
            seconds=seconds,
        )


def _steps(case: Case) -> list[TimeStep]:
    timing = case.timing
    return timing.steps if timing and timing.total >= _LEAST_SECONDS else []


def _matters(case: Case, seconds: float) -> bool:
    assert case.timing
    return seconds >= max(_LEAST_SECONDS, _LEAST_SHARE * (case.timing.model + case.timing.tools))


def _turn(case: Case, step: TimeStep) -> int:
    return case.requests.first_turn[step.thread] + step.turn
