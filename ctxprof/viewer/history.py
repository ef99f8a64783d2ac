"""The viewer's first page: a scan's, with titles, and with links where a file has commands."""

import time
from dataclasses import replace
from urllib.parse import urlencode

from ctxprof.history.filters import Filters, spans
from ctxprof.history.merge import Scan
from ctxprof.history.selection import Entry
from ctxprof.history.titles import quick_title, title
from ctxprof.render.disclosure import opening_on_screen
from ctxprof.render.document import Json
from ctxprof.render.html.packing import packed_table
from ctxprof.render.scan import content
from ctxprof.render.scan.page import Doors, scan_data, sessions_table
from ctxprof.viewer.library import Library

_TITLE_WIDTH = 110
_FIRST_ROWS = 30  # the page asks for the others once it is drawn
_READING_SECONDS = 0.3  # in one request, for titles that take reading a whole session
_PERIODS = {"All": None, "30 days": "30d", "7 days": "7d", "Today": "1d"}


def filters_of(query: dict[str, str]) -> Filters:
    return Filters(*spans(query.get("since"), query.get("until")))


class HistoryPages:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._titles: dict[str, tuple[object, str]] = {}  # by path, with what shows that the session has changed

    def data(self, scan: Scan, query: dict[str, str]) -> Json:
        doors = _ViewerDoors(scan, self._library, self)
        overview = content.overview(scan, self._library.roots)
        if scan.days and not ("since" in query or "until" in query):
            week = content.week_figure(scan.days.week(0), scan.days.week(1))
            overview = replace(overview, figures=[overview.figures[0], week, *overview.figures[1:]])
        sessions = sessions_table(scan, _newest(scan)[:_FIRST_ROWS], doors, times=True)
        data = scan_data(scan, overview, doors, sessions)
        periods = [
            {"label": label, "href": f"./?since={since}" if since else "./", "isChosen": since == query.get("since")}
            for label, since in _PERIODS.items()
        ]
        # It needs every session's frames, which take longer to add up than all the rest.
        more = {} if scan.samples else {"segment": f"./?{urlencode(query | {'stack': 'segment'})}#by=segment"}
        if len(scan.sessions) > _FIRST_ROWS:
            data["tables"][0]["note"] = f"the newest {_FIRST_ROWS} of {len(scan.sessions):,}"
        return data | {"periods": periods, "moreStacks": more}

    def sessions(self, scan: Scan) -> Json:
        """The whole table, and how many of its titles are still to come."""
        entries, deadline = _newest(scan), time.monotonic() + _READING_SECONDS
        unnamed = [entry for entry in entries if self.known_title(entry) is None]
        waiting = len(unnamed)
        for entry in unnamed:
            self._remember(entry, opening_on_screen(title(entry), _TITLE_WIDTH))
            waiting -= 1
            if time.monotonic() > deadline:
                break
        table = sessions_table(scan, entries, _ViewerDoors(scan, self._library, self), times=True)
        return {"table": packed_table(table, table.links), "titlesToCome": waiting}

    def known_title(self, entry: Entry) -> str | None:
        state, known = self._titles.get(entry.path, (None, None))
        if state == _state(entry):
            return known
        found = quick_title(entry)
        return None if found is None else self._remember(entry, opening_on_screen(found, _TITLE_WIDTH))

    def _remember(self, entry: Entry, text: str) -> str:
        self._titles[entry.path] = _state(entry), text
        return text


class _ViewerDoors(Doors):
    def __init__(self, scan: Scan, library: Library, history: HistoryPages) -> None:
        super().__init__(scan)
        self._library, self._history = library, history

    def name(self, entry: Entry) -> str:
        return self._history.known_title(entry) or super().name(entry)

    def to(self, entry: Entry, kind: str = "", name: str = "") -> Json:
        id = self._library.id_of(entry.path)
        if kind:
            return {"href": f"session?{urlencode({'id': id, 'kind': kind, 'name': name})}"}
        return {"href": f"session?id={id}", "session": id, "words": entry.summary.id or ""}


def _newest(scan: Scan) -> list[Entry]:
    return sorted(scan.sessions, key=lambda entry: entry.summary.ended or 0, reverse=True)


def _state(entry: Entry) -> object:
    return entry.summary.ended, tuple(entry.summary.title_at or ())
