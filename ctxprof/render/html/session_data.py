"""The data of one session's page. scripts/data/load.js unpacks it."""

from ctxprof.render import wording
from ctxprof.render.document import Json
from ctxprof.render.html.packing import Strings, packed_numbers, packed_overview, packed_table
from ctxprof.render.html.session_tables import SessionTables
from ctxprof.render.report.events import events
from ctxprof.render.report.headline import headline, saving_beside_waste
from ctxprof.render.report.links import Link, Pick
from ctxprof.render.report.lists import EntryGroup, ListEntry, Lists
from ctxprof.render.report.rankings import rankings
from ctxprof.render.report.request import Report
from ctxprof.render.report.tables import tables

_MOST_ROWS = 200
_WEIGHTS = {"carried": "tokens", "usd": "cost", "seconds": "time"}  # as the page's address names them


def session_data(report: Report, arrival: Link | None = None) -> Json:
    """The viewer opens the page at `arrival`."""
    profile, disclosure, missing = report.profile, report.disclosure, report.profile.missing
    strings = Strings()
    session = SessionTables(profile, disclosure, strings)
    linker, lists = _Linker(report, session), Lists(profile, disclosure)
    return {
        "kind": "session",
        **packed_overview(headline(profile, disclosure)),
        "firstView": {"by": report.by, "weight": _WEIGHTS[report.weight], "waiting": report.waiting},
        "priced": profile.totals.cost_usd is not None,
        "timed": profile.timing is not None,
        "priceBasis": wording.price_basis(profile.options, profile.bill.price_lists),
        "hedges": {
            "tokens": missing.hedge("tokens"),
            "waste": missing.hedge("waste"),
            "cost": missing.hedge("cost") or "about " * bool(profile.bill.estimated_turns),
        },
        "showCommand": disclosure.show_command(profile.options.tools),
        "saving": saving_beside_waste(profile),
        "rankings": [
            {**one._asdict(), "places": [{**place._asdict(), "link": linker.link(place.link)} for place in one.places]}
            for one in rankings(profile, disclosure)
        ],
        "advice": [linker.group(group) for group in lists.advice()],
        "audit": [linker.group(group) for group in lists.audit()],
        "tables": [
            packed_table(table, [linker.link(link) for link in links])
            for table, links in tables(profile, disclosure, _MOST_ROWS)
        ],
        "events": [{**event._asdict(), "link": linker.link(event.link)} for event in events(profile)],
        "arrival": linker.link(arrival),
        **session.packed(),
        # Last, when everything has its number.
        "picks": linker.picks,
        "quotes": linker.quotes,
        "strings": list(strings),
    }


class _Linker:
    """Packs what has a link. A link names its pick and its quote by number, so that the page's address stays short."""

    def __init__(self, report: Report, session: SessionTables) -> None:
        self._disclosure = report.disclosure
        self._session = session
        self.picks: list[Json] = []
        self._pick_numbers: dict[tuple[str, ...], int] = {}  # the page finds an entry by the number of its pick
        self.quotes: list[str] = []

    def link(self, link: Link | None) -> Json | None:
        if link is None:
            return None
        packed: Json = {"thread": self._session.threads[link.thread], "turn": link.turn}
        if link.block:
            packed["frame"] = link.block.ref
        if link.weight:
            packed["weight"] = _WEIGHTS[link.weight]
        if link.prompt:
            packed["prompt"] = link.prompt
        if link.pick:
            pick = self._pick(link.pick)
            packed["pick"] = self._pick_numbers.setdefault(tuple(pick.values()), len(self.picks) + 1)
            if packed["pick"] > len(self.picks):
                self.picks.append(pick)
        if link.quote:
            self.quotes.append(link.quote)
            packed["quote"] = len(self.quotes)
        return packed

    def _pick(self, pick: Pick) -> Json:
        rows = self._session.rows
        return {
            "title": pick.title,
            "samples": packed_numbers(rows[block] for block in pick.blocks),
            "threads": packed_numbers(self._session.threads[thread] for thread, _ in pick.turns),
            "turns": packed_numbers(turn for _, turn in pick.turns),
        }

    def group(self, group: EntryGroup) -> Json:
        return {
            "title": group.title,
            "answer": group.answer,
            "entries": [self._entry(entry) for entry in group.entries],
            "leftOut": group.left_out,
            "minor": group.minor,
        }

    def _entry(self, entry: ListEntry) -> Json:
        link = entry.link
        return {
            "badge": entry.badge,
            "title": entry.title,
            "body": entry.body,
            "figure": entry.figure,
            "smallPrint": entry.small_print,
            "link": self.link(link),
            "where": link and not link.pick and self._disclosure.turn(link.thread, link.turn),
            "evidence": [{"quote": quote, "link": self.link(to)} for quote, to in entry.evidence],
        }
