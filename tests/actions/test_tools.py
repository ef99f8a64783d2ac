import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxprof import actions
from ctxprof.actions import output, vocabulary
from ctxprof.model.session import Block, Call, Place, Session, Thread

PATCH = "*** Begin Patch\n*** Add File: new.py\n+x = 1\n+\n*** Update File: /app/a.py\n@@\n-a\n+b\n*** End Patch"


def call(name, arguments, result=""):
    made = Call("id", name, arguments)
    made.result = Block("tool_result", result, Place("file"), call=made)
    return made


def annotate(*calls, subagent=False):
    thread = Thread("main", calls=list(calls), parent=Thread("parent") if subagent else None)
    actions.annotate(Session("file", agent="claude-code", project="/app", threads=[thread]))
    return [one.action for one in calls]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Read", {"file_path": "/app/src/a.py", "offset": 5, "limit": 6}),
        ("read", {"path": "src/a.py", "offset": "5", "limit": "6"}),
        ("read", {"filePath": "/app/src/a.py", "offset": 5, "limit": 6}),
        ("read_file", {"file_path": "src/a.py", "start_line": 5, "end_line": 10}),
        ("mcp__files__read_text_file", {"path": "/app/src/a.py", "offset": 5, "limit": 6}),
        ("str_replace_editor", {"command": "view", "path": "/app/src/a.py", "view_range": [5, 10]}),
        ("exec_command", {"cmd": "sed -n 5,10p a.py", "workdir": "/app/src"}),
        ("shell", {"command": ["bash", "-lc", "sed -n '5,10p' src/a.py"]}),
        ("shell", {"command": ["sed", "-n", "5,10p", "src/a.py"]}),
        ("run_shell_command", {"command": "sed -n 5,10p a.py", "dir_path": "src"}),
    ],
)
def test_the_same_read_by_each_agent(name, arguments):
    [action] = annotate(call(name, arguments))
    assert (action.kind, action.target, action.lines) == ("read", "src/a.py", (5, 10))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("get_order", "fetch"),
        ("getOrder", "fetch"),
        ("mcp__github__search_issues", "search"),
        ("jira_list_projects", "list"),
        ("cancel_order", "change"),
        ("get_or_create_user", "change"),
        ("get_job_status", "poll"),
        ("get_random_fact", "unknown"),
        ("getaway", "unknown"),
        ("calculate", "unknown"),
    ],
)
def test_other_tools_are_known_by_their_verb(name, kind):
    assert annotate(call(name, {}))[0].kind == kind


def test_key_ignores_order_and_timeouts():
    asked = ({"a": 1, "b": 2}, {"b": 2, "a": 1, "timeout": 5}, {"a": 1, "b": 3})
    first, second, third = annotate(*[call("get_order", arguments) for arguments in asked])
    assert first.key == second.key != third.key


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("apply_patch", {"input": PATCH}),
        ("shell", {"command": ["apply_patch", PATCH]}),
        ("exec_command", {"cmd": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}),
        ("exec", {"input": f"const patch = {json.dumps(PATCH)};\ntext(await tools.apply_patch(patch));"}),
    ],
)
def test_patch(name, arguments):
    [action] = annotate(call(name, arguments))
    assert (action.kind, action.paths, action.written) == ("edit", ("new.py", "a.py"), (("new.py", "x = 1\n"),))


@pytest.mark.parametrize(
    ("source", "kind", "command"),
    [
        ('await tools.exec_command({cmd: "rg \\"tools.x(\\" .", "workdir": "/app"})', "search", 'rg "tools.x(" .'),
        ("tools.exec_command({cmd: 'pytest'}); tools.exec_command({cmd: `mypy .`})", "check", "pytest\nmypy ."),
        ("tools.exec_command({cmd: 'ls'}); tools.exec_command({cmd: 'rm a'})", "change", "ls\nrm a"),
        ("for (const cmd of all) await tools.exec_command({cmd})", "unknown", None),
    ],
)
def test_javascript(source, kind, command):
    [action] = annotate(call("exec", {"input": source}))
    assert (action.kind, action.command) == (kind, command)


@pytest.mark.parametrize(
    ("name", "result", "subagent", "path"),
    [
        ("Bash", "", False, "web/a"),
        ("Bash", "\nShell cwd was reset to /app", False, "a"),
        ("Bash", "", True, "a"),
        ("bash", "", False, "a"),
    ],
)
def test_only_a_terminal_remembers_its_folder(name, result, subagent, path):
    calls = call(name, {"command": "cd web"}, result), call(name, {"command": "cat a"})
    assert annotate(*calls, subagent=subagent)[1].paths == (path,)


def test_poll_follows_its_command():
    start = call("Bash", {"command": "npm test"}, "Command running in background with ID: b7. Output is in a file.")
    poll = call("TaskOutput", {"task_id": "b7"}, "<status>completed</status>\n<exit_code>1</exit_code>")
    stray = call("TaskOutput", {"task_id": "b8"})
    annotate(start, poll, stray)
    assert (poll.action.follows, poll.action.target, stray.action.follows) == (start, "npm test", None)
    assert output.exit_code(poll) == 1


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("a\nb", None),
        ("Exit code 2\na\nb", 2),
        ("Exit code: 2\nWall time: 1 seconds\nTotal output lines: 2\nOutput:\na\nb", 2),
        ("Command: sh -c 'x\ny'\nChunk ID: 1f\nWall time: 0.1 seconds\nProcess exited with code 2\nOutput:\na\nb", 2),
        ("Chunk ID: 1f\nWall time: 1.0 seconds\nProcess running with session ID 7\nOutput:\na\nb", None),
        ("Script completed\nWall time 0.2 seconds\nOutput:\na\nb", None),
        ('{"output":"a\\nb","metadata":{"exit_code":2,"duration_seconds":0.1}}', 2),
        ("a\nb\n\nCommand exited with code 2", 2),
        ("Output: a\nb\nExit Code: 2\nProcess Group PGID: 123", 2),
        ("<returncode>2</returncode>\n<output>\na\nb\n</output>", 2),
        ("a\nb\n[Current working directory: /app]\n[Command finished with exit code 2]", 2),
    ],
)
def test_wrappers(text, code):
    ran = call("bash", {"command": "./run"}, text)
    annotate(ran)
    assert (output.body(ran.result), output.exit_code(ran)) == ("a\nb", code)


def test_output_that_only_mentions_an_exit_code():
    calls = call("Read", {"file_path": "a"}, "Exit code 1\n"), call("bash", {"command": "x"}, "a\nExit code 1\nb")
    annotate(*calls)
    assert [output.exit_code(one) for one in calls] == [None, None]


def test_cuts_are_the_harness_notes_and_not_the_word():
    lines = [
        "# output is truncated to 80 columns",
        "... [120 characters truncated] ...",
        "def trunc…512 tokens truncated…return x",
        "raise Error('truncated packet')",
        "[40 more lines in file. Use offset=9 to continue.]",
    ]
    assert output.cuts("\n".join(lines)) == [1, 2, 4]


_NAMES = [*vocabulary.PATH, *vocabulary.COMMAND, "offset", "limit", "view_range", "content", "workdir", "session_id"]
_VALUES = st.sampled_from([None, True, -1, 0, 1 << 70, 1.5, "", " ", "²", "view", [], [1], [3, -1], [""], [[]], {}])


@settings(max_examples=200)
@given(st.sampled_from(sorted(vocabulary.TOOLS)), st.dictionaries(st.sampled_from(_NAMES), _VALUES, max_size=4))
def test_arguments_of_any_type(name, arguments):
    [action] = annotate(call(name, arguments))
    assert all(type(text) is str for text in (action.target, action.key, *action.paths))
