import subprocess
import sys

import ctxprof

TESTS = """
import pytest

@pytest.mark.parametrize("scenario", ["small", "large"])
def test_agent(ctxprof_run, scenario):
    reply = {"content": [], "usage": {"input_tokens": {"small": 100, "large": 9000}[scenario]}}
    ctxprof_run.model(lambda messages: reply)([{"role": "user", "content": "Go"}])
    ctxprof_run.assert_budget(max_peak=5000)
"""


def test_the_fixture_fails_with_the_gates_message_and_records_the_outcome(tmp_path):
    (tmp_path / "test_mine.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "--ctxprof-traces", "runs"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in output
    assert "9,000" in output and "5,000" in output
    threads = [ctxprof.profile(path).session.threads[0] for path in (tmp_path / "runs").iterdir()]
    assert {thread.scenario: thread.passed for thread in threads} == {"small": True, "large": False}


def test_the_plugin_imports_nothing_heavy():
    program = "import sys, ctxprof.tracing.pytest_plugin; print({'numpy', 'rich', 'orjson'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"


def test_the_fixture_records_over_http_and_names_a_scenario_without_its_words(server, tmp_path):
    (tmp_path / "test_mine.py").write_text(f"""
import ctxprof, httpx2, pytest

@pytest.mark.parametrize("scenario", [{{"messages": [{{"role": "user", "content": "Jane Doe"}}], "model": "m"}}])
def test_agent(ctxprof_run, scenario):
    with ctxprof.record(ctxprof_run):
        httpx2.post("{server.url}/chat/completions", json=scenario)
    ctxprof_run.assert_budget(max_peak=100)
""")
    command = [sys.executable, "-m", "pytest", "-q", "--ctxprof-traces", "runs"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)
    ((thread,),) = [ctxprof.profile(path).session.threads for path in (tmp_path / "runs").iterdir()]
    assert ([turn.input_tokens for turn in thread.turns], thread.passed) == (server.sizes, False)
    assert thread.scenario.startswith("test_agent-") and "Jane" not in thread.scenario
