"""Why a file gave no profile. One such file must not stop the work on the others."""

from collections.abc import Iterable
from typing import NamedTuple

from ctxprof.errors import CtxprofError, OtherDocumentError, UnusedSessionError
from ctxprof.privacy import excerpt


class Unread(NamedTuple):
    reason: str
    is_other_file: bool  # it holds no conversation, so leaving it out loses nothing

    @classmethod
    def of(cls, path: str, error: Exception) -> "Unread":
        # The message of another exception may hold the text that it choked on.
        reason = str(error) if isinstance(error, CtxprofError) else f"ctxprof failed on it: {type(error).__name__}"
        is_other_file = isinstance(error, OtherDocumentError | UnusedSessionError)
        return cls(excerpt(reason.removeprefix(f"{path}: "), 300), is_other_file)


def first_reason(unread: Iterable[tuple[object, Unread]]) -> str:
    """The most telling cause, when no file at all could be read."""
    file, why = min(unread, key=lambda pair: pair[1].is_other_file)
    return f"{file}: {why.reason}"
