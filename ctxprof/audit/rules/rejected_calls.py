"""Question 2, first part: parameters that the schema or the tool itself shows to be wrong."""

from collections.abc import Iterator

from ctxprof.actions.arguments import is_bookkeeping, is_custom
from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims import JudgedRun
from ctxprof.audit.evidence.schema import breach
from ctxprof.audit.hit import Hit, cite, cite_failure, describe
from ctxprof.audit.rules.wrong_tool import does_not_exist, tool_to_use
from ctxprof.audit.run import CHANGING, Run, was_corrected, worked
from ctxprof.model.rule import Severity, rule
from ctxprof.model.session import Call, Failure
from ctxprof.privacy import excerpt

_TOO_OFTEN = 3
_BLAMES_ARGUMENTS = Lazy(r"invalid|argument|parameter|required|must be|expected|malformed|validation")


@rule("wrong_parameters", "Compare the call with the schema. If the mistake recurs, make the description clearer.")
def invalid_arguments(run: Run) -> Iterator[Hit]:
    """Arguments that are not valid JSON, or that break the tool's schema.

    Types, required and unknown parameters, allowed values, ranges and lengths are checked; patterns and formats are
    not. A coding agent checks its own calls, so only its failed ones are read. Low if the call was corrected, otherwise
    medium. It is reported once a thread for each tool and problem.
    """
    reported = set()
    for call in run.calls:
        problem = _problem(run, call)
        if problem and call.block and (call.name, problem) not in reported:
            reported.add((call.name, problem))
            evidence = [cite(call.block), *map(cite_failure, filter(None, [call.failure]))]
            severity: Severity = "low" if call.failure and was_corrected(run, call) else "medium"
            yield Hit(severity, f"In a call to {excerpt(call.name, 60)}, {problem}.", call, evidence)


def _problem(run: Run, call: Call) -> str | None:
    if call.malformed:
        return None if worked(call) else "the arguments are not valid JSON"  # or the log cut them short
    tool = run.tools.get(call.name)
    # The validator is slow to import, and a coding agent checks the arguments of its tools itself.
    is_suspect = call.failure and call.failure.cause != "command" and _blames_arguments(call.failure)
    if not tool or not (is_suspect or (run.session.agent is None and not tool.built_in)):
        return None
    problem = breach(call.arguments, tool.schema)
    # A server may take one parameter in place of another.
    has_another = worked(call) and any(name not in str(tool.schema.get("required")) for name in call.arguments)
    return None if problem and problem.endswith("is missing") and has_another else problem


def _blames_arguments(failed: Failure) -> bool:
    return bool(_BLAMES_ARGUMENTS.re.search(failed.result.text[:400].lower()))


@rule("wrong_parameters", "Read the error: the agent may have misunderstood the state of things, or the tool.")
def rejected_call(run: JudgedRun) -> Iterator[Hit]:
    """A call that the tool rejected.

    Outages, refusals by the user and failing shell commands do not count, nor does a look-up that finds nothing.
    Medium if the error blames its arguments, and the call was neither corrected nor owned up to. Otherwise low, as it
    always is for a coding agent's own tools.
    """
    owned = {step.call for case in run.cases for step in case.owned}
    for call, failed in run.mistakes():
        if _is_rejection(run, call, failed) and not _problem(run, call):
            serious = is_custom(call) and _blames_arguments(failed) and not (call in owned or was_corrected(run, call))
            yield Hit("medium" if serious else "low", f"{describe(call)} was rejected.", call, [cite_failure(failed)])


def _is_rejection(run: Run, call: Call, failed: Failure) -> bool:
    if failed.cause not in ("rejected", "missing") or call.action.kind in ("delegate", "poll"):
        return False
    if failed.cause == "missing" and call.action.kind not in CHANGING:
        return False  # `unseen-identifier` has those that were made up
    return not does_not_exist(run, call, failed) and not tool_to_use(run, call, failed)


@rule("wrong_parameters", "See why the error did not change the agent's course: it may not say what to do instead.")
def repeated_failure(run: Run) -> Iterator[Hit]:
    """The same failing call, made again with nothing changed in between.

    Medium from the third time. The second is low, and is not reported for an outage or a command, where one retry is
    reasonable.
    """
    if len(run.failures) < 2:
        return
    streaks: list[list[Call]] = []
    for exchange in run.exchanges:
        current: dict[tuple[str, str], list[Call]] = {}
        for call in exchange.calls:
            failed = run.failures.get(call)
            if failed and call.block and failed.cause != "declined" and call.action.kind != "poll":
                streak = current.setdefault((call.name, call.action.command or call.block.text), [])
                streak.append(call)
                if len(streak) == 2:
                    streaks.append(streak)
            elif current and call.action.kind in (*CHANGING, "unknown", "delegate") and not is_bookkeeping(call):
                current = {}
    for streak in streaks:
        failed = run.failures[streak[-1]]
        if len(streak) >= _TOO_OFTEN or failed.cause not in ("unavailable", "command"):
            waited_out = failed.cause == "unavailable" and was_corrected(run, streak[-1])
            text = f"{describe(streak[0])} failed {len(streak)} times with the same arguments."
            if not waited_out:
                yield Hit("medium" if len(streak) >= _TOO_OFTEN else "low", text, streak[1], [cite_failure(failed)])


RULES = (invalid_arguments, rejected_call, repeated_failure)
