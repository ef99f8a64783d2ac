"""Finds the blocks, turns and threads that a user names."""

import re

from ctxprof.errors import CtxprofError
from ctxprof.model.session import Block, Call, Session, Thread

_NUMBERED = re.compile(r"(?:(.+)\.)?(turn|line|message):?(\d{1,9})")


def find_thread(session: Session, name: str | None) -> Thread:
    if name is None:
        return session.threads[0]
    if thread := _thread_named(session, name):
        return thread
    raise CtxprofError(f"no thread {name!r}; this session has t1 to t{len(session.threads)}")


def find_turn(session: Session, thread_name: str | None, number: int) -> tuple[Thread, int]:
    """The thread, and the index of its turn with that number."""
    thread = find_thread(session, thread_name)
    if not 1 <= number <= len(thread.turns):
        raise CtxprofError(f"no turn {number}; thread {thread.id} has turns 1 to {len(thread.turns)}")
    return thread, number - 1


def find_blocks(session: Session, where: str) -> list[Block]:
    found = _find_blocks(session, where)
    if not found:
        raise CtxprofError(f"nothing at {where!r}; name a block (b17), turn:N, line:N, message:N or a thread (t2)")
    return found


def _find_blocks(session: Session, where: str) -> list[Block]:
    blocks = [block for thread in session.threads for block in thread.blocks]
    if named := next((block for block in blocks if block.ref == where.removeprefix("t1.")), None):
        delegates = named.call and named.segment == "tool_call" and named.call.action.kind == "delegate"
        return _whole_call(named.call) if named.call and delegates else [named]
    if numbered := _NUMBERED.fullmatch(where):
        return _at_number(session, blocks, numbered[1], numbered[2], int(numbered[3]))
    if whole := _thread_named(session, where):
        return whole.blocks
    return next((_whole_call(block.call) for block in blocks if block.call and block.call.id == where), [])


def _at_number(session: Session, blocks: list[Block], thread_name: str | None, unit: str, number: int) -> list[Block]:
    """What a turn, a line or a message holds."""
    if unit == "turn":
        thread, turn = find_turn(session, thread_name, number)
        return [one for one in thread.blocks if one.first_turn == turn]
    file = find_thread(session, thread_name).turns[0].at.file
    logged = [block for block in blocks if block.at.file == file and block.segment != "unlogged"]
    return [block for block in logged if getattr(block.at, unit) == number]


def _thread_named(session: Session, name: str) -> Thread | None:
    return next((one for number, one in enumerate(session.threads, 1) if name in (one.id, f"t{number}")), None)


def _whole_call(call: Call) -> list[Block]:
    run = call.delegation
    inside = run.thread.blocks if run and run.thread else []
    blocks = [call.block, *inside, call.result, run.answer_block if run else None]
    return [block for block in dict.fromkeys(blocks) if block]
