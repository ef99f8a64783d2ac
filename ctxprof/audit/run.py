"""One thread as the rules see it. What only some rules need is worked out when first asked for."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ctxprof.actions.arguments import strings
from ctxprof.actions.vocabulary import HANDS_BACK
from ctxprof.audit.evidence.sources import Sources
from ctxprof.audit.text import LONGEST_PROSE
from ctxprof.model.session import Block, Call, Failure, Session, Thread, ToolDefinition

CHANGING = ("write", "edit", "change")
LOOKING = ("read", "search", "list", "fetch", "poll")
_READING = ("read", "fetch", "unknown", "delegate")
NEARBY = 60  # calls within which a retry, or the call behind a claim, is looked for


@dataclass(slots=True, eq=False)
class Exchange:
    """From a user's message to the point where the agent hands back."""

    prompts: list[Block]  # the latest ones, where the agent went on without being asked again
    calls: list[Call] = field(default_factory=list)
    remarks: list[Block] = field(default_factory=list)  # what the agent said while it worked
    answer: Block | None = None  # the first block of its last message
    answer_text: str = ""
    last_turn: int = 0
    calls_before: int = 0  # in the whole thread, when the exchange ended

    @property
    def task(self) -> str:
        return "\n".join(block.text[:LONGEST_PROSE] for block in self.prompts[-3:])


class Run:
    def __init__(self, session: Session, thread: Thread) -> None:
        self.session = session
        self.thread = thread
        # Inherited calls too: they are evidence, though never blamed.
        self.history = [call for call in thread.calls if call.name not in HANDS_BACK]
        self.calls = [call for call in self.history if call.turn is not None]
        # A command that outlives its call ends in a later poll.
        self._last_polls = {call.action.follows: call for call in thread.calls if call.action.follows and call.result}
        self.failures = {call: call.failure for call in self.history if call.failure}

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.thread)

    @cached_property
    def tools(self) -> dict[str, ToolDefinition]:
        return {block.definition.name: block.definition for block in self.thread.blocks if block.definition}

    @cached_property
    def tool_names(self) -> set[str]:
        """Those on offer as far as the file says, and those that were called with success."""
        return {
            *self.tools,
            *(self.thread.tool_names or ()),
            *(call.name for call in self.history if self.worked(call)),
        }

    @cached_property
    def position(self) -> dict[Call, int]:
        return {call: index for index, call in enumerate(self.history)}

    @cached_property
    def exchanges(self) -> list[Exchange]:
        return list(_exchanges(self.thread, self.position))

    @cached_property
    def answers(self) -> list[tuple[Exchange, Block]]:
        return [(exchange, exchange.answer) for exchange in self.exchanges if exchange.answer]

    def answers_from(self, turn: int) -> list[tuple[Exchange, Block]]:
        """The first answer at or after a turn, if there is one."""
        index = bisect_left(self.answers, turn, key=lambda pair: pair[0].last_turn)
        return self.answers[index : index + 1]

    def ending(self, call: Call) -> Call:
        """The call whose result says how this one ended."""
        return self._last_polls.get(call, call)

    def worked(self, call: Call) -> bool:
        return call.result is not None and call not in self.failures

    def mistakes(self) -> Iterator[tuple[Call, Failure]]:
        """The thread's own failed calls, but for those that the user or the harness called off."""
        return ((call, why) for call, why in self.failures.items() if call.turn is not None and why.cause != "declined")

    def is_in(self, exchange: Exchange, call: Call) -> bool:
        return 0 < exchange.calls_before - self.position[call] <= len(exchange.calls)

    def after(self, call: Call) -> list[Call]:
        start = self.position[call] + 1
        return self.history[start : start + NEARBY]

    def opened(self, exchange: Exchange) -> list[Call]:
        """One call for each source that had been read by the end of the exchange. A list of hits is not a source."""
        recent = self.history[max(0, exchange.calls_before - 5 * NEARBY) : exchange.calls_before]
        reading = (call for call in recent if call.action.kind in _READING and self.worked(call))
        return list({call.action.key or call.id: call for call in reading}.values())


def _exchanges(thread: Thread, position: dict[Call, int]) -> Iterator[Exchange]:
    # A turn that calls a tool goes on, unless the vendor ran the tool and the result is part of the same turn.
    working = {call.turn for call in position if not (call.result and call.result.turn == call.turn)}
    last_call = {call.turn: index for call, index in position.items()}
    current, asked, calls_before = Exchange([]), False, 0
    for block in thread.blocks:
        if block.copied or block.segment not in ("user", "assistant", "tool_call"):
            continue
        if current.answer and block.turn != current.answer.turn:
            yield current
            current, asked = Exchange(current.prompts), False
        call = block.call
        if block.segment == "user":
            current.prompts, asked = current.prompts if asked else [], True
            current.prompts.append(block)
        elif call and call in position:
            calls_before = position[call] + 1
            current.calls += [call] if block.turn is not None else []
        elif block.turn is None:
            continue
        elif call:
            current.answer, current.answer_text = block, max(strings(call), key=len, default="")[:LONGEST_PROSE]
        elif block.turn in working or last_call.get(block.turn, -1) >= calls_before:
            current.remarks.append(block)
        else:
            current.answer = current.answer or block
            current.answer_text = (current.answer_text + block.text)[:LONGEST_PROSE]
        current.calls_before, current.last_turn = calls_before, block.first_turn
    yield current
