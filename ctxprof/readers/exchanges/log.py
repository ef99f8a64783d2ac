"""Collects exchanges, and makes threads of them once all are known."""

from collections import Counter
from itertools import dropwhile, takewhile

from ctxprof.model.kinds import ThreadKind
from ctxprof.model.prose import Prose
from ctxprof.model.session import Call, Delegation, Diagnostic, Gap, Place, Session, Thread
from ctxprof.model.vendors import is_claude
from ctxprof.readers.content import fields, messages
from ctxprof.readers.content.dialects import bodies
from ctxprof.readers.exchanges import edits, failures, terms
from ctxprof.readers.exchanges.conversation import Conversation
from ctxprof.readers.exchanges.exchange import ApiExchange, Request
from ctxprof.readers.exchanges.lineage import CONVERSATION, Lineage
from ctxprof.readers.exchanges.pool import Message, Pool
from ctxprof.readers.files.source import Json

_BILLING_LINE = "x-anthropic-billing-header:"
_MAX_INHERITED_MESSAGES = 200_000  # each fork of a history that the server holds copies it, which is quadratic


class Log:
    def __init__(self, file: str) -> None:
        self.session = Session(file)
        self._pool = Pool()
        self._requests: list[Request] = []
        self._warm_ups: dict[str | None, Json] = {}
        self._failures: list[failures.FailedRequest] = []
        self._inherited = 0

    def add(self, exchange: ApiExchange) -> None:
        pool, turn, body = self._pool, exchange.turn, bodies.request(exchange.request)
        if self._warm_ups and (before := self._warm_ups.get(fields.text(body.get("previous_response_id")))):
            sent = messages.request_messages(before) + messages.request_messages(body)
            body = body | {"input": sent, "previous_response_id": before.get("previous_response_id")}
        if body.get("generate") is False and not turn.billed:  # it only leaves its input with the server
            self._warm_ups[turn.id] = body
            return
        turn.model = turn.model or fields.name(body.get("model"))
        terms.apply(body, turn)
        if turn.reply:  # a Responses object repeats these two
            turn.reply |= {key: pool.share(turn.reply[key]) for key in ("tools", "instructions") if key in turn.reply}
        follows = _history_on_server(body)
        history = pool.history(body)
        leading = [] if follows else list(takewhile(_is_system, history))
        request = Request(
            turn,
            exchange.at,
            exchange.label,
            exchange.aside,
            exchange.scope,
            system=pool.share(_system_fields(body, turn.model)),
            tools=pool.share({key: body[key] for key in ("tools", "functions") if body.get(key)}),
            leading=leading,
            messages=history[len(leading) :],
            list_field=next((key for key in ("input", "contents") if key in body), "messages"),
            output=[pool.message(piece) for one in exchange.output for piece in _summary_apart(one)],
            follows=follows,
            inherits_prefix="thread" in body,
            edits=edits.applied(body, turn.reply or {}),
        )
        self._requests.append(request)
        if not turn.billed and bodies.has_prefix_on_server(body):
            self.session.gaps.append(Gap("content", exchange.at))

    def fail(self, request: Json, error: str, at: Place) -> None:
        """A request that was not answered. `error` is what came in place of an answer, if anything did."""
        history = self._pool.history(request)
        self._failures.append(failures.FailedRequest(at, list(dropwhile(_is_system, history)), error))

    def finish(self) -> Session:
        if all(request.turn.started for request in self._requests):
            self._requests.sort(key=lambda request: request.turn.started or 0)
        lineage = Lineage()
        requests = [request for request in self._requests if lineage.link(request)]
        self.session.gaps += failures.gaps(self._failures, [request.messages for request in requests])
        _forget_shared_ids(requests)
        conversations = self._split(requests)
        sizes = dict.fromkeys(conversations.values(), 0)
        for request, conversation in conversations.items():
            sizes[conversation] += request.size
        for conversation in sizes:
            conversation.builder.finish()
        for request, conversation in conversations.items():
            if request.caller:
                caller, key = request.caller
                _delegate(conversations[caller].calls_made[key], conversation.builder.thread)
        if sizes:
            self._list_threads(conversations, sizes)
        return self.session

    def _list_threads(self, conversations: dict[Request, Conversation], sizes: dict[Conversation, int]) -> None:
        """The main one first, and the others with their kinds."""
        roots = [one for one in sizes if not one.builder.thread.parent]
        firsts = {conversation: request for request, conversation in reversed(conversations.items())}
        main = max(roots, key=lambda one: (*_standing(firsts[one], one.builder.thread), sizes[one]))
        self.session.agent = main.prefix.agent.name if main.prefix.agent else None
        self.session.threads = [one.builder.thread for one in sorted(sizes, key=lambda one: one is not main)]
        for conversation, first in firsts.items():
            if conversation is not main:
                thread = conversation.builder.thread
                thread.kind = _kind(thread, first, main.builder.thread, firsts[main])
        for number, thread in enumerate(self.session.threads, 1):
            thread.id = f"thread-{number}" if number > 1 else "main"

    def _split(self, requests: list[Request]) -> dict[Request, Conversation]:
        """Where several requests continue one, the longest line goes on in its thread, and the others are forks."""
        descendants: dict[Request, int] = {}
        heirs: set[Request | None] = set()
        for request in reversed(requests):
            descendants[request] = 1 + sum(descendants[child] for child in request.children)
            candidates = [child for child in reversed(request.children) if request.aside or not child.aside]
            heirs.add(max(candidates, key=descendants.__getitem__, default=None))
        conversations: dict[Request, Conversation] = {}
        for request in requests:
            origin = request.parent or (request.caller[0] if request.caller else None)
            if origin and request in heirs:
                conversation = conversations[origin]
            else:
                parent = conversations[origin].builder.thread if origin else None
                conversation = Conversation(request.label, parent, self._held_by_server(request))
            conversation.add(request)
            conversations[request] = conversation
        return conversations

    def _held_by_server(self, request: Request) -> list[Message]:
        parts, earlier = [], request
        while earlier.is_delta and earlier.parent and self._inherited < _MAX_INHERITED_MESSAGES:
            earlier = earlier.parent
            parts.append(earlier.messages + earlier.output)
            self._inherited += len(parts[-1]) + 1
        missing = earlier.is_delta or (earlier.follows and not earlier.follows.startswith(CONVERSATION))
        if missing and not request.turn.billed:
            self.session.gaps.append(Gap("content", request.at))
        if missing and not self.session.diagnostics:
            text = "a request continues history that was not read from this log; that part is unlogged"
            self.session.diagnostics.append(Diagnostic("missing-history", text, request.at))
        return [message for part in reversed(parts) for message in part]


def _history_on_server(body: Json) -> str | None:
    stored = body.get("conversation")
    if conversation := fields.name(fields.mapping(stored).get("id") or stored):
        return CONVERSATION + conversation
    return fields.name(
        body.get("previous_response_id") or fields.mapping(body.get("thread")).get("previous_message_id")
    )


def _is_system(message: Message) -> bool:
    return message.body.get("role") in messages.SYSTEM_ROLES


def _system_fields(body: Json, model: str | None) -> Json:
    """The fields of a body that the server makes the system prompt of."""
    found = {key: body[key] for key in ("system", "instructions") if body.get(key)}
    parts = fields.mappings(body.get("system"))
    # Claude Code opens with a line that differs in every request. Anthropic takes it out; other vendors do not.
    if parts and fields.text(parts[0].get("text")).startswith(_BILLING_LINE) and is_claude(model):
        found["system"] = [{"type": "text", "text": ""}, *parts[1:]]
    if schema := messages.output_schema(body):
        found["output_format"] = {"schema": schema}
    return found


def _summary_apart(message: Json) -> list[Json]:
    parts = fields.mappings(message.get("content"))
    if len(parts) > 1 and parts[0].get("type") == "compaction":
        return [message | {"content": parts[:1]}, message | {"content": parts[1:]}]
    return [message]


def _delegate(call: Call, thread: Thread) -> None:
    prompt = next((block.text for block in reversed(thread.blocks) if block.segment == "user" and not block.start), "")
    description = fields.text(call.arguments.get("description"))
    last = [block for block in thread.blocks if block.turn == len(thread.turns) - 1]
    answer = "\n".join([block.text for block in last if block.segment == "assistant"])
    call.delegation = Delegation(prompt, description, thread, tool_uses=len(thread.calls))
    if answer and not any(block.call for block in last):
        call.delegation.status, call.delegation.answer, call.delegation.answer_block = "completed", answer, call.result
    thread.kind, thread.name, thread.task = "subagent", thread.name or call.name, Prose(description)


def _forget_shared_ids(requests: list[Request]) -> None:
    """Some gateways give every response one id, which must not make them one request to those who count by id."""
    uses = Counter(request.turn.id for request in requests)
    for request in requests:
        if uses[request.turn.id] > 1:
            request.turn.id = None


def _standing(first: Request, thread: Thread) -> tuple[bool, bool, bool]:
    """Before its size, this decides which conversation is the main one."""
    return not first.aside, len(thread.turns) > 1, len(thread.turns) > 1 or bool(first.tools)


def _kind(thread: Thread, first: Request, main: Thread, main_first: Request) -> ThreadKind:
    if thread.is_subagent:
        return thread.kind
    if first.summarises and len(thread.turns) == 1:
        return "compaction"
    another_run = first.instructions == main_first.instructions and bool(first.system or first.leading)
    lone = len(thread.turns) == 1 and (len(main.turns) > 1 or bool(main_first.tools))
    if first.aside or (lone and (thread.parent or not (first.tools or another_run))):
        return "side call"
    return "fork" if thread.parent else "main"
