"""Rules about the task that a subagent was given."""

from collections.abc import Iterator

from ctxprof.actions.wording import Lazy
from ctxprof.audit.delegations import Delegated
from ctxprof.audit.hit import Hit, cite
from ctxprof.model.audit import Evidence
from ctxprof.model.rule import rule

_THIN = 15  # words
_SLOW = 600  # seconds
_SAYS_WHAT_TO_RETURN = Lazy(
    r"\b(?:return|report|respond|reply|answer|output|list|summar|tell|give|provide|write|print|show|say|format|table"
    r"|json"
    r"|include|deliver|explain|describe|identify|count|name|done when|until|so that|which|what|whether|how|where|why"
    r"|need to know)|\?"
)
_OPEN_ENDED = Lazy(
    r"\b(?:look|dig|investigate|research|explore|analy[sz]e|review|audit|examine|study|check|handle|deal with|help"
    r"|improve"
    r"|fix|debug|clean up|sort out|figure out|work on|continue|take care|do (?:it|this|that|the)"
    r"|find (?:out|info\w*)|stuff|things)\b"
)


def _from_prompt(run: Delegated) -> list[Evidence]:
    block = run.run.call.block
    return [cite(block, text=run.run.prompt)] if block else []


@rule("subagents", "Say in the prompt what to return, and in what form.")
def no_output_contract(run: Delegated) -> Iterator[Hit]:
    """A delegation prompt that never says what to return.

    It has no question, and no word such as "return", "report" or "list". Always low.
    """
    prompt = run.run.prompt
    if not _is_short(prompt) and not _SAYS_WHAT_TO_RETURN.re.search(prompt[:20_000].lower()):
        yield Hit("low", "A subagent was not told what to return.", run.run.call, _from_prompt(run))


@rule("subagents", "Give the subagent the goal, what is already known, and what done looks like.")
def thin_prompt(run: Delegated) -> Iterator[Hit]:
    """A delegation prompt that is short and also silent on what done looks like.

    Under 15 words, with open-ended words such as "look into" or "fix", and neither a question nor a request for a
    particular output. Always low.
    """
    if run.run.prompt and run.run.outcome != "failed" and _is_thin(run.run.prompt):
        yield Hit("low", "A subagent got a prompt that does not say what done is.", run.run.call, _from_prompt(run))


def _is_short(prompt: str) -> bool:
    return len(prompt) < 150 and len(prompt.split()) < _THIN


def _is_thin(prompt: str) -> bool:
    said = prompt.lower() if _is_short(prompt) else ""
    return bool(_OPEN_ENDED.re.search(said)) and not _SAYS_WHAT_TO_RETURN.re.search(said)


@rule("subagents", "See where its time went, and whether the task can be narrowed or split.")
def slow_run(run: Delegated) -> Iterator[Hit]:
    """A subagent that took more than ten minutes.

    The time is the logged one, or else that from the call to its answer. Always low.
    """
    if (seconds := run.run.seconds) and seconds > _SLOW:
        yield Hit("low", f"A subagent took {seconds / 60:.0f} minutes.", run.run.call, _from_prompt(run))


RULES = (no_output_contract, thin_prompt, slow_run)
