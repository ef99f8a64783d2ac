"""Synthetic sessions that are already sized, so that these tests depend on no reader and no token counter."""

from hypothesis import strategies as st

from ctxprof.actions.prompts import prompts_of
from ctxprof.advice import Case, advise
from ctxprof.cost import Requests, block_costs, find_cache_misses, price_session
from ctxprof.model.options import Options, Price
from ctxprof.model.session import Action, Block, Call, Compaction, Place, Session, Thread, Turn, Usage
from ctxprof.timing import split_time

AT = Place("synthetic")
START = 1_780_000_000.0
READ, WRITE, WRITE_1H, FRESH, OUTPUT = 1e-6, 12e-6, 20e-6, 10e-6, 50e-6
FIXED = Options(prices={"*": Price(input=10, output=50, cache_read=1, cache_write=12, cache_write_1h=20)})
OPEN = 1 << 30


class Run:
    """A thread, told in order. Unless a request says otherwise, it reads the prompt before it and writes the rest."""

    def __init__(self, prefix=10_000, *, model="test-model", lifetime="5m", parent=None):
        self.thread = Thread(
            "main" if parent is None else "sub", "subagent" if parent else "main", parent and parent.thread
        )
        self.model, self.lifetime, self.now = model, lifetime, START
        self.prefix = self.add("unlogged", prefix, "hidden prefix", pinned=True)

    def add(self, segment, tokens, label="", **fields):
        block = Block(segment, "", AT, name=label, tokens=tokens, start=len(self.thread.turns), end=OPEN, **fields)
        block.ref, block.time = f"b{len(self.thread.blocks)}", self.now
        self.thread.blocks.append(block)
        return block

    def result(self, tokens, tool="Read", kind="read", target="", command=None):
        call = Call("id", tool, {}, action=Action(kind, target, (target,) if kind == "read" else (), command))
        self.thread.calls.append(call)
        call.result = self.add("tool_result", tokens, tool, call=call)
        return call.result

    def drop(self, *blocks, mark=None):
        for block in blocks:
            block.end = len(self.thread.turns)
        if mark:
            self.thread.compactions.append(Compaction(len(self.thread.turns), mark, AT))

    def request(self, *, read=None, after=10, output=0, model=None, **fields):
        turns = self.thread.turns
        size = sum(block.tokens for block in self.thread.blocks if block.end > len(turns))
        if read is None:
            read = min(turns[-1].input_tokens, size) if turns and self.lifetime else 0
        written = size - read if self.lifetime in ("5m", "1h", "unlogged") else 0
        long = {"5m": 0, "1h": written}.get(self.lifetime)
        self.now += after
        usage = Usage(size - read - written, read, written, output, long)
        turn = Turn(None, model or self.model, AT, usage, started=self.now, ended=self.now + 1, **fields)
        turn.input_tokens, turn.output_tokens = size, output
        turns.append(turn)
        return turn

    def work(self, turns, tokens=100):
        for _ in range(turns):
            self.add("assistant", tokens, "reply")
            self.request()
        return self

    def session(self, *others, agent=None):
        threads = [run.thread for run in (self, *others)]
        for thread in threads:
            thread.blocks.sort(key=lambda block: not block.pinned)
            for block in thread.blocks:
                block.end = min(block.end, len(thread.turns))
            thread.prompts = prompts_of(thread)
        return Session("synthetic", agent=agent, threads=threads)


def bill_for(session, options):
    return price_session(Requests(session, options))


def costs_for(session, options, **span):
    return block_costs(Requests(session, options), **span)


def advice_for(session, waste=(), options=FIXED):
    bill = bill_for(session, options)
    misses = find_cache_misses(session, options)
    return advise(Case(Requests(session, options), list(waste), bill, misses, split_time(session)))


@st.composite
def threads(draw):
    """Any blocks with any spans, and any split of each window into read, written and fresh."""
    count = draw(st.integers(1, 9))
    thread = Thread(
        "any", blocks=[Block("unlogged", "", AT, pinned=True, end=count, tokens=draw(st.integers(1, 60_000)))]
    )
    for start in sorted(draw(st.lists(st.integers(0, count), max_size=14))):
        segment = draw(st.sampled_from(["user", "assistant", "tool_result", "system"]))
        block = Block(segment, "", AT, name="x", start=start, end=draw(st.sampled_from([count, *range(start, count)])))
        block.tokens = draw(st.integers(0, 50_000))
        block.turn = start - 1 if segment == "assistant" and start else None
        thread.blocks.append(block)
    now = START
    for index in range(count):
        size = sum(block.tokens for block in live(thread, index))
        read, cached = sorted(draw(st.integers(0, size) | st.sampled_from([0, size])) for _ in range(2))
        long = draw(st.sampled_from([None, 0, (cached - read) // 2, cached - read]))
        usage = Usage(size - cached, read, cached - read, draw(st.integers(0, 2_000)), long)
        now += draw(st.sampled_from([5, 400, 4_000]))
        turn = Turn(None, "test-model", AT, usage, started=now, input_tokens=size, output_tokens=usage.output)
        thread.turns.append(turn)
    return thread


def sessions():
    return st.lists(threads(), min_size=1, max_size=3).map(lambda drawn: Session("synthetic", threads=drawn))


def live(thread, turn):
    return [block for block in thread.blocks if block.start <= turn < block.end]


def write_rate(usage):
    long = usage.cache_write_1h or 0
    return (long * WRITE_1H + (usage.cache_write - long) * WRITE) / usage.cache_write if usage.cache_write else WRITE


def parts(thread, index):
    """The slow and plain way: each block of a turn, with its tokens that are read, written and fresh."""
    usage, offset = thread.turns[index].usage, 0
    for block in live(thread, index):
        read = min(max(usage.cache_read - offset, 0), block.tokens)
        cached = min(max(usage.cache_read + usage.cache_write - offset, 0), block.tokens)
        yield block, read, cached - read, block.tokens - cached
        offset += block.tokens
