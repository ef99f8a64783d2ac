"""Finds the earlier request that each one continues. Every look-up is by digest, so the time is linear."""

from collections import deque
from collections.abc import Hashable, Iterable
from itertools import accumulate, islice, takewhile

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block
from ctxprof.readers.content import fields, messages
from ctxprof.readers.exchanges.exchange import Request

CONVERSATION = "conversation "  # opens the name of a stored conversation
_DISTINCTIVE_REPLY = 80  # characters; two conversations may well share a shorter one
_ENDING = 3  # blocks in a row that tell a conversation whose replies are all short
_SHORTEST_TASK = 16
_LINES_BEFORE_TASK = 3
_SHORTEST_SUMMARY = 200
_SAMPLE = 80
_RECENT_REPLIES = 4


class Lineage:
    def __init__(self) -> None:
        self._by_name: dict[str | None, Request] = {}
        self._answered: dict[int, list[Request]] = {}  # by the digest of the dialogue with the reply
        self._asked: dict[int, dict[Hashable, Request]] = {}  # by the digest without it, and by setup
        self._by_reply: dict[int, Request] = {}
        self._by_ending: dict[tuple[int, ...], Request] = {}  # by the last blocks of the dialogue with the reply
        self._by_scope: dict[Hashable, Request] = {}
        self._by_tools: dict[Hashable, Request] = {}
        self._tasks: dict[str, tuple[Request, int]] = {}
        self._recent: deque[Request] = deque(maxlen=_RECENT_REPLIES)
        self._seen: set[Hashable] = set()

    def link(self, request: Request) -> bool:
        """Set the request's parent or caller. False if the log has had this call already."""
        turn = request.turn
        named = self._by_name.get(request.follows) if request.follows else None
        trail = [key for message in request.messages for key in message.trail]
        digests = list(accumulate(trail, _extend, initial=named.tip if named else hash(request.follows or "")))
        identity = (turn.id, turn.started, request.follows, hash(tuple(trail)))
        fetched_again = turn.id in self._by_name and not request.messages and not request.scope
        if turn.id and (identity in self._seen or fetched_again):
            return False
        self._seen.add(identity)
        if named:
            _inherit(request, named)
        parent = (
            named or self._continued(request, trail, digests) or self._same_scope(request, digests[-1], bool(trail))
        )
        request.parent = parent or self._compacted(request)
        if request.parent:
            request.parent.children.append(request)
        else:
            tasks = (self._tasks.pop(task, None) for text in _user_texts(request) for task in _endings(text))
            request.caller = next(filter(None, tasks), None)
        self._remember(request, digests[-1], trail)
        return True

    def _continued(self, request: Request, trail: list[int], digests: list[int]) -> Request | None:
        """The request that accounts for most of the dialogue. Its reply identifies it even in a rewritten history."""
        for length in range(len(trail), 0, -1):
            if same := self._answered.get(digests[length]):
                return _take(same, request)
            if found := self._by_reply.get(trail[length - 1]):
                return found
            ending = self._by_ending.get(tuple(trail[max(length - _ENDING, 0) : length]))
            if ending and not ending.children:
                return ending
            asked = self._asked.get(digests[length])
            if asked and (found := _asked_before(asked, request, len(trail) - length)):
                return found
        return None

    def _same_scope(self, request: Request, digest: int, has_dialogue: bool) -> Request | None:
        """Some tracers log no messages, or only the opening one however long the history grows."""
        earlier = self._by_scope.get((request.scope, digest)) if request.scope else None
        return earlier if earlier and (not has_dialogue or request.size > earlier.size) else None

    def _compacted(self, request: Request) -> Request | None:
        """The conversation with the same tools, if this request starts afresh from a summary of it."""
        earlier = self._by_tools.get(_tool_set(request))
        if not earlier:
            return None
        marked = any(block.kind is Kind.SUMMARY for message in request.messages for block in message.blocks)
        if not marked and (not earlier.parent or request.size >= earlier.size):
            return None
        texts = [block.text for message in request.messages for block in message.blocks]
        for one in self._recent:
            sample = _summary_sample(one) if earlier in (one, one.parent) or _is_errand(one) else ""
            if sample and any(sample in text for text in texts):
                one.summarises = True
                return earlier
        return earlier if marked else None

    def _remember(self, request: Request, digest: int, trail: list[int]) -> None:
        request.tip = digest
        self._by_scope[request.scope, digest] = request
        asked = self._asked.setdefault(digest, {})
        asked.pop(request.setup, None)  # so that the latest comes last
        asked[request.setup] = request
        for message in request.output:
            for key in message.trail:
                request.tip = _extend(request.tip, key)
            for key, block in zip(message.keys, message.blocks, strict=True):
                if _is_distinctive(block):
                    self._by_reply[key] = request
                if block.call and block.segment == "tool_call":
                    self._remember_tasks(request, key, block.call.arguments.values())
        ending = (*trail[-_ENDING:], *(key for message in request.output for key in message.trail))[-_ENDING:]
        if len(ending) == _ENDING and len(trail) >= _ENDING and request.tip != digest:
            self._by_ending[ending] = request
        if request.tip != digest:
            self._answered.setdefault(request.tip, []).append(request)
        # A response has one name for good; a stored conversation's name moves on to its latest request.
        self._by_name[request.turn.id] = request
        if request.follows and request.follows.startswith(CONVERSATION):
            self._by_name[request.follows] = request
        if not request.aside:
            self._by_tools[_tool_set(request)] = request
        self._recent.append(request)

    def _remember_tasks(self, request: Request, key: int, arguments: Iterable[object]) -> None:
        """A conversation that opens with a call's argument is its subagent, unless the user wrote that text."""
        texts = {text for value in arguments if len(text := fields.text(value).strip()) >= _SHORTEST_TASK}
        if texts:
            self._tasks.update(dict.fromkeys(texts.difference(_user_texts(request)), (request, key)))


def _extend(digest: int, key: int) -> int:
    return hash((digest, key))


def _take(same: list[Request], request: Request) -> Request:
    """Equal runs get a continuation each. One with the same tools and system prompt goes before a side call."""
    latest = range(len(same) - 1, max(len(same) - 1 - _RECENT_REPLIES, -1), -1)
    index = next((index for index in latest if same[index].setup == request.setup), -1)
    return same.pop(index) if len(same) > 1 else same[0]


def _asked_before(asked: dict[Hashable, Request], request: Request, added: int) -> Request | None:
    """Of the requests that sent this one's dialogue but for its last `added` blocks, the one that it continues.

    Their replies are unlogged or were not kept. A side call, such as one for a title, may hold the same prompt.
    """
    if found := asked.get(request.setup):
        return found if added or len(found.messages) < len(request.messages) else None  # not a mere repeat
    since_reply = takewhile(lambda message: not messages.is_output(message.body), reversed(request.messages))
    if sum(len(message.trail) for message in since_reply) >= added:
        return None
    return next((one for one in islice(reversed(asked.values()), _RECENT_REPLIES) if _are_alike(one, request)), None)


def _are_alike(one: Request, other: Request) -> bool:
    if one.instructions == other.instructions or (one.tools and one.tools is other.tools):
        return True
    return one.turn.model == other.turn.model and bool(one.tools) == bool(other.tools)


def _is_errand(request: Request) -> bool:
    return not request.parent and not request.children and not request.tools and not request.caller


def _inherit(request: Request, earlier: Request) -> None:
    request.is_delta = True
    request.leading = earlier.leading
    if request.inherits_prefix:
        request.system = request.system or earlier.system
        request.tools = request.tools or earlier.tools


def _is_distinctive(block: Block) -> bool:
    if block.segment == "assistant":
        return len(block.text) >= _DISTINCTIVE_REPLY
    return block.segment == "tool_call" or block.kind is Kind.SUMMARY


def _user_texts(request: Request) -> list[str]:
    return [block.text.strip() for one in request.messages for block in one.blocks if block.segment == "user"]


def _endings(text: str) -> list[str]:
    """A harness may put a few lines of its own before a subagent's task."""
    return [text.split("\n", count)[-1].strip() for count in range(_LINES_BEFORE_TASK + 1)]


def _tool_set(request: Request) -> Hashable:
    """What stays the same through a compaction."""
    return id(request.tools) if request.tools else request.instructions


def _summary_sample(request: Request) -> str:
    """A piece from the end of the reply, clear of the tags that a client strips from a summary."""
    text = "".join([block.text for one in request.output for block in one.blocks if block.segment == "assistant"])
    return text[-2 * _SAMPLE : -_SAMPLE] if len(text) >= _SHORTEST_SUMMARY else ""
