"""Spans out of OTLP, Tempo and Jaeger exports and flat lists, in one shape."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ctxprof.model.session import Place
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.spans import langfuse

_SPAN_IDS = ("spanId", "span_id", "spanID", "context.span_id")
_TRACE_IDS = ("traceId", "trace_id", "traceID", "context.trace_id")
_PARENT_IDS = ("parentSpanId", "parent_span_id", "parent_id", "parentId")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
_ENDS = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
_NESTING = (
    *("resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans", "instrumentationLibrarySpans"),
    *("spans", "data", "trace", "result"),
)
_HIDDEN = "__REDACTED__"  # OpenInference's value for content that it was told not to record


@dataclass(slots=True, eq=False)
class TracedSpan:
    trace: str
    id: str
    parent: str
    name: str
    at: Place
    started: float | None
    ended: float | None
    error: str  # empty unless it failed
    attributes: Json  # by dotted name
    events: list[tuple[str, Json]]

    def first(self, *names: str) -> Any:
        return first(self.attributes, *names)


def first(values: Json, *names: str) -> Any:
    return next((values[name] for name in names if values.get(name)), None)


def raw_spans(value: Json, depth: int = 5) -> Iterator[Json]:
    if observations := langfuse.observations(value):
        yield from map(langfuse.as_span, observations)
    elif first(_identifiers(value), *_SPAN_IDS):
        yield value
    elif depth:
        for key in _NESTING:
            inner = value.get(key)
            nested = [inner] if type(inner) is dict else fields.mappings(inner)
            for one in nested:
                yield from raw_spans(one, depth - 1)


def _identifiers(raw: Json) -> Json:
    return raw | raw["context"] if type(raw.get("context")) is dict else raw


def span_of(raw: Json, at: Place) -> TracedSpan:
    ids = _identifiers(raw)
    id = fields.as_text(first(ids, *_SPAN_IDS))
    references = fields.mappings(raw.get("references"))
    parent = first(raw, *_PARENT_IDS) or (references[0].get("spanID") if references else None)
    attributes = _attributes(raw.get("attributes") or raw.get("tags"))
    # A table of spans has a column for each attribute.
    attributes |= {
        key.removeprefix("attributes."): value for key, value in raw.items() if key.startswith("attributes.")
    }
    events = [_event(event) for event in fields.mappings(first(raw, "events", "span_events", "logs"))]
    for _, recorded in events:  # the GenAI convention lets an event carry the call's details
        for key, value in recorded.items():
            if key.startswith("gen_ai."):
                attributes.setdefault(key, value)
    started, ended = fields.seconds(first(raw, *_STARTS)), fields.seconds(first(raw, *_ENDS))
    if started and "operationName" in raw and type(raw.get("duration")) is int:
        ended = fields.seconds(started + raw["duration"] / 1e6)
    status = first(fields.mapping(raw.get("status")), "code", "status_code") or raw.get("status_code")
    failed = status == 2 or "ERROR" in fields.text(status).upper() or bool(first(attributes, "error.type", "error"))
    raised = [values.get("exception.message") for _, values in events] + [attributes.get("error.type")]
    return TracedSpan(
        fields.as_text(first(ids, *_TRACE_IDS)),
        id,
        fields.as_text(parent),
        fields.text(first(raw, "name", "operationName")),
        at._replace(field=f"span {id}"),
        started,
        ended,
        fields.as_text([raw.get("status"), raw.get("status_message"), *raised]) if failed else "",
        attributes,
        events,
    )


def _event(event: Json) -> tuple[str, Json]:
    attributes = _attributes(event.get("attributes") or event.get("fields"))
    return fields.text(first(event, "name", "event_name") or first(attributes, "event", "event.name")), attributes


def _attributes(logged: object) -> Json:
    if type(logged) is dict:
        found = flatten(logged)
    else:
        found = {fields.text(pair.get("key")): _any_value(pair.get("value")) for pair in fields.mappings(logged)}
    return {key: value for key, value in found.items() if value != _HIDDEN}


def flatten(nested: Json, prefix: str = "") -> Json:
    """Phoenix exports attributes as a tree. Under a name that has dots already, an object is the value."""
    flat: Json = {}
    for key, value in nested.items():
        if type(value) is dict and "." not in key and key not in ("json_schema", "arguments", "parameters"):
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def _any_value(value: object) -> object:
    """OTLP wraps each value in an object that names its type. Jaeger does not."""
    if type(value) is not dict:
        return value
    inner = next(iter(value.values()), None)
    if type(inner) is not dict:
        return inner
    members = fields.mappings(inner.get("values"))
    if "arrayValue" in value or "array_value" in value:
        return [_any_value(member) for member in members]
    return {fields.text(member.get("key")): _any_value(member.get("value")) for member in members}


def indexed(attributes: Json, prefix: str) -> list[Json]:
    """The list that is flattened as `prefix.0.name`, `prefix.1.name`..., in the order of its numbers."""
    if type(whole := attributes.get(prefix)) is list:
        return [flatten(element) for element in fields.mappings(whole)]
    prefix += "."
    elements: dict[int, Json] = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            number, _, name = key[len(prefix) :].partition(".")
            if number.isdecimal():
                elements.setdefault(int(number), {})[name] = value
    return [elements[number] for number in sorted(elements)]
