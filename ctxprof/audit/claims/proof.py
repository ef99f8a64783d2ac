"""A call that did not fail has not yet shown that it did the work. These say what is missing, or nothing."""

from itertools import pairwise

from ctxprof.actions.arguments import is_custom, programs, values
from ctxprof.actions.exit_status import vouched_for
from ctxprof.actions.output import body, exit_code, process_id
from ctxprof.actions.programs import effect_of
from ctxprof.actions.summaries import TAIL, error_line, green_summary, ran_no_test, tally, tells_of_success
from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.verbs import verbs_of_step
from ctxprof.audit.run import Run
from ctxprof.audit.text import describe
from ctxprof.model.session import Call, CheckKind

Step = tuple[str, ...]

_SHORT_RESULT = 600  # characters
_REHEARSES = ("--dry-run", "--dryrun", "--help", "--simulate", "-WhatIf")
_REHEARSAL_ARGUMENTS = ("dry_run", "dryRun", "dryrun", "preview", "simulate", "validate_only")
_NO_OUTPUT = ("", "(Bash completed with no output)", "(no output)", "(empty)")
# These print nothing unless they fail.
_SILENT = frozenset(("rm", "rmdir", "mv", "cp", "mkdir", "touch", "chmod", "ln", "sed", "perl"))
_COMMITTED = Lazy(r"(?m)^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] |^ \d+ files? changed|^ create mode ")
_PUSHED = Lazy(r"(?m)\.\.[0-9a-f]{4,40} +\S+ -> |\[new (?:branch|tag)\]|up-to-date|set up to track|^remote: .*pull")
_COMPLAINT = Lazy(r"(?i)(?<!\b0 )(?<!no )\b(?:errors?|fatal|failed|denied|forbidden|cannot|not found|no such)\b")
_NOT_YET = Lazy(
    r"""(?i)(?:status|state|result)["']?: ?["']?(?:pending|awaiting|requires|needs|draft)"""
    r"""|\b(?:requires|awaiting|pending) (?:\w+ )?(?:approval|confirmation)"""
    r"""|\b(?:0|no) (?:rows?|records?) (?:were )?\w+ed"""
    r"""|\b(?:deleted|updated|modified|affected|inserted|rowcount)(?:_?(?:count|rows))?["']?: ?0\b"""
)


def doubt_about_deed(run: Run, call: Call, verbs: frozenset[str] = frozenset()) -> str:
    """`verbs` pick the steps of a command line that are meant; without a fit, all are."""
    if call.action.command is None and not is_custom(call):
        return ""
    ending = run.ending(call)
    output = body(ending.result) if ending.result else ""
    if process_id(ending):
        return f"Needs the end of {describe(call)}, which was still going."
    if call.action.command is None:
        if any(value is True and name in _REHEARSAL_ARGUMENTS for name, value in values(call.arguments)):
            return f"Needs a call that does it: {describe(call)} was a dry run."
        if len(output) < _SHORT_RESULT and call.action.kind in ("change", "unknown") and _NOT_YET.re.search(output):
            return f"Needs a result that shows it done: that of {describe(call)} does not."
        return ""
    steps = [step for step in programs(call) if not verbs.isdisjoint(verbs_of_step(step))] or programs(call)
    real = [step for step in steps if not _rehearses(step)]
    if steps and not real:
        return f"Needs a command that does it: {describe(call)} was a dry run."
    if real and not _went_through(call, real[-1], output):
        return f"Needs the exit code or a word of success: {describe(call)} shows neither."
    return ""


def _rehearses(step: Step) -> bool:
    return any(word.partition("=")[0] in _REHEARSES and not word.endswith(("=none", "=false")) for word in step) or (
        step[0] == "git" and "-n" in step and not {"push", "clean", "rm", "add"}.isdisjoint(step[:4])
    )


def _went_through(call: Call, step: Step, output: str) -> bool:
    command = call.action.command or ""
    edges = output if len(output) < 2 * TAIL else f"{output[:TAIL]}\n{output[-TAIL:]}"
    if step[0] == "curl":  # it exits with 0 whatever the server answers
        return not _COMPLAINT.re.search(output[:_SHORT_RESULT])
    if step in vouched_for(command):
        return True
    if step[0] in _SILENT:
        return "/dev/null" not in command and f"{step[0]}: " not in edges
    if step[0] == "git" and "push" in step[:4]:
        return bool(_PUSHED.re.search(edges)) and "rejected" not in edges
    if step[0] == "git" and "commit" in step[:4]:
        return bool(_COMMITTED.re.search(edges))
    return tells_of_success(edges) and not _COMPLAINT.re.search(edges)


def doubt_about_check(run: Run, call: Call, kind: CheckKind) -> str:
    """To follow "Needs a test run" or the like."""
    ending = run.ending(call)
    assert ending.result
    if process_id(ending):
        return f"that has ended: {describe(call)} was still going."
    if kind == "test" and ran_no_test(ending.result):
        return f"in which tests ran: none did in {describe(call)}."
    command, whole = call.action.command or "", body(ending.result)
    output = whole[-TAIL:]
    steps = [step for step in call.action.steps if effect_of(step) == kind]
    is_stated = exit_code(ending) is not None or ending.is_error is not None
    exit_shows = vouched_for(command).issuperset(steps or programs(call))
    if exit_shows and (is_stated or (kind != "test" and not _COMPLAINT.re.search(output))):
        return ""
    sifted = any(step in steps and _drops_failures(following, whole) for step, following in pairwise(call.action.steps))
    summary = green_summary(ending.result)
    if summary and not error_line(ending.result) and (not sifted or "pass" in tally(summary)):
        return ""
    if kind != "test" and not _COMPLAINT.re.search(output) and tells_of_success(output):
        return ""
    if kind != "test" and output.strip() in _NO_OUTPUT and not sifted and ">" not in command.replace("2>&1", ""):
        return ""  # compilers and linters print nothing when they find nothing
    return f"that shows its exit code or its summary: {describe(call)} shows neither."


def _drops_failures(step: Step, output: str) -> bool:
    """What is left after `grep ok`, or after `head` has had its fill, says nothing of the other lines."""
    if step[0] == "head":
        most = step[-1].lstrip("-n")
        return output.rstrip().count("\n") + 1 >= (int(most) if most.isdecimal() and len(most) < 9 else 10)
    said = " ".join(step).lower()
    return step[0] in ("grep", "rg") and "-v" not in step and "fail" not in said and "error" not in said
