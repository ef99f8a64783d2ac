"""What the viewer answers at each path. Nothing here changes a file, but for the cache of summaries."""

import threading
import time
from collections.abc import Callable
from http import HTTPStatus

import orjson

from ctxprof.errors import CtxprofError
from ctxprof.history.selection import NoMatchError
from ctxprof.privacy import excerpt
from ctxprof.profiles import collector_paused
from ctxprof.render.document import Json
from ctxprof.render.html.bundle import message_page, plotly_script, served_page
from ctxprof.viewer import session
from ctxprof.viewer.history import HistoryPages, filters_of
from ctxprof.viewer.library import Library, NoSuchSessionError
from ctxprof.viewer.server import Answer

Query = dict[str, str]
_QUICK_SECONDS = 1


class Site:
    """A page is also given as `PAGE.json`, which it asks for to keep up. That is empty if its `version` still holds."""

    def __init__(self, library: Library) -> None:
        self._library, self._history = library, HistoryPages(library)
        self._lock = threading.Lock()  # the work is Python's own, so two requests at once would gain nothing
        self._scan_seconds = 0.0
        self._pages: dict[str, Callable[[Query], Json]] = {
            "history": self._history_page,
            "session": self._session_page,
            "diff": self._diff_page,
        }
        self._parts: dict[str, Callable[[Query], Json]] = {"sessions.json": self._sessions, "texts.json": self._texts}
        self._parts |= {f"{name}.json": page for name, page in self._pages.items()}

    def answer(self, path: str, query: Query) -> Answer:
        if path == "plotly.js":
            return Answer(plotly_script().encode(), "text/javascript", headers={"Cache-Control": "max-age=86400"})
        name = path or "history"
        try:
            with self._lock, collector_paused():
                if name in self._parts:
                    return Answer(orjson.dumps(self._parts[name](query)), "application/json")
                if name in self._pages:
                    return Answer(served_page(self._pages[name](query)).encode(), "text/html")
            return _failure(name, HTTPStatus.NOT_FOUND, "No such page", "The viewer has no page at this address.")
        except NoSuchSessionError as error:
            return _failure(name, HTTPStatus.NOT_FOUND, "This session is gone", str(error))
        except NoMatchError:
            return _failure(name, HTTPStatus.NOT_FOUND, "Nothing in this period", "No session made a request then.")
        except CtxprofError as error:
            return _failure(name, HTTPStatus.UNPROCESSABLE_ENTITY, "This cannot be shown", str(error))
        except Exception as error:  # its message may hold the text that it choked on
            why = f"ctxprof failed on it: {type(error).__name__}"
            return _failure(name, HTTPStatus.INTERNAL_SERVER_ERROR, "This cannot be shown", why)

    def _history_page(self, query: Query) -> Json:
        held = query.pop("version", None)
        wanted = filters_of(query), query.get("stack") == "segment"
        # Back should not wait for a long history. The page catches up by itself.
        latest = not held and self._scan_seconds > _QUICK_SECONDS and self._library.latest_scan(*wanted)
        start = time.monotonic()
        scan, version = latest or self._library.scan(*wanted)
        self._scan_seconds = max(self._scan_seconds, time.monotonic() - start)
        return {} if version == held else self._history.data(scan, query) | {"version": version}

    def _sessions(self, query: Query) -> Json:
        wanted = filters_of(query), query.get("stack") == "segment"
        scan, _ = self._library.latest_scan(*wanted) or self._library.scan(*wanted)
        return self._history.sessions(scan)

    def _session_page(self, query: Query) -> Json:
        id = query.get("id", "")
        if self._library.session_version(id) == query.get("version"):
            return {}
        profile, version = self._library.open(id)
        return session.data(profile, query.get("kind", ""), query.get("name", "")) | {"version": version}

    def _texts(self, query: Query) -> Json:
        """Empty if the session has moved on, since a ref may then be another block's."""
        profile, version = self._library.open(query.get("id", ""), query.get("version"))
        return session.texts(profile, query.get("ref")) if version == query.get("version") else {}

    def _diff_page(self, query: Query) -> Json:
        from ctxprof.compare import compare
        from ctxprof.compare.sides import side_of
        from ctxprof.render.diff.page import diff_data

        profiles = [self._library.open(query.get(side, "")).profile for side in ("before", "after")]
        before, after = (side_of(session.title(one) or one.session.file, one) for one in profiles)
        return diff_data(compare(before, after, with_verdicts=True), self._library.options)


def _failure(path: str, status: HTTPStatus, title: str, text: str) -> Answer:
    if path.endswith(".json"):
        return Answer(orjson.dumps({"error": excerpt(text, 600)}), "application/json", status)
    return Answer(message_page(title, excerpt(text, 600)).encode(), "text/html", status)
