"""Targets and families hold names. ZQ stands wherever free text or a secret does."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.model.session import Delegation
from tests.actions.test_tools import annotate, call


def shell(command):
    return annotate(call("Bash", {"command": command}))[0]


@pytest.mark.parametrize(
    ("name", "arguments", "target"),
    [
        ("Grep", {"pattern": "def x", "path": "/app/src"}, "def x in src"),
        ("get_order", {"note": "ZQ", "order_id": "W12"}, "W12"),
        ("get_ticket", {"view": "full", "ticketId": 7}, "ticket_id=7"),
        ("get_order", {"order_id": "the ZQ one"}, ""),
        ("browse", {"action": "open", "address": "https://a.example/x"}, "https://a.example/x"),
        ("ship", {"address": "1 ZQ Street"}, ""),
        ("WebFetch", {"url": "https://me:Z/Q@a.example/x?q=ZQ&page=2&ZQ#ZQ"}, "https://a.example/x?q=…&page=2&…"),
        (
            "WebFetch",
            {"url": "http://localhost:3000/@vite/client", "prompt": "ZQ"},
            "http://localhost:3000/@vite/client",
        ),
        ("read_file", {"path": "https://a.example/x?sig=ZQ"}, "https://a.example/x?sig=…"),
        ("log_in", {"password": "ZQ", "user": "ZQ"}, ""),
        ("mcp__browser__type", {"text": "ZQ", "element": "ZQ field"}, ""),
        ("mcp__host__create_env", {"value": "ZQ", "key": "ZQ"}, ""),
        ("mcp__chat__send_message", {"text": "https://ZQ.example", "channel": "hr"}, "hr"),
        ("find_user", {"user_id": "ZQ@a.example"}, ""),
        ("WebSearch", {"query": "ZQ"}, ""),
        ("TaskCreate", {"subject": "ZQ", "description": "ZQ"}, ""),
        ("Skill", {"skill": "review", "args": "ZQ"}, "review"),
        ("bash_command", {"keystrokes": "ZQ\n"}, ""),
        ("execute_bash", {"command": "ZQ", "is_input": "true"}, ""),
    ],
)
def test_a_tool_is_named_by_what_its_argument_is(name, arguments, target):
    [action] = annotate(call(name, arguments))
    assert (action.target, action.family) == (target, ())


def test_words_that_say_what_a_call_is_for_are_its_caption():
    start = call("Agent", {"description": "Find the leak", "prompt": "ZQ", "subagent_type": "Explore"})
    start.delegation = Delegation("ZQ", "Find the leak")
    found = annotate(start, call("WebSearch", {"query": "why so slow"}), call("type", {"text": "ZQ"}))
    named = [(action.target, action.caption.private) for action in found]
    assert named == [("Explore", "Find the leak"), ("", "why so slow"), ("", "")]


@pytest.mark.parametrize(
    ("command", "target"),
    [
        ("git commit -am ZQ && git push", "git commit -am … && git push"),
        ("git commit -mZQ --message=ZQ", "git commit -m… --message=…"),
        ('git commit -m "$(cat <<\'EOF\'\n1) ZQ "a ZQ b" it\'s\nEOF\n)"; git log', "git commit -m …; git log"),
        ("python - <<EOF | wc\nZQ\nEOF\nls", "python - <<EOF | wc\nls"),
        ("paste <<A <<B\nZQ\nA\nZQ\nB", "paste <<A <<B"),
        ("echo ZQ and ZQ | sudo -S make # ZQ", "echo … | sudo -S make"),
        ("python3.12 -c ZQ.run", "python3.12 -c …"),
        ("tr a b <<< ZQ", "tr a b <<< …"),
        ("curl -sd a=ZQ -H X:ZQ 'https://u:ZQ@h.example/a?b=ZQ'", "curl -sd … -H … https://h.example/a?b=…"),
        ("gh api 'search/issues?q=ZQ' -f body=ZQ", "gh api search/issues?q=… -f …"),
        ("gh issue list --search ZQ", "gh issue list --search …"),
        ("CI=1 PIN=ZQ ./run 'ZQ' $'it\\'s ZQ ZQ'", "CI=1 PIN=… ./run …"),
        ("export A='ZQ b'", "export A=…"),
        ("redis-cli set key ZQ", "redis-cli set key …"),
        ("git config user.name ZQ", "git config user.name …"),
        ("mail ZQ@a.example", "mail …"),
        ("sed -i s/a/ZQ/ $FILE", "sed -i … $FILE"),
        ("sed -e s/a/ZQ/ -e s/b/ZQ/ a.txt", "a.txt"),
        ("bash -lc 'make && echo ZQ'", "make && echo …"),
        ("npm config set key ZQ", "npm config set key …"),
        ('A="f("say ZQ ZQ")" make', "A=… …"),
        ("ssh host 'ZQ ZQ'", "ssh host …"),
        ("@'\nit's ZQ\n'@ | python -", "… | python -"),
    ],
)
def test_a_command_is_named_without_its_text(command, target):
    assert shell(command).target == target


@pytest.mark.parametrize(
    "command",
    [
        'grep -rn "def main" --include="*.py" src 2>&1 | head -20',
        "python -m pytest -m slow -k 'a and b' tests/a.py::test_b",
        'cp "$HOME/a.txt" "/my/old notes/b.txt" > log',
        "sed -n '1,20p' 'my notes.md'; git clone git@host.example:a/b.git",
    ],
)
def test_names_in_a_command_stay(command):
    assert shell(command).target == command


@given(
    st.text("ZQ \n'\"\\()$`#;|<&=-/", max_size=30),
    st.sampled_from(["git commit -m {}", "echo {} > /dev/null", "node -e {}", "A={} make", "tool run --body={} x"]),
)
def test_no_quoted_text_gets_into_a_name(text, form):
    action = shell(form.format(shlex.quote(f"ZQ {text} ZQ")))
    assert "ZQ" not in action.target + " ".join(action.family)


@pytest.mark.parametrize(
    ("command", "family"),
    [
        ("cd web && CI=1 npm run build 2>&1 | tail", ("npm", "run build")),
        ("for n in 1 2; do gh api repos/a/b/pulls/$n | python -c 'x'; done", ("gh", "api")),
        ("ids=$(gh api a/b); echo $ids", ("gh", "api")),
        ("dir=$(go env GOPATH); grep -r x $dir", ("grep",)),
        ("gh pr view 12", ("gh", "pr view")),
        ("gofmt -w . && go test ./...", ("go", "test")),
        ("uv run --extra dev python -m pytest tests", ("pytest",)),
        ("env -u A timeout 60 npx vitest@3 run", ("vitest",)),
        ("mkdir -p out && python3 -u tools/make.py", ("python", "make.py")),
        ("git add . && git -C a commit -m x", ("git", "commit")),
        ("cat a.sql | psql", ("psql",)),
        ("sleep 5; docker compose up -d", ("docker", "compose up")),
        ("terraform plan -out x", ("terraform", "plan")),
        ("./login 'swordfish'", ("login",)),
        ("rg needle", ("rg",)),
        ("cd web", ()),
    ],
)
def test_family(command, family):
    assert shell(command).family == family
