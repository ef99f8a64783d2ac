import json
import re
import shlex
import subprocess

import pytest

from ctxprof.agents import AGENTS
from ctxprof.tokens import counter_for
from tests.helpers import EXAMPLE, ROOT, run

THEIRS = {
    "env": {"TOKEN": "private-value"},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify && ctxprof hook"}]}], "PreToolUse": []},
    "statusLine": {"type": "command", "command": """printf '%s' "it's mine" | cat""", "padding": 1},
    "name": "Zoë",
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


def files(home):
    return {file: file.read_bytes() for file in home.rglob("*") if file.is_file()}


@pytest.mark.parametrize("agent", [name for name, one in AGENTS.items() if one.setup])
def test_twice_is_once_and_undoing_leaves_nothing(home, agent):
    assert run("install", agent, "--yes").exit_code == 0
    installed = files(home)
    assert [file for file in installed if file.match("skills/ctxprof/SKILL.md")]
    assert "Nothing to change" in run("install", agent).stdout and files(home) == installed
    run("install", agent, "--undo", "--yes")
    assert files(home) == {}


@pytest.mark.parametrize(("indent", "line_end"), [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_the_users_settings_stay_and_come_back_to_the_byte(home, indent, line_end):
    settings = home / "settings.json"
    before = json.dumps(THEIRS, indent=indent, ensure_ascii=False).replace("\n", line_end).encode()
    settings.write_bytes(before)
    assert "private-value" not in run("install", "claude", "-y").output
    run("install", "claude", "-y", "--max-cost", "5", "--send-back")
    after = json.loads(settings.read_bytes())
    theirs, ours = after["hooks"]["Stop"]
    assert theirs == THEIRS["hooks"]["Stop"][0] and ours["hooks"][0]["command"].endswith(
        "hook --max-cost 5 --send-back"
    )
    assert after["env"] == THEIRS["env"] and after["statusLine"]["padding"] == 1
    command = f"PYTHONPATH={shlex.quote(str(ROOT))} {after['statusLine']['command']}"
    assert subprocess.run(command, shell=True, input=b"{}", capture_output=True).stdout == b"it's mine\n"
    run("install", "claude", "--undo", "-y")
    assert files(home) == {settings: before}


@pytest.mark.parametrize(("options", "answer", "code"), [((), "n\n", 0), ((), "", 2), (("--dry-run", "-y"), "", 0)])
def test_it_shows_the_changes_and_writes_only_on_a_yes(home, options, answer, code):
    done = run("install", "codex", *options, input=answer)
    assert done.exit_code == code and '"Stop"' in done.stdout and files(home) == {}
    assert run("install", "codex", input="y\n").exit_code == 0 and files(home)


@pytest.mark.parametrize("content", ["{ // mine\n}", "[]", '{"hooks": {"Stop": 5}}', '{"statusLine": "x"}'])
def test_settings_that_it_cannot_keep_whole_are_left_alone(home, content):
    (home / "settings.json").write_text(content)
    assert run("install", "claude-code", "-y").exit_code == 2
    assert files(home) == {home / "settings.json": content.encode()}


def test_following_the_skill_takes_under_3000_tokens():
    skill = (ROOT / "ctxprof/live/SKILL.md").read_text()
    output = ""
    for command, kept in re.findall(r"^\d\. `ctxprof (.*?)(?: \| tail -c (\d+))?`", skill, re.MULTILINE):
        done = run(*(EXAMPLE if word in ("SESSION", "PATH") else word for word in command.split()))
        assert done.exit_code == 0
        output += done.output[-int(kept) :] * 2 if kept else done.output
    assert 1_000 < counter_for("claude-opus-4-8").count([output])[0] < 3_000
