"""What came back over HTTP, as the fields of a trace's line."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from ctxprof.tracing.recording.arguments import without_credentials

_EVENT_END = re.compile(r"\r\n\r\n|\n\n|\r\r")
_DATA = re.compile(r"^data:(.*)", re.MULTILINE)
_LONGEST_ERROR = 4_000  # characters of one that is not JSON, such as a gateway's page
ECHOED = ("instructions", "tools")  # the Responses API repeats these of the request in every response


class HttpOutcome(NamedTuple):
    """How a call ended, live or replayed."""

    status: int | None = None  # None if no response came
    body: bytes = b""  # decompressed
    error: str | None = None  # the class of the exception that cut it short; its message may quote a header


def line_of(outcome: HttpOutcome) -> tuple[str, dict[str, Any]]:
    """The kind of line and its fields."""
    status, text = outcome.status, outcome.body.decode("utf-8-sig", errors="replace")
    cut = {"error": outcome.error} if outcome.error else {}
    if status is None:
        return "error", cut
    body = _decoded(text)
    if status >= 300:
        return "error", {"error": f"HTTP {status}", "status": status, "body": body or text[:_LONGEST_ERROR]}
    if type(body) is dict:
        return "reply", {"reply": body}
    if events := body if type(body) is list else _events(text):
        return "reply", {"events": events} | cut
    return "gap", {"lacks": "calls"} | cut


def _events(stream: str) -> list[Any]:
    """Without `[DONE]`, or an event in which the stream was cut."""
    events = (_decoded("\n".join(_DATA.findall(event))) for event in _EVENT_END.split(stream))
    return [event for event in events if type(event) is dict]


def _decoded(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)


def responses_in(content: dict[str, Any]) -> list[dict[str, Any]]:
    """The Responses objects in a reply line: the reply itself, or the snapshots in a stream."""
    found = [content.get("reply"), *[one.get("response") for one in content.get("events") or () if type(one) is dict]]
    return [one for one in found if type(one) is dict and one.get("object") == "response"]


def take_echo(content: dict[str, Any]) -> dict[str, Any]:
    """Remove what a reply repeats of its request, and return that."""
    echo = {name: one.pop(name) for one in responses_in(content) for name in ECHOED if one.get(name)}
    return {name: without_credentials(one) for name, one in echo.items()}
