import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from ctxprof import CtxprofError
from ctxprof.errors import OtherDocumentError
from ctxprof.readers import read_path
from ctxprof.readers.discovery.lookup import locate
from ctxprof.readers.discovery.walk import find_transcripts
from ctxprof.readers.files import database
from ctxprof.readers.formats.opencode import tables
from tests.helpers import ROOT, run
from tests.readers.agent_logs import sent, sizes
from tests.readers.test_opencode import at, step, text, tokens, tool

SESSION = "(id PRIMARY KEY, parent_id, directory, title, version, time_created, time_updated)"
SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE credential (value); INSERT INTO credential VALUES ('made-up');
CREATE TABLE session {SESSION}; CREATE TABLE session_v2 {SESSION};
CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, session_id, data);
CREATE TABLE session_message (id, session_id, type, seq, data);
CREATE TABLE session_part (message_id, session_id, ordinal, data);
"""


class Database:
    def __init__(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.connection = path, sqlite3.connect(path, isolation_level=None)
        self.connection.executescript(SCHEMA)

    def insert(self, table, *values):
        values = [json.dumps(one) if isinstance(one, dict) else one for one in values]
        self.connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)

    def old(self, id, size, *parts, parent=None, directory="/app", updated=0):
        self.insert("session", id, parent, str(directory), "", "1.19.6", at(0), at(updated))
        self.insert("message", f"{id}-m", id, at(1), {"role": "assistant", "modelID": "gpt-5.4"})
        for number, part in enumerate(step(size, *parts)):
            self.insert("part", f"{id}-p{number}", f"{id}-m", id, part)

    def new(self, id, *sizes, directory="/app", updated=0):
        self.insert("session_v2", id, None, str(directory), "", "2.2.5", at(0), at(updated))
        for size in sizes:
            self.reply(id, size)

    def reply(self, id, size):
        data = {"model": {"id": "gpt-5.4"}, "tokens": tokens(size), "content": [text("ok")]}
        self.insert("session_message", f"{id}-{size}", id, "assistant", size, data)


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    made = Database(tmp_path / "share/opencode/opencode.db")
    with closing(made.connection):
        yield made


def scanned(*paths):
    totals = json.loads(run("scan", *paths, "--json").stdout)["totals"]
    return totals["requests"], totals["input_tokens"]


def test_a_child_session_is_a_subagent_and_no_session_of_its_own(store):
    store.old("ses_A", 1000, tool("task", input={"prompt": "Look."}, metadata={"sessionId": "ses_B"}))
    store.old("ses_B", 800, parent="ses_A")
    (address,) = find_transcripts([store.path.parent])
    main, child = read_path(address).threads
    assert (address.name, child.kind, main.calls[0].delegation.thread) == ("opencode.db#ses_A", "subagent", child)
    assert child.turns[0].at.file == f"{store.path}#ses_B"


def test_after_an_upgrade_a_session_counts_once_and_in_its_new_form(store):
    store.old("ses_A", 1000)
    store.old("ses_left", 400)
    store.new("ses_A", 1000, 1200)
    assert sizes(read_path(f"{store.path}#ses_A")) == [[1000, 1200]]
    assert scanned() == scanned(store.path) == (3, 2600)


def test_a_session_is_found_by_its_directory_or_its_id(store, tmp_path):
    store.old("ses_Aa", 1000, directory=tmp_path, updated=5)
    store.new("ses_Bb", 1000, directory=f"{tmp_path}/", updated=7)
    store.new("ses_unused", directory=tmp_path, updated=8)
    store.new("ses_elsewhere", 1000, updated=9)
    assert (locate(None), locate("ses_A")) == (f"{store.path}#ses_Bb", f"{store.path}#ses_Aa")
    assert run("show", f"{store.path}#ses_B", "b1").exit_code == 0
    with pytest.raises(CtxprofError, match="holds 4 sessions; name one"):
        read_path(store.path)


def test_a_scan_sees_rows_that_are_only_in_the_log(store):
    store.new("ses_A", 1000)
    assert scanned() == scanned(store.path.parent) == (1, 1000)
    store.reply("ses_A", 1200)
    store.new("ses_B", 400)
    assert scanned() == scanned(store.path.parent) == (3, 2600)


def test_a_scan_reads_again_only_the_sessions_that_changed(store, monkeypatch):
    store.old("ses_A", 1000)
    store.old("ses_B", 800, parent="ses_A")
    store.new("ses_C", 500)
    for table in ("message", "part", "session_message", "session_part"):
        store.connection.execute(f"ALTER TABLE {table} ADD COLUMN time_updated DEFAULT 1")
    assert scanned("-j1") == (3, 2300)
    opened, open_session = [], tables.open_session
    monkeypatch.setattr(tables, "open_session", lambda path, id: opened.append(id) or open_session(path, id))
    finish = json.dumps(step(900)[-1])
    store.connection.execute("UPDATE part SET data = ?, time_updated = 2 WHERE id = 'ses_B-p1'", (finish,))
    assert scanned("-j1") == (3, 2400)
    assert opened == ["ses_A"]


def test_a_reply_that_is_being_written_has_its_content_in_rows(store):
    store.new("ses_A", 1000, 1200)
    store.insert("session_part", "ses_A-1000", "ses_A", 0, text("so far"))
    assert sent(read_path(store.path).threads[0], 1) == ["so far"]


@pytest.mark.parametrize("state", ["closed", "open", "copied", "copied without its index"])
def test_reading_creates_and_changes_no_file(store, tmp_path, state):
    store.new("ses_A", 1000)
    folder = store.path.parent
    if state == "closed":
        store.connection.close()
    elif state != "open":
        folder = shutil.copytree(folder, tmp_path / "a #copy?")
    if "without" in state:
        (folder / "opencode.db-shm").unlink()

    def files():
        return {one.name: (one.stat().st_mtime_ns, one.stat().st_size) for one in folder.iterdir()}

    before = files()
    command = [sys.executable, "-m", "ctxprof", "profile", f"{folder}/opencode.db#ses_A", "--json"]
    done = subprocess.run(command, capture_output=True, cwd=ROOT, check=True)
    assert (json.loads(done.stdout)["totals"]["input_tokens"], files()) == (1000, before)


def test_no_other_table_can_be_read(store):
    with pytest.raises(CtxprofError, match="prohibited"):
        database.query(store.path, ["session"], lambda open: open.execute("SELECT value FROM credential").fetchall())


def test_the_files_beside_the_database_are_left_alone(store):
    store.new("ses_A", 1000)
    (store.path.parent / "auth.json").write_text("{}")
    assert [one.name for one in find_transcripts([store.path.parent])] == ["opencode.db#ses_A"]


def test_a_damaged_row_is_a_loss(store):
    store.new("ses_A", 1000)
    store.insert("session_message", "m", "ses_A", "assistant", 2000, '{"tokens": {"inp')
    assert [gap.kind for gap in read_path(store.path).gaps] == ["records"]


def test_another_programs_database_and_a_broken_one_are_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE session (id)")
    with pytest.raises(OtherDocumentError):
        read_path(tmp_path / "other.db")
    (tmp_path / "opencode.db").write_bytes((tmp_path / "other.db").read_bytes()[:60] + b"\xff" * 5000)
    assert run("check", tmp_path, "--max-peak", "1k").exit_code == 2


def test_the_gate_judges_each_session_and_an_empty_database_does_not_pass(store):
    assert run("check", store.path, "--max-peak", "2k").exit_code == 2
    store.new("ses_A", 1000)
    store.new("ses_unused")
    assert run("check", store.path, "--max-peak", "2k").exit_code == 0
    store.new("ses_B", 4000)
    assert run("check", store.path, "--max-peak", "2k").exit_code == 1
