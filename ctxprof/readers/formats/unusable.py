"""Files that agents write but that lack the requests' contents or sizes. Each is refused with where to look instead."""

from ctxprof.errors import NotATranscriptError, OtherDocumentError
from ctxprof.model.session import Session
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json, Source

_BY_ID = "profile the session itself with `ctxprof {id}`"
# The `type` and the keys of a record that gives the file away, the key of its session id, and the message.
_KINDS = (
    (
        "thread.started",
        (),
        "thread_id",
        "`codex exec --json` output has no prompts and only summed usage; profile the rollout in "
        "~/.codex/sessions with `ctxprof {id}` (`--ephemeral` leaves none)",
    ),
    ("init", ("model",), "session_id", f"Gemini CLI's `stream-json` output has only summed usage; {_BY_ID}"),
    (None, ("stats", "response"), "session_id", f"Gemini CLI's `json` output has only summed usage; {_BY_ID}"),
    (
        "result",
        ("num_turns",),
        "session_id",
        f"`claude -p --output-format json` prints only totals; {_BY_ID}, "
        "or save the output of `--output-format stream-json --verbose`",
    ),
    (
        "step_start",
        ("part",),
        "sessionID",
        f"`opencode run --format json` output has no prompts; {_BY_ID}",
    ),
    (None, ("ts", "text"), "session_id", f"Codex's prompt history has no replies; {_BY_ID}"),
    (None, ("display", "pastedContents"), "sessionId", f"Claude Code's prompt history has no replies; {_BY_ID}"),
    ("user", ("messageId", "message"), "sessionId", f"Gemini CLI's prompt log has no replies; {_BY_ID}"),
)


def matches(head: list[Json]) -> bool:
    return _refusal(head[0]) is not None


def read(source: Source) -> Session:
    message = _refusal(source.head[0]) or ""
    raise (OtherDocumentError if "has no replies" in message else NotATranscriptError)(f"{source.name}: {message}")


def _refusal(record: Json) -> str | None:
    for kind, keys, id_key, message in _KINDS:
        if record.get("type") == kind and all(key in record for key in (*keys, id_key)):
            return message.format(id=fields.name(record[id_key]) or "SESSION_ID")
    return None
