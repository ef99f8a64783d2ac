import json
import os
import shutil
import subprocess
import sys

import click
import pytest

from ctxprof.cli import COMMANDS
from tests.helpers import CASES, EXAMPLE, ROOT, ClaudeLog, run, run_process, tool_use

PARTS = ("Cost", "Dearest prompts", "What it went on", "What to change", "Waste", "Audit")


def test_the_profile_is_one_plain_screen_that_names_its_file():
    lines = run(EXAMPLE).stdout.splitlines()
    assert lines[0] == str(EXAMPLE)
    assert len(lines) <= 42 and max(map(len, lines[1:])) <= 80
    assert "\x1b" not in "".join(lines)
    order = [next(n for n, line in enumerate(lines) if line.startswith(part)) for part in PARTS]
    assert order == sorted(order)
    assert "#1 Some invoices come out" in lines[order[1] + 1]


def test_a_prefix_too_large_for_a_system_prompt_is_not_called_one(tmp_path):
    def screen(first):
        log = ClaudeLog()
        log.user("<command-message>goal</command-message><command-name>/goal</command-name> ship it")
        log.reply(first)
        return run(log.save(tmp_path / "s.jsonl")).stdout

    assert "system prompt and tools" in screen(20_000) and "#1 /goal ship it" in screen(20_000)
    assert "earlier history" in screen(150_000) and "system prompt and tools" not in screen(150_000)


def test_a_pipe_gets_a_shorter_form_when_the_full_one_would_not_fit(monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    output = run(EXAMPLE).stdout
    assert len(output.splitlines()) <= 42 and all(part in output for part in PARTS)


def test_unknowns_are_called_unknown_and_estimates_estimates():
    assert "unknown: no price" in run(CASES / "unknown-model.jsonl").stdout
    assert "No usage for" in run(CASES / "recovered.json").stdout


def test_a_turn_lists_blocks_that_add_up_to_its_window():
    report = json.loads(run(CASES / "rewind.jsonl", "--json", "--turn", 3).stdout)
    assert sum(block["tokens"] for block in report["window"]) == 3 + 18_026 + 2_050
    assert "20,079 tokens" in run(CASES / "rewind.jsonl", "--turn", 3).stdout


@pytest.mark.parametrize("where", ["b3", "line:3", "turn:2", "call", "t1"])
def test_show_finds_a_result_by_each_kind_of_name(tmp_path, where):
    log = ClaudeLog()
    log.user("Go")
    log.reply(900, tool_use("call"))
    log.result("call", "[red]the whole\nresult")
    log.reply(990)
    assert "[red]the whole\nresult" in run("show", log.save(tmp_path / "s.jsonl"), where).stdout


def test_show_prints_a_subagent_run_whole():
    ref = json.loads(run(CASES / "delegation.jsonl", "--json").stdout)["subagents"][0]["block"]
    output = run("show", CASES / "delegation.jsonl", ref).stdout
    assert all(part in output for part in ("List every rounding call", "def depot_stock", "No line of quote.py"))


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing.jsonl"],
        [ROOT / "LICENSE"],
        [ROOT / "docs"],
        [EXAMPLE, "--turn", 9999],
        ["show", EXAMPLE, "b99999"],
        [],
    ],
)
def test_bad_input_gets_one_line_and_exit_2(arguments):
    done = run(*arguments)
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_help_lists_every_command_and_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "ctxprof", "--help"], capture_output=True, text=True
    )
    assert all(f"  {name} " in done.stdout for name in COMMANDS)
    assert not {"numpy", "rich", "orjson"} & {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_a_plain_file_is_read_without_the_decompressors():
    done = run_process(EXAMPLE, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "orjson" in imported and "xopen" not in imported


def test_leaving_quickly_loses_no_output_exit_handler_or_exit_code():
    program = """
import atexit, sys
from ctxprof import __main__, cli
def command():
    atexit.register(print, "handled")
    print("buffered")
    sys.exit(3)
cli.main = command
__main__.main()
"""
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=ROOT, env=buffered)
    assert (done.returncode, done.stdout, done.stderr) == (3, "buffered\nhandled\n", "")


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_closed_pipe_ends_quietly(form):
    reader, writer = os.pipe()
    os.close(reader)
    done = run_process(EXAMPLE, *form, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_one_clear_line():
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = run_process(EXAMPLE, stdout=full)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


def test_an_ascii_console_and_an_unwritable_home_change_no_figure():
    nowhere = str(ROOT / "LICENSE" / "home")
    done = run_process(
        EXAMPLE, env=os.environ | {"PYTHONIOENCODING": "ascii", "HOME": nowhere, "XDG_CACHE_HOME": nowhere}
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.decode("ascii").splitlines()[2] == run(EXAMPLE).stdout.splitlines()[2]


@pytest.mark.parametrize(("columns", "rows", "most_lines"), [(80, 24, 24), (56, 70, 70)])
def test_a_small_terminal_still_gets_every_answer(monkeypatch, columns, rows, most_lines):
    for name, value in {"TTY_COMPATIBLE": 1, "NO_COLOR": 1, "TERM": "xterm", "COLUMNS": columns, "LINES": rows}.items():
        monkeypatch.setenv(name, str(value))
    output = click.unstyle(run(EXAMPLE).stdout)
    assert len(output.splitlines()) <= most_lines and max(map(len, output.splitlines()[1:])) <= columns
    assert all(part in output for part in PARTS)


def test_a_question_whose_rules_were_left_out_is_not_called_clear():
    assert "not checked" in run(EXAMPLE, "--select", "loop").stdout
    assert set(json.loads(run(EXAMPLE, "--select", "loop", "--json").stdout)["questions"].values()) == {"not checked"}


def test_a_missing_subagent_makes_the_cost_a_lower_bound_that_no_gate_passes(tmp_path):
    log = ClaudeLog()
    log.user("Go")
    log.reply(900, tool_use("call", "Agent", prompt="Count the files."))
    log.result("call", "Three.", toolUseResult={"status": "completed", "agentId": "a", "totalTokens": 150_000})
    log.reply(960)
    path = log.save(tmp_path / "s.jsonl")
    assert "at least $" in run(path).stdout and "at least $" in run("scan", tmp_path).stdout
    limits = [("--max-cost", 5), ("--max-peak", "50k"), ("--max-peak", "200k"), ("--max-cost", 0)]
    assert [run("check", path, *limit).exit_code for limit in limits] == [2, 2, 2, 1]


def test_the_gate_finds_a_transcript_under_a_vague_name_and_refuses_an_empty_path(tmp_path):
    shutil.copy(CASES / "paged-read.jsonl", tmp_path)
    (tmp_path / "server.log").write_text('{"level": "info"}\n')
    assert run("check", tmp_path, "--max-waste", "10%").exit_code == 0
    shutil.copy(CASES / "same-read-six-times.jsonl", tmp_path / "agent.log")
    assert run("check", tmp_path, "--max-waste", "10%").exit_code == 1
    assert run("check", "", "--max-waste", "10%").exit_code == 2
