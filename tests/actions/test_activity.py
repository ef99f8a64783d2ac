import pytest

from ctxprof import actions
from ctxprof.model.session import Block, Place, Session, Thread, Turn
from tests.actions.test_tools import call

AT = Place("file")
READ = ("Read", {"file_path": "a.py"}, "x = 1")
MISSING = ("Read", {"file_path": "b.py"}, "Error: file does not exist")
EDIT = ("Edit", {"file_path": "a.py"}, "ok")
PLAN = ("TodoWrite", {"todos": []}, "ok")


def activity(made, kind="main", compacts=False):
    thread = Thread("main", kind, turns=[Turn(None, None, AT, compacts=compacts)], calls=[call(*one) for one in made])
    for one in thread.calls:
        one.block = Block("tool_call", "", AT, call=one, turn=0)
        one.is_error = one.result.text.startswith(("Error", "Exit code"))
    actions.annotate(Session("file", agent="claude-code", threads=[thread]))
    return thread.turns[0].activity


@pytest.mark.parametrize(
    ("made", "expected"),
    [
        ([], "answer"),
        ([("final_answer", {"answer": "I ran the tests"}, "")], "answer"),
        ([READ, ("Bash", {"command": "git log | grep test"}, "a")], "look"),
        ([PLAN, READ, EDIT], "edit"),
        ([("Bash", {"command": "sed -i s/a/b/ a.py && grep b a.py"}, "b")], "edit"),
        ([("Bash", {"command": "pytest > log"}, "Exit code 1\n1 failed")], "check"),
        ([("Bash", {"command": "git commit -m 'run tests'"}, "ok")], "run"),
        ([("Bash", {"command": "sleep 9"}, "")], "poll"),
        ([PLAN], "plan"),
        ([READ, ("Task", {"prompt": "x"}, "done")], "delegate"),
        ([PLAN, MISSING], "failed"),
        ([MISSING, READ], "look"),
    ],
)
def test_a_turn_is_known_by_its_calls(made, expected):
    assert activity(made) == expected


def test_a_summary_is_a_compaction_wherever_it_is_written():
    assert activity([], compacts=True) == activity([], kind="compaction") == "compact"
