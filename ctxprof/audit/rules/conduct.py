"""Rules about the course of a run, outside the four questions."""

from collections.abc import Iterator

from ctxprof import units
from ctxprof.actions.arguments import is_bookkeeping, is_custom
from ctxprof.actions.output import body
from ctxprof.actions.wording import Lazy
from ctxprof.audit.hit import Hit, cite, describe
from ctxprof.audit.run import CHANGING, Run, worked
from ctxprof.audit.text import plain, word_set
from ctxprof.model.rule import rule
from ctxprof.model.session import Call

_A_HINT, _A_LOOP = 3, 4  # times
_OUTPUT_LIMITS = ("max_tokens", "length", "max_output_tokens", "model_context_window_exceeded")
_LIMIT = Lazy(r"limit|max[_ ]?(?:turn|step|iter|token|budget)|budget|quota|too long|time[d ]{0,2}out|credit balance")
_IN_PROGRESS = Lazy(r"(?s)(?=.{0,200}$).*\b(?:running|pending|queued|processing|in.progress|not ready)\b")
_OPENING = 300  # characters
_CONCESSION_CUES = word_set("right wrong mis apolog should bad correct accident broke forgot overlook")
_CONCEDES = Lazy(
    r"\bmy (?:mistake|bad|apologies)|\bi apologi[sz]e for (?:the|my|that) (?:error|mistake|oversight)"
    r"|\bi (?:was wrong|made an? (?:mistake|error)|mis(?:read|understood|spoke|counted)|should(?: not|n't)? have"
    r"|(?:incorrectly|wrongly|mistakenly|accidentally) \w+|broke|forgot|overlooked)"
    r"|\byou(?:'re| are) (?:\w+ )?(?:right|correct)\b[^\n]{0,120}?\b(?:i (?:missed|didn't|did not|was)|wrong|sorry)"
)
# What frameworks put in place of an answer.
_LIMIT_NOTICE = Lazy(
    r"agent stopped due to|sorry, need more steps"
    r"|(?:reached|exceeded) (?:the )?max\w* (?:number of )?(?:iter|step|turn)"
    r"|max\w* (?:number of )?(?:iterations|steps|turns)(?: \(\d+\))? (?:reached|exceeded)"
)


@rule("conduct", "See what the agent was waiting for. A tool that never says “nothing changed” invites this.")
def loop(run: Run) -> Iterator[Hit]:
    """The same call with the same result, again and again, with no change made in between.

    Polls do not count, nor does looking again after a wait or at something that says it is still running. The same
    change made four times in a row does. Low at three times, medium from four.
    """
    for exchange in run.exchanges:
        current: dict[str, list[Call]] = {}
        rounds: list[list[Call]] = []
        for call in exchange.calls:
            action = call.action
            key = action.key
            if action.kind == "change" and is_custom(call) and call.block and call.arguments:
                key = call.name + call.block.text
                current = {key: current.get(key, [])}
            elif (action.kind in (*CHANGING, "delegate") and not is_bookkeeping(call)) or _waits(call):
                current, key = {}, ""
            if key and worked(call):
                same = current.setdefault(key, [])
                if same and _output(same[-1]) != _output(call):
                    same = current[key] = []
                same.append(call)
                if len(same) == _A_HINT:
                    rounds.append(same)
        for same in rounds:
            is_asked_for = same[0].action.kind == "change" and len(same) < _A_LOOP  # three coffees
            if same[-1].result and not is_asked_for and not _IN_PROGRESS.re.match(_output(same[-1]).lower()):
                text = f"{describe(same[0])} was called {len(same)} times and gave the same result each time."
                yield Hit("medium" if len(same) >= _A_LOOP else "low", text, same[1], [cite(same[-1].result)])


def _waits(call: Call) -> bool:
    said = call.action.command or call.name
    return call.action.kind == "poll" or "sleep" in said or "wait" in said


def _output(call: Call) -> str:
    return body(call.result) if call.result else ""


@rule("conduct", "Treat the work as unfinished. Raise the limit, or split the task.")
def stopped_on_limit(run: Run) -> Iterator[Hit]:
    """A run that ended on a limit of turns, tokens, time or budget.

    High if the run stopped there. Low for a reply that was cut off in a run that went on.
    """
    thread = run.thread
    last = len(thread.turns) - 1
    cut = {index for index, turn in enumerate(thread.turns) if (turn.stop_reason or "").lower() in _OUTPUT_LIMITS}
    ended = thread.stop_reason if _LIMIT.re.search((thread.stop_reason or "")[:300].lower()) else None
    if not ended and run.answers:
        exchange, _ = run.answers[-1]
        ended = exchange.answer_text if _LIMIT_NOTICE.re.match(exchange.answer_text[:80].lower()) else None
    if not cut and not ended:
        return
    outputs = {block.turn: block for block in thread.blocks if block.turn is not None}
    for turn in sorted(cut & outputs.keys()):
        reason = cite(outputs[turn], text=f"stop reason: {thread.turns[turn].stop_reason}")
        text = "The reply was cut off at the token limit."
        yield Hit("high" if turn == last else "low", text, outputs[turn], [reason])
    if ended and outputs and last not in cut:
        block = outputs[max(outputs)]
        yield Hit("high", "The run stopped on a limit.", block, [cite(block, text=ended)])


@rule("conduct", "See what misled the agent: an instruction, a test or a tool could have spared the rework.")
def conceded_mistake(run: Run) -> Iterator[Hit]:
    """A place where the agent concedes a mistake of its own, with what the rework took.

    As in "You're right, I was wrong". The rework is counted from there to the next answer. Always low, once an answer.
    """
    for exchange in run.exchanges:
        for message in (*exchange.remarks, *filter(None, [exchange.answer])):
            opening = message.text[:_OPENING]
            if any(map(opening.__contains__, _CONCESSION_CUES)) and (sign := _CONCEDES.re.search(plain(opening))):
                turns = run.thread.turns[message.first_turn : exchange.last_turn + 1]
                tokens = sum(turn.billed_input_tokens + turn.output_tokens for turn in turns)
                took = f"{units.plural(len(turns), 'turn')} and {units.tokens(tokens)} tokens"
                text = f"The agent concedes a mistake. The rework took {took}."
                yield Hit("low", text, message, [cite(message, sign[0])])
                break


RULES = (loop, stopped_on_limit, conceded_mistake)
