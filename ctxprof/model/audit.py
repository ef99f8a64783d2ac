"""What to distrust."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, get_args

from ctxprof.model.prose import Prose
from ctxprof.model.rule import Severity
from ctxprof.model.session import Block, Call, Place, Thread

Question = Literal["wrong_tool", "wrong_parameters", "too_few_calls", "mishandled_response"]
QUESTIONS: tuple[Question, ...] = get_args(Question)
QUESTION_TITLES: dict[Question, str] = {
    "wrong_tool": "Wrong tool",
    "wrong_parameters": "Wrong parameters",
    "too_few_calls": "Too few calls",
    "mishandled_response": "Mishandled response",
}
Verdict = Literal["confirmed", "contradicted", "unsupported"]
VERDICTS: tuple[Verdict, ...] = ("contradicted", "unsupported", "confirmed")  # the gravest first


@dataclass(slots=True)
class Evidence:
    block: Block
    find_quote: Callable[[], Prose]  # masking is slow, and most outputs show none

    @property
    def quote(self) -> Prose:
        return self.find_quote()


@dataclass(slots=True)
class Finding:
    rule: str
    question: Question | None
    severity: Severity
    text: str  # names and our own words, the sentence that is judged and, unless it is low, the words that decide it
    check: str  # what the reader should do; holds no transcript text
    thread: Thread
    turn: int
    block: Block  # of the assistant message that made the mistake
    at: Place
    evidence: list[Evidence] = field(default_factory=list)


@dataclass(slots=True)
class Claim:
    text: str
    verdict: Verdict
    reason: str  # what decides it, or what would have to be logged; it quotes as little as a finding does
    thread: Thread
    turn: int
    block: Block
    evidence: list[Evidence] = field(default_factory=list)


@dataclass(slots=True)
class SubagentRun:
    thread: Thread  # the parent
    call: Call
    prompt: str
    description: Prose
    outcome: str  # "completed", "failed", "killed", "declined", or "running" while there is no answer
    answer: Prose | None
    seconds: float | None
    child: Thread | None  # its own transcript, which gives its cost
    rules: list[str] = field(default_factory=list)  # those that have a finding about it


@dataclass(slots=True)
class Audit:
    findings: list[Finding] = field(default_factory=list)  # most severe first
    claims: list[Claim] = field(default_factory=list)
    subagents: list[SubagentRun] = field(default_factory=list)
    unasked: list[Question] = field(default_factory=list)  # every rule of these was left out: not "no evidence"

    def answer_if_clear(self, question: Question | None) -> str:
        """What to say of a question with no finding."""
        return "not checked" if question in self.unasked else "no evidence"
