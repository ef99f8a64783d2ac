import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.actions import shell, shell_syntax
from ctxprof.actions.paths import Project


def describe(command, project="/app"):
    return shell.describe(command, Project(project), ".")[0]


KINDS = {
    "read": ["cat a b", "cat a | grep x", "sed -n '/def/,/end/p' a.py", "bash -lc 'cat a'"],
    "search": ["rg -n 'a|b > c' src", "grep -r x . 2>/dev/null | head -5", "git -C web grep x", "ls | xargs grep x"],
    "list": ["ls -la", "find . -name '*.py' | wc -l", "git status; git diff", "git branch -a", "git stash list"],
    "fetch": ["curl -s https://example.com | jq .name", "gh pr view 3"],
    "check": [
        "CI=1 timeout 60 uv run --with x python -m pytest -q 2>&1 | tail",
        "(source .venv/bin/activate && ruff check .)",
        "npm run test:unit",
        "pnpm --filter web build",
        "./gradlew clean test",
        "mise exec -- go vet ./...",
        "cargo fmt --check",
        "gofmt -l .",
        "make",
    ],
    "poll": ["sleep 5 && curl localhost/health", "tail -f log", "gh pr checks 3"],
    "edit": ["sed -i 's/a/b/' a.py", "echo x >> a", "ruff format a.py", "gofmt -w a.go"],
    "write": ["cat > a <<EOF\nrm -rf x\nEOF", "tee a <<'EOF'\nx\nEOF", "echo x > a"],
    "change": [
        'git add . && git commit -m "$(cat <<\'EOF\'\nSay "x" (twice); ls\nEOF\n)"',
        "git branch topic",
        "git stash",
        "npm install",
        "ruff check --fix .",
        "npm run lint:fix",
        "curl -X POST https://example.com",
        "curl -sd x https://example.com",
        "find . -name x -delete",
        "pytest > log",
        "gofmt -w a.go && go test",
    ],
    "unknown": ["python train.py", "./deploy && ls", "go run ./test", "npm run dev", "pytest --version", "echo x", ""],
}


@pytest.mark.parametrize(("command", "kind"), [(command, kind) for kind, all in KINDS.items() for command in all])
def test_kind(command, kind):
    action = describe(command)
    assert action.kind == kind
    assert not action.key or kind not in ("edit", "write", "change")


@pytest.mark.parametrize(
    ("command", "lines"),
    [
        ("cat src/a.py", (1, None)),
        ("cd src && cat -n ./a.py 2>&1", (1, None)),
        ("cd /app/tests; head ../src/a.py", (1, 10)),
        ("head -n 30 '/app/src/a.py'", (1, 30)),
        ("sed -n '5,20p' src/a.py", (5, 20)),
        ("sed -n '5,$p' src/a.py", (5, None)),
        ("sed -n 5,+3p src/a.py", (5, 8)),
        ("nl -ba src/a.py | sed -n '11,40p' | head -5", (11, 15)),
        ("tail -n +7 src/a.py | head -3", (7, 9)),
        ("tail -20 src/a.py", (None, None)),
        ("head -50 src/a.py | tail -5", None),
        ("head -c 100 src/a.py", None),
        ("cat -A src/a.py", None),
        ("cat src/a.py | sort", None),
        ("sed 's/a/b/' src/a.py", None),
        ("echo ---; cat src/a.py", None),
        ("sed -n 1,5p src/a.py; sed -n 9,12p src/a.py", None),
    ],
)
def test_lines_read(command, lines):
    action = describe(command)
    assert (action.kind, action.target, action.paths, action.lines) == ("read", "src/a.py", ("src/a.py",), lines)


@pytest.mark.parametrize("command", ["cat $FILE", "cat *.py", "cd $(mktemp -d) && cat a", "cd - && cat a"])
def test_file_that_only_the_shell_could_name(command):
    assert (describe(command).paths, describe(command).lines) == ((), None)


def test_subshell_keeps_its_folder_to_itself():
    assert describe("(cd web && cat a); cat b").paths == ("web/a", "b")


def test_what_follows_a_here_document_still_runs():
    action = describe("cd src && cat <<-'END' > a.py\nx = 'END'\n\tEND\npytest -q")
    assert action.written == (("src/a.py", "x = 'END'\n"),)
    assert (action.kind, action.checks, action.steps) == ("change", ("test",), (("cat",), ("pytest", "-q")))


def test_target_is_the_whole_command_without_its_cd():
    command = "rg -n needle src | sort"
    assert describe(f"cd '/some where' && {command}").target == command


@pytest.mark.parametrize("path", [r"C:\Work\app\src\a.py", "c:/work/APP/src/a.py", "/c/Work/app/src/a.py", r"src\a.py"])
def test_windows_paths(path):
    assert describe(f"Get-Content {path}", project="C:\\Work\\app").paths == ("src/a.py",)


@pytest.mark.parametrize(
    ("path", "resolved"), [("/apple/a", "/apple/a"), ("../lib/a", "/lib/a"), ("../app/a", "a"), ("/app/", ".")]
)
def test_edge_of_the_project(path, resolved):
    assert Project("/app").resolve(path) == resolved


def test_url_is_left_as_it_is():
    assert Project("/app").resolve("ftp://user:word@example.com/a", "web") == "ftp://user:word@example.com/a"


@given(st.lists(st.text(" \t\n'\"$;&|<>()#*ab", min_size=2), min_size=1))
def test_quoted_words_come_back(words):
    assert [simple.words for simple in shell_syntax.split(shlex.join(words))] == [words]


@given(
    st.lists(st.sampled_from([*" \n'\"`$\\;&|<>()-", "<<", "cat ", "cd ", "sed ", "tee ", "git ", "head ", "a", "1"]))
)
def test_any_command_can_be_described(pieces):
    action = describe("".join(pieces))
    assert action.command == "".join(pieces)
    assert action.lines is None or len(action.paths) == 1


@pytest.mark.parametrize("errors", ["2>errors.log", "2>> errors.log", "2>&1"])
def test_errors_that_go_elsewhere_change_nothing_about_a_command(errors):
    read, write = describe(f"cat a.py {errors}"), describe(f"echo x > a.py {errors}")
    assert (read.kind, read.paths, read.written) == ("read", ("a.py",), ())
    assert (write.kind, write.paths) == ("write", ("a.py",))
