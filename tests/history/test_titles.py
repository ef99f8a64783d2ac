import gzip
import json
import os

from hypothesis import given
from hypothesis import strategies as st

from ctxprof.model.prose import Prose
from ctxprof.readers.files.bookmarks import Bookmark
from tests.helpers import ClaudeLog, run, run_process


def asked(prompt):
    log = ClaudeLog()
    log.user(prompt)
    log.reply(1_000)
    return log


@given(st.text(min_size=1).filter(str.strip), st.booleans(), st.sampled_from([0, (1 << 18) - 12]))
def test_a_bookmark_gives_its_text_back(tmp_path_factory, text, escaped, padding):
    path = tmp_path_factory.mktemp("marks") / "s.json"
    path.write_text(" " * padding + json.dumps({"text": text}, ensure_ascii=escaped), encoding="utf-8")
    assert Bookmark.of(str(path), Prose(text)).read(str(path)) == Prose(text.strip())


def test_a_bookmark_notices_a_rewritten_file(tmp_path):
    (path := tmp_path / "s.json").write_text('"first title"')
    bookmark = Bookmark.of(str(path), Prose("first title"))
    path.write_text('"a secret key"')
    assert bookmark.read(str(path)) is None


def test_scan_names_sessions_and_a_warm_one_reads_none_again(tmp_path, monkeypatch):
    titled = asked("Hello")
    titled.records.append({"type": "ai-title", "aiTitle": "Mend the café's cart", "sessionId": "s"})
    titled.save(tmp_path / "a.jsonl")
    asked("<command-name>/review</command-name>\nthe feed").save(tmp_path / "b.jsonl")
    cold = run("scan", tmp_path, "-j1").stdout
    monkeypatch.setattr("ctxprof.readers.read_path", None)
    assert run("scan", tmp_path).stdout == cold
    assert "  Mend the café's cart\n" in cold
    assert "  /review the feed\n" in cold
    assert f"Next: ctxprof {tmp_path}/a.jsonl\n  or: ctxprof ui {tmp_path}\n" in cold


def test_a_compressed_session_has_its_title_too(tmp_path):
    plain = asked("Pack the logs " * 9).save(tmp_path / "s.jsonl")
    (tmp_path / "packed.jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
    assert "Pack the logs" in run("scan", tmp_path / "packed.jsonl.gz").stdout


def test_a_warm_scan_does_not_load_the_analyses(tmp_path):
    asked("Hello").save(tmp_path / "s.jsonl")
    run_process("scan", tmp_path)
    imported = run_process("scan", tmp_path, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert b"ctxprof.render.scan.terminal" in imported
    assert b"ctxprof.profiles" not in imported


def test_angle_brackets_that_the_user_typed_stay(tmp_path):
    asked("Return List<int> from the <form>").save(tmp_path / "a.jsonl")
    assert "  Return List<int> from the <form>\n" in run("scan", tmp_path, "-j1").stdout
