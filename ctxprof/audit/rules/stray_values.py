"""Question 2, second part: parameters that contradict the task, or that came from nowhere."""

from collections.abc import Iterator
from posixpath import dirname, splitext

from ctxprof.actions.arguments import file_name, identifiers, is_custom, near_miss, strings
from ctxprof.actions.wording import Lazy, words
from ctxprof.audit.evidence.mismatches import wrong_periods
from ctxprof.audit.hit import Hit, cite, cite_failure, describe
from ctxprof.audit.run import CHANGING, Exchange, Run, worked
from ctxprof.model.rule import Severity, rule
from ctxprof.model.session import Call
from ctxprof.privacy import excerpt

_CREATES = {"create", "add", "new", "insert", "register", "generate"}
_REMOVES = {"delete", "remove"}
_NO_BRACKETS = str.maketrans("", "", "[]()")
_SERIAL = Lazy(r"\d{5,}")
_NAMED_PATH = Lazy(r"(?<![\w./:~-])(?:[\w.-]{1,60}/){1,8}[\w-]{1,60}\.\w{1,6}\b")


@rule("wrong_parameters", "Check which period the task meant, and whether the answer rests on this call.")
def wrong_date(run: Run) -> Iterator[Hit]:
    """A date or year in a call that contradicts the task.

    The task names a date, the call gives another that appears nowhere in the context, and the task has no words such as
    "last" or "since" that would call for one. Low if another call asked for the right date, otherwise medium.
    """
    for exchange in run.exchanges:
        wrong = list(wrong_periods(run, exchange))
        astray = {one.call for one in wrong}
        got_right = {call.name for call in exchange.calls if call not in astray and worked(call)} if wrong else set()
        for call, wanted, got in wrong:
            evidence = [cite(block, wanted) for block in exchange.prompts if wanted in block.text]
            text = f"{describe(call)} asks for {got}, but the task says {wanted}."
            yield Hit("low" if call.name in got_right else "medium", text, call, evidence[:1])


@rule("wrong_parameters", "Find where the value came from. If it was guessed, the call may be about the wrong record.")
def unseen_identifier(run: Run) -> Iterator[Hit]:
    """An id that is in no prompt and no earlier result.

    Medium if it is nearly the id in the task, or if a change was made with it; low if the call only looked, or was
    corrected. Calls that create something may choose their own ids. Where part of the context is not in the file, only
    near misses are reported.
    """
    reported = set()
    for exchange in run.exchanges:
        for call in exchange.calls:
            if not is_custom(call) or not call.block:
                continue
            turn = call.turn or 0
            for name, value in identifiers(call)[:10]:
                spellings = value.lstrip("#"), *_SERIAL.re.findall(value)
                if value in reported or "phone" in name.lower() or not run.sources.lacks(turn, *spellings):
                    continue
                near = near_miss(value, exchange.prompts)
                if not near and (not run.sources.complete(turn) or _CREATES.intersection(words(call.name))):
                    continue
                reported.add(value)
                corrected = any(near and later.block and near[0] in later.block.text for later in exchange.calls[-60:])
                harmful = near or (call.action.kind == "change" and worked(call))
                severity: Severity = "medium" if harmful and not corrected else "low"
                source = "is not the one in the task" if near else "is in no prompt or earlier result"
                shown = name if "@" in value else f"{name}={value}"
                text = f"In a call to {excerpt(call.name, 60)}, {excerpt(shown, 90)} {source}."
                yield Hit(severity, text, call, [cite(near[1], near[0]) if near else cite(call.block, value)])
                break


@rule("wrong_parameters", "Check which file the task meant.")
def wrong_path(run: Run) -> Iterator[Hit]:
    """A path that contradicts the task, or that was guessed and does not exist.

    Medium when the task names a file and the agent changed a namesake in another folder, or read or deleted a
    neighbour that nothing had mentioned, without ever touching the one that was named. Low when a file that nothing had
    mentioned was not found.
    """
    for call, failed in run.mistakes():
        paths = call.action.paths
        if failed.cause == "missing" and paths and run.sources.lacks(call.turn or 0, file_name(paths[0])):
            yield Hit("low", f"{describe(call)} guessed at a file that does not exist.", call, [cite_failure(failed)])
    for exchange, _ in run.answers:
        yield from _other_files_than_named(run, exchange)


def _other_files_than_named(run: Run, exchange: Exchange) -> Iterator[Hit]:
    touched = [call for call in exchange.calls if call.action.kind in (*CHANGING, "read") and worked(call)]
    if not touched or not exchange.prompts:
        return
    prompt = exchange.prompts[-1]
    named = [path.lstrip("./") for path in _NAMED_PATH.re.findall(prompt.text[:2_000])]
    if len(named) > 2:
        return
    for path in named:
        if any(call.block and path in call.block.text for call in exchange.calls):
            continue
        if other := next((call for call in touched if _takes_its_place(run, call, path, named)), None):
            text = f"{describe(other)} is not the file that the task names, {excerpt(path, 80)}."
            yield Hit("medium", text, other, [cite(prompt, path)])


def _takes_its_place(run: Run, call: Call, path: str, named: list[str]) -> bool:
    action, turn = call.action, call.turn or 0
    removes = action.command is None and not _REMOVES.isdisjoint(words(call.name))
    if action.kind == "change" and not removes:
        return False
    own_paths = strings(call)[:1] if removes else action.paths
    for own in own_paths:
        bare = own.translate(_NO_BRACKETS)  # people leave out those of a route, as in shop/[id]
        if any(bare.endswith(one) or one.endswith(bare) for one in named):
            continue
        if file_name(own) == file_name(path) and action.kind != "read":
            return True
        is_sibling = dirname(own) == dirname(path) and splitext(own)[1] == splitext(path)[1]
        if is_sibling and (removes or action.kind == "read") and run.sources.complete(turn):
            return run.sources.lacks(turn, own if file_name(own) in path else splitext(file_name(own))[0])
    return False


RULES = (wrong_date, unseen_identifier, wrong_path)
