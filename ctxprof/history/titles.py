"""A session's title is free text, so the cache holds only where it stands."""

from ctxprof.history.selection import Entry
from ctxprof.model.prose import Prose
from ctxprof.readers.files.bookmarks import Bookmark


def quick_title(entry: Entry) -> Prose | None:
    """None if it takes reading the whole session."""
    at = entry.summary.title_at
    return Prose() if at is None else Bookmark(*at).read(entry.path)


def title(entry: Entry) -> Prose:
    if (found := quick_title(entry)) is not None:
        return found
    from ctxprof.actions.prompts import title_of
    from ctxprof.readers import read_path

    try:
        return title_of(read_path(entry.path))
    except Exception:  # it was deleted or damaged since it was summed, and is then known by its file
        return Prose()
