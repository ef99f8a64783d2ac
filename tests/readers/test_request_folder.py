import json
import shutil

import pytest

from ctxprof import readers
from ctxprof.errors import CtxprofError
from ctxprof.readers.files.requests import is_request_folder
from tests.helpers import ROOT
from tests.readers.api_logs import shape

FIXTURES = ROOT / "fixtures"


@pytest.fixture
def bodies(tmp_path):
    return shutil.copytree(FIXTURES / "api/raw-bodies", tmp_path / "bodies")


def prompts(session):
    return [[turn.usage.prompt for turn in thread.turns] for thread in session.threads]


def test_completion_logs_are_one_thread_and_a_broken_file_costs_only_itself(tmp_path):
    folder = shutil.copytree(FIXTURES / "api/completion-logs", tmp_path / "logs")
    assert prompts(readers.read_path(folder)) == [[110, 190, 270]]
    middle = sorted(folder.iterdir())[1]
    middle.write_text(middle.read_text()[:200])
    session = readers.read_path(folder)
    assert prompts(session) == [[110, 270]]
    assert [(one.at.file, one.lost) for one in session.diagnostics] == [(str(middle), True)]


def test_raw_bodies_are_paired_by_the_index(bodies):
    for path in (bodies, bodies / "index.jsonl"):
        session = readers.read_path(path)
        assert prompts(session) == [[640, 730, 820], [850]]
        assert (session.agent, session.threads[1].name) == ("claude-code", "prompt_suggestion")


@pytest.mark.parametrize("how", ["relative", "absolute", "link"])
def test_nothing_outside_the_folder_is_read(bodies, how):
    outside = bodies.parent / "outside.json"
    outside.write_text(json.dumps({"messages": [{"role": "user", "content": "private"}]}))
    (bodies / "link.request.json").symlink_to(outside)
    named = {"relative": "../outside.json", "absolute": str(outside), "link": "link.request.json"}[how]
    with (bodies / "index.jsonl").open("a") as index:
        index.write(json.dumps({"request_file": named, "response_file": named}) + "\n")
    session = readers.read_path(bodies)
    assert "private" not in [block.text for thread in session.threads for block in thread.blocks]
    assert (shape(session), session.diagnostics[0].kind) == ([3, 1], "missing")


def test_without_an_index_sizes_are_estimates_and_a_retry_is_no_turn(bodies):
    (bodies / "index.jsonl").unlink()
    shutil.copy(bodies / "a1.request.json", bodies / "retry.request.json")
    session = readers.read_path(bodies)
    assert [turn.usage for thread in session.threads for turn in thread.turns] == [None] * 4
    assert session.diagnostics[0].kind == "unpaired"


def test_any_other_folder_points_to_scan(tmp_path):
    shutil.copy(FIXTURES / "formats/message-list.json", tmp_path)
    for folder in (tmp_path, FIXTURES / "cases", FIXTURES / "api"):
        assert not is_request_folder(folder)
        with pytest.raises(CtxprofError, match="ctxprof scan"):
            readers.read_path(folder)
