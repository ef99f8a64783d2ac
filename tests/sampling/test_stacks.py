"""The path of a block in each of the three flamegraphs, written here as `kind=name > kind=name`."""

import pytest

import ctxprof
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Action, Call, ToolDefinition
from ctxprof.profiles import Profile
from ctxprof.sampling.stacks import family_of
from tests.helpers import ClaudeLog, tool_use
from tests.sized_sessions import FIXED, Run

GH = Action("fetch", "gh api user", command="gh api user", family=("gh", "api"))


def result(action):
    return {"segment": "tool_result", "label": "T", "call": Call("1", "T", {}, action=action)}


def stack(by, block, *runs):
    session = runs[0].session(*runs[1:])
    session.project = "/app"
    profile = Profile(session, FIXED, "given")
    [sample] = profile.samples.where(lambda one: one.block is block)
    return " > ".join(f"{kind}={name}" for kind, name in profile.stacks.by(by)(sample))


@pytest.mark.parametrize(
    ("fields", "below_segment", "by_file", "family"),
    [
        ({"segment": "user"}, "", None, ""),
        ({"segment": "thinking", "kind": Kind.THINKING}, "", None, ""),
        (
            {"segment": "system", "kind": Kind.HOOK, "subject": "a.sh"},
            " > tool=hook context > target=a.sh",
            None,
            "a.sh",
        ),
        (
            {"segment": "system", "kind": Kind.INSTRUCTIONS, "subject": "/app/web/AGENTS.md"},
            " > tool=project instructions > folder=web/ > file=web/AGENTS.md",
            "folder=web/ > file=web/AGENTS.md > word=project instructions",
            "/app/web/AGENTS.md",
        ),
        (
            {
                "segment": "tool_definitions",
                "label": "MCP s",
                "subject": "find",
                "definition": ToolDefinition("", "", {}),
            },
            " > tool=MCP s > tool=find",
            None,
            "MCP s",
        ),
        (
            result(Action("read", "a/b/c.py", ("a/b/c.py",), "cat a/b/c.py", family=("cat",))),
            " > tool=T > folder=a/ > folder=a/b/ > file=a/b/c.py",
            "folder=a/ > folder=a/b/ > file=a/b/c.py > word=reads",
            "a/b/c.py",
        ),
        (
            result(Action("edit", "patch", ("a/b/c.py", "a/bb.py", "a/d.py"))),
            " > tool=T > target=patch",
            "folder=a/ > file=a/b/c.py and 2 more > word=edits",
            "patch",
        ),
        (result(GH), " > tool=T > program=gh > program=gh api > command=gh api user", None, "gh api"),
        (
            result(Action("poll", "7", follows=Call("0", "Bash", {}, action=GH))),
            " > tool=T > program=gh > program=gh api > command=gh api user",
            None,
            "gh api",
        ),
        (result(Action("search")), " > tool=T", None, ""),
    ],
)
def test_by_segment_and_by_file(fields, below_segment, by_file, family):
    run = Run()
    block = run.add(tokens=10, **fields)
    run.request()
    by_segment = f"segment={block.segment}{below_segment}"
    assert stack("segment", block, run) == by_segment
    assert stack("file", block, run) == (by_file or f"word=no file > {by_segment}")
    assert family_of(block) == family


def test_by_prompt():
    main = Run().work(1)
    typed = main.add("user", 10)
    main.request(activity="look")
    found, copy = main.result(10, target="a.py"), main.result(10, target="a.py")
    copy.copied = True
    found.call.block = copy.call.block = main.add("tool_call", 10, turn=1)
    reply, skill = main.add("assistant", 10, "reply", turn=1), main.add("system", 10, kind=Kind.SKILL)
    main.request()
    child = Run(parent=main)
    grandchild = Run(parent=child)
    for run in (child, grandchild):
        run.now += 999
        run.work(1)
    prefix = "word=start-up > segment=unlogged > tool=hidden prefix"
    expected = {
        main.prefix: prefix,
        typed: "prompt=prompt 2 > segment=user",
        found: "prompt=prompt 2 > word=look > tool=Read > file=a.py",
        copy: "prompt=prompt 2 > tool=Read > file=a.py",
        reply: "prompt=prompt 2 > word=look > tool=reply",
        skill: "prompt=prompt 2 > skill=skill",
        grandchild.prefix: f"prompt=prompt 2 > subagent=t2 > subagent=t3 > {prefix}",
    }
    assert {block: stack("prompt", block, main, child, grandchild) for block in expected} == expected


@pytest.mark.parametrize(
    ("tool", "arguments", "file"),
    [
        ("Grep", {"pattern": "rate", "path": "src/a.py"}, "src/a.py"),
        ("Grep", {"pattern": "a.py", "path": "src"}, None),
        ("Bash", {"command": "cd src && grep -n -A 3 self.rate a.py | head"}, "src/a.py"),
        ("Bash", {"command": "grep -e rate -e self.tax a.py"}, "a.py"),
        ("Bash", {"command": "rg -t py self.rate"}, None),
        ("Bash", {"command": "grep rate src/*.py"}, None),
        ("Bash", {"command": "grep rate a.py; grep -r rate .github"}, None),
    ],
)
def test_a_search_of_one_file_stands_under_it(tmp_path, tool, arguments, file):
    log = ClaudeLog()
    log.user("Find the rate.")
    log.reply(1_000, tool_use("c", tool, **arguments), stop="tool_use")
    log.result("c", "3: rate = 1")
    log.reply(1_100)
    profile = ctxprof.profile(log.save(tmp_path / "s.jsonl"))
    [sample] = profile.samples.where(lambda one: one.block.segment == "tool_result")
    names = [frame.name for frame in profile.stacks.by_file(sample)]
    assert names[-2:] == [file, "searches"] if file else names[0] == "no file"
