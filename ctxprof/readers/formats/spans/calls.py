"""Finds the model calls among spans. A framework and the client under it often trace the same call."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from ctxprof.model.session import Turn
from ctxprof.readers.content import fields, openai
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.spans.conventions import Kind
from ctxprof.readers.formats.spans.envelopes import TracedSpan


@dataclass(slots=True, eq=False)
class Node:
    """A span, with what was read from its attributes."""

    span: TracedSpan
    kind: Kind
    name: str  # of the tool or the agent
    turn: Turn
    call_id: str = ""
    request: Json = field(default_factory=dict)
    output: list[Json] = field(default_factory=list)
    owner: "Node | None" = None  # the nearest model, tool or agent span above it
    agent: "Node | None" = None  # the nearest agent or tool span above it
    owned: "list[Node]" = field(default_factory=list)


def connect(nodes: dict[tuple[str, str], Node]) -> list[Node]:
    """Set who owns whom. Returns the model, tool and agent spans, each before those under it."""
    children: dict[Node | None, list[Node]] = {}
    for node in nodes.values():
        children.setdefault(nodes.get((node.span.trace, node.span.parent)), []).append(node)
    reached: dict[Node, None] = {}
    for root in [*children.get(None, []), *nodes.values()]:  # the second part is for spans whose parents form a loop
        waiting: list[tuple[Node, Node | None]] = [(root, None)]
        while waiting:
            node, owner = waiting.pop()
            if node in reached:
                continue
            reached[node] = None
            if node.kind != "other":
                if owner:
                    node.owner, node.agent = owner, owner.agent if owner.kind == "model" else owner
                    owner.owned.append(node)
                owner = node
            waiting += [(child, owner) for child in reversed(children.get(node, []))]
    return [node for node in reached if node.kind != "other"]


def model_calls(nodes: list[Node]) -> list[Node]:
    """One node a call, in the order of time. An agent span stands in for calls that have no span of their own."""
    calls: list[Node] = []
    under: dict[Node, list[Node]] = {}  # the calls that a model span wraps, or itself
    covered: set[Node | None] = set()  # spans with a call somewhere under them
    for node in reversed(nodes):
        if node.kind == "model":
            inner = [call for child in node.owned for call in under.get(child, [])]
            if len(inner) == 1:
                _absorb(inner[0], node)
            elif not inner and (node.turn.usage or not node.span.error):
                inner = [node]
                calls.append(node)
            under[node] = inner[:2]
        elif node.kind == "agent" and node.turn.usage and node not in covered:
            calls.append(node)
        if node in covered or (calls and calls[-1] is node):
            covered.add(node.owner)
    calls.reverse()
    return _without_twins(sorted(calls, key=lambda node: node.span.started or 0))


def _without_twins(calls: list[Node]) -> list[Node]:
    """Two tracers that know nothing of each other record a call side by side, one span within the other in time."""
    kept: list[Node] = []
    latest: dict[Hashable, Node] = {}
    for node in calls:
        marks = list(_marks(node))
        earlier = next((latest[mark] for mark in marks if mark in latest and _are_twins(latest[mark], node)), None)
        if earlier:
            _absorb(earlier, node)
        else:
            kept.append(node)
            latest |= dict.fromkeys(marks, node)
    return kept


def _marks(node: Node) -> Iterable[Hashable]:
    trace, usage = node.span.trace, node.turn.usage
    if node.turn.id:
        yield node.turn.id
    if usage:
        yield trace, usage.prompt, usage.output
    if history := node.request.get("messages"):
        yield trace, openai.flatten(history[-1].get("content"))[0]


def _are_twins(outer: Node, inner: Node) -> bool:
    one, other = outer.turn, inner.turn
    if one.id and other.id and one.id != other.id:
        return False
    if one.usage and other.usage and one.usage.output != other.usage.output:
        return False
    overlap = min(one.ended or 0, other.ended or 0) - (other.started or 0)
    longest = max((turn.ended or 0) - (turn.started or 0) for turn in (one, other))
    # Parallel calls with the same prompt come from one tracer, and so have one name.
    return outer.span.name != inner.span.name and (bool(one.id and other.id) or overlap >= 0.8 * longest > 0)


def _absorb(node: Node, twin: Node) -> None:
    """Take from the twin whatever it records better."""
    turn, other = node.turn, twin.turn
    for key, value in twin.request.items():
        if _detail(value) > _detail(node.request.get(key)):
            node.request[key] = value
    if _detail(twin.output) > _detail(node.output):
        node.output = twin.output
    if other.usage and (
        not turn.usage or other.usage.fresh < other.usage.prompt >= turn.usage.prompt == turn.usage.fresh
    ):
        turn.usage = other.usage
    if turn.usage and other.usage:
        turn.usage.modifiers = turn.usage.modifiers or other.usage.modifiers
    turn.provider = turn.provider or other.provider
    turn.id, turn.stop_reason = turn.id or other.id, turn.stop_reason or other.stop_reason
    if not turn.model or (other.model or "").startswith(turn.model):  # the dated name is the response's
        turn.model = other.model


def _detail(listed: object) -> tuple[bool, int]:
    """Whether there is any, and how many calls have their ids."""
    members = fields.mappings(listed)
    return bool(members), sum(
        bool(call.get("id")) for one in members for call in fields.mappings(one.get("tool_calls"))
    )
