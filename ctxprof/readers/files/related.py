"""Other files of the same session, such as a subagent's. One that is missing or broken costs only its own turns."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ctxprof.errors import CtxprofError
from ctxprof.model.session import Diagnostic, Place
from ctxprof.readers.files.source import Json, Source


def paths(source: Source, find: Callable[[Path], Iterable[Path]]) -> Iterable[Path]:
    """Standard input and values in memory have no files beside them."""
    return find(source.path) if source.path else ()


def feed(source: Source, path: Path, handle: Callable[[Json, Place], object]) -> None:
    try:
        source.open_related(path).feed(handle)
    except CtxprofError as error:
        reason = str(error).removeprefix(f"{path}: ")
        source.report(Diagnostic("unreadable", f"{reason}; skipped", Place(str(path)), lost=True))
