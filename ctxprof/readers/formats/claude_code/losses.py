"""What a Claude Code session shows of records and calls that are not in its files."""

from collections import Counter

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Delegation, Gap, Place, Session, Thread, Turn
from ctxprof.readers.content import anthropic
from ctxprof.readers.files.source import Json
from ctxprof.readers.losses import answers, cut_short, lost

_LAST_CALLS = ("SubagentHandback", "StructuredOutput")


class Links:
    """Every record that another names as its parent or as the last one must be there."""

    def __init__(self) -> None:
        self.seen: set[str] = set()
        self._named: dict[str, Place] = {}

    def note(self, uuid: object, named: object, at: Place) -> None:
        if type(uuid) is str:
            self.seen.add(uuid)
            if uuid in self._named:
                del self._named[uuid]
        if type(named) is str and named not in self.seen and named:
            self._named.setdefault(named, at)

    def report(self, session: Session) -> None:
        session.diagnostics += lost(
            "a record that another one points to is not in the file", list(self._named.values())
        )


def requests_beyond(result: Json, turns: list[Turn], at: Place, thread: Thread) -> list[Gap]:
    """A stream's `result` sums the input of the main thread's requests since the result before it."""
    sizes = [sum(one.prompt for one in turn.billed) for turn in turns]
    beyond = sum(one.prompt for one in anthropic.response_turn(result, at).billed) - sum(sizes)
    is_a_request = all(sizes) and beyond > min(sizes, default=0) // 2
    return [Gap("calls", at, tokens=beyond, thread=thread)] if is_a_request else []


def unlogged_compactions(threads: list[Thread]) -> list[Gap]:
    """Each compaction took a call that sent the whole window. Few versions log it."""
    logged = Counter(thread.parent for thread in threads if thread.kind == "compaction")
    gaps = []
    for thread in threads:
        made = [one for one in thread.compactions if one.kind == "full" and one.turn]
        made = [one for one in made if not thread.turns[one.turn - 1].compacts]
        for compaction in made[: max(len(made) - logged[thread], 0)]:
            usage = thread.turns[compaction.turn - 1].usage
            size = compaction.automatic_at or (usage.prompt + usage.output if usage else 0)
            gaps.append(Gap("side_calls", compaction.at, tokens=size, thread=thread))
    return gaps


def report_short_subagents(session: Session) -> None:
    """The parent gets a subagent's answer, and mostly its last size. A stream leaves that request out by design."""
    is_stream = session.format == "claude-code-stream"
    for run in (call.delegation for thread in session.threads for call in thread.calls):
        if not (run and run.thread and run.status == "completed" and _ends_early(run.thread, run)):
            continue
        at = run.thread.turns[-1].at
        if is_stream:
            session.gaps.append(Gap("side_calls", at, tokens=run.last_size or 0, thread=run.thread))
        else:
            session.diagnostics += cut_short(at)


def _ends_early(child: Thread, run: Delegation) -> bool:
    last = child.turns[-1] if child.turns else None
    if not last or not last.usage or len(child.turns) - 1 in answers(child):
        return False
    # One that hands its report back ends with a call, whose size may have been logged unfinished.
    if child.calls and child.calls[-1].name in _LAST_CALLS:
        return False
    if run.last_size:
        return last.usage.prompt + last.usage.output < run.last_size
    # One that ran out of turns ends with a call too. Its parent gets its latest words, or a remark in brackets.
    answer = (run.answer or "").strip()
    said = (block.text.strip() for block in child.blocks if block.kind is Kind.REPLY)
    return answer[:1] not in ("", "(", "[") and not any(text and text in answer for text in said)
