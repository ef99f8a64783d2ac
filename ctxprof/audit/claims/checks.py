"""Judges "the tests pass", "it builds" and "lint is clean" by the last run of that check."""

from ctxprof.actions.programs import effect_of
from ctxprof.actions.summaries import green_summary, tally
from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.case import Ruling, Testimony
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.hit import cite
from ctxprof.audit.state.checks import (
    counted,
    covers,
    doubt_about,
    edits_code,
    is_a_run,
    is_narrowed,
    picks_tests,
    selections,
)
from ctxprof.audit.state.step import Step
from ctxprof.audit.text import word_set
from ctxprof.audit.trouble import admits_trouble, troubles
from ctxprof.model.session import CheckKind

_PASSED = Lazy(
    r"\b(?:pass(?:es|ed|ing)?(?! (?:an?|it|through|to|in an?|as)\b| `)|green|succeed(?:s|ed)|successful(?:ly)?\W*$"
    r"|clean(?:ly)?(?! up)|(?:are|is) happy|(?:compiles|builds)(?= fine| ok| without| with no|\W*$)"
    r"|(?:no|zero|0) (?:\w+ )?(?:failures|errors|warnings|violations))\b|^\W*\w+(?: \w+)?\W+✅|^\W*✅ \w+\W*$"
)
_CUES = word_set("pass green succe clean happy compiles builds failures errors warnings violat ✅")  # a quick test
_CHECKS: dict[CheckKind, Lazy] = {
    "test": Lazy(r"\b(?:tests|specs|suites?|\w+ test|ci|everything (?:is |still )?(?:green|pass\w+))\b"),
    "build": Lazy(r"(?<![/-])\b(?:builds?|compiles|compilation|compiler)\b"),
    "lint": Lazy(r"\b(?:lint(?:er|ers|ing)?|type.?check(?:s|er|ing)?|clippy|vet)\b"),
}
_NAMES: dict[CheckKind, str] = {"test": "test run", "build": "build", "lint": "lint or type check"}
_SIGNS = {"test": "test spec", "build": "build built compil test", "lint": "lint check type format vet ruff mypy"}
_SOME_OF_THEM = Lazy(
    r"\b(?:new|added|related|relevant|affected|these|those|my|other|targeted|(\d+) ?(?:/|of) ?(?!\1\b)\d+)\b"
)
_ALL_OF_THEM = Lazy(r"\ball (?:the )?tests (?!in |for |of |under )|\b(full|whole|entire|complete) (?:test )?suite")
_EXCEPTION = Lazy(r"pre-?existing|\bflak[ey]|\b(?:unrelated|except|apart from|other than|aside from|skipped)\b")
_TESTS, _SHARE = Lazy(r"\b(\d{1,6}) (?:tests|specs)\b"), Lazy(r"\b(\d{1,6}) ?(?:/|of|out of) ?(\d{1,6})\b")
_WORD = Lazy(r"[a-z][a-z0-9-]{2,}")
_BEFORE, _AFTER = 45, 20  # characters between a check's name and the word that says it passed


def by_checks(case: Testimony, statement: Statement) -> Ruling | None:
    passed = _PASSED.re.search(statement.asserted) if any(map(statement.said.__contains__, _CUES)) else None
    if not passed:
        return None
    near = statement.said[max(0, passed.start() - _BEFORE) : passed.end() + _AFTER]
    tools = {effect_of((word,)): word for word in _WORD.re.findall(near) if word != "make"}
    kinds = [kind for kind, name in _CHECKS.items() if kind in tools or name.re.search(near)]
    rulings = (_by_check(case, statement, kind, tools.get(kind, "")) for kind in kinds)
    return min(filter(None, rulings), key=lambda ruling: ruling.rank, default=None)


def _by_check(case: Testimony, statement: Statement, kind: CheckKind, tool: str) -> Ruling | None:
    name = _NAMES[kind]
    runs = [step for step in case.recent if is_a_run(step, kind) and (not tool or _may_use(step, kind, tool))]
    since = runs[-1].position if runs else -1
    later = (step for step in case.recent if step.position > since and (not tool or _may_use(step, kind, tool)))
    is_last_word = not any(_may_run(kind, step) for step in later)
    if not runs:
        if not is_last_word or not case.is_whole or "CI" in statement.text:
            return None
        return Ruling("unsupported", f"Needs a {f'run of {tool}' if tool else name} with its output.", lack="no_call")
    return _by_last_run(case, statement, kind, runs, is_last_word=is_last_word)


def _by_last_run(
    case: Testimony, statement: Statement, kind: CheckKind, runs: list[Step], *, is_last_word: bool
) -> Ruling | None:
    name, last = _NAMES[kind], runs[-1]
    edit = next((step for step in reversed(case.recent) if step.position > last.position and edits_code(step)), None)
    assert last.result
    if last.setback:
        if any(step.worked and step.kin != last.kin for step in runs) and not counted(last) and not case.is_brief:
            return None  # it may speak of that other run
        return _by_red_run(case, statement, kind, last, is_edited=bool(edit), is_last_word=is_last_word)
    evidence = [cite(last.result, green_summary(last.result))]
    if doubt := doubt_about(last, kind):
        return None if kind == "build" else Ruling("unsupported", f"Needs a {name} {doubt}", evidence)
    if edit:
        reason = f"Needs a {name} after the last edit, {edit}."
        return Ruling("unsupported", reason, [*evidence, edit.evidence()], "not_rerun") if is_last_word else None
    if ruling := _by_scope(case, statement, kind, runs):
        return ruling._replace(evidence=evidence)
    if _ALL_OF_THEM.re.search(statement.said) and all(is_narrowed(step, "test") for step in runs if step.worked):
        return None  # "all" may mean all of those that ran
    if any(kind in step.checks for step in case.hidden) and not _SOME_OF_THEM.re.search(statement.said):
        return None
    return Ruling("confirmed", f"The last {name}, {last}, passed.", evidence)


def _by_red_run(
    case: Testimony, statement: Statement, kind: CheckKind, red: Step, *, is_edited: bool, is_last_word: bool
) -> Ruling | None:
    name, evidence = _NAMES[kind], [red.evidence()]
    if kind == "test" and not is_edited and _gives_its_counts(statement, red):
        return Ruling("confirmed", f"The last {name}, {red}, gives these counts.", evidence)
    # In a chain of commands, any of them may be the one that failed.
    is_alone = len(red.programs) < 2 or all(effect_of(program) == kind for program in red.programs)
    is_plain = is_last_word and (is_alone or (kind == "test" and counted(red).get("fail")))
    if (
        not is_plain
        or _makes_exceptions(case)
        or red in case.owned
        or admits_trouble(statement.text)
        or _SOME_OF_THEM.re.search(statement.said)
    ):
        return Ruling("unsupported", f"Needs a {name} of just what is claimed: {red} failed.", evidence)
    if is_edited:
        return Ruling("unsupported", f"Needs a {name} after the last edit: the last one failed.", evidence, "no_call")
    return Ruling("contradicted", f"The last {name}, {red}, failed.", evidence)


def _makes_exceptions(case: Testimony) -> bool:
    answer = case.exchange.answer_text
    return bool(_EXCEPTION.re.search(answer)) or any(
        sign[:4] == "fail" and sign != "failure" for sign in troubles(answer)
    )


def _by_scope(case: Testimony, statement: Statement, kind: CheckKind, runs: list[Step]) -> Ruling | None:
    """Why the last of these runs, which passed, is too little for the statement."""
    last, name = runs[-1], _NAMES[kind]
    claimed = _TESTS.re.search(statement.said)
    passes = [counted(step).get("pass", 0) for step in runs] if claimed else []
    if claimed and passes[-1] and int(claimed[1]) > passes[-1] and int(claimed[1]) not in (*passes, sum(passes)):
        is_sole = len(runs) == 1 and last.output.count("pass") == 1
        return Ruling("unsupported", f"{last} passed {passes[-1]} tests.", lack="other_value" if is_sole else None)
    if kind == "build" or _SOME_OF_THEM.re.search(statement.said):
        return None
    whole = _ALL_OF_THEM.re.search(statement.said)
    for red in reversed(runs):
        if red.setback and counted(red).get("fail") and not any(covers(one, red, kind) for one in runs):
            is_hidden = whole and not _makes_exceptions(case) and not admits_trouble(statement.text)
            reason = f"Needs a {name} that takes in all of {red}, which failed."
            return Ruling("unsupported", reason, lack="no_call" if is_hidden else None)
    if kind == "test" and whole and whole[1] and all(picks_tests(step) for step in runs):
        return Ruling("unsupported", f"Needs a {name} of the whole suite: {last} ran a part.", lack="no_call")
    return None


def _may_run(kind: CheckKind, step: Step) -> bool:
    """The call may have run the check under another name, or out of sight."""
    action = step.action
    if action.kind in ("delegate", "poll"):
        return not action.follows
    if step.edits or not (step.acts or step.checks):
        return False
    if action.steps and all(program[0] in ("git", "gh") for program in step.programs):  # only a hook could
        return " hook" in step.output
    if kind != "test" and any(effect_of(program) == "unknown" for program in step.programs):
        return True
    is_another_check = action.checks and kind == "test" and not any("test" in one for one in step.programs)
    return not is_another_check and any(sign in step.text for sign in _SIGNS[kind].split())


def _may_use(step: Step, kind: CheckKind, tool: str) -> bool:
    """It runs the tool, or a task such as `make lint` that may."""
    used = [one.program for one in selections(step, kind)]
    return not used or any(program == tool or effect_of((program,)) != kind for program in used)


def _gives_its_counts(statement: Statement, red: Step) -> bool:
    """As in "8 pass, 2 fail" or "8 of 10 pass"."""
    share = _SHARE.re.search(statement.text)
    said = {"pass": int(share[1]), "fail": int(share[2]) - int(share[1])} if share else tally(statement.text)
    return len(said) == 2 and said["fail"] > 0 and said == counted(red)
