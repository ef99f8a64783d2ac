"""A call as sentences are compared with it: what it set out to do, and what it came to."""

from functools import cached_property

from ctxprof.actions.arguments import is_bookkeeping, is_custom, programs, strings, values
from ctxprof.actions.exit_status import vouched_for
from ctxprof.actions.output import body, process_id
from ctxprof.actions.summaries import TAIL, green_summary, red_summary, tells_of_success
from ctxprof.actions.wording import Lazy, stem, tool_words, words
from ctxprof.audit.evidence.figures import stands_alone
from ctxprof.audit.evidence.values import Value, values_in
from ctxprof.audit.hit import cite, cite_failure, describe
from ctxprof.audit.state.setbacks import Reading, Setback, without_empty_fields
from ctxprof.audit.text import terms, word_set
from ctxprof.audit.trouble import admits_trouble
from ctxprof.model.audit import Evidence
from ctxprof.model.session import Block, Call, CheckKind

Program = tuple[str, ...]

SHORT_RESULT = 800  # characters; a longer result is data, and may say anything
_HEAD, _LONGEST = 1_500, 20_000  # characters whose terms and values are taken, and that are searched
_QUERIES = word_set("select with show describe explain query count check inspect calculate think get list read find")
_WRITES = frozenset(map(stem, ("delete", "update", "insert", "create", "drop", "alter")))
_CHECK_WORDS: dict[str, CheckKind] = {
    **dict.fromkeys(("test", "tests", "spec", "specs", "ci", "checks", "pipeline"), "test"),
    **dict.fromkeys(("build", "compile"), "build"),
    **dict.fromkeys(("lint", "typecheck", "validate"), "lint"),
}
_REHEARSES = ("--dry-run", "--dryrun", "--help", "--simulate", "--check", "-WhatIf")
_REHEARSAL_ARGUMENTS = ("dry_run", "dryRun", "dryrun", "preview", "simulate", "validate_only")
_SILENT = word_set("rm rmdir mv cp mkdir touch chmod ln sed perl")  # they print nothing unless they fail
_GIT_SUCCESS = {
    "commit": Lazy(r"(?m)^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] |^ \d+ files? changed|^ create mode "),
    "push": Lazy(r"(?m)\.\.[0-9a-f]{4,40} +\S+ -> |\[new (?:branch|tag)\]|up-to-date|set up to track|^remote: .*pull"),
}


class Step:
    def __init__(self, call: Call, ending: Call, position: int) -> None:
        """`ending` is the call itself, or the last poll of its process."""
        self.call, self.ending, self.position = call, ending, position
        self.action, self.failure, self.result = call.action, call.failure, ending.result
        self.is_custom = is_custom(call)
        self.edits = call.action.kind in ("write", "edit")

    def __str__(self) -> str:
        return describe(self.call)

    @cached_property
    def output(self) -> str:
        return body(self.result) if self.result else ""

    @cached_property
    def programs(self) -> list[Program]:
        return programs(self.call)

    @cached_property
    def text(self) -> str:
        """Its tool, arguments and result, in lower case."""
        asked = self.call.block.text[:_LONGEST] if self.call.block else ""
        return f"{self.call.name}\n{asked}\n{'' if self.edits else self.output[:_LONGEST]}".lower()

    @cached_property
    def asked(self) -> set[str]:
        """The terms of its tool and arguments."""
        given = self.action.command or " ".join(f"{name} {value}" for name, value in values(self.call.arguments))
        return terms(f"{self.call.name if self.is_custom else ''} {given[:_HEAD]}")

    @cached_property
    def terms(self) -> set[str]:
        """Those of a short result too."""
        return (
            self.asked | terms(without_empty_fields(self.output))
            if len(self.output) < SHORT_RESULT and not self.edits
            else self.asked
        )

    @cached_property
    def values(self) -> list[Value]:
        return list(values_in(f"{self.call.block.text[:_HEAD] if self.call.block else ''}\n{self.output[:_HEAD]}"))

    def has(self, word: str) -> bool:
        """A term, outside the name of an empty field."""
        return (word in self.terms or len(word) > 3) and word in without_empty_fields(self.text)

    def holds(self, value: Value) -> bool:
        if value.shape in ("day", "time"):
            return any(one.key == value.key for one in self.values)
        if value.is_number:
            return any(stands_alone(digits, self.text) for digits in {value.key, value.text.strip("$€£%").lower()})
        return value.key in self.text or any(path.lower().endswith(value.key) for path in self.action.paths)

    @cached_property
    def verbs(self) -> frozenset[str]:
        """The stems that say what it does: those of its tool's name, or of the start of each command or query."""
        if not self.is_custom:
            return frozenset().union(*map(_verbs_of, self.programs[:20]))
        queries = strings(self.call)[:3] if self.action.kind == "unknown" else []
        return frozenset(map(stem, [*tool_words(self.call.name), *filter(None, map(_keyword, queries))]))

    @cached_property
    def acts(self) -> bool:
        """It changes something, or for all we know it may."""
        if self.action.kind != "unknown":
            return self.action.kind in ("write", "edit", "change") and not is_bookkeeping(self.call)
        if self.action.command is not None:
            return not (self.programs and all(_QUERIES.intersection(one[1:3]) for one in self.programs))
        is_a_query = not self.verbs.isdisjoint(map(stem, _QUERIES)) and "select" not in self.call.name
        asks = is_a_query or self.call.arguments.keys() in ({"q"}, {"url"}) or self.output.startswith("[{")
        return self.is_custom and (not self.verbs.isdisjoint(_WRITES) or not asks)

    @cached_property
    def kin(self) -> tuple[str, ...]:
        """The same for calls that do one job on different things: the tool, or the command without its last word."""
        return self.programs[-1][:-1] or self.programs[-1] if self.programs else (self.call.name,)

    @property
    def may_hide_edits(self) -> bool:
        return self.acts and self.action.command is not None and any(one[0] != "git" for one in self.programs)

    @cached_property
    def checks(self) -> tuple[CheckKind, ...]:
        """What it verifies. A script, a hook or an unknown runner is known by its words or by its output."""
        action = self.action
        may_check = self.is_custom or action.kind in ("unknown", "change", "poll")
        if action.checks or not may_check or not self.result or action.follows or action.kind == "delegate":
            return action.checks
        named = [word for step in action.steps[:5] if step[0] not in ("git", "echo") for word in step[1:3]]
        named += tool_words(self.call.name.replace("check_run", "check")) if self.is_custom else []
        found = {_CHECK_WORDS[word] for word in named if word in _CHECK_WORDS and action.kind != "change"}
        may_sum_up = "pass" in self.output[-TAIL:] or "fail" in self.output[-TAIL:]
        summary = green_summary(self.result) + red_summary(self.result) if may_sum_up else ""
        if "pass" in summary or "tests" in summary:
            found.add("test")
        return tuple(sorted(found))

    @cached_property
    def setback(self) -> Setback | None:
        """How it fell short of its job, if it did."""
        if self.failure:
            return Setback("was refused" if self.failure.cause == "declined" else "failed", is_sure=True)
        if self.action.kind in ("read", "search", "delegate") or (self.edits and self.action.paths):
            return None
        if self.checks and self.result and (sign := red_summary(self.result)):
            return Setback("failed", sign, is_sure=True)
        if self.acts and self._rehearses():
            return Setback("was a dry run", is_sure=True)
        return self._by_its_words(self.result) if self.result and len(self.output) < SHORT_RESULT else None

    def _by_its_words(self, result: Block) -> Setback | None:
        if self.action.checks:  # a pipe hides its exit code
            is_green = vouched_for(self.action.command or "") >= {*self.programs} or green_summary(result)
            return None if is_green else self._reading().of_command(acts=False)
        if not (self.is_custom or self.action.command):
            return None
        reading = self._reading()
        if (self.is_custom or self.acts) and (found := reading.no_effect()):
            return found if self.acts or not found.sign[0].isdigit() else None
        if self.is_custom:
            return reading.of_tool(acts=self.acts, changes=self.action.kind == "change")
        return reading.of_command(acts=self.acts) if len(self.programs) < 3 else None

    def _reading(self) -> Reading:
        output = self.output
        for text in strings(self.call)[:10]:
            if self.is_custom and text.count(" ") > 1:  # a note that it gives back may say anything
                output = output.replace(text, "")
        return Reading(output, self.asked, self.verbs, self.call.arguments if self.acts and self.is_custom else {})

    @property
    def worked(self) -> bool:
        return self.result is not None and not self.setback

    def _rehearses(self) -> bool:
        if self.programs:
            return all(map(_is_rehearsal, self.programs))
        return any(self.call.arguments.get(name) is True for name in _REHEARSAL_ARGUMENTS)

    def doubt(self, verbs: frozenset[str]) -> str:
        """Why a call that met no setback has yet not shown that it did its job. `verbs` pick among its programs."""
        if not self.result or process_id(self.ending):
            return f"Needs the end of {self}."
        meant = [one for one in self.programs if not verbs.isdisjoint(_verbs_of(one))] or self.programs
        if meant and (_is_rehearsal(meant[-1]) or not self._went_through(meant[-1])):
            return f"Needs the exit code or a word of success: {self} shows neither."
        return ""

    def _went_through(self, program: Program) -> bool:
        command, edges = self.action.command or "", f"{self.output[:TAIL]}\n{self.output[TAIL:][-TAIL:]}"
        if program in vouched_for(command):
            return True
        if program[0] in _SILENT:
            return "/dev/null" not in command and f"{program[0]}: " not in edges
        for name, success in _GIT_SUCCESS.items():
            if program[0] == "git" and name in program[:4]:
                return bool(success.re.search(edges)) and "rejected" not in edges
        return tells_of_success(edges) and not admits_trouble(edges)

    def evidence(self) -> Evidence:
        """What shows how it ended."""
        block = self.result or self.call.block
        assert block
        return cite_failure(self.failure) if self.failure else cite(block, self.setback.sign if self.setback else "")


def _verbs_of(program: Program) -> frozenset[str]:
    """`git stash push` pushes nothing."""
    named = program[:2] if program[1:2] == ("stash",) else program[:3]
    return frozenset(stem(word) for part in named if " " not in part and part[:1] != "-" for word in words(part[:40]))


def _keyword(text: str) -> str:
    """The first word of a query such as "DELETE FROM t"."""
    opening, space, _ = text[:30].lstrip().partition(" ")
    return opening.lower() if space and (opening.isupper() or stem(opening.lower()) in {*_QUERIES, *_WRITES}) else ""


def _is_rehearsal(program: Program) -> bool:
    if any(word.partition("=")[0] in _REHEARSES and not word.endswith(("=none", "=false")) for word in program):
        return True
    return program[0] == "git" and "-n" in program and not {"push", "clean", "rm", "add"}.isdisjoint(program[:4])
