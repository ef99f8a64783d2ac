"""One thread as the rules see it. What only some rules need is worked out when first asked for."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ctxprof.actions.arguments import strings
from ctxprof.actions.vocabulary import HANDS_BACK
from ctxprof.actions.wording import Lazy
from ctxprof.agents import agent_named
from ctxprof.audit.evidence.sources import Sources
from ctxprof.audit.state.step import Step
from ctxprof.audit.text import LONGEST_PROSE, terms
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Call, Failure, Session, Thread, ToolDefinition

CHANGING = ("write", "edit", "change")
LOOKING = ("read", "search", "list", "fetch", "poll")
NEARBY = 60  # calls within which a retry, or the call behind a claim, is looked for
SHORT_RUN = 15  # calls
_READING = ("read", "fetch", "unknown", "delegate")
_SUBMITS = "_FINAL_OUTPUT"  # mini-swe-agent hands back by echoing a word that ends so
_TEAMMATE = Lazy(r'<teammate-message teammate_id="([^"]{1,200})"[^\n]{0,500}?">((?:[^<]|<(?!/?teammate-message))*+)')
_LONGEST_TASK = 3_000  # characters that are compared with calls


@dataclass(eq=False)
class Exchange:
    """The work on a prompt, up to the point where the agent hands back. A notification may set off another."""

    prompts: list[Block]  # the messages that make up the prompt
    calls: list[Call] = field(default_factory=list)
    remarks: list[Block] = field(default_factory=list)  # what the agent said while it worked
    answer: Block | None = None  # the first block of its last message
    answer_text: str = ""
    last_turn: int = 0
    calls_before: int = 0  # in the whole thread, when the exchange ended

    @cached_property
    def task(self) -> str:
        return "\n".join(block.text[:LONGEST_PROSE] for block in self.prompts[-3:])

    @cached_property
    def task_terms(self) -> set[str]:
        return terms(self.task[:_LONGEST_TASK])


class Run:
    def __init__(self, session: Session, thread: Thread) -> None:
        self.session = session
        self.thread = thread
        # Inherited calls too: they are evidence, though never blamed.
        self.history = [call for call in thread.calls if call.name not in HANDS_BACK and not _submits(call)]
        self.calls = [call for call in self.history if call.turn is not None]
        self.failures = {call: call.failure for call in self.history if call.failure}

    @cached_property
    def steps(self) -> list[Step]:
        """One for each call of `history`."""
        last_polls = {call.action.follows: call for call in self.history if call.action.follows and call.result}
        return [Step(call, last_polls.get(call, call), index) for index, call in enumerate(self.history)]

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.thread)

    @cached_property
    def tools(self) -> dict[str, ToolDefinition]:
        return {block.definition.name: block.definition for block in self.thread.blocks if block.definition}

    @cached_property
    def tool_names(self) -> set[str]:
        """Those on offer as far as the file says, and those that were called with success."""
        return {*self.tools, *(self.thread.tool_names or ()), *(call.name for call in self.history if worked(call))}

    @cached_property
    def teammates_messages(self) -> dict[str, list[tuple[Block, str]]]:
        """By their sender."""
        found: dict[str, list[tuple[Block, str]]] = {}
        for block in self.thread.blocks:
            if block.kind is Kind.AGENT_MESSAGE:
                for name, said in _TEAMMATE.re.findall(block.text):
                    found.setdefault(name, []).append((block, said.strip()))
        return found

    @cached_property
    def position(self) -> dict[Call, int]:
        return {call: index for index, call in enumerate(self.history)}

    @cached_property
    def exchanges(self) -> list[Exchange]:
        return list(self._exchanges())

    @cached_property
    def answers(self) -> list[tuple[Exchange, Block]]:
        return [(exchange, exchange.answer) for exchange in self.exchanges if exchange.answer]

    def answers_from(self, turn: int) -> list[tuple[Exchange, Block]]:
        """The first answer at or after a turn, if there is one."""
        index = bisect_left(self.answers, turn, key=lambda pair: pair[0].last_turn)
        return self.answers[index : index + 1]

    def mistakes(self) -> Iterator[tuple[Call, Failure]]:
        """The thread's own failed calls, but for those that the user or the harness called off."""
        return ((call, why) for call, why in self.failures.items() if call.turn is not None and why.cause != "declined")

    def after(self, call: Call) -> list[Call]:
        start = self.position[call] + 1
        return self.history[start : start + NEARBY]

    def own_steps(self, exchange: Exchange) -> list[Step]:
        return self.steps[exchange.calls_before - len(exchange.calls) : exchange.calls_before]

    def recent_steps(self, exchange: Exchange) -> list[Step]:
        """An answer may sum up the work of earlier exchanges too."""
        count = min(max(NEARBY, len(exchange.calls)), 5 * NEARBY)
        return self.steps[max(0, exchange.calls_before - count) : exchange.calls_before]

    def opened(self, exchange: Exchange) -> list[Call]:
        """One call for each source that had been read by the end of the exchange. A list of hits is not a source."""
        recent = (step.call for step in self.recent_steps(exchange))
        reading = (call for call in recent if call.action.kind in _READING and worked(call))
        return list({call.action.key or call.id: call for call in reading}.values())

    def _exchanges(self) -> Iterator[Exchange]:
        position = self.position
        # A turn that calls a tool goes on, unless the vendor ran the tool and the result is part of the same turn.
        working = {call.turn for call in position if not (call.result and call.result.turn == call.turn)}
        submitted = {call.turn for call in self.thread.calls if _submits(call)}
        only_submits = agent_named(self.session.agent).only_submits
        last_call = {call.turn: index for call, index in position.items()}
        prompts = {prompt.start: list[Block]() for prompt in self.thread.prompts if prompt.block}
        current, calls_before = Exchange([]), 0
        for block in self.thread.blocks:
            if block.copied or block.segment not in ("user", "assistant", "tool_call"):
                continue
            asking = prompts.get(block.start) if block.segment == "user" else None
            if (current.answer and block.turn != current.answer.turn) or asking == []:
                yield current
                current = Exchange(current.prompts if asking is None else asking)
            call = block.call
            if asking is not None:
                asking.append(block)
            elif call and call in position:
                calls_before = position[call] + 1
                current.calls += [call] if block.turn is not None else []
            elif block.turn is None or (call and _submits(call)):
                continue
            elif call:
                current.answer, current.answer_text = block, max(strings(call), key=len, default="")[:LONGEST_PROSE]
            elif block.turn in working or last_call.get(block.turn, -1) >= calls_before:
                current.remarks.append(block)
            elif block.turn in submitted or not only_submits:
                current.answer = current.answer or block
                current.answer_text = (current.answer_text + block.text)[:LONGEST_PROSE]
            current.calls_before, current.last_turn = calls_before, block.first_turn
        yield current


def worked(call: Call) -> bool:
    return call.result is not None and not call.failure


def _submits(call: Call) -> bool:
    steps = call.action.steps
    return bool(steps) and steps[0][0] == "echo" and steps[0][-1].endswith(_SUBMITS)


def was_corrected(run: Run, call: Call) -> bool:
    """A later call to the same tool, or of the same sort, worked."""
    kind = call.action.kind
    return any(worked(one) for one in run.after(call) if one.name == call.name or one.action.kind == kind != "unknown")
