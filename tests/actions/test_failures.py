import pytest

from tests.audit.runs import call, read, shell


def failed(step):
    return bool(read("Do it.", step, "Well.").threads[0].calls[0].failure)


@pytest.mark.parametrize(
    "step",
    [
        call("get_order", "anything", error=True),
        call("get_order", "Error: no such order"),
        call("get_order", "Error executing tool get_order: boom", error=False),
        call("get_order", '{"error": "expired token"}'),
        call("get_order", "{'error': 'expired token'}"),
        call("save_order", '{"success": false, "reason": "locked"}'),
        call("save_order", '{"status": "error", "message": "locked"}'),
        call("save_order", '{"status": "failed", "message": "locked"}'),
        call("fetch_page", "HTTP 503 Service Unavailable"),
        call("fetch_page", "404 Not Found"),
        call("search", '{"result": "Error: the query is empty"}'),
        call("run_python", "Traceback (most recent call last):\n  File ...\nKeyError: 'a'"),
        call("run_python", "ZeroDivisionError: division by zero"),
        call("read_file", "Error: ENOENT: no such file or directory", path="a.txt"),
        call("bash", "<returncode>2</returncode>\n<output>\nno</output>", command="make"),
        shell("pytest | tail -1", "==== 2 failed, 9 passed in 1s ===="),
        shell("git push 2>&1 | tail", "fatal: no upstream"),
        shell("grep x missing.txt", "grep: missing.txt: No such file or directory", code=2),
    ],
)
def test_failures_are_recognised_with_or_without_a_flag(step):
    assert failed(step)


@pytest.mark.parametrize(
    "step",
    [
        call("read_file", "Error: disk full\nError: disk full", path="app.log"),
        call("read_file", "Error: disk full", path="app.log"),
        shell("cat app.log", "Error: disk full"),
        shell("tail ci.log", "==== 2 failed, 9 passed in 1s ===="),
        shell("grep -r needle .", code=1),
        shell("git diff --exit-code", "diff --git a/x b/x", code=1),
        call("search_docs", "Error: no results found", query="a b"),
        call("search_docs", "Error handling in Go: a guide", query="a b"),
        call("fetch_page", "Cannot Buy Me Love is a song.\n" + "It was recorded in Paris. " * 30),
        call("get_job", '{"id": 1, "name": "x", "status": "error", "error": "oom", "started": 5}'),
        call("get_job", '{"status": "failed", "id": 1}'),
        call("get_order", '{"error": null, "total": 4}'),
        shell("pytest", "==== 9 passed, 2 xfailed, 0 failed in 1s ===="),
    ],
)
def test_text_about_errors_is_not_a_failure(step):
    assert not failed(step)
