"""What a shell is told to offer."""

import sys

import pytest

from ctxprof.cli import main


@pytest.fixture
def offered(monkeypatch, capsys):
    def complete(line):
        words = f"ctxprof {line}".split(" ")
        monkeypatch.setattr(sys, "argv", ["ctxprof"])
        monkeypatch.setattr("gc.disable", lambda: None)
        monkeypatch.setenv("_CTXPROF_COMPLETE", "bash_complete")
        monkeypatch.setenv("COMP_WORDS", " ".join(words))
        monkeypatch.setenv("COMP_CWORD", str(len(words) - 1))
        with pytest.raises(SystemExit, match="0"):
            main()
        return capsys.readouterr().out.split()

    return complete


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("re", ["report", "record"]),
        ("--js", ["--json"]),
        ("--ver", ["--version"]),
        ("--he", ["--help"]),
        ("report --by ", ["segment", "prompt", "file"]),
        ("rules dup", ["duplicate"]),
        ("--ignore blo", ["bloat"]),
        ("install cla", ["claude-code"]),
    ],
)
def test_words(offered, line, words):
    assert offered(line) == [f"plain,{word}" for word in words]


@pytest.mark.parametrize(
    "line", ["ex", "--json ex", "audit ex", "check a ex", "diff a ex", "tools ex", "check --baseline ex", "scan -o ex"]
)
def test_files(offered, line):
    assert offered(line) == ["file,ex"]
