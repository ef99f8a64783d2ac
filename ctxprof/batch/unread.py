"""Why a file gave no profile. One such file must not stop the work on the others."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ctxprof.errors import CtxprofError, NotATranscriptError, OtherDocumentError, UnusedSessionError
from ctxprof.privacy import excerpt


class Unread(NamedTuple):
    reason: str
    # No conversation is in it; a prompt is, with no answer; it is in no known form; or reading it failed.
    kind: Literal["other", "unanswered", "unknown", "failed"]

    @classmethod
    def of(cls, path: str, error: Exception) -> "Unread":
        from ctxprof.readers import UnansweredSessionError  # a warm scan needs no reader

        # The message of another exception may hold the text that it choked on.
        reason = str(error) if isinstance(error, CtxprofError) else f"ctxprof failed on it: {type(error).__name__}"
        reason = excerpt(reason.removeprefix(f"{path}: "), 300)
        if isinstance(error, OtherDocumentError | UnusedSessionError):
            return cls(reason, "other")
        if isinstance(error, NotATranscriptError):
            return cls(reason, "unanswered" if isinstance(error, UnansweredSessionError) else "unknown")
        return cls(reason, "failed")

    def without_reason(self) -> "Unread":
        """A reason may name a file or a field."""
        return self._replace(reason="could not be read" if self.may_hold_requests else "no request in it")

    @property
    def may_hold_requests(self) -> bool:
        return self.kind in ("unknown", "failed")


def first_reason(unread: Iterable[tuple[object, Unread]]) -> str:
    """The most telling cause, when no file at all could be read."""
    file, why = max(unread, key=lambda pair: (pair[1].kind == "failed", pair[1].kind != "other"))
    return f"{file}: {why.reason}"
