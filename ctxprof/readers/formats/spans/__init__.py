"""OpenTelemetry spans of model calls, in the GenAI or the OpenInference convention."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from ctxprof.errors import NotATranscriptError
from ctxprof.model.session import Call, Diagnostic, Place, Session
from ctxprof.readers.content import fields
from ctxprof.readers.exchanges import ApiExchange, Log
from ctxprof.readers.files.source import WRONG_SHAPE, Json, Source, own_fault
from ctxprof.readers.formats.spans import calls, conventions, envelopes, langfuse, parts
from ctxprof.readers.formats.spans.calls import Node
from ctxprof.readers.formats.spans.envelopes import TracedSpan

_NAME = re.compile(r"[\w.:/-]+(?: [\w.:/-]+){0,3}")  # some tracers name a span after its prompt


def matches(head: list[Json]) -> bool:
    spans = (raw for record in head for raw in envelopes.raw_spans(record))
    return any(key.startswith(("attributes", "tags")) for raw in spans for key in raw)


def read(source: Source) -> Session:
    nodes: dict[tuple[str, str], Node] = {}

    def handle(record: Json, at: Place) -> None:
        for raw in envelopes.raw_spans(record):
            with _skipping_if_malformed(source, at):
                span = envelopes.span_of(raw, at)
                nodes[span.trace, span.id] = _node(span, source)

    source.feed(handle)
    ordered = calls.connect(nodes)
    log = Log(source.name)
    made = calls.model_calls(ordered)
    for node in made:
        with _skipping_if_malformed(source, node.span.at):
            log.add(_exchange(node, source))
    for node in ordered:
        if node.kind == "model" and node.span.error and not node.turn.usage and not node.owned:
            log.fail(node.request, node.span.error, node.span.at)
    session = log.finish()
    if any(map(langfuse.observations, source.head)):
        session.format = "langfuse"
    if not session.threads:
        raise NotATranscriptError(
            f"{source.name}: none of its {len(nodes):,} spans is a model call with GenAI or OpenInference attributes; "
            "trace the model's client too (see docs/api-logs.md)"
        )
    _time_tools(session, made, [node for node in ordered if node.kind == "tool"])
    return session


@contextmanager
def _skipping_if_malformed(source: Source, at: Place) -> Iterator[None]:
    """One record may hold every span of the file, so a bad span must not cost its record."""
    try:
        yield
    except WRONG_SHAPE as error:
        source.report(Diagnostic("reader_fault", f"{own_fault(error)}; the span is skipped", at, lost=True))


def _node(span: TracedSpan, source: Source) -> Node:
    turn = conventions.turn_of(span)
    kind = conventions.kind_of(span, turn)
    name = (
        span.first("gen_ai.tool.name", "tool.name") if kind == "tool" else span.first("gen_ai.agent.name", "agent.name")
    )
    node = Node(span, kind, fields.text(name) or span.name, turn)
    node.call_id = fields.text(span.first("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id"))
    if kind == "model" or (kind == "agent" and node.turn.usage):
        for attribute in conventions.JSON_CONTENT:
            value = span.attributes.get(attribute)
            if type(value) is str and value.startswith(("[", "{")) and not value.rstrip().endswith(("]", "}")):
                del span.attributes[attribute]
                source.report(Diagnostic("truncated", f"{attribute} is cut short; its content is unlogged", span.at))
        node.request, node.output = conventions.content_of(span)
        if kind == "agent" and not node.request:
            node.request = {"messages": parts.chat_messages(fields.text(span.first("input.value")), "user")}
    span.attributes, span.events = {}, []  # they are most of the file
    return node


def _exchange(node: Node, source: Source) -> ApiExchange:
    turn, agent = node.turn, node if node.kind == "agent" else node.agent
    if node.kind == "agent" and turn.usage and node.owned:
        text = "an agent span sums the usage of calls that have no spans; its spend is known, its window is not"
        source.report(Diagnostic("summed-usage", text, node.span.at))
        turn.passes, turn.usage = [turn.usage], None
        turn.ended = None  # its time is not the model's alone
    label = agent.name if agent and _NAME.fullmatch(agent.name) else ""
    return ApiExchange(
        node.request, node.output, turn, node.span.at, label, scope=(agent or node.span.trace, turn.model)
    )


def _time_tools(session: Session, made: list[Node], tools: list[Node]) -> None:
    """A tool span belongs to the call with its id, or else to the next one of its name in the turn before it."""
    asked: dict[object, list[Call]] = {}
    for thread in session.threads:
        for call in thread.calls:
            if call.turn is not None:
                asked.setdefault(thread.turns[call.turn], []).append(call)
    waiting: dict[tuple[object, str], deque[Call]] = {}
    by_id: dict[tuple[str, str], Call] = {}
    for node in sorted(made + tools, key=lambda node: node.span.started or 0):
        trace = node.span.trace
        if node.kind != "tool":
            fresh: dict[tuple[object, str], deque[Call]] = {}
            for call in asked.get(node.turn, []):
                by_id[trace, call.id] = call
                fresh.setdefault((node.agent or trace, call.name), deque()).append(call)
            waiting |= fresh
            continue
        queue = waiting.get((node.agent or trace, node.name))
        if found := by_id.get((trace, node.call_id)) or (queue.popleft() if queue else None):
            found.is_error = bool(node.span.error) or found.is_error
            if node.span.started and node.span.ended and node.span.ended >= node.span.started:
                found.seconds = node.span.ended - node.span.started
