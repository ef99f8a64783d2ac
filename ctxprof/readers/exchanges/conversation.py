"""Builds one thread from its requests. What a request shares with the one before stays the same block."""

from collections import deque
from collections.abc import Callable, Hashable
from itertools import chain, takewhile

from ctxprof.model.session import STILL_THERE, Block, Call, Place, Thread
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import messages
from ctxprof.readers.exchanges import edits
from ctxprof.readers.exchanges.exchange import Request
from ctxprof.readers.exchanges.pool import Message
from ctxprof.readers.exchanges.prefix import Prefix

_OUTPUT = ("assistant", "thinking", "tool_call")
_NOTABLE_SHARE = 0.05  # of the history; less is a reminder that moved, not a compaction


class Conversation:
    def __init__(self, label: str, parent: Thread | None, inherited: list[Message]) -> None:
        """`inherited` is the history that the server holds for a first request that sends only its news."""
        self.builder = ThreadBuilder("", parent=parent, name=label)
        self.prefix = Prefix(self.builder)
        self.calls_made: dict[int, Call] = {}  # by key
        self._history = inherited
        self._keys: list[int] = []  # of the blocks in the window, and then those of the last reply
        self._blocks: list[Block] = []
        self._sent = 0  # how many of them the last request sent
        self._last: Request | None = None
        self._first_results: dict[Call, Block] = {}
        self._left: dict[Hashable, Call] = {}  # calls that the current request no longer spells as before

    def add(self, request: Request) -> None:
        turn, last, output = request.turn, self._last, request.output
        cause = self.prefix.update(request)
        if output and output[0].restarts:  # the server summarised the history before it answered
            rewritten = self._replace(request, output[:1], lambda _: turn.at)
            output = output[1:]
        elif request.is_delta and last and not request.edits and not last.edits:
            rewritten = False
            self._admit(request, self._append(request.messages, request.place_of))
            self.prefix.load_deferred(request, _references(last.output + request.messages), whole_history=False)
        else:
            held = len(self._history) if request.is_delta else 0
            history = self._history[:held] + request.messages
            cut = next((index for index in range(len(history) - 1, 0, -1) if history[index].restarts), 0)
            first = cut - held
            rewritten = self._replace(
                request,
                history[cut:],
                lambda index: request.place_of(first + index) if first + index >= 0 else request.at,
            )
        if last and turn.model and last.turn.model and turn.model != last.turn.model:
            cause = "model_changed"
        turn.cache_cause = turn.cache_cause or cause or ("history_changed" if rewritten else None)
        self._sent, self._last = len(self._keys), request
        self._left.clear()
        made = self._append(output, lambda index: _output_place(request, index))
        self.calls_made |= {
            key: block.call for key, block in zip(self._keys[self._sent :], made, strict=True) if block.call
        }
        self.builder.request(turn, made)

    def _append(self, news: list[Message], place: Callable[[int], Place]) -> list[Block]:
        blocks = [block for index, message in enumerate(news) for block in self._decode(message, place(index), [])]
        self._history += news
        self._keys += chain.from_iterable(message.keys for message in news)
        self._blocks += blocks
        return blocks

    def _replace(self, request: Request, history: list[Message], place: Callable[[int], Place]) -> bool:
        """Make `history` the window. True if it does not begin with all that the last request sent."""
        keys = list(chain.from_iterable(message.keys for message in history))
        cleared = edits.cleared_positions(history, request.edits)
        for position in cleared:
            keys[position] = ~keys[position]
        rewritten = keys[: self._sent] != self._keys[: self._sent]
        kept = self._keep(keys, request.at)
        blocks: list[Block] = []
        arrived: list[Block] = []
        for index, message in enumerate(history):
            start = len(blocks)
            known = kept[start : start + len(message.keys)]
            if None not in known:
                blocks += known  # type: ignore[arg-type]
                continue
            for old, new in zip(known, self._decode(message, place(index), known), strict=True):
                if not old:
                    arrived.append(new)
                    if len(blocks) in cleared:
                        new.text, new.images, new.opaque = "", (), 0
                blocks.append(old or new)
        _mark_reworded(self._blocks[self._sent :], arrived)
        self._admit(request, arrived)
        self._history, self._keys, self._blocks = history, keys, blocks
        self.prefix.load_deferred(request, _references(history), whole_history=True)
        return rewritten

    def _keep(self, keys: list[int], at: Place) -> list[Block | None]:
        """The block that is already there for each key. The other blocks leave the window."""
        if keys[: len(self._keys)] == self._keys:
            return [*self._blocks, *[None] * (len(keys) - len(self._keys))]
        waiting: dict[int, deque[Block]] = {}
        for key, block in zip(self._keys, self._blocks, strict=True):
            waiting.setdefault(key, deque()).append(block)
        kept = [same.popleft() if (same := waiting.get(key)) else None for key in keys]
        leaving = set(chain.from_iterable(waiting.values()))
        self.builder.drop(leaving)
        for block in self._blocks:
            if block.call and block.segment == "tool_call" and block in leaving:
                self._left |= dict.fromkeys(_spellings(block.call), block.call)
        self._note_compaction(self._blocks[: self._sent], leaving, at)
        return kept

    def _note_compaction(self, sent: list[Block], leaving: set[Block], at: Place) -> None:
        gone = [block for block in sent if block in leaving]
        if not gone:
            return
        if all(block.segment == "thinking" for block in gone):
            self.builder.note("thinking", at)
        elif _weight(gone) >= _NOTABLE_SHARE * _weight(sent):
            work = [block for block in sent if block.segment in _OUTPUT or block.call] or sent
            self.builder.note("full" if leaving.issuperset(work) else "partial", at)

    def _decode(self, message: Message, at: Place, known: list[Block | None]) -> list[Block]:
        """A call or a result that is sent again in another form still belongs to the call as first logged."""
        calls = self.builder.calls
        blocks = messages.message_blocks(message.body, at, calls)
        self.prefix.mark_own_tools(blocks)
        originals: dict[Call, Call] = {}
        for index, block in enumerate(blocks):
            if not (call := block.call):
                continue
            old = known[index] if known else None
            if block.segment == "tool_call":
                matches = (self._left.get(spelling) for spelling in _spellings(call))
                if original := old.call if old else next(filter(None, matches), None):
                    calls[call.id] = block.call = originals[call] = original
                    block.copied = True
            else:
                call = block.call = originals.get(call, call)
                call.result = self._first_results.setdefault(call, old or block)
                block.copied = call.result is not block
        return blocks

    def _admit(self, request: Request, arrived: list[Block]) -> None:
        """Where the log lacks a reply, the next request shows what it was."""
        last, reply = self._last, []
        if last and not last.output:
            reply = list(takewhile(lambda block: block.segment in _OUTPUT and not block.copied, arrived))
            self.builder.add_output(len(self.builder.thread.turns) - 1, reply, last.turn.ended)
        self.builder.add(arrived[len(reply) :], request.turn.started)


def _mark_reworded(reply: list[Block], arrived: list[Block]) -> None:
    """A client may edit the reply before it sends it back, if only to close a tag. That is no second reply."""
    for segment in ("assistant", "thinking"):
        replaced = sum(block.segment == segment and block.end != STILL_THERE for block in reply)
        for block in [block for block in arrived if block.segment == segment][:replaced]:
            block.copied = True


def _spellings(call: Call) -> tuple[Hashable, Hashable]:
    """Clients shorten a call's arguments, or give it a new id."""
    return (call.name, call.id), (call.name, repr(call.arguments))


def _weight(blocks: list[Block]) -> int:
    return sum(len(block.text) + block.opaque + 4_000 * len(block.images) for block in blocks)


def _references(history: list[Message]) -> list[str]:
    return [name for message in history for name in message.references]


def _output_place(request: Request, index: int) -> Place:
    at = request.turn.at
    return at._replace(field=f"{at.field}.output[{index}]") if request.list_field == "input" else at
