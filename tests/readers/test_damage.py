import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof import CtxprofError
from ctxprof.readers.files import source
from ctxprof.readers.files.source import Source

RECORDS = [{"type": "user", "n": n, "message": {"content": [{"type": "text", "text": 'a {"b'}]}} for n in range(5)]
LINES = [json.dumps(record).encode() for record in RECORDS]


def read(folder, data):
    (folder / "file").write_bytes(data)
    opened, numbers = Source.open(folder / "file"), []
    opened.feed(lambda record, at: numbers.append(record["n"]))
    return numbers, [(one.kind, one.at.line, one.lost) for one in opened.diagnostics]


@given(st.integers(1, len(LINES[0]) - 1), st.integers(0, 2))
def test_a_record_cut_anywhere_costs_only_itself(tmp_path_factory, cut, damaged):
    lines = [*LINES[:damaged], LINES[damaged][:cut] + LINES[damaged + 1], *LINES[damaged + 2 :]]
    numbers, diagnostics = read(tmp_path_factory.mktemp("cut"), b"\n".join(lines))
    assert numbers == [n for n in range(5) if n != damaged]
    assert diagnostics == [("damaged", damaged + 1, True)]


@given(st.integers(1, len(LINES[0]) - 1))
def test_a_torn_last_line_loses_nothing_finished(tmp_path_factory, cut):
    found = read(tmp_path_factory.mktemp("torn"), b"\n".join(LINES)[: -len(LINES[0]) + cut])
    assert found == ([0, 1, 2, 3], [("torn", 5, False)])


@pytest.mark.parametrize(
    "line",
    [
        b"\0" * 30 + LINES[1],
        LINES[1].replace(b"a {", b"\\ud83d {"),
        LINES[1].replace(b"a {", b"\xe9 {"),
        b"\xff" + LINES[1],
    ],
)
def test_a_record_that_can_be_repaired_is_kept_and_reported(tmp_path, line):
    assert read(tmp_path, b"\n".join([LINES[0], line, *LINES[2:]])) == ([0, 1, 2, 3, 4], [("repaired", 2, False)])


def test_indented_records_in_a_row_are_read(tmp_path):
    assert read(tmp_path, "\n".join(json.dumps(one, indent=2) for one in RECORDS).encode()) == ([0, 1, 2, 3, 4], [])


def test_a_record_nested_too_deeply_is_damage(tmp_path):
    deep = b'{"a":' * 100_000 + b"1" + b"}" * 100_000
    assert read(tmp_path, b"\n".join([LINES[0], deep, LINES[1]])) == ([0, 1], [("damaged", 2, True)])


@pytest.mark.parametrize(("limit", "value"), [("MAX_RECORD_BYTES", 50), ("MAX_FILE_BYTES", 300), ("MAX_LINES", 3)])
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(source, limit, value)
    with pytest.raises(CtxprofError, match="past the limit"):
        read(tmp_path, gzip.compress(b"\n".join(LINES)))


def test_a_broken_archive_is_one_clear_error(tmp_path):
    with pytest.raises(CtxprofError, match="cannot read"):
        read(tmp_path, gzip.compress(b"\n".join(LINES))[:-20])


def test_a_last_line_that_is_finished_but_invalid_is_a_loss(tmp_path):
    assert read(tmp_path, LINES[0] + b"\n" + LINES[1][:-1] + b",}\n") == ([0], [("damaged", 2, True)])
