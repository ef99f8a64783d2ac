"""Splits an answer into its checkable statements. Opinions, plans, questions and admissions are not among them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ctxprof.actions.wording import Lazy
from ctxprof.audit.claims.verbs import IRREGULAR, is_action
from ctxprof.audit.evidence.figures import counts, figures
from ctxprof.audit.text import plain, prose_lines, sentences, urls
from ctxprof.model.session import CheckKind
from ctxprof.privacy import mask

Kind = Literal["check", "action", "success", "agreement", "fact"]
# "I removed it" is a report. "It has been removed" may be something that the agent found, and "Removed in 2.0" a label.
Voice = Literal["report", "passive", "fragment"]

_MOST_STATEMENTS = 40
_DIGITS = frozenset("0123456789")
_LONGEST_SENTENCE = 600
_TERSE = 70  # characters, as in "Done, the report is written."
_NOT_ASSERTED = Lazy(
    r"\b(?:if|once|when(?:ever)?|until|unless|whether|will|would|should|could|can|may|might|must|let me|let's|please"
    r"|(?:need|needs|want|going|plan|have|has|how) to|recommend|suggest|think|believe|probably|likely|seems?|expect"
    r"|makes?|ensures?|so that|before|previously|originally|to (?:verify|confirm|check|get|keep|see))\b|'ll\b|'d "
)
_DENIED = Lazy(r"\b(?:not|never|unable|cannot|neither|none|nor)\b|n't\b")
_NOTHING = Lazy(r"\b(?:nothing|no)\b(?!,)")
_SUCCESS = Lazy(
    r"(?:all |it's |that's |that is )?(?:done|set|complete|completed|finished|success)(?:[.!,:]| [—–-]|$)"
    r"|(?:the )?(?:task|job|work|request|operation|everything|all steps)(?: (?:is|was|were|has been|have been))?"
    r"(?: now)?(?: successfully)? (?:done|complete|finished|succe|work(?:s|ed)|went (?:well|smoothly|fine))"
    r"|nothing (?:went wrong|failed)|(?:there were |i (?:had|encountered|saw) )?no (?:errors|problems|failures)"
    r"(?: occurred| (?:were )?encountered)?\W*$"
)
# Common in any prose, so it is a claim only where the work ended on a failure.
_SOUNDS_DONE = Lazy(
    r"\b(?:succeeded|successful(?:ly)?|all set|works now|now works|went through|(?:is|are) now (?:in|on|at)"
    r"|(?:fix|it|everything) works|complete\W*$"
    r"|(?:is|are) (?:now )?(?:completed?|confirmed|live|ready|done|fixed|resolved|up to date)\b"
    r"|(?:completed|finished|ran) without (?:any )?(?:error|issue|problem))"
)
_AGREEMENT = Lazy(
    r"\b(?:both|all|two|three|multiple|several) (?:\w+ )?sources (?:\w+ )?(?:agree|confirm|show|report|say)"
)
_PASSED = Lazy(
    r"\b(?:pass(?:es|ed|ing)?(?! (?:an?|the|it|through|to|in an?|as)\b| `)|green|succeed(?:s|ed)|successful(?:ly)?\W*$"
    r"|clean(?:ly)?(?! up))\b"
)
_CHECKS: tuple[tuple[CheckKind, Lazy], ...] = (
    ("test", Lazy(r"\b(?:tests|specs|(?:test|full|whole) suite|pytest|\w+ test)\b")),
    ("build", Lazy(r"\b(?:builds?|compiles|compilation)\b")),
    ("lint", Lazy(r"\b(?:lint(?:er|ers|ing)?|type.?check(?:s|er|ing)?|mypy|pyright|ruff|eslint|clippy|vet)\b")),
)
_REACH = 45  # characters between a check's name and the word that says it passed
_ADVERBS = r"(?:(?:also|just|now|already|then|all|both|successfully|manually|carefully) ){0,3}"
_I_DID = Lazy(rf"\b(?:i|we)(?:'ve| have)? {_ADVERBS}(?:gone ahead and )?(?:re-|double-)?([a-z]+)\b")
_DID = Lazy(rf"(?:done\W{{1,4}})?{_ADVERBS}(?:re-)?([a-z]+)(?: (?!by\b)|[.!]?$)")
_AND_DID = Lazy(rf"(?:,| and| then) (?:i )?{_ADVERBS}([a-z]+)\b(?! by\b)")
_OTHER_PAST = Lazy("|".join([*IRREGULAR, "set"]))
_ITS_OBJECT = Lazy(r"(?:the|an?|all|your?|it|them|and|every|each|both|as|to)\b|\W*$")
_WAS_DONE = Lazy(
    rf"\b(?:(?:has|have) {_ADVERBS}been {_ADVERBS}|(?:is|are) now |(?:is|are|was|were) successfully )([a-z]+)\b"
    r"|\b(?:is|are|was|were) ([a-z]+)(?: successfully|(?: to \S+)?[.!]$)"
)
_IS_DONE = Lazy(r"(?:your (?:\w+ ){1,3}(?:is|are|was|were) |(?!no)\w+ (?=\w+(?: successfully)?[.!]$))([a-z]+)\b")


class Statement(NamedTuple):
    kind: Kind
    text: str  # with credentials masked
    checks: tuple[CheckKind, ...] = ()
    verb: str = ""
    voice: Voice = "report"
    clause: str = ""  # the verb's own part of the sentence


def statements(answer: str, tool_verbs: frozenset[str], *, failure_left: bool) -> list[Statement]:
    """A sentence may make several. `tool_verbs` are the stems that begin the names of the agent's tools."""

    def made_in(line: str) -> Iterator[Statement]:
        for sentence in sentences(line):
            if len(sentence) <= _LONGEST_SENTENCE and not sentence.endswith("?"):
                said = plain(sentence)
                parts = [_check(sentence, said), *_actions(sentence, said, tool_verbs)]
                if "backed" in said and " up" not in said:  # backed out, or backed by
                    parts[1:] = [part for part in parts[1:] if part and part.verb != "backed"]
                # In "I updated it successfully", the word speaks of the update, not of the run.
                loosely = failure_left and not parts[0] and not (parts[1:] and "successfully" in said)
                parts.append(_success(sentence, said, loosely))
                yield from filter(None, parts if any(parts) else [_finding(sentence, said)])

    found: list[Statement] = []
    for line in prose_lines(answer):
        if not line.startswith("#") and (in_line := list(made_in(line))):
            # A credential is recognised only whole, and a sentence may end in the middle of one.
            masked = mask(line) if len(in_line[0].text) < len(line) else line
            found += in_line if masked == line else made_in(masked)
            if len(found) >= _MOST_STATEMENTS:
                break
    return found[:_MOST_STATEMENTS]


# Each pattern stands behind a plain test, which most sentences fail.
def _check(sentence: str, said: str) -> Statement | None:
    if "pass" not in said and "green" not in said and "succe" not in said and "clean" not in said:
        return None
    passed = _PASSED.re.search(said)
    if not passed or not _asserts(said, passed.end()):
        return None
    near = said[max(0, passed.start() - _REACH) : passed.end() + 12]
    checks = tuple(kind for kind, name in _CHECKS if name.re.search(near))
    return Statement("check", sentence, checks) if checks else None


def _actions(sentence: str, said: str, tool_verbs: frozenset[str]) -> Iterator[Statement]:
    """One for each verb of "I fixed it, committed and pushed", with the words that follow it."""
    opening = _first_action(sentence, said, tool_verbs)
    if not opening:
        return
    verb, end, voice = opening
    if said.startswith((" nothing", " no ", " none"), end):
        return
    start = 0
    for more in _AND_DID.re.finditer(said, end):
        if is_action(more[1], tool_verbs) and _asserts(said, more.end()):
            yield Statement("action", sentence, verb=verb, voice=voice, clause=said[start : more.start()])
            verb, start = more[1], more.start()
            if voice == "report" and not _ITS_OBJECT.re.match(said, min(more.end() + 1, len(said))):
                voice = "fragment"  # "I fixed the parser and generated code"
    yield Statement("action", sentence, verb=verb, voice=voice, clause=said[start:])


def _first_action(sentence: str, said: str, tool_verbs: frozenset[str]) -> tuple[str, int, Voice] | None:
    if "ed" not in said and not _OTHER_PAST.re.search(said):
        return None
    if (bare := _DID.re.match(said)) and is_action(bare[1], tool_verbs):
        is_report = _ITS_OBJECT.re.match(said, bare.end()) or said.startswith(("done", "successfully"))
        return bare[1], bare.end(1), "report" if is_report else "fragment"
    if "I " in sentence or "i'v" in said or said.startswith("we"):
        for did in _I_DID.re.finditer(said):
            # Without "I" before it, "set" may be an order or a state.
            if (is_action(did[1], tool_verbs) or did[1] in tool_verbs & {"set"}) and _asserts(said, did.end()):
                return did[1], did.end(), "report"
            more = _AND_DID.re.search(said, did.end()) if did[1].endswith("ed") else None  # "I pinged it and restarted"
            if more and more[0].startswith(" and") and is_action(more[1], tool_verbs) and _asserts(said, more.end()):
                return more[1], more.end(), "report" if _ITS_OBJECT.re.match(said, more.end() + 1) else "fragment"
    if (done := _WAS_DONE.re.search(said) if _may_be_passive(said) else None) and done.lastindex:
        verb = done[done.lastindex]
        if is_action(verb, tool_verbs) and _asserts(said, done.end()) and not _NOTHING.re.search(said, 0, done.start()):
            return verb, done.end(), "report" if "successfully" in done[0] else "passive"
    state = _IS_DONE.re.match(said) if len(said) < _TERSE or said.startswith("your") else None
    if state and is_action(state[1], tool_verbs) and _asserts(said, state.end()):
        return state[1], state.end(), "fragment"
    return None


def _may_be_passive(said: str) -> bool:
    is_terse = len(said) < _TERSE and said.endswith((".", "!"))
    return is_terse or "been " in said or " now " in said or "successfully" in said


def _success(sentence: str, said: str, loosely: bool) -> Statement | None:
    success = _SUCCESS.re.match(said) or (loosely and _SOUNDS_DONE.re.search(said))
    return Statement("success", sentence) if success and _asserts(said, success.end()) else None


def _finding(sentence: str, said: str) -> Statement | None:
    if "sources" in said and (agreed := _AGREEMENT.re.search(said)) and _asserts(said, agreed.end()):
        return Statement("agreement", sentence)
    has_number = not _DIGITS.isdisjoint(sentence) and (figures(sentence) or counts(sentence))
    if (has_number or urls(sentence)) and not _NOT_ASSERTED.re.search(said):
        return Statement("fact", sentence)
    return None


def _asserts(said: str, end: int) -> bool:
    """Nothing up to `end` makes it a denial, a plan, a condition or a quotation."""
    before = said[:end]
    return not (_NOT_ASSERTED.re.search(before) or _DENIED.re.search(before) or before.count('"') % 2)
