"""The ways in which proxies and libraries wrap a request and its response. Headers are never looked at."""

import binascii
from collections.abc import Iterator
from dataclasses import dataclass

from ctxprof.errors import MalformedRecordError
from ctxprof.model.session import Place
from ctxprof.readers.content import fields, messages
from ctxprof.readers.files.source import Json

_TAP_BUNDLE, _TAP_BLOB = "__claude_tap_compact_trace__", "__claude_tap_blob_ref__"
_ENVELOPE = ("status", "status_code", "headers", "body")
_STORED_OBJECTS = ("chat.completion", "response")


@dataclass(slots=True)
class Pair:
    """Bodies are as logged: an object, JSON in a string, or for a response a stream. Some logs add its events."""

    request: object
    response: object
    url: str = ""
    failed: bool = False
    started: float | None = None
    ended: float | None = None
    limit: int | None = None
    events: object = None
    provider: str | None = None
    error: str = ""  # what the log says of a failure, beside the response


def entries(record: Json, at: Place) -> Iterator[tuple[Json, Place]]:
    """The record itself, or the entries of a document that holds a whole log."""
    if _TAP_BUNDLE in record:
        blobs = fields.mapping(record.get("blobs"))
        field = "records"
        listed = [_with_blobs(one.get("record", one), blobs) for one in fields.mappings(record.get("records"))]
    elif "entries" in fields.mapping(record.get("log")):  # HAR
        field, listed = "log.entries", record["log"]["entries"]
    elif record.get("object") == "list":
        field, listed = "data", fields.mappings(record.get("data"))
    else:
        yield record, at
        return
    for index, entry in enumerate(fields.mappings(listed)):
        yield entry, at._replace(field=f"{field}[{index}]")


def _with_blobs(value: Json, blobs: Json, depth: int = 3) -> Json:
    """claude-tap's export stores large fields and messages once, and refers to them."""

    def resolve(inner: object) -> object:
        if reference := fields.mapping(fields.mapping(inner).get(_TAP_BLOB)):
            return fields.mapping(blobs.get(fields.text(reference.get("hash")))).get("payload")
        if type(inner) is list:
            return [resolve(element) for element in inner]
        return _with_blobs(inner, blobs, depth - 1) if type(inner) is dict and depth > 1 else inner

    return {key: resolve(inner) for key, inner in fields.mapping(value).items()}


def pair_of(entry: Json) -> Pair | None:
    if "response" in entry and isinstance(entry.get("request"), dict | str):
        return _with_metadata(_http(entry), entry)
    if "request_body" in entry and "response_body" in entry:
        return _with_metadata(Pair(entry["request_body"], entry["response_body"], failed=_is_failure(entry)), entry)
    if type(entry.get("request")) is dict:  # its response was not logged, or an error stands in its place
        return _with_metadata(_http(entry | {"response": {}}), entry)
    sends = bool(messages.request_messages(entry))
    if sends and (type(entry.get("response")) is dict or entry.get("status") == "failure"):
        return _with_metadata(_completion_log(entry), entry)
    if entry.get("object") in _STORED_OBJECTS or (sends and "usage" in entry and "choices" in entry):
        # A stored object holds the request's fields beside its own.
        return Pair(entry, {key: value for key, value in entry.items() if key not in ("messages", "input")})
    return None


def _http(entry: Json) -> Pair:
    request, response = fields.mapping(entry["request"]), fields.mapping(entry["response"])
    sent = request.get("body") or fields.mapping(request.get("postData")).get("text") or entry["request"]
    failed = entry["response"] is None or _is_failure(response) or _is_failure(entry)
    pair = Pair(sent, entry["response"], fields.text(request.get("url") or request.get("path")), failed)
    if not messages.is_response(response) and type(entry["response"]) is dict:
        _unwrap_response(pair, response)
    if (status := fields.count(response.get("status_code") or response.get("status"))) >= 400:
        pair.error = "request too large" if status == 413 else str(status)
    pair.started, pair.ended = fields.seconds(request.get("timestamp")), fields.seconds(response.get("timestamp"))
    if pair.started and type(pair.response) is str:
        # claude-trace stamps a stream when its headers arrive, and logs it when it ends.
        pair.ended = fields.seconds(entry.get("logged_at")) or pair.ended
    return pair


def _har_text(content: Json) -> str:
    text = fields.text(content.get("text"))
    try:
        return binascii.a2b_base64(text).decode(errors="replace") if content.get("encoding") == "base64" else text
    except ValueError as error:
        raise MalformedRecordError from error


def _is_failure(value: Json) -> bool:
    return fields.count(value.get("status_code") or value.get("status")) >= 400 or value.get("status") == 0


def _completion_log(entry: Json) -> Pair:
    """LiteLLM's logging payload, and the file per call that OpenHands writes around LiteLLM."""
    settings = fields.mapping(entry.get("kwargs") or entry.get("model_parameters"))
    request, response = settings | {key: value for key, value in entry.items() if value}, entry.get("response")
    if raw := fields.mapping(entry.get("raw_response")):
        # The model calls tools in plain text, which the client has parsed. Only `kwargs` shows if it was sent any.
        request["tools"], response = settings.get("tools"), fields.mapping(response) | {"choices": raw.get("choices")}
    return Pair(
        request,
        response,
        failed=entry.get("status") == "failure",
        provider=fields.word(entry.get("custom_llm_provider")) or None,
        limit=fields.count(entry.get("context_window")) or None,
    )


def _unwrap_response(pair: Pair, response: Json) -> None:
    pair.events = response.get("sse_events") or response.get("ws_events")
    body = response.get("body") or response.get("body_raw") or _har_text(fields.mapping(response.get("content")))
    wrapped = pair.events or (pair.url and any(key in response for key in _ENVELOPE))
    pair.response = body or (None if wrapped else response)


def _with_metadata(pair: Pair, entry: Json) -> Pair:
    """With what any container may log beside the bodies."""
    get = entry.get
    pair.url = pair.url or fields.text(fields.first(entry, "url", "path"))
    pair.provider = pair.provider or fields.word(get("provider")) or None
    if error := get("error") or get("error_str"):
        pair.failed, pair.error = True, fields.as_text(error)
    _add_times(pair, entry)
    return pair


def _add_times(pair: Pair, entry: Json) -> None:
    """A lone timestamp with a duration is the call's end, since that is when the record gets written."""
    get = entry.get
    pair.started = pair.started or fields.seconds(get("startedDateTime") or get("startTime") or get("start_time"))
    pair.ended = pair.ended or fields.seconds(get("endTime") or get("end_time") or get("timestamp"))
    milliseconds = fields.count(get("duration_ms") or (get("time") if "startedDateTime" in entry else 0))
    duration = milliseconds / 1000 or fields.seconds(get("latency_sec"))
    if duration and pair.started and not pair.ended:
        pair.ended = pair.started + duration
    elif duration and pair.ended and not pair.started and duration < pair.ended:
        pair.started = pair.ended - duration
