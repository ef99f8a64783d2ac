"""Tells a model call from other traffic, by its path and its body. Any host may serve a compatible API."""

import functools
import json
import re
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote, urlsplit

Api = Literal["anthropic", "chat", "responses", "gemini"]


class Endpoint(NamedTuple):
    api: Api
    path: str
    fields: tuple[str, ...]  # the body has one of these
    marks: tuple[str, ...] = ()  # and one of these too, where other services have such a path


_ENDPOINTS = (
    Endpoint("chat", r"/chat/completions$", ("messages",)),
    Endpoint("gemini", r":(?:generateContent|streamGenerateContent)$", ("contents",)),
    Endpoint("anthropic", r"/messages$", ("messages",), ("model",)),
    Endpoint("anthropic", r"(?::rawPredict|:streamRawPredict|/invoke)$", ("messages",), ("anthropic_version",)),
    Endpoint(
        "responses", r"/responses(?:/compact)?$", ("input", "prompt", "previous_response_id"), ("model", "prompt")
    ),
)
# Paths that are a model's whatever the body: the above, and those of APIs that cannot be recorded.
_MODEL_PATH = re.compile(
    r"(?:/chat/completions|/v1/(?:messages|responses|completions|batches|messages/batches)|/threads(?:/[^/]+)?/runs"
    r"|:(?:generateContent|streamGenerateContent|batchGenerateContent)|/v1(?:alpha|beta)\d?/interactions"
    r"|/model/.+/(?:converse|converse-stream|invoke-with-response-stream))$"
)
_MAYBE_MODEL_PATH = re.compile(r"/(?:api/chat|api/generate|completions|v[12]/chat)$")  # if the body names a model
_MODEL_IN_PATH = re.compile(r"/models/([^/:]+):|/model/(.+)/invoke$|/deployments/([^/]+)/")


class ModelCall(NamedTuple):
    api: Api | None  # None for a call that can be neither recorded nor replayed
    host: str
    body: dict[str, Any]
    stream: Literal["events", "array"] | None = None
    obstacle: str = "ctxprof does not know its API or its HTTP client"  # where there is no `api`


def recognise(method: str, url: str, read_body: Callable[[], object]) -> ModelCall | None:
    """The body is read only where the path suggests a model call."""
    if method.upper() != "POST":
        return None
    try:
        parts = urlsplit(url)
    except ValueError:  # the client has its own error for that
        return None
    path, host = "/" + unquote(parts.path).strip("/"), parts.hostname or ""  # a session's URL may be relative
    endpoint = next((one for one in _ENDPOINTS if re.search(one.path, path)), None)
    body = _decoded(read_body) if endpoint or _MAYBE_MODEL_PATH.search(path) else {}
    if endpoint and _fits(endpoint, body):
        return _recordable(endpoint.api, host, path, parts.query, body)
    # Other services have a /v1/messages too, so a body that can be read decides.
    certain = _MODEL_PATH.search(path) and not body
    likely = "model" in body and (body.get("background") or not endpoint)
    return ModelCall(None, host, {}) if certain or likely else None


def _recordable(api: Api, host: str, path: str, query: str, body: dict[str, Any]) -> ModelCall:
    if "model" not in body and (named := _MODEL_IN_PATH.search(path)):
        body["model"] = named[named.lastindex or 0]
    if path.endswith(":streamGenerateContent"):
        return ModelCall(api, host, body, "events" if "alt=sse" in query else "array")
    return ModelCall(api, host, body, "events" if body.get("stream") else None)


def _fits(endpoint: Endpoint, body: dict[str, Any]) -> bool:
    if body.get("background"):  # its reply is fetched by later requests
        return False
    return all(any(name in body for name in names) for names in (endpoint.fields, endpoint.marks) if names)


def _decoded(read_body: Callable[[], Any]) -> dict[str, Any]:
    with suppress(Exception):  # it may be compressed, or a stream that only the client may read
        if type(body := _loads(read_body())) is dict:
            return body
    return {}


def _loads(data: Any) -> Any:
    """Reading each request's whole history is most of what recording costs."""
    try:
        return _quickest_parser().loads(data)
    except ValueError:  # orjson turns down half a surrogate pair
        return json.loads(data)


@functools.cache
def _quickest_parser() -> Any:
    try:
        return import_module("orjson")
    except ImportError:  # the program's environment need not be ours
        return json
