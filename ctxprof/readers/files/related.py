"""Other files of the same session, such as a subagent's. One that is missing or broken costs only its own turns."""

from collections.abc import Callable
from pathlib import Path

from ctxprof.errors import CtxprofError
from ctxprof.model.session import Diagnostic, Place
from ctxprof.readers.files.source import Json, Source


def feed(source: Source, path: Path, handle: Callable[[Json, Place], object]) -> None:
    try:
        source.open_related(path).feed(handle)
    except CtxprofError as error:
        reason = str(error).removeprefix(f"{path}: ")
        source.report(Diagnostic("unreadable", f"{reason}; skipped", Place(str(path)), lost=True))
