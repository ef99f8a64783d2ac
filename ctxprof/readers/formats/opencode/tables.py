"""OpenCode's database, turned into what its export command would print."""

from collections import defaultdict
from pathlib import Path
from sqlite3 import Connection, Row
from typing import NamedTuple

from ctxprof.errors import CtxprofError, OtherDocumentError
from ctxprof.model.session import Diagnostic, Place
from ctxprof.readers.content import fields
from ctxprof.readers.files import damage, database
from ctxprof.readers.files.source import Json, Record, Source

# After an upgrade a session is in both, and only the first goes on.
_SESSION_TABLES = ("session_v2", "session")
_TABLES = (*_SESSION_TABLES, "message", "part", "session_message", "session_part")
_HAS_REPLY = {
    "session_v2": "SELECT 1 FROM session_message WHERE session_id = s.id AND type = 'assistant'",
    "session": "SELECT 1 FROM message WHERE session_id = s.id AND data LIKE '%\"assistant\"%'",
}


class Listed(NamedTuple):
    address: str
    id: str
    directory: str
    updated: float
    has_reply: bool


def sessions(path: str | Path) -> list[Listed]:
    """Those that are no other's subagent."""
    return database.query(path, _TABLES, lambda connection: _list(connection, str(path)))


def sessions_if_readable(path: Path) -> list[Listed] | None:
    try:
        return sessions(path)
    except CtxprofError:
        return None


def versions(path: str) -> dict[str, str]:
    """By a session's id, what changes whenever it or a subagent of it does. Empty if the database cannot tell."""
    try:
        return database.query(path, _TABLES, lambda connection: _versions(connection, path))
    except CtxprofError:
        return {}


def _versions(connection: Connection, path: str) -> dict[str, str]:
    names = _table_names(connection, path)
    states: dict[str, list[object]] = defaultdict(list)
    children: dict[str, list[str]] = defaultdict(list)
    for table in filter(names.__contains__, _TABLES):
        is_sessions = table in _SESSION_TABLES
        of_rows = f"SELECT session_id AS id, count(*), sum(time_updated) FROM {table} GROUP BY session_id"
        query = f"SELECT * FROM {table}" if is_sessions else of_rows
        for row in connection.execute(query):
            states[row["id"]].append((table, *row))
            if is_sessions:
                children[row["parent_id"]].append(row["id"])
    found: dict[str, str] = {}
    for root in [id for parent, ids in children.items() if parent not in states for id in ids]:
        family = [root]
        for id in family:
            family += children.pop(id, [])
        found.setdefault(root, repr([states[id] for id in family]))
    return found


def open_session(path: str, wanted: str | None) -> Source:
    """The session with this id, or with the only one that starts so, and its subagents."""
    lost: list[Diagnostic] = []
    records = database.query(path, _TABLES, lambda connection: _Reading(connection, path, lost).family(wanted))
    source = Source(records[0][0].file, records=records)
    source.files, source.diagnostics = [path], lost
    return source


def _table_names(connection: Connection, path: str) -> set[str]:
    names = {row["name"] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if not (names >= {"session", "message", "part"} or names >= {"session_v2", "session_message"}):
        raise OtherDocumentError(f"{path}: a database, but not OpenCode's")
    return names


def _list(connection: Connection, path: str) -> list[Listed]:
    names = _table_names(connection, path)
    rows: dict[str, Row] = {}
    for table in filter(names.__contains__, _SESSION_TABLES):
        columns = f"id, parent_id, directory, time_updated, EXISTS ({_HAS_REPLY[table]}) AS has_reply"
        for row in connection.execute(f"SELECT {columns} FROM {table} AS s ORDER BY id"):
            rows.setdefault(str(row["id"]), row)
    return [
        Listed(
            f"{path}#{id}",
            id,
            fields.text(row["directory"]),
            fields.seconds(row["time_updated"]) or 0,
            row["has_reply"],
        )
        for id, row in rows.items()
        if row["parent_id"] not in rows
    ]


class _Reading:
    def __init__(self, connection: Connection, path: str, lost: list[Diagnostic]) -> None:
        self._connection, self._path, self._lost = connection, path, lost
        self._names = _table_names(connection, path)
        lost.clear()  # of an attempt that the agent's writing spoilt

    def family(self, wanted: str | None) -> list[Record]:
        found = (self._sessions("id", wanted) if wanted else {}) or self._sessions("id", self._only_id(wanted or ""))
        waiting = list(found)
        while waiting:
            children = {id: one for id, one in self._sessions("parent_id", waiting.pop()).items() if id not in found}
            found |= children
            waiting += children
        return [self._export(table, row) for table, row in found.values()]

    def _only_id(self, prefix: str) -> str:
        ids = [one.id for one in _list(self._connection, self._path) if one.id.startswith(prefix)]
        if len(ids) != 1:
            raise CtxprofError(
                f"{self._path}: holds {len(ids):,} sessions{f' whose id starts with {prefix}' if prefix else ''}; "
                f"name one as {self._path}#ID, or list them with `ctxprof scan {self._path}`"
            )
        return ids[0]

    def _sessions(self, column: str, value: str) -> dict[str, tuple[str, Json]]:
        found: dict[str, tuple[str, Json]] = {}
        for table in filter(self._names.__contains__, _SESSION_TABLES):
            for row in self._connection.execute(f"SELECT * FROM {table} WHERE {column} = ?", (value,)):
                found.setdefault(row["id"], (table, dict(row)))
        return found

    def _export(self, table: str, row: Json) -> Record:
        at, get = Place(f"{self._path}#{row['id']}"), row.get
        info = {key: get(key) for key in ("id", "title", "directory", "version", "agent", "cost")}
        cache = {"read": get("tokens_cache_read"), "write": get("tokens_cache_write")}
        info |= {
            "parentID": get("parent_id"),
            "time": {"created": get("time_created")},
            "tokens": {"input": get("tokens_input"), "cache": cache},
        }
        read = self._typed_messages if table == "session_v2" else self._messages_with_parts
        return at, {"info": info, "messages": read(row["id"], at)}

    def _messages_with_parts(self, id: str, at: Place) -> list[Json]:
        parts = self._parts("part", "id", id, at)
        return [
            {"info": self._data(row, at) | {"id": row["id"]}, "parts": parts[row["id"]]}
            for row in self._rows("message", "time_created, id", id)
        ]

    def _typed_messages(self, id: str, at: Place) -> list[Json]:
        """The content of a reply that is still being written is in a table of its own."""
        parts = self._parts("session_part", "ordinal", id, at) if "session_part" in self._names else {}
        return [
            self._data(row, at)
            | {"id": row["id"], "type": row["type"]}
            | ({"content": parts[row["id"]]} if row["id"] in parts else {})
            for row in self._rows("session_message", "seq", id)
        ]

    def _parts(self, table: str, order: str, id: str, at: Place) -> dict[str, list[Json]]:
        by_message = defaultdict(list)
        for row in self._rows(table, order, id):
            by_message[row["message_id"]].append(self._data(row, at))
        return by_message

    def _rows(self, table: str, order: str, id: str) -> list[Row]:
        return self._connection.execute(
            f"SELECT * FROM {table} WHERE session_id = ? ORDER BY {order}", (id,)
        ).fetchall()

    def _data(self, row: Row, at: Place) -> Json:
        if type(value := fields.decoded(row["data"])) is dict:
            return value
        values, _ = damage.recover_line(fields.text(row["data"]).encode(), at)  # as for half of a surrogate pair
        if len(values) == 1 and type(values[0]) is dict:
            return values[0]
        self._lost.append(Diagnostic("damaged", "a row is not valid JSON; skipped", at, lost=True))
        return {}
