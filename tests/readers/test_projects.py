import json

import pytest

from ctxprof.readers import projects
from tests.helpers import ClaudeLog, run


@pytest.mark.parametrize(
    ("usual", "others"),
    [
        ("/my app", ["/my app/", "/my app//.", "file:///my%20app", "file://localhost/my%20app/"]),
        (r"C:\Work\app", ["c:/Work/app/", r"\\?\C:\Work\app", "file:///c%3A/Work/app"]),
        (r"\\nas\share\app", ["file://nas/share/app", r"\\?\UNC\nas\share\app"]),
    ],
)
def test_a_path_has_one_spelling(usual, others):
    assert {projects.spelling(one) for one in [usual, *others]} == {usual}


def test_a_scan_groups_by_folder_however_it_is_spelt(tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "app")
    spelt = [f"{tmp_path}/app", f"{tmp_path}/link/", r"C:\Work", "c:/work/", "/App", "/app"]
    for number, cwd in enumerate(spelt):
        log = ClaudeLog(f"s{number}", cwd=cwd, sessionId=f"s{number}")
        log.reply(1000 + number)
        log.save(tmp_path / f"logs/s{number}.jsonl")
    groups = json.loads(run("scan", tmp_path / "logs", "--group-by", "project", "--json").stdout)["groups"]
    assert sorted(group["sessions"] for group in groups) == [1, 1, 2, 2]
