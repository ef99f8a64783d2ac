"""Which prompt set off each turn, and which brought in each block."""

from bisect import bisect_right

from ctxprof.model.runs import conversations
from ctxprof.model.session import Block, Prompt, Session, Thread


class Causes:
    def __init__(self, session: Session) -> None:
        self.leads: dict[Prompt, Thread] = {}  # a person's prompts, in order
        self.by_turn: dict[Thread, list[Prompt]] = {}
        self._launches = {
            child: (thread, call.turn)
            for thread in session.threads
            for call in thread.calls
            if call.delegation and call.turn is not None
            for child in call.delegation.threads
        }
        for lead, *others in conversations(session):
            self.leads |= dict.fromkeys(lead.prompts, lead)
            self.by_turn[lead] = [prompt for prompt in lead.prompts for _ in range(prompt.start, prompt.end)]
            begun = [(time, prompt) for prompt in lead.prompts if (time := _time(lead, prompt))]
            for thread in others:
                self.by_turn[thread] = self._follow(thread, lead, begun)

    def _follow(self, thread: Thread, lead: Thread, begun: list[tuple[float, Prompt]]) -> list[Prompt]:
        """A thread belongs to the prompt of the call that started it. Else, and for later briefs, time decides."""
        parent, turn = self._launches.get(thread, (thread, 0))
        launcher = self.by_turn[parent][turn] if parent in self.by_turn else None
        cause, found = launcher or lead.prompts[-1], list[Prompt]()
        for brief in thread.prompts:
            if (found or not launcher) and begun and (time := _time(thread, brief)):
                cause = begun[max(bisect_right(begun, time, key=lambda pair: pair[0]) - 1, 0)][1]
            found += [cause] * (brief.end - brief.start)
        return found

    def of_block(self, block: Block, thread: Thread) -> Prompt | None:
        """None for what a conversation holds before a word is typed."""
        by_turn = self.by_turn[thread]
        is_there_at_first = block.start == 0 and block.segment != "user"
        if (block.pinned or is_there_at_first) and self.leads[by_turn[0]] is thread:
            return None
        turn = block.first_turn
        # A result is first sent with the next request, which may already answer another prompt.
        if block.call and (called := block.call.turn) is not None and called < turn:
            turn = called
        return by_turn[turn if turn < len(by_turn) else -1]


def _time(thread: Thread, prompt: Prompt) -> float | None:
    turn = thread.turns[prompt.start]
    return turn.started or turn.ended
